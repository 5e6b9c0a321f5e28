// File contents that stay in a Blob until a program reads them.
import type { Chunk } from '../../fs/content.ts';

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

/**
 * The least that is read from a Blob at once. A read has a high fixed cost, and files that lie side by side are often
 * all needed.
 */
const WINDOW_BYTES = 512 * 1024;
/** The window size after the first few reads, as long as less than half of `MAX_KEPT_BYTES` is in use. */
const LARGE_WINDOW_BYTES = 8 * WINDOW_BYTES;
const MAX_KEPT_BYTES = 48 * 2 ** 20;

interface BlobWindow {
  readonly blob: Blob;
  readonly start: number;
  readonly bytes: Uint8Array;
}

/** What was read lately, newest last. */
const windows: BlobWindow[] = [];
let keptBytes = 0;

function windowOver(blob: Blob, first: number, end: number): BlobWindow {
  const kept = windows.findLast(
    (window) => window.blob === blob && window.start <= first && end <= window.start + window.bytes.length,
  );
  if (kept) return kept;
  const size = keptBytes >= 4 * WINDOW_BYTES && keptBytes < MAX_KEPT_BYTES / 2 ? LARGE_WINDOW_BYTES : WINDOW_BYTES;
  const start = first - (first % size);
  const bytes = new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob.slice(start, Math.ceil(end / size) * size)));
  while (keptBytes > MAX_KEPT_BYTES) keptBytes -= windows.shift()?.bytes.length ?? 0;
  keptBytes += bytes.length;
  windows.push({ blob, start, bytes });
  return { blob, start, bytes };
}

export class BlobChunk implements Chunk {
  readonly size: number;
  readonly #blob: Blob;
  readonly #start: number;

  constructor(blob: Blob, start: number, size: number) {
    this.size = size;
    this.#blob = blob;
    this.#start = start;
  }

  get bytes(): Uint8Array {
    const { start, bytes } = windowOver(this.#blob, this.#start, this.#start + this.size);
    return bytes.subarray(this.#start - start, this.#start - start + this.size);
  }
}
