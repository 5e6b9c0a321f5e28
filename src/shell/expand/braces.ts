import { LimitError, type Limits } from '../../kernel/limits.ts';

const SEQUENCE = /^(?:([-+]?\d+)\.\.([-+]?\d+)|([A-Za-z])\.\.([A-Za-z]))(?:\.\.([-+]?\d+))?$/;

/** Expands braces in a word's source text, as bash does before anything else. `marks` locate the active `{`, `,` and `}`. */
export function expandBraces(source: string, marks: readonly number[], limits: Limits): string[] {
  const checkSize = (count: number, length: number): void => {
    if (count > limits.words) throw new LimitError(limits, 'words');
    if (count * length > limits.memoryBytes) throw new LimitError(limits, 'memoryBytes');
  };

  /** The marks that divide the group which opens at mark `open`, ending with its `}`; none where it is unclosed. */
  function dividers(open: number, last: number): number[] {
    const found: number[] = [];
    for (let i = open + 1, depth = 0; i < last; i++) {
      const char = source[marks[i]];
      if (depth === 0 && char !== '{') found.push(i);
      if (char === '}' && depth === 0) return found;
      depth += char === '{' ? 1 : char === '}' ? -1 : 0;
    }
    return [];
  }

  function expand(start: number, end: number, first: number, last: number, depth: number): string[] {
    if (depth > limits.syntaxDepth) throw new LimitError(limits, 'syntaxDepth');
    let results = [''];
    let copiedTo = start;
    for (let open = first; open < last; open++) {
      const ends = source[marks[open]] === '{' ? dividers(open, last) : [];
      if (ends.length === 0) continue;
      const close = ends[ends.length - 1];
      const choices =
        ends.length === 1
          ? expandSequence(source.slice(marks[open] + 1, marks[close]), checkSize)
          : ends.flatMap((to, i) => {
              const from = ends[i - 1] ?? open;
              return expand(marks[from] + 1, marks[to], from + 1, to, depth + 1);
            });
      if (!choices) continue;
      const between = source.slice(copiedTo, marks[open]);
      checkSize(results.length * choices.length, results[0].length + between.length + choices[0].length);
      const combined: string[] = [];
      for (const head of results) for (const choice of choices) combined.push(head + between + choice);
      results = combined;
      copiedTo = marks[close] + 1;
      open = close;
    }
    const tail = source.slice(copiedTo, end);
    return tail ? results.map((head) => head + tail) : results;
  }

  return expand(0, source.length, 0, marks.length, 0);
}

function expandSequence(text: string, checkSize: (count: number, length: number) => void): string[] | undefined {
  const match = SEQUENCE.exec(text);
  if (!match) return undefined;
  const [, from, to, firstLetter, lastLetter, increment = '1'] = match;
  const first = from ? BigInt(from) : BigInt(firstLetter.charCodeAt(0));
  const last = to ? BigInt(to) : BigInt(lastLetter.charCodeAt(0));
  if (BigInt.asIntN(64, first) !== first || BigInt.asIntN(64, last) !== last) return undefined;
  const step = (BigInt(increment.replace(/^[-+]/, '')) || 1n) * (last < first ? -1n : 1n);
  const width = from && [from, to].some((end) => /^-?0\d/.test(end)) ? Math.max(from.length, to.length) : 0;
  const count = Number((last - first) / step) + 1;
  checkSize(count, width);
  return Array.from({ length: count }, (_, i) => {
    const value = first + BigInt(i) * step;
    if (!from) return String.fromCharCode(Number(value)).replace('\\', "''").replace('`', '\\`');
    return value < 0n ? `-${String(-value).padStart(width - 1, '0')}` : String(value).padStart(width, '0');
  });
}
