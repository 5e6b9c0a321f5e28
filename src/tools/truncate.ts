import type { Sandbox } from '../sandbox/index.ts';
import { countByte, NEWLINE, partialCharacterLength } from '../text/bytes.ts';
import { decodeForDisplay, encode } from '../text/codec.ts';
import { SCRATCH } from './tool.ts';

export interface OutputLimits {
  readonly headLines: number;
  readonly tailLines: number;
  readonly maxBytes: number;
}

/** What is kept of a long text. */
export interface Cut {
  readonly head: string;
  readonly tail: string;
  /** A line counts as shown even where only a part of it is. */
  readonly lines: { readonly shown: number; readonly total: number };
  readonly bytes: { readonly shown: number; readonly total: number };
}

const isContinuationByte = (byte: number): boolean => (byte & 0xc0) === 0x80;

function countLines(bytes: Uint8Array): number {
  const lacksLastNewline = bytes.length > 0 && bytes.at(-1) !== NEWLINE;
  return countByte(bytes, NEWLINE) + (lacksLastNewline ? 1 : 0);
}

function headEnd(bytes: Uint8Array, lines: number, budget: number): number {
  let end = 0;
  for (let taken = 0; taken < lines; taken++) {
    const next = bytes.indexOf(NEWLINE, end) + 1 || bytes.length;
    if (next === end) break;
    // A huge line would leave most of the room unused, so a part of it is shown.
    if (next > budget) return end > budget / 2 ? end : budget - partialCharacterLength(bytes.subarray(0, budget));
    end = next;
  }
  return end;
}

function tailStart(bytes: Uint8Array, lines: number, budget: number): number {
  let start = bytes.length;
  for (let taken = 0; taken < lines && start > 0; taken++) {
    const previous = start < 2 ? 0 : bytes.lastIndexOf(NEWLINE, start - 2) + 1;
    if (bytes.length - previous > budget) {
      if (bytes.length - start > budget / 2) return start;
      start = bytes.length - budget;
      while (isContinuationByte(bytes[start])) start++;
      return start;
    }
    start = previous;
  }
  return start;
}

/** Keeps the start and the end of a text that is over the limits, and never splits a character. */
function cutText(bytes: Uint8Array, { headLines, tailLines, maxBytes }: OutputLimits): Cut | undefined {
  const total = countLines(bytes);
  if (total <= headLines + tailLines && bytes.length <= maxBytes) return undefined;
  const head = bytes.subarray(0, headEnd(bytes, headLines, Math.floor(maxBytes / 2)));
  const rest = bytes.subarray(head.length);
  const tail = rest.subarray(tailStart(rest, tailLines, maxBytes - head.length));
  return {
    head: decodeForDisplay(head),
    tail: decodeForDisplay(tail),
    lines: { shown: Math.min(total, countLines(head) + countLines(tail)), total },
    bytes: { shown: head.length + tail.length, total: bytes.length },
  };
}

export const endLine = (text: string): string => (text === '' || text.endsWith('\n') ? text : `${text}\n`);

export const scratchPath = (kind: string, extension: string): string =>
  `${SCRATCH}/${kind}-${Math.random().toString(36).slice(2, 8)}.${extension}`;

export interface Truncation extends OutputLimits {
  /** What stands between the start and the end. */
  marker(cut: Cut): string;
}

export const USUAL_TRUNCATION: Truncation = {
  headLines: 1000,
  tailLines: 1000,
  maxBytes: 50 * 1024,
  marker: () => '[...truncated...]',
};

/** Cuts a long text, and saves all of it to a file that the footer names. */
export async function truncate(
  sandbox: Sandbox,
  text: string,
  truncation: Truncation,
): Promise<{ text: string; truncated: boolean }> {
  const content = encode(text);
  const cut = cutText(content, truncation);
  if (!cut) return { text, truncated: false };
  const path = scratchPath('output', 'txt');
  const saved = await sandbox.fs.writeFiles([{ path, content }]).then(
    () => `Full output: ${path}`,
    (error: Error) => `The full output could not be saved: ${error.message}`,
  );
  const { head, tail, lines, bytes } = cut;
  const footer = `[Showing ${lines.shown} of ${lines.total} lines and ${bytes.shown} of ${bytes.total} bytes. ${saved}]`;
  return { text: `${endLine(head)}${truncation.marker(cut)}\n${endLine(tail)}${footer}\n`, truncated: true };
}
