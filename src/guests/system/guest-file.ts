import { SystemError } from '../../fs/errors.ts';
import type { OpenOptions } from '../../fs/files.ts';
import type { FileFacts } from '../../fs/inode.ts';
import type { DescriptorFacts } from '../../kernel/syscalls/descriptor-facts.ts';
import { type DirectoryListing, isVolatilePath } from '../../kernel/syscalls/listings.ts';
import { concatBytes, NO_BYTES } from '../../text/bytes.ts';
import type { GuestConnection } from './connection.ts';
import type { FileCache } from './file-cache.ts';
import type { LocalFiles } from './local-files.ts';
import { callAt } from './paths.ts';
import type { Steps } from './steps.ts';

/** The most that is read ahead of a program that reads sequentially. */
const MAX_READ_AHEAD = 1024 * 1024;
/** A program that asks a stream for less is probably sharing it, so nothing is read ahead for it. */
const MIN_BULK_READ = 1024;

/** Bytes of a regular file, as they were in one generation of the cache. */
interface ContentWindow {
  readonly start: number;
  readonly bytes: Uint8Array;
  readonly reachesEnd: boolean;
  readonly generation: number;
}

/**
 * What a guest knows of one open file, which several of its descriptors may share. Each method takes the descriptor
 * to use. A regular file that no other process shares has its position here, so that seeking costs nothing.
 */
export class GuestFile {
  readonly type: FileFacts['type'];
  readonly ino: number;
  readonly isTerminal: boolean;
  readonly isSocket: boolean;
  readonly options: OpenOptions | undefined;
  /** Set if the file is one of the worker's private files, and not the sandbox's. */
  readonly localFiles: LocalFiles | undefined;
  /** The path by which the program opened it. */
  readonly path: string | undefined;
  nonBlocking = false;
  /** The entries that an open directory has yet to give, last first. */
  remainingEntries: DirectoryListing[number][] | undefined;
  /** A write has been posted, and nothing since has waited to hear whether it worked. */
  hasUnconfirmedWrites = false;
  readonly #kernel: GuestConnection;
  readonly #cache: FileCache;
  #facts: { readonly value: FileFacts; readonly generation: number };
  /** The file position, or `undefined` where the kernel keeps it. */
  #position: number | undefined;
  #window: ContentWindow | undefined;
  /** What was read ahead from the kernel's position, and through which descriptor. */
  #ahead = { fd: -1, bytes: NO_BYTES };
  #readSize = 0;
  #lastWriteWorked = false;
  readonly #isReadyForWrites: boolean;
  #isShared = false;

  constructor(
    kernel: GuestConnection,
    cache: FileCache,
    opened: DescriptorFacts & { bytes?: Uint8Array },
    path?: string,
    localFiles?: LocalFiles,
  ) {
    const { facts, options, bytes } = opened;
    this.#kernel = kernel;
    this.#cache = cache;
    this.type = facts.type;
    this.ino = facts.ino;
    this.isTerminal = opened.isTerminal;
    this.isSocket = opened.isSocket;
    this.options = options;
    this.path = path;
    this.localFiles = localFiles;
    this.#isReadyForWrites = opened.isReadyForWrites === true && !localFiles;
    this.#facts = { value: facts, generation: cache.generation };
    this.#position = path !== undefined && options && !options.append ? 0 : undefined;
    this.#window = bytes && { start: 0, bytes, reachesEnd: true, generation: cache.contentGeneration };
  }

  /** Whether `read` would give bytes without asking the kernel. */
  get hasReadAhead(): boolean {
    return this.#ahead.bytes.length > 0;
  }

  /** Whether it is a file or folder that the program has opened itself, and has not handed to a child. */
  get isPrivate(): boolean {
    const isOpenedHere = this.path !== undefined && !isVolatilePath(this.path);
    return isOpenedHere && !this.#isShared && (this.type === 'file' || this.type === 'directory');
  }

  *stat(fd: number): Steps<FileFacts> {
    const cache = this.#cache;
    if (this.type !== 'file' && this.type !== 'directory') return this.#facts.value;
    const kept = (): FileFacts | undefined =>
      this.#facts.generation === cache.generation ? this.#facts.value : undefined;
    const value =
      (this.localFiles ? undefined : yield* cache.use(kept)) ?? (yield* callAt(this.localFiles, 'fstat', fd));
    this.#facts = { value, generation: cache.generation };
    return value;
  }

