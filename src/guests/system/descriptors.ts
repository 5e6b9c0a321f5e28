import { SystemError } from '../../fs/errors.ts';
import type { FileFacts } from '../../fs/inode.ts';
import { joinPath } from '../../fs/paths.ts';
import { MAX_DESCRIPTORS } from '../../kernel/descriptors.ts';
import { FOR_READING } from '../../kernel/open.ts';
import type { OpenRequest, OpenResult } from '../../kernel/syscalls/descriptor-calls.ts';
import { type DescriptorFacts, POLL } from '../../kernel/syscalls/descriptor-facts.ts';
import { isVolatilePath } from '../../kernel/syscalls/listings.ts';
import { compactBytes, concatBytes } from '../../text/bytes.ts';
import type { GuestConnection } from './connection.ts';
import type { FileCache } from './file-cache.ts';
import { GuestFile, type WriteOptions } from './guest-file.ts';
import { callAt, type GuestPaths } from './paths.ts';
import { restarting, type Steps } from './steps.ts';

const READ_ALL_BLOCK = 16 * 2 ** 20;

/** A guest's descriptors. The kernel has the same table, but the guest chooses the numbers. */
export class GuestDescriptors {
  /** The descriptors that a child or a new program does not get. */
  readonly closeOnExec = new Set<number>();
  readonly #kernel: GuestConnection;
  readonly #cache: FileCache;
  readonly #paths: GuestPaths;
  readonly #files = new Map<number, GuestFile>();
  /** Numbers that are promised to a call that has not been answered yet. */
  readonly #reserved = new Set<number>();
  /** Files that were opened from the cache. The kernel is told only of those that are still open at the next call. */
  readonly #deferredOpens = new Map<number, FileFacts>();
  /** Closes that the kernel has not been told of. An `open` on the same number makes the message unnecessary. */
  readonly #deferredCloses = new Set<number>();
  /** Redirections of standard streams that the kernel has not been told of. pytest makes twelve for each test. */
  readonly #deferredRedirections = new Map<number, number>();

  constructor(
    kernel: GuestConnection,
    cache: FileCache,
    paths: GuestPaths,
    inherited: ReadonlyMap<number, DescriptorFacts>,
  ) {
    this.#kernel = kernel;
    this.#cache = cache;
    this.#paths = paths;
    for (const [fd, opened] of inherited) this.#files.set(fd, new GuestFile(kernel, cache, opened));
  }

