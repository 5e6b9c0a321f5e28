// Values written so that the shell reads them back unchanged, in each of the styles that bash uses.
import { mapPieces } from '../../text/characters.ts';
import { escapeUnprintable, hasUnprintable, singleQuote } from '../../text/quote.ts';

const SPECIAL = /[ \t\n'"\\|&;()<>!{}*[?\]^$`]|^[~#]|[=:]~/;

export const needsQuotes = (text: string): boolean => SPECIAL.test(text);

const withBackslashes = (text: string, special: RegExp): string =>
  mapPieces(text, (piece) => piece.replace(special, '\\$&'));

const ansiQuote = (text: string): string =>
  `$'${mapPieces(text, (piece) => escapeUnprintable(withBackslashes(piece, /[\\']/g).replaceAll('\x1b', '\\E')))}'`;

/** As `${x@Q}`. */
export const quoteAlways = (text: string): string =>
  hasUnprintable(text) ? ansiQuote(text) : text === "'" ? "\\'" : singleQuote(text);

/** As `set` lists a value. */
export const quoteForListing = (text: string): string =>
  hasUnprintable(text) || needsQuotes(text) ? quoteAlways(text) : text;

/** As `set -x` shows a word. */
export function quoteForTrace(text: string): string {
  if (text === "'") return "\\'";
  return text === '' || needsQuotes(text) ? singleQuote(text) : quoteForListing(text);
}

/** As `declare -p`. */
export const quoteForDeclare = (text: string): string =>
  hasUnprintable(text) ? ansiQuote(text) : `"${withBackslashes(text, /["$`\\]/g)}"`;

/** As `printf %q`. */
export function quoteWithBackslashes(text: string): string {
  if (text === '' || hasUnprintable(text)) return quoteAlways(text);
  return withBackslashes(text, /[ '"\\|&;()<>!{}*[?\]^$`,]/g).replace(/^[~#]|(?<=[=:])~/g, '\\$&');
}
