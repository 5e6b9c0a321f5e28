// The one fallback, for code that cannot wait for the kernel in the middle of a call: JavaScript in a browser, and
// WebAssembly without JSPI. It reads a copy of the files' names, and their contents from Blobs. Each change is made
// there and sent to the kernel at once. If the kernel then finds that the change does not work, it ends the program with
// a message. What only the kernel can answer goes through the worker's mailbox, which is slow, or fails if it has none.
import { SystemError } from '../../fs/errors.ts';
import { Files } from '../../fs/files.ts';
import { type FileFacts, factsOf } from '../../fs/inode.ts';
import { type FileTree, makeInode } from '../../fs/tree.ts';
import { Descriptors } from '../../kernel/descriptors.ts';
import { Socket } from '../../kernel/net/socket.ts';
import { OpenFile, RegularFile } from '../../kernel/open-file.ts';
import { PipeEnd } from '../../kernel/pipe.ts';
import { ProcessFiles } from '../../kernel/process-files.ts';
import type { KernelClient } from '../../kernel/syscalls/client.ts';
import type { OpenRequest } from '../../kernel/syscalls/descriptor-calls.ts';
import { CHANGING_PATH_CALLS, PATH_CALLS } from '../../kernel/syscalls/path-calls.ts';
import type { RunStart } from '../../kernel/syscalls/protocol.ts';
import type { CallArguments, CallName, CallResult } from '../../kernel/syscalls/table.ts';
import type { ReadAheadExtent, ViewUpdate } from '../../kernel/syscalls/view-calls.ts';
import { concatBytes, NO_BYTES } from '../../text/bytes.ts';
import { LocalFiles } from './local-files.ts';
import type { CallRequest } from './steps.ts';
import type { ViewTree } from './view-tree.ts';

/** Calls that need no answer, and that do no harm if a restarted program makes them again. */
const NOTICES: readonly CallName[] = [
  'setSignal',
  'signalsTaken',
  'setUmask',
  'noteUnsupported',
  'warn',
  'exit',
  'crash',
];
/** Calls on a descriptor that the kernel must make too. */
const CHANGING_DESCRIPTOR_CALLS: readonly CallName[] = [
  'write',
  'writeAt',
  'patch',
  'resize',
  'duplicate',
  'close',
  'seek',
];
/** After this much output, a program with a mailbox waits for the kernel, in case the reader is slow or gone. */
const PRINT_WINDOW = 16 * 2 ** 20;
/** Each write counts as at least this. */
const MESSAGE_BYTES = 256;
/** How an error message describes each call that fails because the program cannot wait. */
const PURPOSES: Partial<Record<CallName, string>> = {
  open: 'opening a FIFO',
  read: 'reading input that has not arrived',
  readMounted: 'reading a mounted file',
  poll: 'waiting for a descriptor',
  lockFile: 'taking a lock',
  lockRange: 'taking a lock',
  spawn: 'running a program synchronously',
  runChild: 'running a program synchronously',
  socket: 'using a socket',
};

/**
 * Thrown through a program that reads input which has not come yet, if the program has so far only read and printed.
 * The program is run again once all of that input is there, and output that it has already printed is not repeated.
 */
export class RestartForInput {
  readonly fd: number;

  constructor(fd: number) {
    this.fd = fd;
  }
}

/** Stands for an inherited descriptor, and holds what has been read ahead from it. */
class InheritedStream extends OpenFile {
  bytes = NO_BYTES;
  ended = false;
  /** Fetches input, or throws. */
  readonly fetch: (extent: ReadAheadExtent) => void;

  constructor(fetch: (extent: ReadAheadExtent) => void) {
    super();
    this.fetch = fetch;
  }

  get hasInput(): boolean {
    return this.bytes.length > 0 || this.ended;
  }

  override get readable(): boolean {
    if (!this.hasInput) this.fetch('some');
    return true;
  }

  override read(max: number): Uint8Array | null {
    const block = this.bytes.subarray(0, max);
    this.bytes = this.bytes.subarray(block.length);
    return block.length > 0 || this.ended ? block : null;
  }
}

