// The syntax of tr's sets. As in GNU's tr, a set holds bytes, not characters.

import { CommandError } from '../../kernel/index.ts';
import { toByteString } from '../../text/byte-strings.ts';
import { CHARACTER_CLASSES } from '../../text/characters.ts';
import { decode, encode } from '../../text/codec.ts';
import { quoteArgument } from '../../text/quote.ts';

export interface SetPart {
  readonly bytes: readonly number[];
  readonly className?: string;
  readonly isEquivalenceClass?: boolean;
  /** For `[x*N]`; 0 fills the second set up to the length of the first. */
  readonly repeats?: number;
}

const ESCAPES = new Map([...'abtnvfr'].map((letter, i) => [letter, String.fromCharCode(7 + i)]));
/** Stands for an escaped byte, which has no special meaning. */
const ESCAPED = '\uffff';

export const ALL_BYTES = Array.from({ length: 256 }, (_, byte) => byte);

const byteRange = (first: number, last: number): number[] => ALL_BYTES.slice(first, last + 1);

export function parseSet(text: string, warn: (message: string) => void): SetPart[] {
  const { bytes, syntax } = resolveEscapes(text, warn);
  const show = (start: number, end: number): string => decode(Uint8Array.from(bytes.slice(start, end)));
  const bracket = /\[:(.*?):\]|\[=(.*?)=\]/sy;
  const repeat = /\[.\*([^\]\uffff]*)\]/sy;
  const parts: SetPart[] = [];
  for (let at = 0; at < bytes.length; ) {
    bracket.lastIndex = at;
    repeat.lastIndex = at;
    const named = bracket.exec(syntax);
    const repeated = repeat.exec(syntax);
    if (repeated && (!named || /^\d*$/.test(repeated[1]))) {
      const count = repeated[1];
      if (!/^(0[0-7]*|[1-9]\d*)?$/.test(count))
        throw new CommandError(`invalid repeat count ${quoteArgument(count)} in [c*n] construct`);
      parts.push({ bytes: [bytes[at + 1]], repeats: Number.parseInt(count || '0', count[0] === '0' ? 8 : 10) });
      at = repeat.lastIndex;
    } else if (named) {
      const inside = show(at + 2, bracket.lastIndex - 2);
      if (named[1] !== undefined) parts.push(classPart(inside));
      else if (named[2].length === 1) parts.push({ bytes: [bytes[at + 2]], isEquivalenceClass: true });
      else
        throw new CommandError(
          inside
            ? `${inside}: equivalence class operand must be a single character`
            : "missing equivalence class character '[==]'",
        );
      at = bracket.lastIndex;
    } else if (syntax[at + 1] === '-' && at + 2 < bytes.length) {
      if (bytes[at] > bytes[at + 2])
        throw new CommandError(`range-endpoints of '${show(at, at + 3)}' are in reverse collating sequence order`);
      parts.push({ bytes: byteRange(bytes[at], bytes[at + 2]) });
      at += 3;
    } else parts.push({ bytes: [bytes[at++]] });
  }
  return parts;
}

function resolveEscapes(text: string, warn: (message: string) => void): { bytes: number[]; syntax: string } {
  const bytes: number[] = [];
  let syntax = '';
  const units = toByteString(text);
  if (!units.includes('\\')) return { bytes: [...encode(text)], syntax: units };
  for (const [token, octal, letter] of units.matchAll(/\\([0-3][0-7]{2}|[0-7]{1,2})|\\(.)|./gs)) {
    if (token === '\\') warn('warning: an unescaped backslash at end of string is not portable');
    bytes.push(octal ? Number.parseInt(octal, 8) : (ESCAPES.get(letter) ?? letter ?? token).charCodeAt(0));
    syntax += token.length > 1 ? ESCAPED : token;
  }
  return { bytes, syntax };
}

function classPart(className: string): SetPart {
  if (className === '') throw new CommandError("missing character class name '[::]'");
  const members = className === 'word' || className === 'ascii' ? undefined : CHARACTER_CLASSES.get(className);
  if (members === undefined) throw new CommandError(`invalid character class ${quoteArgument(className)}`);
  const pattern = new RegExp(`[${members}]`, 'u');
  return { className, bytes: byteRange(0, 127).filter((byte) => pattern.test(String.fromCharCode(byte))) };
}
