// Linux's system calls on TCP sockets.

import { SystemError } from '../../fs/errors.ts';
import type { SocketAddress } from '../../kernel/net/socket.ts';
import type { GuestDescriptors } from '../system/descriptors.ts';
import type { GuestFile } from '../system/guest-file.ts';
import type { Steps } from '../system/steps.ts';
import { FAMILY, HostNames, STREAM, TCP } from './host-names.ts';
import { lookupImports } from './name-lookups.ts';
import { OPEN_FLAGS } from './path-calls.ts';
import { type CProgram, type Imports, importsOf, type SystemCalls } from './program.ts';

const TYPE_MASK = 0xf;
const MESSAGE = { peek: 0x2, dontWait: 0x40, waitAll: 0x100 };
const SOCKET_LEVEL = 1;
const OPTION = { type: 3, sendBuffer: 7, receiveBuffer: 8, listens: 30, protocol: 38, family: 39 };
const BUFFER_SIZE = 64 * 1024;
const NO_ADDRESS: SocketAddress = { host: '0.0.0.0', port: 0 };

function socketAt(fds: GuestDescriptors, fd: number): GuestFile {
  const file = fds.get(fd);
  if (!file.isSocket) throw new SystemError('ENOTSOCK');
  return file;
}

/** The calls that send and receive. */
function transferCalls({ memory, proc: { fds } }: CProgram): SystemCalls {
  function* receive(
    fd: number,
    max: number,
    flags: number,
    store: (bytes: Uint8Array, offset: number) => void,
  ): Steps<number> {
    const file = socketAt(fds, fd);
    const mayWait = !file.nonBlocking && !(flags & MESSAGE.dontWait);
    for (let size = 0; ; ) {
      const bytes = yield* flags & MESSAGE.peek ? file.peek(fd, max, mayWait) : file.read(fd, max - size, mayWait);
      store(bytes, size);
      size += bytes.length;
      if (flags !== MESSAGE.waitAll || !mayWait || size === max || bytes.length === 0) return size;
    }
  }

  function* send(fd: number, bytes: Uint8Array, flags: number): Steps<number> {
    yield* fds.write(fd, bytes, { mayWait: !socketAt(fds, fd).nonBlocking && !(flags & MESSAGE.dontWait) });
    return bytes.length;
  }

  /** The vectors of a `msghdr`. */
  const vectorsOf = (message: number): [number, number] => [
    memory.words[(message >> 2) + 2],
    memory.words[(message >> 2) + 3],
  ];

  return {
    __syscall_recvfrom(fd: number, buffer: number, max: number, flags: number, from: number, fromSize: number) {
      if (from) memory.words[fromSize >> 2] = 0;
      return receive(fd, max, flags, (bytes, offset) => memory.bytes.set(bytes, buffer + offset));
    },
    __syscall_sendto: (fd: number, buffer: number, size: number, flags: number) =>
      send(fd, memory.bytes.slice(buffer, buffer + size), flags),
    __syscall_recvmsg(fd: number, message: number, flags: number) {
      const [vectors, count] = vectorsOf(message);
      const max = memory.buffers(vectors, count).reduce((size, { length }) => size + length, 0);
      // No sender's address, no control data and no flags.
      for (const field of [1, 5, 6]) memory.words[(message >> 2) + field] = 0;
      return receive(fd, max, flags & ~MESSAGE.waitAll, (bytes) => memory.scatter(vectors, count, bytes));
    },
    __syscall_sendmsg(fd: number, message: number, flags: number) {
      if (memory.words[(message >> 2) + 5] > 0)
        throw new SystemError('EINVAL', undefined, 'a socket cannot carry descriptors here');
      return send(fd, memory.gather(...vectorsOf(message)), flags);
    },
  };
}

/** The calls that make sockets, connect them and describe them. */
function connectionCalls(program: CProgram, names: HostNames): SystemCalls {
  const { memory } = program;
  const { fds, kernel } = program.proc;
  const families = new WeakMap<GuestFile, number>();

  function adopt(fd: number, family: number | undefined, flags: number): number {
    families.set(fds.get(fd), family ?? FAMILY.inet);
    fds.get(fd).nonBlocking = (flags & OPEN_FLAGS.nonBlocking) !== 0;
    if (flags & OPEN_FLAGS.closeOnExec) fds.closeOnExec.add(fd);
    return fd;
  }

  function writeAddress(fd: number, address: SocketAddress | undefined, result: number, size: number): void {
    if (!result) return;
    const bytes = names.encode(families.get(fds.get(fd)) ?? FAMILY.inet, address ?? NO_ADDRESS);
    memory.bytes.set(bytes.subarray(0, memory.words[size >> 2]), result);
    memory.words[size >> 2] = bytes.length;
  }

  function* getOption(fd: number, level: number, option: number, result: number, size: number): Steps {
    const values = new Map([
      [OPTION.type, STREAM],
      [OPTION.protocol, TCP],
      [OPTION.family, families.get(socketAt(fds, fd)) ?? FAMILY.inet],
      [OPTION.sendBuffer, BUFFER_SIZE],
      [OPTION.receiveBuffer, BUFFER_SIZE],
    ]);
    if (option === OPTION.listens) values.set(option, Number((yield* kernel.call('socketState', fd)).listens));
    memory.words[result >> 2] = (level === SOCKET_LEVEL && values.get(option)) || 0;
    memory.words[size >> 2] = 4;
  }

  return {
    *__syscall_socket(family: number, type: number) {
      if ((type & TYPE_MASK) !== STREAM) throw new SystemError('EPROTONOSUPPORT');
      const [fd] = yield* fds.create(1, (free) => kernel.call('socket', free));
      return adopt(fd, family, type);
    },
    __syscall_bind: (fd: number, address: number) => kernel.call('bind', fd, names.read(memory, address)),
    __syscall_listen: (fd: number) => kernel.call('listen', fd),
    __syscall_connect: (fd: number, address: number) => kernel.call('connect', fd, names.read(memory, address)),
    *__syscall_accept4(listener: number, result: number, size: number, flags: number) {
      const file = socketAt(fds, listener);
      let peer: SocketAddress | undefined;
      const [fd] = yield* fds.create(1, function* (free) {
        const accepted = yield* kernel.call('accept', listener, free, !file.nonBlocking);
        peer = accepted.peer;
        return accepted;
      });
      writeAddress(adopt(fd, families.get(file), flags), peer, result, size);
      return fd;
    },
    *__syscall_getsockname(fd: number, result: number, size: number) {
      writeAddress(fd, (yield* kernel.call('socketState', fd)).local, result, size);
    },
    *__syscall_getpeername(fd: number, result: number, size: number) {
      const { peer, isConnected } = yield* kernel.call('socketState', fd);
      if (!isConnected) throw new SystemError('ENOTCONN');
      writeAddress(fd, peer, result, size);
    },
    __syscall_getsockopt: getOption,
  };
}

/** `allocate` is the program's `malloc`. */
export function socketImports(program: CProgram, allocate: (size: number) => number): Imports {
  const names = new HostNames();
  return {
    ...lookupImports(program.memory, names, allocate),
    ...importsOf(program, 'linux', { ...connectionCalls(program, names), ...transferCalls(program) }),
  };
}