export class FileView {
  /** Another process has changed files since the last update. */
  isStale = false;
  /** Called after each update has been applied. */
  onUpdate = (): void => {};
  readonly #client: KernelClient;
  readonly #tree: ViewTree;
  readonly #start: RunStart;
  readonly #whyNoWaiting: string;
  readonly #fds = new Descriptors();
  readonly #streams = new Map<number, InheritedStream>();
  /** Files that were opened only to read. The kernel is told only of those that are still open at its next call. */
  readonly #deferredOpens = new Map<number, CallRequest>();
  /** The bytes written to each inherited stream by this attempt, and by an earlier one. */
  #written = new Map<number, number>();
  #alreadyWritten = new Map<number, number>();
  #unconfirmedBytes = 0;
  #canStartAgain = true;
  #files: LocalFiles | undefined;

  /** `whyNoWaiting` is the end of the error message for a call that would have to wait. */
  constructor(client: KernelClient, tree: ViewTree, start: RunStart, whyNoWaiting: string) {
    this.#client = client;
    this.#tree = tree;
    this.#start = start;
    this.#whyNoWaiting = whyNoWaiting;
  }

  /** Call this for a program that cannot be run twice, so that it never gets `RestartForInput`. */
  forbidRestart(): void {
    this.#canStartAgain = false;
  }

