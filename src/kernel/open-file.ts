import { SystemError } from '../fs/errors.ts';
import type { OpenOptions } from '../fs/files.ts';
import { type FileNode, type Inode, SpecialNode } from '../fs/inode.ts';
import { ContentPending } from '../fs/mount.ts';
import type { FileTree } from '../fs/tree.ts';
import { WaitQueue } from './task.ts';

/** What a program may know and set about the terminal behind a descriptor. */
export interface Terminal {
  columns: number;
  rows: number;
  /** Show what the person types. */
  echo: boolean;
  /** Hand over whole lines rather than single keys. */
  byLine: boolean;
}

const IDLE = new WaitQueue();
/** For a pipe or socket, maps the inode that /dev/fd shows to the open stream. */
export const namelessStreams = new WeakMap<Inode, OpenFile>();
let nextStreamIno = 2 ** 31;

/**
 * An open file description, shared by all descriptors that were copied from one. Extend it to add a kind of stream.
 *
 * No method blocks: a caller that cannot go on adds itself to `changed` and parks, and the subclass must wake that
 * queue. Failures are thrown as `SystemError`. Each holder calls `retain` and later `release`, and the last `release`
 * calls `close`.
 */
export abstract class OpenFile {
  /** Woken when a read or write that could not go on may succeed. */
  readonly changed: WaitQueue;
  #inode: Inode | undefined;
  #references = 0;
  #closeListeners: (() => void)[] | undefined;

  constructor(inode?: Inode, changed = IDLE) {
    this.#inode = inode;
    this.changed = changed;
  }

  get inode(): Inode {
    if (!this.#inode) {
      this.#inode = new SpecialNode(this.terminal ? 'device' : 'fifo', nextStreamIno++, 0o600, Date.now());
      namelessStreams.set(this.#inode, this);
    }
    return this.#inode;
  }

  get terminal(): Terminal | undefined {
    return undefined;
  }

  /** Whether `read` would answer at once, with bytes or with the end. */
  get readable(): boolean {
    return true;
  }

  /** Whether it is an empty pipe that nobody writes to any more. */
  get drained(): boolean {
    return false;
  }

  /** Whether a writer should wait. A write is always taken whole, so a short one needs no generator. */
  get congested(): boolean {
    return false;
  }

  /** Whether it is a pipe that nobody reads any more. */
  get broken(): boolean {
    return false;
  }

  /** At most `max` bytes, which nobody may change: none at the end, and `null` where the caller must wait. */
  read(_max: number): Uint8Array | null {
    throw new SystemError('EBADF');
  }

  /** Gives back the end of what was just read, so that the next reader gets it. */
  unread(_bytes: Uint8Array): void {}

  /** Takes over the bytes: the caller must not change them afterwards. */
  write(_bytes: Uint8Array): void {
    throw new SystemError('EBADF');
  }

  retain(): this {
    this.#references++;
    return this;
  }

  release(): void {
    if (--this.#references > 0) return;
    this.close();
    if (this.#closeListeners) for (const listener of this.#closeListeners) listener();
  }

  onClose(listener: () => void): void {
    this.#closeListeners = [...(this.#closeListeners ?? []), listener];
  }

  protected close(): void {}
}

export class RegularFile extends OpenFile {
  readonly node: FileNode;
  readonly options: OpenOptions;
  readonly #tree: FileTree;
  position = 0;

  constructor(tree: FileTree, node: FileNode, options: OpenOptions) {
    super(node);
    this.#tree = tree;
    this.node = node;
    this.options = options;
    node.openCount++;
  }

  override read(max: number): Uint8Array | null {
    if (!this.options.read) throw new SystemError('EBADF');
    try {
      const bytes = this.node.content.read(this.position, max);
      this.position += bytes.length;
      return bytes;
    } catch (error) {
      if (!(error instanceof ContentPending)) throw error;
      void error.arrival.then(() => this.changed.wakeAll());
      return null;
    }
  }

  override unread(bytes: Uint8Array): void {
    this.position -= bytes.length;
  }

  override write(bytes: Uint8Array): void {
    if (!this.options.write) throw new SystemError('EBADF');
    if (this.options.append) this.position = this.node.size;
    this.#tree.write(this.node, this.position, bytes);
    this.position += bytes.length;
  }

  resize(size: number): void {
    this.#tree.resize(this.node, size);
  }

  protected override close(): void {
    this.#tree.closeFile(this.node);
  }
}

export class OpenDirectory extends OpenFile {
  override read(): never {
    throw new SystemError('EISDIR');
  }
}
