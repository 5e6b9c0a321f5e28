// What Tab offers at the terminal.
import { asSystemError } from '../fs/errors.ts';
import { sortTexts } from '../text/characters.ts';
import { candidates } from './builtins/candidates.ts';
import { getText } from './state/read.ts';
import type { ShellState } from './state/shell.ts';
import { quoteWithBackslashes } from './syntax/quote.ts';

export interface Completions {
  /** Where the word that is being completed starts. */
  readonly start: number;
  /** What may replace it, quoted for the shell. A directory ends in a slash. */
  readonly words: readonly string[];
  /** The quote that the word has left open. The terminal adds it when only one completion remains. */
  readonly closingQuote?: string;
}

/** Completes the last word of the text before the cursor. Nothing is offered for a place that cannot be looked at. */
export function completeLine(sh: ShellState, line: string): Completions {
  try {
    return completionsOf(sh, line);
  } catch (error) {
    asSystemError(error);
    return { start: line.length, words: [] };
  }
}

/** A piece of a line: an escaped character, a quotation that may be open, or any other character. */
const PIECE = /\\.|'[^']*'?|"(?:\\.|\\$|[^"\\])*"?|./gs;

/** The last word of a line, and the quote that is open at its end. */
function lastWord(line: string): { start: number; quote: string } {
  let [start, quote] = [0, ''];
  for (const { 0: piece, index } of line.matchAll(PIECE)) {
    if (/^[\s;&|()<>=`]/.test(piece)) start = index + 1;
    quote = /^('[^']*|"(\\.|\\$|[^"\\])*)$/s.test(piece) ? piece[0] : '';
  }
  return { start, quote };
}

/** A word without its quotes and with its variables filled in. Nothing in it is run. */
function plainValue(sh: ShellState, word: string): string {
  const fill = (all: string, escaped?: string, braced?: string, plain?: string): string =>
    escaped ?? (all[0] === '$' ? (getText(sh, braced ?? plain ?? '') ?? '') : all);
  return word.replace(
    /\\(.)|\$\{(\w+)\}|\$(\w+)|'([^']*)'?|"((?:\\.|[^"\\])*)"?/gs,
    (all, escaped, braced, plain, single, double) =>
      single ?? double?.replace(/\\([$`"\\])|\$\{(\w+)\}|\$(\w+)/g, fill) ?? fill(all, escaped, braced, plain),
  );
}

function quoteWithin(quote: string, text: string): string {
  if (quote === "'") return text.replaceAll("'", "'\\''");
  return quote === '"' ? text.replace(/[$`"\\]/g, '\\$&') : text && quoteWithBackslashes(text);
}

/** Each completion is the word exactly as it was typed, followed by the rest of a name. */
function completionsOf(sh: ShellState, line: string): Completions {
  const { start, quote } = lastWord(line);
  const typed = line.slice(start);
  const before = line.slice(0, start);
  const [, variable] = (quote !== "'" && /(?<!\\)\$(\w*)$/.exec(typed)) || [];
  if (variable !== undefined) {
    const words = candidates(sh, 'variable', variable).map((name) => typed + name.slice(variable.length));
    return { start, words, closingQuote: quote };
  }
  const word = plainValue(sh, typed);
  const completed = (name: string): string => typed + quoteWithin(quote, name.slice(word.length));
  if (!word.includes('/') && /(^|[\n;&|(`]|\b(then|do|else|time|xargs))\s*$/.test(before)) {
    const names = sortTexts([...new Set(candidates(sh, 'command', word))]);
    return { start, words: names.map((name) => typed + name.slice(word.length)), closingQuote: quote };
  }
  const isDirectory = (path: string): boolean =>
    sh.proc.fs.isDirectory(path.replace(/^~(?=\/)/, getText(sh, 'HOME') ?? ''));
  const paths = candidates(sh, 'file', word)
    .filter((path) => /(^|\/)\.[^/]*$/.test(word) || !/(^|\/)\.[^/]*$/.test(path))
    .filter((path) => !/\b(cd|pushd)\s+$/.test(before) || isDirectory(path));
  return { start, words: paths.map((path) => completed(path) + (isDirectory(path) ? '/' : '')), closingQuote: quote };
}
