import { byteToText, encode, joinRawBytes } from '../../text/codec.ts';
import { splitAfterNewlines } from '../../text/lines.ts';
import { displayWidth } from '../../text/width.ts';
import { fatal } from './errors.ts';

/** Formats each item, and puts `end` after each. */
export function lines<Item>(items: Iterable<Item>, format: (item: Item) => string = String, end = '\n'): string {
  const parts: string[] = [];
  for (const item of items) parts.push(format(item), end);
  return parts.join('');
}

export const indented = (paths: readonly string[]): string => lines(paths, (path) => `\t${path}`);

export const octal = (mode: number): string => mode.toString(8).padStart(6, '0');

function escapeCharacter(char: string): string {
  const letter = 'abtnvfr'[char.charCodeAt(0) - 7] ?? (char === '"' || char === '\\' ? char : undefined);
  return letter ? `\\${letter}` : lines(encode(char), (byte) => `\\${byte.toString(8).padStart(3, '0')}`, '');
}

/** A path as a C string, where it holds anything unusual. */
export function quotePath(path: string, escapesUnicode: boolean): string {
  if (!/[^ -~]|["\\]/.test(path)) return path;
  const escaped = path.replace(escapesUnicode ? /[^ -~]|["\\]/gu : /[\0-\x1f\x7f"\\]/g, escapeCharacter);
  return escaped === path ? path : `"${escaped}"`;
}

export function unquotePath(text: string): string {
  if (text[0] !== '"') return text;
  if (!/^"(?:[^"\\]|\\(?:[abtnvfr"\\]|[0-3][0-7]{2}))*"$/.test(text)) throw fatal(`line is badly quoted: ${text}`);
  const spell = (_: string, code: string): string => {
    if (code.length === 3) return byteToText(Number.parseInt(code, 8));
    return /\w/.test(code) ? String.fromCharCode(7 + 'abtnvfr'.indexOf(code)) : code;
  };
  return joinRawBytes(text.slice(1, -1).replace(/\\(\d{3}|.)/g, spell));
}

/** The width of a text on a terminal, without its colours. */
export const visibleWidth = (text: string): number => displayWidth(text.replace(/\x1b\[[\d;]*m/g, ''));

export const padTo = (text: string, width: number): string =>
  text + ' '.repeat(Math.max(0, width - visibleWidth(text)));

/** Breaks lines at blanks. A line that follows another joins it, if it starts with a letter or a digit. */
export function wrapText(text: string, width: number, firstIndent: number, indent: number): string {
  if (width <= 0)
    return lines(splitAfterNewlines(text).entries(), ([at, line]) => ' '.repeat(at ? indent : firstIndent) + line, '');
  const rows: string[] = [];
  for (const paragraph of text.split(/\n(?![a-z\d])|(?<=^|\n)\n/i)) {
    let row = ' '.repeat(rows.length > 0 ? indent : firstIndent);
    for (const [at, word] of paragraph
      .replaceAll('\n', ' ')
      .split(/(?=\s)/)
      .entries()) {
      if (at === 0 || visibleWidth(row + word) <= width) row += word;
      else {
        rows.push(row);
        row = ' '.repeat(indent) + word.slice(1);
      }
    }
    rows.push(paragraph && row);
  }
  return rows.join('\n');
}
