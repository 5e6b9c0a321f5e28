// Linux's system calls on descriptors, other than those that wasi-calls.ts covers.

import { asSystemError, SystemError } from '../../fs/errors.ts';
import { TYPE_BITS } from '../../fs/modes.ts';
import type { LockKind, LockRange } from '../../kernel/locks.ts';
import type { GuestDescriptors } from '../system/descriptors.ts';
import type { GuestFile } from '../system/guest-file.ts';
import { callAt } from '../system/paths.ts';
import type { Steps } from '../system/steps.ts';
import type { SharedMappings } from './mappings.ts';
import { OPEN_FLAGS } from './path-calls.ts';
import type { CProgram, SystemCalls } from './program.ts';

const ACCESS_MODES = { readOnly: 0, writeOnly: 1, readWrite: 2 };
const FCNTL = { dup: 0, getFd: 1, setFd: 2, getFlags: 3, setFlags: 4, dupCloseOnExec: 1030 };
/** The `fcntl` commands on locks. The second number of each is its form for 64-bit offsets. */
const LOCK_COMMANDS = { find: [5, 12], set: [6, 13], setWaiting: [7, 14] };
const LOCK_KINDS: readonly LockKind[] = ['shared', 'exclusive', 'none'];
const IOCTL = {
  getTerminal: 0x5401,
  windowSize: 0x5413,
  available: 0x541b,
  nonBlocking: 0x5421,
  inherit: 0x5450,
  closeOnExec: 0x5451,
};
const SET_TERMINAL = [0x5402, 0x5403, 0x5404];
/** The first fields of a `termios`, and the two local modes that our terminals have. */
const TERMINAL_MODES = { input: 0x500, output: 0x5, control: 0xbf, otherLocal: 0x8a31, byLine: 0x2, echo: 0x8 };
const ENTRY_SIZE = 280;

function setCloseOnExec(fds: GuestDescriptors, fd: number, closes: boolean): number {
  if (closes) fds.closeOnExec.add(fd);
  else fds.closeOnExec.delete(fd);
  return fd;
}

/** What F_GETFL gives for a file. */
function statusFlagsOf({ options, nonBlocking }: GuestFile): number {
  const { read = true, write = true, append = false } = options ?? {};
  let flags = ACCESS_MODES.readOnly;
  if (write) flags = read ? ACCESS_MODES.readWrite : ACCESS_MODES.writeOnly;
  if (append) flags |= OPEN_FLAGS.append;
  if (nonBlocking) flags |= OPEN_FLAGS.nonBlocking;
  return flags;
}

/** The commands of `fcntl` on locks. */
function lockCommands({ memory, proc: { fds, kernel } }: CProgram, mappings: SharedMappings) {
  /** Reads a `struct flock`. */
  function* lockRangeAt(fd: number, address: number): Steps<LockRange> {
    const kind = LOCK_KINDS[memory.bytes[address]];
    const [whence, offset, length] = [memory.bytes[address + 2], memory.long(address + 8), memory.long(address + 16)];
    const file = fds.get(fd);
    let start = offset;
    if (whence === 1) start += yield* file.seek(fd, 0, 1);
    else if (whence !== 0) start += (yield* file.stat(fd)).size;
    if (!kind || start + Math.min(length, 0) < 0) throw new SystemError('EINVAL');
    return length < 0
      ? { kind, start: start + length, end: start }
      : { kind, start, end: start + (length || Infinity) };
  }

  function* findLock(fd: number, address: number): Steps {
    const range = yield* lockRangeAt(fd, address);
    // With a view, no lock is reported. The kernel finds a conflict later, when the program takes its own lock.
    const lock = kernel.view ? undefined : yield* kernel.call('findLock', fd, range);
    memory.words[address >> 2] = LOCK_KINDS.indexOf(lock?.kind ?? 'none');
    if (!lock) return;
    memory.setLong(address + 8, lock.start);
    memory.setLong(address + 16, lock.end === Infinity ? 0 : lock.end - lock.start);
    memory.words[(address + 24) >> 2] = lock.owner;
  }

  function* setLock(fd: number, address: number, mayWait: boolean): Steps {
    const range = yield* lockRangeAt(fd, address);
    yield* mappings.publish();
    if (range.kind === 'none') return kernel.post('lockRange', fd, range, false);
    try {
      yield* kernel.call('lockRange', fd, range, mayWait);
    } finally {
      yield* mappings.refresh();
    }
  }

  return { findLock, setLock };
}

function fcntlCall(program: CProgram, mappings: SharedMappings): SystemCalls {
  const {
    memory,
    proc: { fds },
  } = program;
  const { findLock, setLock } = lockCommands(program, mappings);

  function* fcntl(fd: number, command: number, rest: number): Steps<unknown> {
    const file = fds.get(fd);
    const argument = memory.words[rest >> 2];
    if (command === FCNTL.dup || command === FCNTL.dupCloseOnExec)
      return setCloseOnExec(fds, fds.duplicate(fd, argument), command !== FCNTL.dup);
    if (command === FCNTL.getFd) return Number(fds.closeOnExec.has(fd));
    if (command === FCNTL.getFlags) return statusFlagsOf(file);
    if (command === FCNTL.setFd) setCloseOnExec(fds, fd, (argument & 1) !== 0);
    else if (command === FCNTL.setFlags) file.nonBlocking = (argument & OPEN_FLAGS.nonBlocking) !== 0;
    else if (LOCK_COMMANDS.find.includes(command)) yield* findLock(fd, argument);
    else if (LOCK_COMMANDS.set.includes(command)) yield* setLock(fd, argument, false);
    else if (LOCK_COMMANDS.setWaiting.includes(command)) yield* setLock(fd, argument, true);
    else throw new SystemError('EINVAL');
    return 0;
  }

  return { __syscall_fcntl64: fcntl };
}

