// The system calls on descriptors.
import { SystemError } from '../../fs/errors.ts';
import type { OpenOptions } from '../../fs/files.ts';
import { type FileFacts, type FileNode, factsOf, permits, READ } from '../../fs/inode.ts';
import { compactBytes, concatBytes } from '../../text/bytes.ts';
import { Socket } from '../net/socket.ts';
import { FOR_READING, openFile } from '../open.ts';
import { OpenDirectory, type OpenFile, RegularFile, type Terminal } from '../open-file.ts';
import { createPipe } from '../pipe.ts';
import { PARK, settle, type Task } from '../task.ts';
import type { FileCaller } from './caller.ts';
import { type DescriptorFacts, POLL } from './descriptor-facts.ts';
import { lendNeighbours, type Neighbours, SMALL_FILE } from './neighbours.ts';
import { checkedSize } from './path-calls.ts';

export interface OpenRequest extends OpenOptions {
  readonly mustBeDirectory?: boolean;
  readonly noFollow?: boolean;
  /** How many other small files of the same directory to send along, for a program that seems to be reading them all. */
  readonly neighbours?: number;
  /** Whether neighbours may also come from sibling directories. */
  readonly looksWide?: boolean;
}

export interface OpenResult extends DescriptorFacts {
  /** The whole content of a small file that was opened only to read. */
  readonly bytes?: Uint8Array;
  readonly neighbours?: Neighbours;
}

export const describeOpenFile = (file: OpenFile): DescriptorFacts => ({
  facts: factsOf(file.inode),
  isTerminal: file.terminal !== undefined,
  isSocket: file instanceof Socket,
  options: file instanceof RegularFile ? file.options : undefined,
});

function regular({ fds }: FileCaller, fd: number): RegularFile {
  const file = fds.get(fd);
  if (file instanceof RegularFile) return file;
  throw new SystemError(file.inode.type === 'directory' ? 'EISDIR' : 'ESPIPE');
}

/** Points a descriptor at a file, or closes it. */
export function install(caller: FileCaller, fd: number, file: OpenFile | undefined): void {
  const previous = caller.fds.find(checkedSize(fd));
  if (previous) caller.beforeClose(previous);
  caller.lastReads.delete(fd);
  caller.fds.set(fd, file);
}

function throwFailedWrite({ failedWrites }: FileCaller, fd: number): void {
  const error = failedWrites.get(fd);
  if (failedWrites.delete(fd)) throw error;
}

/** Up to `max` bytes, from as many blocks as `next` has ready. */
function gather(max: number, next: (left: number) => Uint8Array | null): Uint8Array {
  const blocks: Uint8Array[] = [];
  let left = max;
  while (left > 0) {
    const block = next(left);
    if (!block?.length) break;
    blocks.push(block);
    left -= block.length;
  }
  return compactBytes(concatBytes(blocks));
}

const contentAt = ({ content }: FileNode, position: number, max: number): Uint8Array =>
  gather(max, (left) => content.read(position + max - left, left));

function eventsOf(file: OpenFile | undefined, wanted: number): number {
  if (!file) return POLL.invalid;
  const canRead = wanted & POLL.in && file.readable;
  const canWrite = wanted & POLL.out && !file.congested;
  return (canRead ? POLL.in : 0) | (canWrite ? POLL.out : 0) | (canRead && file.drained ? POLL.hangUp : 0);
}

