// Each read of a browser's file is a round trip to another process, which costs far more than a small file's bytes.
// So a command that goes through many files gets their neighbours in the same read.
import type { SourceEntry, SourceListing } from '../source.ts';

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

/** A call reads this many small files one by one before reading ahead starts. */
const SINGLE_READS = 8;
const SMALL_FILE_BYTES = 64 * 1024;
const FILES_PER_READ = 64;
const MAX_WAITING_BYTES = 8 * 2 ** 20;

/** Works only in a worker. */
export const readBlobNow = (blob: Blob): Uint8Array => new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob));

const isSmallFile = ({ blob, size }: SourceEntry): boolean =>
  blob !== undefined && size > 0 && size <= SMALL_FILE_BYTES;

export class ReadAhead {
  /** The contents that have been read but not asked for yet. */
  readonly #waiting = new Map<Blob | undefined, Uint8Array>();
  /** The small files of each listing that this call has not read yet. */
  #unread = new WeakMap<SourceListing, Set<SourceEntry>>();
  #waitingBytes = 0;
  #reads = 0;

  /** Forgets all that was read ahead. Call it when the listings are fetched anew. */
  reset(): void {
    this.#waiting.clear();
    this.#unread = new WeakMap();
    this.#waitingBytes = 0;
    this.#reads = 0;
  }

  /** The whole content of a listing's file, or nothing if the caller must read it by itself. */
  take(file: SourceEntry, listing: SourceListing): Uint8Array | undefined {
    if (!isSmallFile(file)) return undefined;
    this.#reads++;
    if (this.#reads > SINGLE_READS && !this.#waiting.has(file.blob)) this.#readWithNeighbours(file, listing);
    const bytes = this.#waiting.get(file.blob);
    if (this.#waiting.delete(file.blob)) this.#waitingBytes -= file.size;
    return bytes;
  }

  #readWithNeighbours(first: SourceEntry, listing: SourceListing): void {
    if (this.#waitingBytes > MAX_WAITING_BYTES) {
      this.#waiting.clear();
      this.#waitingBytes = 0;
    }
    const files = this.#chooseFiles(first, listing);
    let joined: Uint8Array;
    try {
      joined = readBlobNow(new Blob(files.map(({ blob }) => blob as Blob)));
    } catch {
      // One of them has changed since it was listed. Single reads will show which.
      return;
    }
    if (joined.length !== files.reduce((sum, { size }) => sum + size, 0)) return;
    let start = 0;
    for (const { blob, size } of files) {
      this.#waiting.set(blob, joined.slice(start, start + size));
      start += size;
    }
    this.#waitingBytes += joined.length;
  }

  /** Commands go through a directory in the order of its names, so the neighbours are chosen in that order. */
  #chooseFiles(first: SourceEntry, listing: SourceListing): SourceEntry[] {
    let unread = this.#unread.get(listing);
    if (!unread) {
      const sorted = [...listing].sort(([a], [b]) => (a < b ? -1 : 1));
      unread = new Set(sorted.map(([, entry]) => entry).filter(isSmallFile));
      this.#unread.set(listing, unread);
    }
    const files = [first];
    // A file that is read a second time is no sign that the others will be read.
    if (!unread.delete(first)) return files;
    for (const file of unread) {
      if (files.length === FILES_PER_READ) break;
      unread.delete(file);
      files.push(file);
    }
    return files;
  }
}
