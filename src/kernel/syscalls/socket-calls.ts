// The system calls on TCP sockets. A connected socket is read and written as any other descriptor.
import { SystemError } from '../../fs/errors.ts';
import { type Direction, Socket, type SocketAddress } from '../net/socket.ts';
import { PARK, type Task } from '../task.ts';
import type { Caller } from './caller.ts';
import { describeOpenFile, install } from './descriptor-calls.ts';
import type { DescriptorFacts } from './descriptor-facts.ts';

function socketAt({ fds }: Caller, fd: number): Socket {
  const file = fds.get(fd);
  if (file instanceof Socket) return file;
  throw new SystemError('ENOTSOCK');
}

/** Makes a socket and sets it up. If that fails, the descriptor stays closed. */
function openSocket(
  caller: Caller,
  fd: number,
  setUp: (socket: Socket) => void,
): DescriptorFacts & { local?: SocketAddress } {
  const socket = new Socket().retain();
  try {
    setUp(socket);
    install(caller, fd, socket);
    return { ...describeOpenFile(socket), local: socket.local };
  } finally {
    socket.release();
  }
}

export const SOCKET_CALLS = {
  socket: (caller: Caller, fd: number): DescriptorFacts => openSocket(caller, fd, () => {}),
  /** `socket`, `bind` and `listen` in one call, so that the program's other calls cannot come between them. */
  openServer: (caller: Caller, fd: number, address: SocketAddress): DescriptorFacts =>
    openSocket(caller, fd, (socket) => {
      socket.bind(caller.proc.kernel, address);
      socket.listen(caller.proc.kernel);
    }),
  /** `socket` and `connect` in one. */
  openConnection: (caller: Caller, fd: number, address: SocketAddress): DescriptorFacts & { local?: SocketAddress } =>
    openSocket(caller, fd, (socket) => socket.connect(caller.proc.kernel, address)),
  bind: (caller: Caller, fd: number, address: SocketAddress): void =>
    socketAt(caller, fd).bind(caller.proc.kernel, address),
  listen: (caller: Caller, fd: number): void => socketAt(caller, fd).listen(caller.proc.kernel),
  /** Never waits: the connection is made or refused at once. The host may be a name. */
  connect: (caller: Caller, fd: number, address: SocketAddress): void =>
    socketAt(caller, fd).connect(caller.proc.kernel, address),

  /** Without `mayWait`, throws EAGAIN if no connection has come. */
  *accept(
    caller: Caller,
    fd: number,
    newFd: number,
    mayWait: boolean,
  ): Task<DescriptorFacts & { peer?: SocketAddress }> {
    const listener = socketAt(caller, fd);
    for (;;) {
      if (caller.fds.find(fd) !== listener) throw new SystemError('EBADF');
      const socket = listener.accept();
      if (socket) {
        install(caller, newFd, socket);
        socket.release();
        return { ...describeOpenFile(socket), peer: socket.peer };
      }
      if (!mayWait) throw new SystemError('EAGAIN');
      listener.changed.add(caller);
      yield PARK;
    }
  },

  shutDown: (caller: Caller, fd: number, direction: Direction): void => socketAt(caller, fd).shutDown(direction),

  socketState(
    caller: Caller,
    fd: number,
  ): Pick<Socket, 'local' | 'peer' | 'origin' | 'isConnected'> & { listens: boolean } {
    const { local, peer, origin, isConnected, backlog } = socketAt(caller, fd);
    return { local, peer, origin, isConnected, listens: backlog !== undefined };
  },
};
