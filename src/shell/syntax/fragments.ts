// Parsing pieces of syntax that arrive as text at run time: subscripts, here-documents, prompts, `declare` values.
import { ShellParser } from './parser.ts';
import { ParseError, type ParserSettings } from './scanner.ts';
import { readArrayValue } from './simple-command.ts';
import type { ArrayElement, WordPart } from './tree.ts';
import { arithmeticUpTo, HERE_DOCUMENT, readParts, readSubscript, UNQUOTED } from './words.ts';

const PLAIN: ParserSettings = { extglob: true, maxDepth: 200, alias: () => undefined };

export const parseUnquoted = (text: string, line = 1): WordPart[] =>
  readParts(new ShellParser(text, PLAIN, line), UNQUOTED);

export const parseArithmeticText = (text: string): WordPart[] =>
  readParts(new ShellParser(text, PLAIN), arithmeticUpTo(''));

export const parseDocument = (text: string, dialect = PLAIN, line = 1): WordPart[] =>
  readParts(new ShellParser(text, dialect, line), HERE_DOCUMENT);

/** Parses `(…)`. */
export const parseArrayValue = (text: string): readonly ArrayElement[] | undefined =>
  readArrayValue(new ShellParser(text, PLAIN), { parts: [], raw: '' }).elements;

export interface Reference {
  readonly name: string;
  readonly subscript: string | undefined;
  /** What follows the reference in the text. */
  readonly rest: string;
}

/** Splits `name` or `name[subscript]` off the start of a text. */
export function parseReference(text: string): Reference | undefined {
  const name = /^[A-Za-z_]\w*/.exec(text)?.[0];
  if (!name) return undefined;
  const rest = text.slice(name.length);
  if (rest[0] !== '[') return { name, subscript: undefined, rest };
  try {
    const parser = new ShellParser(rest, PLAIN);
    const subscript = readSubscript(parser);
    return subscript ? { name, subscript, rest: rest.slice(parser.position) } : undefined;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    return rest.endsWith(']') ? { name, subscript: rest.slice(1, -1), rest: '' } : undefined;
  }
}

/** Whether a terminal should ask for another line before running this text. */
export function isIncomplete(source: string, dialect = PLAIN): boolean {
  const parser = new ShellParser(source, dialect);
  try {
    let last = 0;
    while (parser.next()) last = parser.position;
    const continued = last === source.length && /(?<!\\)(\\\\)*\\\n$/.test(source) && !/(^|\s)#[^\n]*\n$/.test(source);
    return parser.unterminated !== undefined || continued;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    return error.incomplete;
  }
}

/** What follows the first line's commands; nothing where they are incomplete or wrong. */
export function textAfterFirstCommand(source: string, dialect: ParserSettings): string {
  const parser = new ShellParser(source, dialect);
  try {
    parser.next();
    return parser.source.slice(parser.position);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    return '';
  }
}
