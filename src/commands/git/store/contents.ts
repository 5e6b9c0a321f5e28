// Reads the contents of files. Git works on one file's versions at a time, so they count as memory until the next are
// read.
import { BLOCK_SIZE, checkStringLength, type Task } from '../../../kernel/index.ts';
import { concatBytes, countByte, NEWLINE, NO_BYTES } from '../../../text/bytes.ts';
import { decode, encode } from '../../../text/codec.ts';
import { splitAfterNewlines } from '../../../text/lines.ts';
import { GITLINK, type GitEntry } from './entries.ts';
import { sizeOf } from './memory.ts';
import type { ObjectStore } from './objects.ts';

/** About what a line takes beside its text. */
export const LINE_BYTES = 48;

type Version = GitEntry | undefined;

export const isBinary = (bytes: Uint8Array): boolean =>
  (bytes.length > 8000 ? bytes.subarray(0, 8000) : bytes).indexOf(0) >= 0;

/** Reads some versions of one file. A version that is absent reads as empty. */
export function* contentsOf(objects: ObjectStore, versions: readonly Version[]): Task<Uint8Array[]> {
  const { inUse, recentBlobs } = objects;
  const isComparison = versions.filter(Boolean).length > 1;
  const contents: Uint8Array[] = [];
  inUse.release();
  for (const version of versions) {
    if (!version) contents.push(NO_BYTES);
    else if (version.mode === GITLINK) contents.push(encode(`Subproject commit ${version.oid}\n`));
    else {
      const { oid, blocks } = version;
      if (blocks) inUse.add(sizeOf(blocks));
      const bytes = blocks ? concatBytes(blocks) : (recentBlobs.get(oid) ?? (yield* objects.body(oid, 'blob')));
      if (!blocks) inUse.add(bytes.length);
      if (!blocks && isComparison) recentBlobs.keep(oid, bytes);
      contents.push(bytes);
    }
  }
  return contents;
}

export function* contentOf(objects: ObjectStore, version: Version): Task<Uint8Array> {
  return (yield* contentsOf(objects, [version]))[0];
}

/** The lines of contents that were just read, each with its newline. */
export function* linesIn({ proc, inUse }: ObjectStore, contents: readonly Uint8Array[]): Task<string[][]> {
  const all: string[][] = [];
  for (const bytes of contents) {
    const lines: string[] = [];
    for (let start = 0; start < bytes.length; ) {
      const block = bytes.subarray(start, bytes.indexOf(NEWLINE, start + BLOCK_SIZE) + 1 || bytes.length);
      checkStringLength(proc.limits, block.length);
      inUse.add(block.length + countByte(block, NEWLINE) * LINE_BYTES);
      for (const line of splitAfterNewlines(decode(block))) lines.push(line);
      start += block.length;
      if (proc.due(32)) yield;
    }
    all.push(lines);
  }
  return all;
}

export function* linesOf(objects: ObjectStore, versions: readonly Version[]): Task<string[][]> {
  return yield* linesIn(objects, yield* contentsOf(objects, versions));
}
