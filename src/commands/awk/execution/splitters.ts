// The ways to cut a record into fields.
import { nextCharacter, sliceCharacters } from '../../../text/characters.ts';
import type { Regex } from '../../../text/regex/index.ts';
import { AwkError } from './values.ts';

export const FINISHED = -1;

/**
 * Adds fields from `from` on, until there are at least `wanted`. Gives where to go on, or `FINISHED`.
 * `gaps[i]` is set to the text that follows field `i`, counted from 1.
 */
export type Splitter = (text: string, from: number, fields: string[], wanted: number, gaps?: string[]) => number;

const isBlank = (code: number): boolean => code <= 32 && (code === 32 || code === 9 || code === 10);

export const splitAtBlanks: Splitter = (text, from, fields, wanted, gaps) => {
  const { length } = text;
  const hasOnlySpaces = !gaps && length < 1000 && !text.includes('\t') && !text.includes('\n');
  let at = from;
  while (hasOnlySpaces && fields.length < wanted) {
    if (at >= length) return FINISHED;
    const space = text.indexOf(' ', at);
    const end = space < 0 ? length : space;
    if (end > at) fields.push(text.slice(at, end));
    at = end + 1;
  }
  while (fields.length < wanted) {
    const gapStart = at;
    while (at < length && isBlank(text.charCodeAt(at))) at++;
    if (gaps && at > gapStart) gaps[fields.length] = text.slice(gapStart, at);
    if (at === length) return FINISHED;
    const start = at;
    while (at < length && !isBlank(text.charCodeAt(at))) at++;
    fields.push(text.slice(start, at));
  }
  return at;
};

export const splitCharacters: Splitter = (text, from, fields, wanted, gaps) => {
  let at = from;
  while (at < text.length && fields.length < wanted) {
    if (gaps && at > 0) gaps[fields.length] = '';
    const start = at;
    at = nextCharacter(text, at);
    fields.push(text.slice(start, at));
  }
  return at < text.length ? at : FINISHED;
};

export const splitAtText =
  (separator: string): Splitter =>
  (text, from, fields, wanted, gaps) => {
    let at = from;
    while (fields.length < wanted) {
      const end = text.indexOf(separator, at);
      fields.push(end < 0 ? text.slice(at) : text.slice(at, end));
      if (end < 0) return FINISHED;
      if (gaps) gaps[fields.length] = separator;
      at = end + separator.length;
    }
    return at;
  };

/** A quoted field ends at a lone quote before a comma or the end. Within it, two quotes stand for one. */
export const splitCsv: Splitter = (text, from, fields, wanted) => {
  let at = from;
  while (fields.length < wanted) {
    let end = text.indexOf(',', at);
    if (text[at] === '"') {
      let close = text.indexOf('"', at + 1);
      while (close >= 0 && (text[close + 1] ?? ',') !== ',')
        close = text.indexOf('"', close + (text[close + 1] === '"' ? 2 : 1));
      fields.push(text.slice(at + 1, close < 0 ? undefined : close).replaceAll('""', '"'));
      end = close < 0 || close + 1 === text.length ? -1 : close + 1;
    } else fields.push(text.slice(at, end < 0 ? undefined : end));
    if (end < 0) return FINISHED;
    at = end + 1;
  }
  return at;
};

/** An empty match separates nothing. */
export function findSeparator(regex: Regex, text: string, from: number): { start: number; end: number } | null {
  let match = regex.exec(text, from);
  while (match && match.start === match.end) match = regex.next(text, match);
  return match;
}

export const splitAtMatches =
  (regex: Regex): Splitter =>
  (text, from, fields, wanted, gaps) => {
    let at = from;
    while (fields.length < wanted) {
      const match = findSeparator(regex, text, at);
      fields.push(text.slice(at, match?.start));
      if (!match) return FINISHED;
      if (gaps) gaps[fields.length] = text.slice(match.start, match.end);
      at = match.end;
    }
    return at;
  };

/** For FPAT, where the matches are the fields. */
export const splitIntoMatches =
  (regex: Regex): Splitter =>
  (text, from, fields, wanted, gaps) => {
    let at = from;
    while (fields.length < wanted) {
      const match = fields.length === 0 ? regex.exec(text) : regex.next(text, { start: -1, end: at, groups: [] });
      if (gaps) gaps[fields.length] = text.slice(at, match?.start);
      if (!match) return FINISHED;
      fields.push(match.groups[0] as string);
      at = match.end;
    }
    return at;
  };

/** For FIELDWIDTHS, such as `2 1:3 *`. */
export function splitByWidths(list: string): Splitter {
  const columns = (list.match(/\S+/g) ?? []).map((word, i) => {
    const [, skip = 0, width] = /^(?:(\d+):)?(0*[1-9]\d*|\*)$/.exec(word) ?? [];
    if (!width) throw new AwkError(`invalid FIELDWIDTHS value, for field ${i + 1}, near \`${word}'`);
    return { skip: Number(skip), width: width === '*' ? Infinity : Number(width) };
  });
  return (text, _from, fields) => {
    let rest = text;
    for (const { skip, width } of columns) {
      if (rest === '') break;
      fields.push(sliceCharacters(rest, skip, skip + width));
      rest = sliceCharacters(rest, skip + width);
    }
    return FINISHED;
  };
}
