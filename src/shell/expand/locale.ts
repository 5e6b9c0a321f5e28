// Scripts set LC_ALL=C to count, slice and match bytes instead of characters.
import { choosesByteLocale } from '../../kernel/command/locale.ts';
import { joinRawBytes, splitIntoBytes } from '../../text/codec.ts';
import { compileGlob, type Glob, type GlobOptions } from '../../text/glob/index.ts';
import { getText } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';

/** Whether the locale goes by bytes, and that makes a difference to this text. */
export const inByteLocale = (sh: ShellState, text: string): boolean =>
  choosesByteLocale((name) => getText(sh, name)) && /[^\0-\x7f]/.test(text);

/** Changes case as the locale does: in C, only that of ASCII letters. */
export const withLocaleCase = (sh: ShellState, text: string, convert: (text: string) => string): string =>
  inByteLocale(sh, text) ? joinRawBytes(convert(splitIntoBytes(text))) : convert(text);

/** Only `?` and brackets can tell a byte from a character. */
export const matchesByBytes = (sh: ShellState, text: string, pattern: string, glob: Glob): boolean =>
  glob.literal === undefined && /[?[]/.test(pattern) && inByteLocale(sh, text);

export function matchesGlob(sh: ShellState, text: string, pattern: string, options: GlobOptions): boolean {
  const glob = compileGlob(pattern, options);
  const byBytes = matchesByBytes(sh, text, pattern, glob);
  return byBytes ? compileGlob(splitIntoBytes(pattern), options).matches(splitIntoBytes(text)) : glob.matches(text);
}
