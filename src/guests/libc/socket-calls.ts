// Linux's system calls on TCP sockets, and the C library's functions on host names.
import { SystemError } from '../../fs/errors.ts';
import { isLoopback } from '../../kernel/net/rules.ts';
import { parsePort, type SocketAddress } from '../../kernel/net/socket.ts';
import type { GuestFile } from '../system/guest-file.ts';
import type { Steps } from '../system/steps.ts';
import { FAMILY, HostNames } from './host-names.ts';
import { OPEN_FLAGS } from './path-calls.ts';
import { type CProgram, type Imports, importsOf } from './program.ts';

const [STREAM, TYPE_MASK, TCP] = [1, 0xf, 6];
const MESSAGE = { peek: 0x2, dontWait: 0x40, waitAll: 0x100 };
const SOCKET_LEVEL = 1;
const OPTION = { type: 3, sendBuffer: 7, receiveBuffer: 8, listens: 30, protocol: 38, family: 39 };
const BUFFER_SIZE = 64 * 1024;
const HINT = { passive: 0x1, numericHost: 0x4 };
const [NUMERIC_NAME, NAME_REQUIRED] = [0x1, 0x8];
const LOOKUP_ERROR = { noName: -2, service: -8 };
const NO_ADDRESS: SocketAddress = { host: '0.0.0.0', port: 0 };

/** `allocate` is the program's `malloc`. */
export function socketImports(program: CProgram, allocate: (size: number) => number): Imports {
  const { memory } = program;
  const { fds, kernel } = program.proc;
  const names = new HostNames();
  const families = new WeakMap<GuestFile, number>();

  function socketAt(fd: number): GuestFile {
    const file = fds.get(fd);
    if (!file.isSocket) throw new SystemError('ENOTSOCK');
    return file;
  }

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

  function* receive(
    fd: number,
    max: number,
    flags: number,
    store: (bytes: Uint8Array, offset: number) => void,
  ): Steps<number> {
    const file = socketAt(fd);
    const mayWait = !file.nonBlocking && !(flags & MESSAGE.dontWait);
    for (let size = 0; ; ) {
      const bytes = yield* flags & MESSAGE.peek ? file.peek(fd, max, mayWait) : file.read(fd, max - size, mayWait);
      store(bytes, size);
      size += bytes.length;
      if (flags !== MESSAGE.waitAll || !mayWait || size === max || bytes.length === 0) return size;
    }
  }

  function* send(fd: number, bytes: Uint8Array, flags: number): Steps<number> {
    yield* fds.write(fd, bytes, { mayWait: !socketAt(fd).nonBlocking && !(flags & MESSAGE.dontWait) });
    return bytes.length;
  }

  function* getOption(fd: number, level: number, option: number, result: number, size: number): Steps {
    const values = new Map([
      [OPTION.type, STREAM],
      [OPTION.protocol, TCP],
      [OPTION.family, families.get(socketAt(fd)) ?? FAMILY.inet],
      [OPTION.sendBuffer, BUFFER_SIZE],
      [OPTION.receiveBuffer, BUFFER_SIZE],
    ]);
    if (option === OPTION.listens) values.set(option, Number((yield* kernel.call('socketState', fd)).listens));
    memory.words[result >> 2] = (level === SOCKET_LEVEL && values.get(option)) || 0;
    memory.words[size >> 2] = 4;
  }

  /** Gives one address. */
  function getaddrinfo(name: number, service: number, hints: number, result: number): number {
    const [flags = 0, wantedFamily, type] = hints ? memory.words.subarray(hints >> 2) : [];
    const host = name ? memory.text(name) : flags & HINT.passive ? '0.0.0.0' : 'localhost';
    const isIpv6 = host.includes(':');
    const isNumeric = isIpv6 || names.addressOf(host) === host;
    if (host === '' || (isIpv6 && !isLoopback(host)) || (flags & HINT.numericHost && !isNumeric))
      return LOOKUP_ERROR.noName;
    const family = wantedFamily || (isIpv6 ? FAMILY.inet6 : FAMILY.inet);
    if (family === FAMILY.inet6 && !isLoopback(host)) return LOOKUP_ERROR.noName;
    let port: number;
    try {
      port = service ? parsePort(memory.text(service)) : 0;
    } catch {
      return LOOKUP_ERROR.service;
    }
    const bytes = names.encode(family, { host, port });
    const [address, info] = [allocate(bytes.length), allocate(32)];
    memory.bytes.set(bytes, address);
    memory.words.set([0, family, type || STREAM, TCP, bytes.length, address, 0, 0], info >> 2);
    memory.words[result >> 2] = info;
    return 0;
  }

  function getnameinfo(
    at: number,
    _size: number,
    name: number,
    nameSize: number,
    service: number,
    _serviceSize: number,
    flags: number,
  ): number {
    const { host, port } = names.read(memory, at);
    const numeric = host.includes(':') ? host : names.addressOf(host);
    const text = flags & NUMERIC_NAME ? numeric : /^(127\.0\.0\.1|::1)$/.test(host) ? 'localhost' : host;
    if ((flags & NAME_REQUIRED && text === numeric) || text.length >= nameSize) return LOOKUP_ERROR.noName;
    if (name) memory.setText(name, text);
    if (service) memory.setText(service, String(port));
    return 0;
  }

  /** The vectors of a `msghdr`. */
  const vectorsOf = (message: number): [number, number] => [
    memory.words[(message >> 2) + 2],
    memory.words[(message >> 2) + 3],
  ];

  return {
    getaddrinfo,
    getnameinfo,
    getprotobyname: () => 0,
    _emscripten_lookup_name: (name: number) =>
      names
        .addressOf(memory.text(name))
        .split('.')
        .reduceRight((sum, part) => sum * 256 + Number(part), 0),
    ...importsOf(program, 'linux', {
      *__syscall_socket(family: number, type: number) {
        if ((type & TYPE_MASK) !== STREAM) throw new SystemError('EPROTONOSUPPORT');
        const [fd] = yield* fds.create(1, (free) => kernel.call('socket', free));
        return adopt(fd, family, type);
      },
      __syscall_bind: (fd: number, address: number) => kernel.call('bind', fd, names.read(memory, address)),
      __syscall_listen: (fd: number) => kernel.call('listen', fd),
      __syscall_connect: (fd: number, address: number) => kernel.call('connect', fd, names.read(memory, address)),
      *__syscall_accept4(listener: number, result: number, size: number, flags: number) {
        const file = socketAt(listener);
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
    }),
  };
}
