// The `Key: value` lines at the end of a message.

import { byteToText } from '../../../text/codec.ts';
import { splitAfterNewlines } from '../../../text/lines.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { parseFlag } from '../store/config-file.ts';
import { lines } from '../wording.ts';

export interface Trailer {
  /** Undefined for a line that stands among the trailers but is not one. */
  readonly key: string | undefined;
  readonly value: string;
  /** As it was written, with its newline. */
  readonly text: string;
}

interface Parts {
  readonly before: string;
  readonly trailers: Trailer[];
  /** The blank lines and comments that end the message. */
  readonly after: string;
}

const isGenerated = ({ text }: Trailer): boolean => /^(Signed-off-by: |\(cherry picked from commit )/.test(text);

/**
 * Finds a message's trailers. Its last paragraph counts if it holds only trailers, or a quarter of them with one that
 * git itself writes.
 */
export function splitTrailers(message: string, commentChar = '#'): Parts {
  const rows = splitAfterNewlines(message.replace(/[^\n]$/, '$&\n'));
  const end = rows.findLastIndex((row) => row.trim() && !row.startsWith(commentChar)) + 1;
  const start = rows.slice(0, end).findLastIndex((row) => !row.trim()) + 1;
  const paragraph = rows
    .slice(start, end)
    .filter((row) => !row.startsWith(commentChar))
    .join('');
  const trailers = (paragraph.match(/.*\n(?:[ \t].*\n)*/g) ?? []).map((text) => {
    const [, key, value = text] = /^([\w-]+)[ \t]*:(?!\/\/)(.*)/s.exec(text) ?? [];
    return { key, value: value.trim(), text };
  });
  const count = trailers.filter((one) => one.key || isGenerated(one)).length;
  const isBlock =
    start > 0 && (count === trailers.length || (trailers.some(isGenerated) && count * 4 >= trailers.length));
  return {
    before: rows.slice(0, isBlock ? start : end).join(''),
    trailers: isBlock ? trailers : [],
    after: rows.slice(end).join(''),
  };
}

/** Adds a line to the trailers, unless it is the last one already. */
export function addTrailer(message: string, line: string, commentChar?: string): string {
  const { before, trailers, after } = splitTrailers(message, commentChar);
  if (trailers.at(-1)?.text === `${line}\n`) return message;
  const paragraphBreak = before ? '\n' : '\n\n';
  const gap = trailers.length > 0 ? '' : paragraphBreak;
  return `${before}${lines(trailers, ({ text }) => text, '')}${gap}${line}\n${after.trim() ? after : ''}`;
}

/** Turns `key=value` or `key:value` into a trailer's line. */
export const spellTrailer = (typed: string): string => typed.trim().replace(/\s*(?:[:=]\s*|$)/, ': ');

/** What `%(trailers:OPTIONS)` gives. Nothing where an option is unknown. */
export function formatTrailers(message: string, options: string): string | undefined {
  const given = options
    .split(',')
    .filter(Boolean)
    .map((option) => option.split(/=(.*)/s));
  if (
    given.some(
      ([name, value]) =>
        !/^(only|unfold|keyonly|valueonly|separator|key_value_separator)$/.test(name) &&
        !(name === 'key' && value !== undefined),
    )
  )
    return undefined;
  const last = (name: string): string[] | undefined => given.findLast(([one]) => one === name);
  const flag = (name: string): boolean => last(name) !== undefined && parseFlag(name, last(name)?.[1]);
  const text = (name: string): string | undefined =>
    last(name)?.[1]?.replace(/%x([\da-f]{2})|%n/gi, (_, hex?: string) =>
      hex ? byteToText(Number.parseInt(hex, 16)) : '\n',
    );
  const keys = given.flatMap(([name, value]) => (name === 'key' ? value.replace(/:$/, '').toLowerCase() : []));
  const isOnly = parseFlag(
    'only',
    given.findLast(([name]) => name === 'only' || name === 'key')?.[0] === 'key' ? 'true' : `${flag('only')}`,
  );
  const { trailers } = splitTrailers(message);
  if (given.length === 0) return lines(trailers, (one) => one.text, '');
  const shown = trailers.flatMap(({ key, value }) => {
    if (!key) return isOnly ? [] : value;
    if (keys.length > 0 && !keys.includes(key.toLowerCase())) return [];
    const shownValue = flag('unfold') ? value.replace(/\n\s*/g, ' ') : value;
    const parts = [flag('valueonly') ? [] : key, flag('keyonly') ? [] : shownValue];
    return parts.flat().join(text('key_value_separator') ?? ': ');
  });
  return text('separator') === undefined ? lines(shown) : shown.join(text('separator'));
}

export function refuseTrailerSettings({ config }: Repository): void {
  const setting = config.settings.find(({ key }) => key.startsWith('trailer.'));
  if (setting) throw fatal(`the setting ${setting.key} is not supported`);
}
