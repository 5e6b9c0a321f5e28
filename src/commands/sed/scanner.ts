import { CommandError } from '../../kernel/index.ts';
import { byteLength } from '../../text/codec.ts';
import { takeCharacterEscape } from '../../text/regex/escapes.ts';
import type { ReplacementPart, ScriptFragment } from './script.ts';

/** A cursor over the fragments of a script, which knows how to say where a fault is. */
export class ScriptScanner {
  readonly source: string;
  at = 0;
  readonly #fragments: readonly ScriptFragment[];

  constructor(fragments: readonly ScriptFragment[]) {
    this.#fragments = fragments;
    this.source = fragments.map(({ text }) => text).join('\n');
  }

  /** The next character; empty at the end. */
  next(): string {
    return this.source[this.at++] ?? '';
  }

  /** What the sticky `pattern` matches here, which may be nothing. */
  take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const text = pattern.exec(this.source)?.[0] ?? '';
    this.at += text.length;
    return text;
  }

  /** As `take`, after any blanks. */
  takeToken(pattern: RegExp): string {
    this.take(/[ \t]*/y);
    return this.take(pattern);
  }

  /** The text up to an unescaped delimiter, or nothing where the line ends first. */
  takeDelimited(delimiter: string, isPattern: boolean): string | undefined {
    let text = '';
    for (;;) {
      const char = this.next();
      if (char === '' || (char === '\n' && delimiter !== '\n')) break;
      if (char === delimiter) return text;
      if (char === '\\') {
        const escaped = this.next();
        text +=
          escaped === '\n' || (escaped === delimiter && (isPattern || escaped !== '&')) ? escaped : char + escaped;
      } else if (char === '[' && isPattern) {
        const rest = this.take(/\^?\]?(?:\[([:.=]).*?\1\]|\[(?![:.=])|[^[\]\n])*/y);
        if (this.next() !== ']') break;
        text += `[${rest}]`;
      } else text += char;
    }
    this.at--;
    return undefined;
  }

  /** `at` is just after the character at fault. */
  fail(message: string, at = this.at, showsColumn = true): never {
    let start = 0;
    let expression = 0;
    for (const [index, { text, file }] of this.#fragments.entries()) {
      if (file === undefined) expression++;
      if (at <= start + text.length + 1 || index === this.#fragments.length - 1) {
        const before = text.slice(0, at - start);
        const column = showsColumn ? byteLength(before) : 0;
        const line = before.split('\n').length;
        const place = file === undefined ? `-e expression #${expression}, char ${column}` : `file ${file} line ${line}`;
        throw new CommandError(`${place}: ${message}`, 1);
      }
      start += text.length + 1;
    }
    throw new CommandError(message, 1);
  }
}

/** Splits at backslashes. `other` gives the meaning of an escape that stands for no special character. */
function readEscapes<Part>(
  text: string,
  joins: boolean,
  plain: (text: string) => Part[],
  other: (char: string) => Part,
) {
  const parts: (Part | string)[] = [];
  for (let at = 0; at < text.length; ) {
    const found = text.indexOf('\\', at);
    const slash = found < 0 ? text.length : found;
    parts.push(...plain(text.slice(at, slash)));
    const escaped = takeCharacterEscape(text, slash + 1, 'sed', joins);
    if (found >= 0) parts.push(escaped?.text ?? other(text.charAt(slash + 1)));
    at = escaped?.end ?? slash + 2;
  }
  return parts;
}

/** For `a`, `i`, `c` and `y`, where a backslash before anything else is dropped. */
export const unescapeText = (text: string, joins = true): string =>
  readEscapes(text, joins, (run) => [run], String).join('');

export const parseReplacement = (text: string, joins: boolean): ReplacementPart[] =>
  readEscapes<ReplacementPart>(
    text,
    joins,
    (run) => run.split(/(&)/).map((piece) => (piece === '&' ? 0 : piece)),
    (char) => {
      if (/\d/.test(char)) return Number(char);
      return /[ULulE]/.test(char) ? { change: char } : char;
    },
  ).filter((part) => part !== '');