export const DESCRIPTOR_CALLS = {
  *open(caller: FileCaller, fd: number, path: string, request: OpenRequest): Task<OpenResult> {
    const { mustBeDirectory, noFollow, neighbours, looksWide, ...options } = request;
    if (noFollow && caller.fs.find(path, false)?.type === 'symlink') throw new SystemError('ELOOP', path);
    if (mustBeDirectory && caller.fs.stat(path).type !== 'directory') throw new SystemError('ENOTDIR', path);
    const file = yield* settle(openFile(caller, path, options));
    install(caller, fd, file);
    if (!(file instanceof RegularFile)) return describeOpenFile(file);
    const isReadyForWrites = file.node.size === 0 || !caller.fs.tree.waitsForContents;
    if (options.write) return { ...describeOpenFile(file), isReadyForWrites };
    if (file.node.size > SMALL_FILE) return describeOpenFile(file);
    return {
      ...describeOpenFile(file),
      bytes: file.node.content.unread?.mayWait ? undefined : contentAt(file.node, 0, file.node.size),
      neighbours: neighbours ? lendNeighbours(caller, path, neighbours, looksWide) : undefined,
    };
  },

  /** Opens a file that was sent ahead as a neighbour. The program is already using `fd`, and does not wait for this. */
  openLent(caller: FileCaller, fd: number, ino: number): void {
    const lent = caller.lentFiles.get(ino);
    install(caller, fd, lent && new RegularFile(caller.fs.tree, lent.node, FOR_READING));
  },

  /** As `openLent`, for a directory whose listing the program has. If the directory is gone, `fd` stays closed. */
  openListed(caller: FileCaller, fd: number, ino: number): void {
    const inode = caller.fs.tree.inodes.get(ino);
    install(caller, fd, inode?.type === 'directory' && permits(inode, READ) ? new OpenDirectory(inode) : undefined);
  },

  /** Releases all files that were sent ahead as neighbours. */
  returnLent({ lentFiles }: FileCaller): void {
    for (const file of lentFiles.values()) file.release();
    lentFiles.clear();
  },

  close(caller: FileCaller, fd: number, keepsLocks = false): void {
    if (keepsLocks) caller.fds.set(fd, undefined);
    install(caller, fd, undefined);
    throwFailedWrite(caller, fd);
  },

  duplicate: (caller: FileCaller, fd: number, copy: number): void => install(caller, copy, caller.fds.get(fd)),

  pipe(caller: FileCaller, readFd: number, writeFd: number): DescriptorFacts[] {
    const { reader, writer } = createPipe();
    install(caller, readFd, reader);
    install(caller, writeFd, writer);
    return [reader, writer].map(describeOpenFile);
  },

  socketPair(caller: FileCaller, firstFd: number, secondFd: number): DescriptorFacts[] {
    const first = new Socket();
    const second = first.pair();
    install(caller, firstFd, first);
    install(caller, secondFd, second);
    return [first, second].map(describeOpenFile);
  },

  fstat: ({ fds }: FileCaller, fd: number): FileFacts => factsOf(fds.get(fd).inode),

  /** Gives no bytes at the end of the input. Without `mayWait`, throws EAGAIN if nothing has come. */
  *read(caller: FileCaller, fd: number, max: number, mayWait: boolean): Task<Uint8Array> {
    const file = caller.fds.get(fd);
    let first = file.read(checkedSize(max));
    for (; !first; first = file.read(max)) {
      if (!mayWait) throw new SystemError('EAGAIN');
      file.changed.add(caller);
      yield PARK;
      // A program with an event loop may close a descriptor while it waits for it.
      if (caller.fds.find(fd) !== file) throw new SystemError('EBADF');
    }
    // A terminal gives one line at a time, and a device never runs dry.
    const isOneBlock = file.inode.type === 'device';
    const bytes = gather(max, (left) => {
      if (left === max) return first;
      return isOneBlock ? null : file.read(left);
    });
    caller.lastReads.set(fd, bytes);
    return bytes;
  },

  /** Puts unused input back for the next reader. `unused` is the bytes, or a count from the end of the last `read`. */
  unread({ fds, lastReads }: FileCaller, fd: number, unused: Uint8Array | number): void {
    const bytes = typeof unused === 'number' ? lastReads.get(fd)?.subarray(-unused) : unused;
    if (bytes && unused !== 0) fds.get(fd).unread(bytes);
    lastReads.delete(fd);
  },

  /** Reads a regular file without moving its position. Fewer than `max` bytes mean the end. */
  readAt(caller: FileCaller, fd: number, position: number, max: number): Uint8Array {
    const { node, options } = regular(caller, fd);
    if (!options.read) throw new SystemError('EBADF');
    return contentAt(node, checkedSize(position), checkedSize(max));
  },

  /** Writes all the bytes, then waits while the reader is behind. Without `mayWait`, a full pipe gives EAGAIN. */
  *write(caller: FileCaller, fd: number, bytes: Uint8Array, mayWait: boolean): Task {
    throwFailedWrite(caller, fd);
    const file = caller.fds.get(fd);
    if (!mayWait && file.congested) throw new SystemError('EAGAIN');
    file.write(bytes);
    try {
      while (mayWait && file.congested) {
        file.changed.add(caller);
        yield PARK;
      }
    } catch {
      // A signal has ended the wait. The bytes are written, so the program must not send them again.
    }
  },

  /** Writes to a regular file without moving its position. */
  writeAt(caller: FileCaller, fd: number, bytes: Uint8Array, position: number): void {
    throwFailedWrite(caller, fd);
    const { node, options } = regular(caller, fd);
    if (!options.write) throw new SystemError('EBADF');
    caller.fs.tree.write(node, options.append ? node.size : checkedSize(position), bytes);
  },

  /**
   * Writes at `position`, or as `write` does where there is none. A program posts this when the last answer showed
   * plenty of space, and never asks how it went. Should it fail all the same, the program is stopped with a message
   * before any later call is served.
   */
  writeFitting(caller: FileCaller, fd: number, bytes: Uint8Array, position: number | undefined): void {
    if (position === undefined) regular(caller, fd).write(bytes);
    else DESCRIPTOR_CALLS.writeAt(caller, fd, bytes, position);
  },

  /** Several `writeAt` in one, so that no other process sees only some of them. */
  patch(caller: FileCaller, fd: number, patches: readonly (readonly [position: number, bytes: Uint8Array])[]): void {
    const { node } = regular(caller, fd);
    for (const [position, bytes] of patches) caller.fs.tree.write(node, checkedSize(position), bytes);
  },

  /** Throws if a write that did not wait has failed. */
  confirmWrites: (caller: FileCaller, fd: number): void => throwFailedWrite(caller, fd),

  /** `whence` is 0 for the start, 1 for the present position and 2 for the end. Gives the new position. */
  seek(caller: FileCaller, fd: number, offset: number, whence: number): number {
    const file = regular(caller, fd);
    file.position = checkedSize(offset + [0, file.position, file.node.size][whence]);
    return file.position;
  },

  resize(caller: FileCaller, fd: number, size: number): void {
    const file = caller.fds.get(fd);
    if (!(file instanceof RegularFile) || !file.options.write) throw new SystemError('EINVAL');
    file.resize(checkedSize(size));
  },

  /** Waits until a descriptor has one of its wanted events, or for `timeoutMs`. With no descriptors, it is a sleep. */
  *poll(
    caller: FileCaller,
    wanted: readonly (readonly [fd: number, events: number])[],
    timeoutMs: number,
  ): Task<number[]> {
    const deadline = performance.now() + timeoutMs;
    for (;;) {
      const events = wanted.map(([fd, mask]) => (fd < 0 ? 0 : eventsOf(caller.fds.find(fd), mask)));
      if (events.some(Boolean) || !(performance.now() < deadline)) return events;
      for (const [fd] of wanted) caller.fds.find(fd)?.changed.add(caller);
      yield* caller.parkUntil(deadline);
    }
  },

  /** Gives the settings of the terminal behind a descriptor, after changing those that are given. */
  terminal({ fds }: FileCaller, fd: number, changes?: Pick<Terminal, 'echo' | 'byLine'>): Terminal {
    const { terminal } = fds.get(fd);
    if (!terminal) throw new SystemError('ENOTTY');
    return Object.assign(terminal, changes && { echo: changes.echo, byLine: changes.byLine });
  },

  /** Does nothing. A program calls this for the news in every answer: signals, and whether files have changed. */
  catchUp(_caller: FileCaller): void {},
};
