import { encode } from '../../text/codec.ts';

export const lines = <Item>(items: Iterable<Item>, format: (item: Item) => string = String, end = '\n'): string =>
  Array.from(items, (item) => format(item) + end).join('');

export const indented = (paths: readonly string[]): string => lines(paths, (path) => `\t${path}`);

export const octal = (mode: number): string => mode.toString(8).padStart(6, '0');

function escapeCharacter(char: string): string {
  const letter = 'abtnvfr'[char.charCodeAt(0) - 7] ?? (char === '"' || char === '\\' ? char : undefined);
  return letter ? `\\${letter}` : lines(encode(char), (byte) => `\\${byte.toString(8).padStart(3, '0')}`, '');
}

/** A path as a C string, where it holds anything unusual. */
export function quotePath(path: string, escapesUnicode: boolean): string {
  const escaped = path.replace(escapesUnicode ? /[^ -~]|["\\]/gu : /[\0-\x1f\x7f"\\]/g, escapeCharacter);
  return escaped === path ? path : `"${escaped}"`;
}

export const COLORS = { bold: '1', red: '31', green: '32', yellow: '33', blue: '34', magenta: '35', cyan: '36' };

/** Wraps text in an SGR code, or leaves it alone. */
export type Paint = (code: string, text: string) => string;

export const PLAIN: Paint = (_, text) => text;
export const COLORED: Paint = (code, text) => `\x1b[${code}m${text}\x1b[m`;
