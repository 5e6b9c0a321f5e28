import { quoteArgument } from './quote.ts';

/** Both ends count from 1 and belong to the range. */
export type Range = [first: number, last: number];

/** Reads a list such as `1,3-5,7-` into sorted ranges that do not overlap, or says what is wrong with it. */
export function parseRanges(list: string, of: 'fields' | 'bytes'): Range[] | string {
  const fields = of === 'fields';
  const ranges: Range[] = [];
  for (const item of list.split(/[, \t]/)) {
    const [, first, dash, last, rest] = /^(\d*)(-?)(\d*)(.*)$/s.exec(item) ?? [];
    if (rest.startsWith('-')) return fields ? 'invalid field range' : 'invalid byte or character range';
    if (rest) return `invalid ${fields ? 'field value' : 'byte/character position'} ${quoteArgument(rest)}`;
    if (item === '-') return 'invalid range with no endpoint: -';
    const range: Range = dash ? [Number(first || 1), Number(last || Infinity)] : [Number(first), Number(first)];
    if (range[0] === 0) return `${fields ? 'fields' : 'byte/character positions'} are numbered from 1`;
    if (range[1] < range[0]) return 'invalid decreasing range';
    ranges.push(range);
  }
  const merged: Range[] = [];
  for (const range of ranges.sort((a, b) => a[0] - b[0])) {
    const previous = merged.at(-1);
    if (previous && range[0] <= previous[1]) previous[1] = Math.max(previous[1], range[1]);
    else merged.push(range);
  }
  return merged;
}

export function complementRanges(ranges: readonly Range[]): Range[] {
  const gaps: Range[] = [];
  let next = 1;
  for (const [first, last] of ranges) {
    if (first > next) gaps.push([next, first - 1]);
    next = last + 1;
  }
  return next === Infinity ? gaps : [...gaps, [next, Infinity]];
}
