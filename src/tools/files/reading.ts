import type { Sandbox } from '../../sandbox/index.ts';
import { decode } from '../../text/codec.ts';
import { defineTextTool, type ModelOutput, type TextResult, type Tool } from '../tool.ts';
import { USUAL_TRUNCATION } from '../truncate.ts';
import { readImage } from './images.ts';

export const PATH = { type: 'string', description: 'The path, absolute or from the starting directory.' } as const;

const MAX_LINES = 2000;
const MAX_LINE_LENGTH = 2000;
const MAX_FILE_BYTES = 64 * 2 ** 20;

class BinaryFile extends Error {}

export async function readBytes(sandbox: Sandbox, path: string): Promise<Uint8Array> {
  const { size } = await sandbox.fs.stat(path);
  if (size > MAX_FILE_BYTES)
    throw new Error(`${path} has ${size} bytes, too many for this tool. Use head, sed or grep in bash.`);
  return sandbox.fs.readFile(path);
}

interface DecodedFile {
  /** What a person would read. It has no byte order mark. */
  readonly text: string;
  readonly encoding: string;
  /** The file as `decode` gives it, so that `encode` gives back the same bytes. */
  readonly exact: string;
}

/** Throws `BinaryFile` for a file that is not text. */
export async function decodeText(path: string, bytes: Uint8Array): Promise<DecodedFile> {
  const { getBOMEncoding, TextDecoder } = await import('@exodus/bytes/encoding-browser.js');
  const exact = decode(bytes);
  const isUtf8 = exact.isWellFormed();
  const encoding = getBOMEncoding(bytes) ?? (isUtf8 ? 'utf-8' : 'windows-1252');
  const text = isUtf8 ? exact.replace(/^\ufeff/, '') : new TextDecoder(encoding).decode(bytes);
  if (text.slice(0, 8000).includes('\0'))
    throw new BinaryFile(`${path} is a binary file of ${bytes.length} bytes. Use file or xxd in bash.`);
  return { text, encoding, exact };
}

function numbered(line: string, number: number): string {
  const rest = line.length - MAX_LINE_LENGTH;
  const shown =
    rest > 0 ? `${line.slice(0, MAX_LINE_LENGTH).replace(/[\ud800-\udbff]$/, '')} [... ${rest} more characters]` : line;
  return `${String(number).padStart(6)}\t${shown}\n`;
}

/** A carriage return ends a line only in a file that has no line feed. */
export const lineDelimiterOf = (text: string): string => (!text.includes('\n') && text.includes('\r') ? '\r' : '\n');

/** Counts all lines, but cuts out only those that it shows. */
function showLines(path: string, text: string, first: number, wantedLast: number): string {
  const delimiter = lineDelimiterOf(text);
  let output = '';
  let lineCount = 0;
  let next = first;
  for (let start = 0; start < text.length; ) {
    const found = text.indexOf(delimiter, start);
    const end = found < 0 ? text.length : found + 1;
    lineCount++;
    const hasRoom = next < first + MAX_LINES && output.length < USUAL_TRUNCATION.maxBytes;
    if (lineCount === next && next <= wantedLast && hasRoom) {
      output += numbered(text.slice(start, end).replace(delimiter === '\n' ? /\r?\n/ : '\r', ''), next);
      next++;
    }
    start = end;
  }
  if (lineCount === 0) return `${path} is empty.`;
  if (first > lineCount) throw new Error(`start_line is past the end: ${path} has ${lineCount} lines.`);
  if (next > Math.min(wantedLast, lineCount)) return output;
  return `${output}[Lines ${first}-${next - 1} of ${lineCount}. Go on with start_line ${next}.]\n`;
}

export interface ReadFileInput {
  path: string;
  start_line?: number;
  end_line?: number;
}

export const readFileTool = (sandbox: Sandbox): Tool<ReadFileInput, TextResult, ModelOutput> => ({
  ...defineTextTool<ReadFileInput>({
    name: 'read_file',
    readOnly: true,
    description: `Read a text file, with line numbers: at most ${MAX_LINES} lines at a time. It also shows you a PNG, JPEG, GIF or WebP image.`,
    fields: {
      path: PATH,
      start_line: { type: 'integer', optional: true, above: 0, description: 'The first line to show, counted from 1.' },
      end_line: { type: 'integer', optional: true, above: 0, description: 'The last line to show.' },
    },
    async run({ path, start_line: first = 1, end_line: last = Infinity }) {
      if (last < first) throw new Error('end_line is before start_line.');
      const bytes = await readBytes(sandbox, path);
      try {
        const { text, encoding } = await decodeText(path, bytes);
        const note = encoding === 'utf-8' ? '' : `[The file is not UTF-8; it was read as ${encoding}.]\n`;
        return { output: showLines(path, text, first, last) + note };
      } catch (error) {
        const image = error instanceof BinaryFile && (await readImage(path, bytes));
        if (image) return image;
        throw error;
      }
    },
  }),
  toModelOutput: ({ output: { output: text, image } }) =>
    image
      ? {
          type: 'content',
          value: [
            { type: 'text', text },
            { type: 'image-data', ...image },
          ],
        }
      : { type: 'text', value: text },
});
