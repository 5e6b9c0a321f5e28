import { ContentPending, type UnreadContent } from '../../fs/mount.ts';
import { type MountSource, type SourceEntry, sourceFailure } from './source.ts';

/** A larger file is read in parts of this size. */
const BLOCK = 1024 * 1024;
/** How much of what was read last is kept. A source that answers later gets more, since each read costs more. */
const CACHE = { atOnce: { bytes: 8 * BLOCK, files: 32 }, later: { bytes: 64 * BLOCK, files: Infinity } };
/** So many blocks stay whatever their size, so that a few large files can be read side by side. */
const MIN_CACHED_BLOCKS = 4;

interface Block {
  readonly start: number;
  readonly bytes: Uint8Array;
}

/** The block that each file of one source gave last. */
export class BlockCache {
  readonly #blocks = new Map<SourceFile, Block>();
  readonly #max: { readonly bytes: number; readonly files: number };
  #bytes = 0;

  constructor({ answersLater }: MountSource) {
    this.#max = CACHE[answersLater ? 'later' : 'atOnce'];
  }

  get(file: SourceFile): Block | undefined {
    return this.#blocks.get(file);
  }

  set(file: SourceFile, block: Block): void {
    this.#delete(file);
    for (const oldest of this.#blocks.keys()) {
      if (this.#bytes + block.bytes.length <= this.#max.bytes && this.#blocks.size < this.#max.files) break;
      if (file.mayWait && this.#blocks.size < MIN_CACHED_BLOCKS) break;
      this.#delete(oldest);
    }
    this.#blocks.set(file, block);
    this.#bytes += block.bytes.length;
  }

  #delete(file: SourceFile): void {
    this.#bytes -= this.#blocks.get(file)?.bytes.length ?? 0;
    this.#blocks.delete(file);
  }
}

/** What the files of one mount share. */
export interface ReadContext {
  readonly source: MountSource;
  readonly cache: BlockCache;
  /** Called when a read fails, which may mean that the listing is out of date. */
  onFailure(): void;
}

/** The content of one version of a file in a source. */
export class SourceFile implements UnreadContent {
  readonly entry: SourceEntry;
  readonly #context: ReadContext;
  readonly #path: string;
  #arrival: Promise<void> | undefined;
  /** Why the last read that had to wait has failed. The next attempt throws it, and the one after that asks again. */
  #failure: { readonly error: unknown } | undefined;

  constructor(context: ReadContext, path: string, entry: SourceEntry) {
    this.#context = context;
    this.#path = path;
    this.entry = entry;
  }

  get mayWait(): boolean {
    return this.#context.source.answersLater;
  }

  get blob(): Blob | undefined {
    return this.entry.blob;
  }

  /** Whether `readAll` gives the bytes without waiting. */
  get isAtHand(): boolean {
    return !this.mayWait || this.#context.cache.get(this)?.bytes.length === this.entry.size;
  }

  read(position: number, max: number): Uint8Array {
    const { start, bytes } = this.#block(position, position + 1, Math.min(position + BLOCK, this.entry.size));
    return bytes.subarray(position - start, position - start + max);
  }

  readAll(): Uint8Array {
    return this.#block(0, this.entry.size, this.entry.size).bytes;
  }

  /** Gives a block that covers `start` to `neededEnd`. If the cache has none, it reads from `start` to `end`. */
  #block(start: number, neededEnd: number, end: number): Block {
    const { source, cache } = this.#context;
    const kept = cache.get(this);
    if (kept && kept.start <= start && neededEnd <= kept.start + kept.bytes.length) return kept;
    try {
      if (this.#failure) throw this.#failure.error;
      if (!this.#arrival) {
        const answer = source.read(this.#path, this.entry, start, end);
        if (!(answer instanceof Promise)) return this.#keep(start, end, answer);
        this.#arrival = this.#receive(start, end, answer);
      }
    } catch (error) {
      this.#failure = undefined;
      this.#context.onFailure();
      throw sourceFailure(error);
    }
    throw new ContentPending(this.#path, this.#arrival);
  }

  async #receive(start: number, end: number, answer: Promise<Uint8Array>): Promise<void> {
    try {
      this.#keep(start, end, await answer);
    } catch (error) {
      this.#failure = { error };
    }
    this.#arrival = undefined;
  }

  #keep(start: number, end: number, bytes: Uint8Array): Block {
    const isWhole = bytes.length === this.entry.size;
    if (!isWhole && bytes.length !== end - start)
      throw new Error(`the source gave ${bytes.length} bytes for a file that it lists with ${this.entry.size}`);
    const block = { start: isWhole ? 0 : start, bytes };
    this.#context.cache.set(this, block);
    return block;
  }
}
