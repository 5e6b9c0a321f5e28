// The ways in which one value is printed. They copy bytes straight out of SQLite's memory, since most need no change.
import type { ByteBuffer } from '../../text/byte-buffer.ts';
import { decode, encode } from '../../text/codec.ts';
import { quoteText } from './library.ts';
import type { ResultRow } from './statement.ts';

/** Appends the value in one column of a row. */
export type ValueFormat = (out: ByteBuffer, row: ResultRow, column: number) => void;

/** What takes the place of each byte. Most have nothing, and stay as they are. */
type Escapes = readonly (Uint8Array | undefined)[];

function escapesFor(replace: (character: string) => string | undefined): Escapes {
  return Array.from({ length: 256 }, (_, byte) => {
    const text = byte < 128 ? replace(String.fromCharCode(byte)) : undefined;
    return text === undefined || text.length === 1 ? undefined : encode(text);
  });
}

const ENTITIES: Readonly<Record<string, string>> = {
  '<': '&lt;',
  '>': '&gt;',
  '&': '&amp;',
  '"': '&quot;',
  "'": '&#39;',
};
const HTML_ESCAPES = escapesFor((character) => ENTITIES[character]);
const JSON_ESCAPES = escapesFor((character) => JSON.stringify(character).slice(1, -1));
const CSV_ESCAPES = escapesFor((character) => character.replace('"', '""'));
const SQL_ESCAPES = escapesFor((character) => character.replace("'", "''"));
const HEX_DIGITS: Escapes = Array.from({ length: 256 }, (_, byte) => encode(byte.toString(16).padStart(2, '0')));
const [LINE_FEED, RETURN, SPACE, DOUBLE_QUOTE, QUOTE, LAST_PRINTABLE, BLOB_PREFIX] = encode('\n\r "\'~X');
const [SQL_NULL, JSON_NULL] = ['NULL', 'null'].map(encode);

function appendEscaped(out: ByteBuffer, bytes: Uint8Array, start: number, end: number, escapes: Escapes): void {
  let unwritten = start;
  for (let at = start; at < end; at++) {
    const replacement = escapes[bytes[at]];
    if (replacement === undefined) continue;
    out.append(bytes, unwritten, at);
    out.append(replacement);
    unwritten = at + 1;
  }
  out.append(bytes, unwritten, end);
}

function appendQuoted(out: ByteBuffer, row: ResultRow, column: number, quote: number, escapes: Escapes): void {
  const start = row.addressOf(column);
  const end = start + row.sizeOf(column);
  out.push(quote);
  appendEscaped(out, row.bytes, start, end, escapes);
  out.push(quote);
}

function endOfText(bytes: Uint8Array, start: number): number {
  let end = start;
  while (bytes[end] !== 0) end++;
  return end;
}

function textOf(row: ResultRow, column: number): string {
  const start = row.addressOf(column);
  const end = start + row.sizeOf(column);
  return decode(row.bytes.subarray(start, end));
}

function appendInteger(out: ByteBuffer, row: ResultRow, column: number): void {
  const start = row.addressOf(column);
  out.append(row.bytes, start, endOfText(row.bytes, start));
}

/** A real with as many digits as it takes to read it back. */
function exactReal(row: ResultRow, column: number): string {
  const real = row.realOf(column);
  if (!Number.isFinite(real)) return real > 0 ? '9.0e+999' : '-9.0e+999';
  const text = textOf(row, column);
  return Number(text) === real ? text : String(real).replace(/^-?\d+$/, '$&.0');
}

/** A format that prints `nullText` for NULL, and otherwise hands `append` the value's text up to its first NUL. */
function textFormat(
  nullText: string,
  append: (out: ByteBuffer, bytes: Uint8Array, start: number, end: number) => void,
): ValueFormat {
  const nullBytes = encode(nullText);
  return (out, row, column) => {
    const start = row.addressOf(column);
    if (start === 0) out.append(nullBytes);
    else append(out, row.bytes, start, endOfText(row.bytes, start));
  };
}

export const plainFormat = (nullText: string): ValueFormat =>
  textFormat(nullText, (out, bytes, start, end) => out.append(bytes, start, end));

export const htmlFormat = (nullText: string): ValueFormat =>
  textFormat(
    nullText.replace(/[<>&"']/g, (special) => ENTITIES[special]),
    (out, bytes, start, end) => appendEscaped(out, bytes, start, end, HTML_ESCAPES),
  );

export function csvFormat(nullText: string, separator: string): ValueFormat {
  const separatorBytes = encode(separator);
  const [separatorStart] = separatorBytes;
  const isSeparatorAt = (bytes: Uint8Array, at: number): boolean =>
    separatorBytes.every((byte, index) => bytes[at + index] === byte);

  function needsQuotes(bytes: Uint8Array, start: number, end: number): boolean {
    for (let at = start; at < end; at++) {
      const byte = bytes[at];
      if (byte <= SPACE || byte > LAST_PRINTABLE || byte === DOUBLE_QUOTE || byte === QUOTE) return true;
      if (byte === separatorStart && isSeparatorAt(bytes, at)) return true;
    }
    return start === end || separator === '';
  }

  return textFormat(nullText, (out, bytes, start, end) => {
    if (!needsQuotes(bytes, start, end)) return out.append(bytes, start, end);
    out.push(DOUBLE_QUOTE);
    appendEscaped(out, bytes, start, end, CSV_ESCAPES);
    out.push(DOUBLE_QUOTE);
  });
}

export const literalFormat: ValueFormat = (out, row, column) => {
  const type = row.typeOf(column);
  if (type === 'text') appendQuoted(out, row, column, QUOTE, SQL_ESCAPES);
  else if (type === 'integer') appendInteger(out, row, column);
  else if (type === 'real') out.append(encode(exactReal(row, column)));
  else if (type === 'null') out.append(SQL_NULL);
  else {
    out.push(BLOB_PREFIX);
    appendQuoted(out, row, column, QUOTE, HEX_DIGITS);
  }
};

function hasLineEnd(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] === LINE_FEED || bytes[at] === RETURN) return true;
  return false;
}

/** As `literalFormat`, with line ends spelled out, so that a tool which converts them does not change the data. */
export const oneLineLiteralFormat: ValueFormat = (out, row, column) => {
  const start = out.length;
  literalFormat(out, row, column);
  if (!hasLineEnd(out.bytes, start, out.length)) return;
  const text = textOf(row, column);
  let sql = quoteText(text);
  for (const [character, letter] of ['\rr', '\nn']) {
    if (!text.includes(character)) continue;
    let mark = `\\${letter}`;
    for (let count = 0; text.includes(mark); count++) mark = `(\\${letter}${count})`;
    sql = `replace(${sql.replaceAll(character, mark)},'${mark}',char(${character.charCodeAt(0)}))`;
  }
  out.length = start;
  out.append(encode(sql));
};

export const jsonFormat: ValueFormat = (out, row, column) => {
  const type = row.typeOf(column);
  if (type === 'text') appendQuoted(out, row, column, DOUBLE_QUOTE, JSON_ESCAPES);
  else if (type === 'blob') out.append(encode(JSON.stringify(textOf(row, column))));
  else if (type === 'null') out.append(JSON_NULL);
  else literalFormat(out, row, column);
};