  /** Gets ready for a run or, with `restart`, for the next attempt at the same run. */
  async prepare(restart?: RestartForInput): Promise<void> {
    const { descriptors } = this.#start;
    const streams = [...this.#streams.keys()].filter((fd) => this.#streams.get(fd)?.hasInput || fd === restart?.fd);
    for (const fd of this.#streams.keys()) this.#client.post('unread', fd, Infinity);
    for (const [fd, count] of this.#written)
      this.#alreadyWritten.set(fd, Math.max(count, this.#alreadyWritten.get(fd) ?? 0));
    this.#written = new Map();
    this.#deferredOpens.clear();
    this.#fds.closeAll();
    this.#files = undefined;
    for (const [fd, { options }] of descriptors) {
      if (options && !options.write) continue;
      const wasWhole = this.#streams.get(fd)?.ended === true;
      const stream = new InheritedStream((extent) => this.#fetchInput(fd, extent));
      this.#streams.set(fd, stream);
      this.#fds.set(fd, stream);
      if (fd === 0 || streams.includes(fd)) await this.readAhead(fd, wasWhole || fd === restart?.fd);
    }
    await this.update();
  }

  /** Fetches what an inherited stream has ready, or all that it will give. */
  async readAhead(fd: number, whole = false): Promise<void> {
    const stream = this.#streams.get(fd);
    if (!stream || stream.hasInput || this.#start.descriptors.get(fd)?.isTerminal) return;
    // A descriptor that cannot be read has no input. The program finds that out if it tries.
    const { bytes, ended } = await this.#client
      .call('readAhead', fd, whole ? 'all' : 'ready')
      .catch(() => ({ bytes: NO_BYTES, ended: true }));
    Object.assign(stream, { bytes, ended });
  }

  /** Looks a file up without the cost of a call, and without an error where it is missing. */
  find(path: string, follow: boolean): FileFacts | undefined {
    const inode = this.#local.fs.find(path, follow);
    return inode && factsOf(inode);
  }

  /** For a program that is about to read a descriptor to its end: fetches that input in one call, not in many. */
  expectFullRead(fd: number): void {
    const file = this.#fds.find(fd);
    if (file instanceof InheritedStream && !file.ended && this.#client.hasMailbox) file.fetch('all');
  }

  /** Brings the files up to date. If the program changes files while an update is on its way, asks for another. */
  async update(): Promise<void> {
    for (;;) {
      this.#sendDeferredOpens();
      const { revision, state } = this.#tree;
      const update = await this.#client.call('updateView', state);
      if (revision === this.#tree.revision && state.serial === this.#tree.state.serial) return this.#apply(update);
    }
  }

  #apply(update: ViewUpdate): void {
    const tree = this.#tree.update(
      update,
      update.programs,
      (...args) => this.#waitFor({ name: 'readMounted', args }) as Uint8Array,
    );
    const root = new Files(tree, tree.root, this.#start.umask);
    this.#files ??= new LocalFiles(new ProcessFiles(root, this.#fds), this.#fds, (call) => this.#cannotWait(call));
    const cwd = root.find(update.cwd);
    this.#files.fs.cwd = cwd?.type === 'directory' ? cwd : makeInode('directory', 0, 0o755, 0);
    this.#reopenFiles(tree, update);
    this.isStale = false;
    this.onUpdate();
  }

  /** Gives back the inherited input that the program has not read, before a child or a later command reads on. */
  handOverInput(): void {
    for (const [fd, { options }] of this.#start.descriptors) {
      const file = this.#fds.find(fd);
      if (file instanceof InheritedStream && file.bytes.length > 0) {
        this.#client.post('unread', fd, file.bytes.length);
        Object.assign(file, { bytes: NO_BYTES, ended: false });
      } else if (file instanceof RegularFile && options && !options.write)
        this.#client.post('seek', fd, file.position, 0);
    }
  }

  /** Serves a call from code that can await: here where the view knows the answer, and otherwise in the kernel. */
  answerOrAsk(request: CallRequest): unknown {
    const { name, args } = request;
    const file = typeof args[0] === 'number' ? this.#fds.find(args[0]) : undefined;
    const isLocal =
      name in PATH_CALLS ||
      (name === 'open' && this.#local.fs.find(args[1] as string)?.type !== 'fifo') ||
      (name === 'read' && file instanceof InheritedStream && file.hasInput) ||
      (file instanceof RegularFile && /^(read|write|seek|fstat|close)/.test(name));
    if (isLocal) return this.answer(request);
    this.#sendDeferredOpens();
    this.#canStartAgain &&= name === 'catchUp' || name === 'poll';
    return this.#client.call(name, ...(args as CallArguments<CallName>));
  }

  /** Serves a call from code that cannot wait. */
  answer(request: CallRequest): unknown {
    const { name, args } = request;
    if (NOTICES.includes(name)) {
      if (name === 'setUmask') this.#local.answer(request);
      return this.#tell(request);
    }
    if (name === 'lockRange') return this.#claim(request);
    if (name === 'open') return this.#open(request);
    if (name === 'shutDown') return this.#change(request);
    if (CHANGING_DESCRIPTOR_CALLS.includes(name)) return this.#changeDescriptor(request);
    const needsKernel = name === 'read' ? !this.#fds.find(args[0] as number) : !LocalFiles.serves(name);
    if (needsKernel) return this.#waitFor(request);
    if (name === 'read') this.#checkInput(args[0] as number);
    const result = this.#local.answer(request);
    if (name in CHANGING_PATH_CALLS) this.#change(request);
    return result;
  }

  get #local(): LocalFiles {
    return this.#files as LocalFiles;
  }

  #open(request: CallRequest): unknown {
    const [fd, path, { write, create }] = request.args as [number, string, OpenRequest];
    const inode = this.#local.fs.find(path);
    if (inode?.type === 'fifo' && inode.links.length > 0) return this.#waitFor(request);
    const result = this.#local.answer(request);
    if (inode?.type !== 'file' && inode?.links.length === 0) this.#tell(request);
    else if (write || create) this.#change(request);
    else this.#deferredOpens.set(fd, request);
    return result;
  }

  #changeDescriptor(request: CallRequest): unknown {
    const [fd, bytes] = request.args as [number, Uint8Array];
    const file = this.#fds.find(fd);
    if (request.name === 'write' && file instanceof InheritedStream) return this.#print(fd, bytes);
    if (request.name === 'seek' && (!file || file instanceof InheritedStream)) throw new SystemError('ESPIPE');
    // A descriptor that is missing here was opened in the kernel, by code that could await.
    const result = file && this.#local.answer(request);
    const isOnlyHere = file instanceof PipeEnd || file instanceof Socket;
    if (isOnlyHere || (request.name === 'close' && this.#deferredOpens.delete(fd))) return result;
    const isInherited = this.#start.descriptors.has(fd);
    const isReading = file instanceof RegularFile && !file.options.write;
    if (request.name === 'seek' && isInherited) return result;
    if (file && request.name === 'close' && !isInherited && (isReading || file instanceof InheritedStream))
      this.#tell(request);
    else this.#change(request);
    return result;
  }

  #print(fd: number, bytes: Uint8Array): void {
    this.#unconfirmedBytes += Math.max(bytes.length, MESSAGE_BYTES);
    if (this.#unconfirmedBytes > PRINT_WINDOW && this.#client.hasMailbox) {
      this.#unconfirmedBytes = 0;
      this.#waitFor({ name: 'write', args: [fd, bytes, true] });
      return;
    }
    const before = this.#written.get(fd) ?? 0;
    const repeated = Math.max(0, (this.#alreadyWritten.get(fd) ?? 0) - before);
    this.#written.set(fd, before + bytes.length);
    if (repeated < bytes.length) this.#client.post('write', fd, repeated > 0 ? bytes.slice(repeated) : bytes, true);
  }

  /**
   * Assumes that a lock is free, and lets the kernel check afterwards. That is safe only for SQLite's kind of lock,
   * which guards its own file.
   */
  #claim(request: CallRequest): void {
    const [fd, range, mayWait] = request.args as CallArguments<'lockRange'>;
    if (range.kind !== 'none' && (mayWait || range.start === 0)) throw this.#cannotWait(request);
    this.#tell({ name: 'claimRange', args: [fd, range] });
  }

  #checkInput(fd: number): void {
    const file = this.#fds.find(fd);
    if (file instanceof InheritedStream && !file.hasInput) file.fetch('some');
  }

  #fetchInput(fd: number, extent: ReadAheadExtent): void {
    if (!this.#client.hasMailbox) {
      if (this.#canStartAgain && !this.#start.descriptors.get(fd)?.isTerminal) throw new RestartForInput(fd);
      throw this.#cannotWait({ name: 'read', args: [fd] });
    }
    const stream = this.#streams.get(fd) as InheritedStream;
    const { bytes, ended } = this.#waitFor({ name: 'readAhead', args: [fd, extent] }) as CallResult<'readAhead'>;
    Object.assign(stream, { bytes: concatBytes([stream.bytes, bytes]), ended });
  }

  /** Makes a call through the mailbox, or throws ENOSYS if the worker has none. */
  #waitFor(request: CallRequest): unknown {
    if (!this.#client.hasMailbox) throw this.#cannotWait(request);
    this.#sendDeferredOpens();
    return this.#client.callByMailbox(request.name, request.args, this.#tree.state, (update) => this.#apply(update));
  }

  #cannotWait({ name }: CallRequest): SystemError {
    const purpose = PURPOSES[name] ?? `the system call ${name}`;
    return new SystemError('ENOSYS', undefined, `${purpose} needs waiting, ${this.#whyNoWaiting}`);
  }

  /** Posts a call that has a lasting effect, after which the program can no longer be restarted. */
  #change(request: CallRequest): void {
    this.#canStartAgain = false;
    this.#tell(request);
  }

  #tell({ name, args }: CallRequest): void {
    this.#sendDeferredOpens();
    this.#client.post(name, ...(args as CallArguments<CallName>));
  }

  #sendDeferredOpens(): void {
    for (const { args } of this.#deferredOpens.values()) this.#client.post('open', ...(args as CallArguments<'open'>));
    this.#deferredOpens.clear();
  }

  /** Points descriptors at the inodes that an update has brought, inherited ones and those of files made here. */
  #reopenFiles(tree: FileTree, { openFiles }: ViewUpdate): void {
    for (const [fd, ino, position] of openFiles) {
      const [inode, file] = [tree.inodes.get(ino), this.#fds.find(fd)];
      if (file instanceof InheritedStream || file?.inode === inode) continue;
      const options = file instanceof RegularFile ? file.options : this.#start.descriptors.get(fd)?.options;
      if (inode?.type !== 'file' || !options) continue;
      const reopened = new RegularFile(tree, inode, options);
      reopened.position = file instanceof RegularFile ? file.position : position;
      if (file) this.#fds.replace(file, reopened);
      else this.#fds.set(fd, reopened);
    }
  }
}
