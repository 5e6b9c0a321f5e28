import type { Sandbox } from '../../sandbox/index.ts';
import { decode } from '../../text/codec.ts';
import { splitLines } from '../../text/lines.ts';
import { defineTextTool, type TextResult, type Tool } from '../tool.ts';
import { USUAL_TRUNCATION } from '../truncate.ts';

export const PATH = { type: 'string', description: 'The path, absolute or from the starting directory.' } as const;

const MAX_LINES = 2000;
const MAX_LINE_LENGTH = 2000;
const MAX_FILE_BYTES = 64 * 2 ** 20;

/** A text file's bytes, and the encoding that they are in. */
export async function readEncoded(sandbox: Sandbox, path: string): Promise<{ bytes: Uint8Array; encoding: string }> {
  const { size } = await sandbox.fs.stat(path);
  if (size > MAX_FILE_BYTES)
    throw new Error(`${path} has ${size} bytes, too many for this tool. Use head, sed or grep in bash.`);
  const bytes = await sandbox.fs.readFile(path);
  if (bytes[0] + bytes[1] === 0xff + 0xfe) return { bytes, encoding: bytes[0] === 0xff ? 'utf-16le' : 'utf-16be' };
  if (bytes.subarray(0, 8000).includes(0))
    throw new Error(`${path} is a binary file of ${size} bytes. Use file or xxd in bash.`);
  return { bytes, encoding: decode(bytes).isWellFormed() ? 'utf-8' : 'windows-1252' };
}

function numbered(line: string, number: number): string {
  const rest = line.length - MAX_LINE_LENGTH;
  const shown =
    rest > 0 ? `${line.slice(0, MAX_LINE_LENGTH).replace(/[\ud800-\udbff]$/, '')} [... ${rest} more characters]` : line;
  return `${String(number).padStart(6)}\t${shown}\n`;
}

export const readFileTool = (
  sandbox: Sandbox,
): Tool<{ path: string; start_line?: number; end_line?: number }, TextResult> =>
  defineTextTool({
    name: 'read_file',
    description: `Read a text file, with line numbers: at most ${MAX_LINES} lines at a time.`,
    fields: {
      path: PATH,
      start_line: { type: 'integer', optional: true, above: 0, description: 'The first line to show, counted from 1.' },
      end_line: { type: 'integer', optional: true, above: 0, description: 'The last line to show.' },
    },
    async run({ path, start_line: first = 1, end_line: wantedLast = Infinity }) {
      if (wantedLast < first) throw new Error('end_line is before start_line.');
      const { bytes, encoding } = await readEncoded(sandbox, path);
      const text = new TextDecoder(encoding).decode(bytes);
      const lines = splitLines(
        text.replaceAll('\r\n', '\n'),
        text.includes('\r') && !text.includes('\n') ? '\r' : '\n',
      );
      if (lines.length === 0) return { output: `${path} is empty.` };
      if (first > lines.length) throw new Error(`start_line is past the end: ${path} has ${lines.length} lines.`);
      const last = Math.min(wantedLast, lines.length);
      let output = '';
      let next = first;
      for (; next <= last && next < first + MAX_LINES && output.length < USUAL_TRUNCATION.maxBytes; next++)
        output += numbered(lines[next - 1], next);
      if (next <= last) output += `[Lines ${first}-${next - 1} of ${lines.length}. Go on with start_line ${next}.]\n`;
      return {
        output: encoding === 'utf-8' ? output : `${output}[The file is not UTF-8; it was read as ${encoding}.]\n`,
      };
    },
  });