  get numbers(): number[] {
    return [...this.#files.keys()];
  }

  find(fd: number): GuestFile | undefined {
    return this.#files.get(fd);
  }

  get(fd: number): GuestFile {
    const file = this.#files.get(fd);
    if (!file) throw new SystemError('EBADF');
    return file;
  }

  /** A path that leads to a descriptor's file, or to a name below that directory. */
  pathAt(fd: number, below = ''): string {
    const { localFiles, path } = this.get(fd);
    const base = localFiles && path ? path : `/dev/fd/${fd}`;
    if (below === '') return base;
    return below.startsWith('/') ? below : joinPath(base, below);
  }

  /**
   * The path by which a directory was opened, if that still leads to it, so that a cached listing is found. Else as
   * `pathAt`.
   */
  *pathOfDirectory(fd: number): Steps<string> {
    const { path, ino } = this.get(fd);
    return path !== undefined && (yield* this.#paths.find(path))?.ino === ino ? path : this.pathAt(fd);
  }

  *open(path: string, request: OpenRequest): Steps<number> {
    const [kernel, cache] = [this.#kernel, this.#cache];
    const localFiles = this.#paths.localFilesFor(path);
    const onlyReads = !localFiles && !request.write && !request.create && !request.truncate;
    const kept = onlyReads && !kernel.view ? yield* cache.use(() => this.#findKept(path, request)) : undefined;
    if (kept) return this.#openKept(path, kept);

    const fd = this.#firstFree();
    // What was read ahead from stdin must not be missing from /dev/stdin.
    if (path.startsWith('/dev/')) for (const [open, file] of this.#files) file.beforeClose(open);
    const neighbourRequest = onlyReads && !request.mustBeDirectory ? cache.neighboursFor(path) : undefined;
    const opened = yield* this.#reserving([fd], this.#openAs(fd, path, { ...request, ...neighbourRequest }));
    if (request.truncate) cache.dropAll();
    else if (request.create) cache.dropNames();
    else if (request.mustBeDirectory) cache.keepFacts(path, true, opened.facts);
    if (opened.neighbours) cache.keepNeighbours(opened.neighbours);
    this.#files.set(fd, new GuestFile(kernel, cache, opened, path, localFiles));
    return fd;
  }

  /** What the kernel would answer to an `open` for reading, if the cache has a lent file or a listing for the path. */
  #findKept(path: string, { mustBeDirectory }: OpenRequest): OpenResult | undefined {
    const lent = mustBeDirectory ? undefined : this.#cache.lent.get(path);
    const facts = lent?.facts ?? this.#cache.listedDirectory(path);
    return facts && { facts, bytes: lent?.bytes, options: lent && FOR_READING, isTerminal: false, isSocket: false };
  }

  #openKept(path: string, opened: OpenResult): number {
    const fd = this.#firstFree();
    if (opened.bytes) this.#cache.noteLentFileUsed();
    else this.#cache.keepFacts(path, true, opened.facts);
    this.#files.set(fd, new GuestFile(this.#kernel, this.#cache, opened, path));
    this.#deferredOpens.set(fd, opened.facts);
    this.#kernel.sendDeferred = this.#sendDeferred;
    return fd;
  }

  /** Runs a call that opens `count` descriptors, such as `pipe` or `accept`, and gives their numbers. */
  *create(count: number, call: (...fds: number[]) => Steps<DescriptorFacts | DescriptorFacts[]>): Steps<number[]> {
    const fds: number[] = [];
    while (fds.length < count) fds.push(this.#firstFree((fds.at(-1) ?? -1) + 1));
    const opened = [yield* this.#reserving(fds, call(...fds))].flat();
    for (const [index, fd] of fds.entries())
      this.#files.set(fd, new GuestFile(this.#kernel, this.#cache, opened[index]));
    return fds;
  }

  /** Gives the end to read, and the end to write. */
  pipe(): Steps<number[]> {
    return this.create(2, (reader, writer) => this.#kernel.call('pipe', reader, writer));
  }

  /** Copies a descriptor to the lowest free number from `lowest` on. */
  duplicate(fd: number, lowest = 0): number {
    return this.duplicateTo(fd, this.#firstFree(lowest));
  }

  duplicateTo(fd: number, copy: number): number {
    const file = this.get(fd);
    if (!(copy >= 0 && copy < MAX_DESCRIPTORS)) throw new SystemError('EBADF');
    if (copy === fd) return copy;
    this.#files.get(copy)?.beforeClose(copy);
    if (file.localFiles) file.localFiles.answer({ name: 'duplicate', args: [fd, copy] });
    else if (copy <= 2 && fd > 2 && this.#deferredOpens.size === 0) this.#redirectLater(fd, copy);
    else this.#kernel.post('duplicate', fd, copy);
    this.#files.set(copy, file);
    this.closeOnExec.delete(copy);
    return copy;
  }

  /** Throws if a write that did not wait has failed. The descriptor is closed all the same. */
  *close(fd: number): Steps {
    const file = this.get(fd);
    file.beforeClose(fd);
    this.#files.delete(fd);
    this.closeOnExec.delete(fd);
    if (file.localFiles || file.hasUnconfirmedWrites) yield* callAt(file.localFiles, 'close', fd);
    else if (!this.#deferredOpens.delete(fd)) this.#postClose(fd, file);
  }

  /** Closes a descriptor that the program does not know of, and which therefore must not end its locks. */
  closeKeepingLocks(fd: number): void {
    this.#files.delete(fd);
    this.closeOnExec.delete(fd);
    this.#kernel.post('close', fd, true);
  }

  read(fd: number, max: number, mayWait?: boolean): Steps<Uint8Array> {
    return this.get(fd).read(fd, max, mayWait);
  }

  /** Reads a descriptor to its end. */
  *readAll(fd: number): Steps<Uint8Array> {
    const blocks: Uint8Array[] = [];
    this.#kernel.view?.expectFullRead(fd);
    const next = (): Steps<Uint8Array> => restarting(() => this.read(fd, READ_ALL_BLOCK, true));
    for (let block = yield* next(); block.length > 0; block = yield* next()) blocks.push(block);
    return concatBytes(blocks);
  }

  /** The caller must not change the bytes afterwards. */
  *write(fd: number, bytes: Uint8Array, options: WriteOptions = {}): Steps {
    const file = this.get(fd);
    if (bytes.length === 0) return;
    try {
      yield* file.write(fd, compactBytes(bytes), options);
    } finally {
      if (file.type === 'file') this.#dropContent(file);
    }
  }

  /** Posts several writes to a regular file, which take effect together. */
  patch(fd: number, patches: readonly (readonly [position: number, bytes: Uint8Array])[]): void {
    this.#kernel.post('patch', fd, patches);
    this.#dropContent(this.get(fd));
  }

  *resize(fd: number, size: number): Steps {
    const file = this.get(fd);
    // pytest empties its capture files six times for each test, and they are nearly always empty already.
    if (size === 0 && (yield* file.isKnownEmpty())) return;
    yield* callAt(file.localFiles, 'resize', fd, size);
    this.#dropContent(file);
  }

  /** `fsync`: waits until all writes so far are known to have worked. */
  *confirmWrites(fd: number): Steps {
    const file = this.get(fd);
    if (file.hasUnconfirmedWrites) yield* this.#kernel.call('confirmWrites', fd);
    file.hasUnconfirmedWrites = false;
  }

  /** Gives the events of each descriptor. */
  *poll(wanted: readonly (readonly [fd: number, events: number])[], timeoutMs: number): Steps<number[]> {
    const known = wanted.map(([fd, events]) => {
      const file = this.#files.get(fd);
      if (file?.localFiles) return events & (POLL.in | POLL.out);
      return file?.hasReadAhead ? events & POLL.in : 0;
    });
    const asked = wanted.map(([fd, events]) => [this.#files.get(fd)?.localFiles ? -1 : fd, events] as const);
    const events = yield* this.#kernel.call('poll', asked, known.some(Boolean) ? 0 : timeoutMs);
    return events.map((found, index) => (known[index] & POLL.in ? found & ~POLL.hangUp : found) | known[index]);
  }

  /** Call this before another process gets these descriptors, so that it sees their true positions. */
  share(fds: readonly number[]): void {
    for (const fd of fds) this.get(fd).share(fd);
    this.#kernel.flush();
    if (fds.includes(0)) this.#kernel.view?.handOverInput();
  }

  /** Call this when the program ends, so that the next reader gets the input that was read ahead and not used. */
  giveBackInput(): void {
    for (const [fd, file] of this.#files) file.beforeClose(fd);
    this.#kernel.view?.handOverInput();
  }

  *#openAs(fd: number, path: string, request: OpenRequest): Steps<OpenResult> {
    const localFiles = this.#paths.localFilesFor(path);
    const closesPrevious = !localFiles && !isVolatilePath(path) && this.#deferredCloses.delete(fd);
    try {
      return yield* callAt(localFiles, 'open', fd, path, request);
    } catch (error) {
      if (closesPrevious) this.#kernel.post('close', fd);
      throw error;
    }
  }

  /**
   * Puts a close off until the next call, unless another process could notice the delay, as when it waits for a lock.
   */
  #postClose(fd: number, file: GuestFile): void {
    const kernel = this.#kernel;
    if (kernel.view || kernel.hasTakenLocks || !file.isPrivate || this.#deferredRedirections.size > 0) {
      kernel.post('close', fd);
      return;
    }
    this.#deferredCloses.add(fd);
    kernel.sendDeferred = this.#sendDeferred;
  }

  #redirectLater(fd: number, stream: number): void {
    // Output that was gathered belongs to the stream as it was.
    if (this.#deferredRedirections.size === 0) this.#kernel.flush();
    this.#deferredRedirections.set(stream, fd);
    this.#kernel.sendDeferred = this.#sendDeferred;
  }

  #firstFree(lowest = 0): number {
    let fd = lowest;
    while (this.#files.has(fd) || this.#reserved.has(fd)) fd++;
    if (fd >= MAX_DESCRIPTORS) throw new SystemError('EMFILE');
    return fd;
  }

  *#reserving<Result>(fds: readonly number[], call: Steps<Result>): Steps<Result> {
    for (const fd of fds) this.#reserved.add(fd);
    try {
      return yield* call;
    } finally {
      for (const fd of fds) this.#reserved.delete(fd);
    }
  }

  #dropContent({ ino, localFiles }: GuestFile): void {
    if (!localFiles) this.#cache.dropNames();
    for (const file of this.#files.values()) if (file.ino === ino) file.dropContent();
  }

  readonly #sendDeferred = (): void => {
    for (const fd of this.#deferredCloses) this.#kernel.post('close', fd);
    this.#deferredCloses.clear();
    for (const [fd, { type, ino }] of this.#deferredOpens)
      this.#kernel.post(type === 'file' ? 'openLent' : 'openListed', fd, ino);
    this.#deferredOpens.clear();
    for (const [stream, fd] of this.#deferredRedirections) this.#kernel.post('duplicate', fd, stream);
    this.#deferredRedirections.clear();
  };
}
