import type { Sandbox } from '../../sandbox/index.ts';
import { decode } from '../../text/codec.ts';
import { splitLines } from '../../text/lines.ts';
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

/** Throws `BinaryFile` for a file that is not text. */
export async function decodeText(path: string, bytes: Uint8Array): Promise<{ text: string; encoding: string }> {
  const { getBOMEncoding, TextDecoder } = await import('@exodus/bytes/encoding-browser.js');
  const encoding = getBOMEncoding(bytes) ?? (decode(bytes).isWellFormed() ? 'utf-8' : 'windows-1252');
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.slice(0, 8000).includes('\0'))
    throw new BinaryFile(`${path} is a binary file of ${bytes.length} bytes. Use file or xxd in bash.`);
  return { text, encoding };
}

function numbered(line: string, number: number): string {
  const rest = line.length - MAX_LINE_LENGTH;
  const shown =
    rest > 0 ? `${line.slice(0, MAX_LINE_LENGTH).replace(/[\ud800-\udbff]$/, '')} [... ${rest} more characters]` : line;
  return `${String(number).padStart(6)}\t${shown}\n`;
}

function showLines(path: string, text: string, first: number, wantedLast: number): string {
  const lines = splitLines(text.replaceAll('\r\n', '\n'), text.includes('\r') && !text.includes('\n') ? '\r' : '\n');
  if (lines.length === 0) return `${path} is empty.`;
  if (first > lines.length) throw new Error(`start_line is past the end: ${path} has ${lines.length} lines.`);
  const last = Math.min(wantedLast, lines.length);
  let output = '';
  let next = first;
  for (; next <= last && next < first + MAX_LINES && output.length < USUAL_TRUNCATION.maxBytes; next++)
    output += numbered(lines[next - 1], next);
  return next > last
    ? output
    : `${output}[Lines ${first}-${next - 1} of ${lines.length}. Go on with start_line ${next}.]\n`;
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
