// Text files: their encoding, their line ends, and the language that they seem to be in.
import { partialCharacterLength } from '../../../text/bytes.ts';
import { decode } from '../../../text/codec.ts';
import { splitLines } from '../../../text/lines.ts';
import type { FileKind, FileSample } from './formats.ts';

const NOT_TEXT = /[\0-\x06\x0e-\x1a\x1c-\x1f\x7f]/;
const LONG_LINE = 300;
/** The byte order marks of UTF-16. */
const BYTE_ORDERS = new Map([
  ['\xff\xfe', 'little'],
  ['\xfe\xff', 'big'],
]);

const script = (names: string): RegExp => new RegExp(`^#! ?(?:/\\S*/env +|/\\S*/)(?:${names})`);

/** In a description, `%` stands for the encoding and `text`. */
const LANGUAGES: [sign: RegExp, mime: string, description: string][] = [
  [script('bash\\b'), 'text/x-shellscript', 'Bourne-Again shell script, % executable'],
  [/^#! ?\/bin\/sh\b/, 'text/x-shellscript', 'POSIX shell script, % executable'],
  [script('python'), 'text/x-script.python', 'Python script, % executable'],
  [script('node'), 'application/javascript', 'Node.js script executable, %'],
  [script('perl'), 'text/x-perl', 'Perl script text executable'],
  [script('ruby'), 'text/x-ruby', 'Ruby script, % executable'],
  [script('awk'), 'text/x-awk', 'awk script, % executable'],
  [/^<\?php/, 'text/x-php', 'PHP script, %'],
  [/^(<\?xml[^>]*>\s*)?<svg\b/, 'image/svg+xml', 'SVG Scalable Vector Graphics image'],
  [/^<\?xml version=["']1\.0/, 'text/xml', 'XML 1.0 document, %'],
  [
    /<(!doctype html|html[ >]|head[ >]|title[ >]|script[ >]|style[ >]|table[ >]|a href=)/i,
    'text/html',
    'HTML document, %',
  ],
  [/^diff /, 'text/x-diff', 'diff output, %'],
  [/^--- .*\n\+\+\+ .*\n@@/, 'text/x-diff', 'unified diff output, %'],
  [/^-----BEGIN CERTIFICATE-----/, 'text/plain', 'PEM certificate'],
  [/^(#include <(iostream|vector|string)>|using namespace |template ?<)/m, 'text/x-c++', 'C++ source, %'],
  [/^#include\s*["<]/m, 'text/x-c', 'C source, %'],
  [
    /^"""|(^|\n)(from [\w.]+ import |if __name__ ==|class \w+(\(.*\))?:\r?\n| {0,50}def \w+\(.*\):\r?\n)/,
    'text/x-script.python',
    'Python script, % executable',
  ],
  [/^(CFLAGS|LDFLAGS|all:|\.PHONY:)/m, 'text/x-makefile', 'makefile script, %'],
];

function findEncoding({ bytes, text }: FileSample): { name: string; charset: string; content: string } | undefined {
  const order = BYTE_ORDERS.get(text.slice(0, 2));
  if (order) {
    const charset = `utf-16${order[0]}e`;
    const content = new TextDecoder(charset).decode(bytes);
    return NOT_TEXT.test(content) ? undefined : { name: `Unicode text, UTF-16, ${order}-endian`, charset, content };
  }
  if (NOT_TEXT.test(text)) return undefined;
  if (!/[\x80-\xff]/.test(text)) return { name: 'ASCII', charset: 'us-ascii', content: text };
  const head = bytes.subarray(0, text.length);
  const content = decode(head.subarray(0, head.length - partialCharacterLength(head)));
  if (content.isWellFormed() && /[^\0-\x7f]/.test(content)) {
    const mark = content.startsWith('\ufeff') ? ' (with BOM)' : '';
    return { name: `Unicode text, UTF-8${mark}`, charset: 'utf-8', content: content.slice(mark ? 1 : 0) };
  }
  if (/[\x80-\x9f]/.test(text)) return { name: 'Non-ISO extended-ASCII', charset: 'unknown-8bit', content: text };
  return { name: 'ISO-8859', charset: 'iso-8859-1', content: text };
}

function isJson(text: string): boolean {
  if (!/^\s*[[{]/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The first ten whole lines, and at least three, have the same number of fields: two or more. */
function isCsv(text: string): boolean {
  const lines = text
    .replace(/"[^"]*"/g, '')
    .split('\n', 11)
    .slice(0, -1);
  const counts = new Set(lines.map((line) => line.split(',').length));
  return lines.length > 2 && counts.size === 1 && lines[0].includes(',');
}

function describeLines(text: string): string {
  const longest = text.split(/[\r\n]/).reduce((length, line) => Math.max(length, line.length), 0);
  const ends = [text.includes('\r\n') && 'CRLF', /\r(?!\n)/.test(text) && 'CR', /(?<!\r)\n/.test(text) && 'LF']
    .filter(Boolean)
    .join(', ');
  const remarks = [
    longest > LONG_LINE && `very long lines (${longest})`,
    ends !== 'LF' && `${ends || 'no'} line terminators`,
    text.includes('\x1b') && 'escape sequences',
    text.includes('\b') && 'overstriking',
  ];
  return remarks.map((remark) => (remark ? `, with ${remark}` : '')).join('');
}

export function identifyText(sample: FileSample): FileKind | undefined {
  const encoding = findEncoding(sample);
  if (!encoding) return undefined;
  const { name, charset, content } = encoding;
  const whole = decode(sample.bytes);
  if (isJson(whole)) return { description: 'JSON text data', mime: 'application/json', charset };
  const records = splitLines(whole.slice(0, 65_536)).slice(0, 2);
  if (records.length === 2 && records.every(isJson)) {
    return { description: 'New Line Delimited JSON text data', mime: 'application/x-ndjson', charset };
  }
  if (isCsv(content)) return { description: 'CSV text', mime: 'text/csv', charset };
  const interpreter = /^#! ?(?:\/usr\/bin\/env +)?(.+)/.exec(content)?.[1];
  const start = content.slice(0, 4096);
  const [, mime = 'text/plain', known] = LANGUAGES.find(([sign]) => sign.test(start)) ?? [];
  const form = known ?? '%';
  const lead = !known && interpreter ? `a ${interpreter} script, ` : '';
  const description = form.includes('%')
    ? `${lead}${form.replace('%', `${name} text`)}${lead && ' executable'}${describeLines(content)}`
    : form;
  return { description, mime, charset };
}