function ioctlCall({ memory, proc: { fds, kernel } }: CProgram): SystemCalls {
  function* controlTerminal(fd: number, request: number, address: number): Steps {
    const { input, output, control, otherLocal, byLine, echo } = TERMINAL_MODES;
    const local = memory.words[(address >> 2) + 3];
    const changes = SET_TERMINAL.includes(request)
      ? { byLine: (local & byLine) !== 0, echo: (local & echo) !== 0 }
      : undefined;
    const isKnown = changes || request === IOCTL.getTerminal || request === IOCTL.windowSize;
    if (!isKnown || !fds.get(fd).isTerminal) throw new SystemError('ENOTTY');
    const terminal = yield* kernel.call('terminal', fd, changes);
    if (request === IOCTL.windowSize) memory.words.set([terminal.rows | (terminal.columns << 16), 0], address >> 2);
    else if (!changes) {
      const modes = otherLocal | (terminal.byLine ? byLine : 0) | (terminal.echo ? echo : 0);
      memory.words.set([input, output, control, modes, ...Array(11).fill(0)], address >> 2);
    }
  }

  function* countReadable(fd: number): Steps<number> {
    try {
      return (yield* fds.get(fd).peek(fd, 2 ** 20, false)).length;
    } catch (error) {
      if (asSystemError(error).code === 'EAGAIN') return 0;
      throw error;
    }
  }

  function* ioctl(fd: number, request: number, rest: number): Steps {
    const file = fds.get(fd);
    const argument = memory.words[rest >> 2];
    if (request === IOCTL.nonBlocking) file.nonBlocking = memory.words[argument >> 2] !== 0;
    else if (request === IOCTL.inherit || request === IOCTL.closeOnExec)
      setCloseOnExec(fds, fd, request !== IOCTL.inherit);
    else if (request === IOCTL.available) memory.words[argument >> 2] = yield* countReadable(fd);
    else yield* controlTerminal(fd, request, argument);
  }

  return { __syscall_ioctl: ioctl };
}

export function descriptorCalls(program: CProgram, mappings: SharedMappings): SystemCalls {
  const { memory } = program;
  const { fds, paths } = program.proc;

  function* listEntries(fd: number, buffer: number, size: number): Steps<number> {
    const file = fds.get(fd);
    file.remainingEntries ??= (yield* paths.list(yield* fds.pathOfDirectory(fd))).toReversed();
    let address = buffer;
    for (; address + ENTRY_SIZE <= buffer + size; address += ENTRY_SIZE) {
      const [name, facts] = file.remainingEntries.pop() ?? [];
      if (name === undefined || !facts) break;
      memory.setLong(address, facts.ino);
      memory.bytes.set([ENTRY_SIZE & 255, ENTRY_SIZE >> 8, TYPE_BITS[facts.type] >> 12], address + 16);
      memory.setText(address + 19, name);
    }
    return address - buffer;
  }

  function* poll(list: number, count: number, timeoutMs: number): Steps<number> {
    const entries = Array.from({ length: count }, (_, index) => (list >> 2) + index * 2);
    const wanted = entries.map((at) => [memory.words[at], memory.words[at + 1] & 0xffff] as const);
    const events = yield* fds.poll(wanted, timeoutMs < 0 ? Infinity : timeoutMs);
    for (const [index, at] of entries.entries()) memory.words[at + 1] = wanted[index][1] | (events[index] << 16);
    return events.filter(Boolean).length;
  }

  return {
    ...fcntlCall(program, mappings),
    ...ioctlCall(program),
    __syscall_getdents64: listEntries,
    __syscall_poll: poll,
    *__syscall_dup(fd: number) {
      return fds.duplicate(fd);
    },
    *__syscall_dup3(fd: number, copy: number, flags: number) {
      return setCloseOnExec(fds, fds.duplicateTo(fd, copy), (flags & OPEN_FLAGS.closeOnExec) !== 0);
    },
    *__syscall_pipe(result: number) {
      const ends = yield* fds.pipe();
      memory.words.set(ends, result >> 2);
    },
    __syscall_fdatasync: (fd: number) => fds.confirmWrites(fd),
    __syscall_ftruncate64: (fd: number, size: bigint) => fds.resize(fd, Number(size)),
    *__syscall_fallocate(fd: number, _mode: number, offset: bigint, length: bigint) {
      const { size } = yield* callAt(fds.get(fd).localFiles, 'fstat', fd);
      if (size < offset + length) yield* fds.resize(fd, Number(offset + length));
    },
  };
}