  /** At most `max` bytes, which the caller must not change; none at the end. */
  *read(fd: number, max: number, mayWait = !this.nonBlocking): Steps<Uint8Array> {
    if (this.#position !== undefined) {
      const bytes = yield* this.readAt(fd, this.#position, max);
      this.#position += bytes.length;
      return bytes;
    }
    const bytes = yield* this.#readAhead(fd, max, mayWait);
    this.#ahead.bytes = this.#ahead.bytes.subarray(bytes.length);
    return bytes;
  }

  /** What `read` would give from a stream. */
  *peek(fd: number, max: number, mayWait: boolean): Steps<Uint8Array> {
    const bytes = yield* this.#readAhead(fd, max, mayWait);
    this.#giveBack();
    return bytes;
  }

  *#readAhead(fd: number, max: number, mayWait: boolean): Steps<Uint8Array> {
    if (!this.hasReadAhead && max > 0) {
      const isBulk = max >= MIN_BULK_READ && !this.#kernel.view && !this.isTerminal;
      const size = isBulk ? Math.max(max, this.#readSize) : max;
      const bytes = yield* callAt(this.localFiles, 'read', fd, size, mayWait);
      this.#readSize = bytes.length >= max ? Math.min(size * 4, MAX_READ_AHEAD) : 0;
      // Another thread may have read ahead meanwhile.
      this.#ahead = { fd, bytes: this.hasReadAhead ? concatBytes([this.#ahead.bytes, bytes]) : bytes };
    }
    return this.#ahead.bytes.subarray(0, max);
  }

  /** Fewer than `max` bytes mean the end of the file. */
  *readAt(fd: number, position: number, max: number): Steps<Uint8Array> {
    const cache = this.#cache;
    const covering = (): ContentWindow | undefined => {
      const window = this.#window;
      if (window?.generation !== cache.contentGeneration || position < window.start) return undefined;
      return window.reachesEnd || position + max <= window.start + window.bytes.length ? window : undefined;
    };
    let window = this.localFiles ? covering() : yield* cache.use(covering);
    if (!window) {
      const last = this.#window;
      const readsOn = last && position > last.start && position <= last.start + last.bytes.length;
      const size = Math.max(max, readsOn ? Math.min(last.bytes.length * 4, MAX_READ_AHEAD) : 0);
      const bytes = yield* callAt(this.localFiles, 'readAt', fd, position, size);
      window = { start: position, bytes, reachesEnd: bytes.length < size, generation: cache.contentGeneration };
      this.#window = window;
    }
    return window.bytes.subarray(position - window.start, position - window.start + max);
  }

  /** Call `GuestDescriptors.write` instead, which also drops the file's cached content. */
  *write(fd: number, bytes: Uint8Array, { position, mayGather, mayWait = !this.nonBlocking }: WriteOptions): Steps {
    const kernel = this.#kernel;
    const isFile = this.type === 'file';
    if (isFile) this.#giveBack();
    const at = position ?? this.#position;
    const fits = this.#isReadyForWrites && !this.hasUnconfirmedWrites && kernel.hasRoomFor((at ?? 0) + bytes.length);
    const mayPost = fits || (this.#lastWriteWorked && !this.localFiles && (isFile || mayWait));
    const posts = mayPost && kernel.mayWriteAhead(bytes.length, isFile);
    this.#lastWriteWorked = false;
    this.hasUnconfirmedWrites = posts && isFile && !fits;
    if (posts && fits) kernel.post('writeFitting', fd, bytes, at);
    else if (at !== undefined) {
      if (posts) kernel.post('writeAt', fd, bytes, at);
      else yield* callAt(this.localFiles, 'writeAt', fd, bytes, at);
    } else if (!posts) yield* callAt(this.localFiles, 'write', fd, bytes, mayWait);
    else if (mayGather) kernel.gather(fd, bytes);
    else kernel.post('write', fd, bytes, true);
    this.#lastWriteWorked = true;
    if (position === undefined && this.#position !== undefined) this.#position += bytes.length;
  }

  /** `whence` is 0 for the start, 1 for the present position and 2 for the end. */
  *seek(fd: number, offset: number, whence: number): Steps<number> {
    if (this.type !== 'file') throw new SystemError('ESPIPE');
    if (this.#position === undefined) {
      this.#giveBack();
      return yield* callAt(this.localFiles, 'seek', fd, offset, whence);
    }
    const position = offset + (whence === 2 ? (yield* this.stat(fd)).size : [0, this.#position][whence]);
    if (!(position >= 0)) throw new SystemError('EINVAL');
    this.#position = position;
    return position;
  }

  /** Whether the file is open for writing, and the cache shows that it is empty. */
  *isKnownEmpty(): Steps<boolean> {
    const cache = this.#cache;
    const holds = (): true | undefined => {
      const window = this.#window;
      const isEmpty = window?.start === 0 && window.reachesEnd && window.bytes.length === 0;
      return (isEmpty && window.generation === cache.contentGeneration) || undefined;
    };
    return Boolean(this.options?.write && (yield* cache.use(holds)));
  }

  dropContent(): void {
    this.#window = undefined;
  }

  /** Hands the true position to the kernel. Call this before another process gets the file. */
  share(fd: number): void {
    this.#isShared = true;
    this.#giveBack();
    if (this.#position === undefined || this.localFiles) return;
    this.#kernel.post('seek', fd, this.#position, 0);
    this.#position = undefined;
  }

  /** Call this before `fd` is closed, to give back the input that was read ahead through it. */
  beforeClose(fd: number): void {
    if (this.#ahead.fd === fd) this.#giveBack();
  }

  #giveBack(): void {
    if (this.hasReadAhead) this.#kernel.post('unread', this.#ahead.fd, this.#ahead.bytes.length);
    this.#ahead.bytes = NO_BYTES;
  }
}

export interface WriteOptions {
  /** Write here, and leave the file's position alone. */
  readonly position?: number;
  /** In a flood of small writes, let some travel together: see `GuestConnection.gather`. */
  readonly mayGather?: boolean;
  readonly mayWait?: boolean;
}
