import { asSystemError } from '../../fs/errors.ts';
import {
  BLOCK_SIZE,
  CommandError,
  defineCommand,
  PARK,
  type Process,
  type Task,
  UsageError,
} from '../../kernel/index.ts';
import { connectTo, parsePort, Socket, type SocketAddress } from '../../kernel/net/socket.ts';
import { decode, encode } from '../../text/codec.ts';
import { NO_EFFECT, parseNumber } from './http.ts';

interface Settings {
  readonly noStdin: boolean;
  readonly shutdown: boolean;
  readonly crlf: boolean;
  readonly quitAfter?: number;
  readonly wait?: number;
}

export const nc = defineCommand({
  name: 'nc',
  summary: 'Join standard input and output to a TCP connection.',
  usage: '[OPTION]... {HOST PORT | -l [HOST] PORT}',
  options: {
    listen: { short: 'l', long: false, help: 'wait for a connection' },
    keepListening: { short: 'k', long: false, help: 'with -l, wait for another after each' },
    port: { short: 'p', long: false, value: 'PORT', help: 'with -l, listen on PORT' },
    scan: { short: 'z', long: false, help: 'only try whether the port, or each in a range, is open' },
    verbose: { short: 'v', long: false, help: 'report each connection and each refusal' },
    wait: {
      short: 'w',
      long: false,
      value: 'SECONDS',
      parse: parseNumber,
      help: 'give up a connection that is idle so long',
    },
    quitAfter: {
      short: 'q',
      long: false,
      value: 'SECONDS',
      parse: parseNumber,
      help: 'end so long after the input has',
    },
    shutdown: { short: 'N', long: false, help: 'tell the other side when the input has ended' },
    noStdin: { short: 'd', long: false, help: 'do not read standard input' },
    crlf: { short: 'C', long: false, help: 'send CRLF for each newline' },
    numeric: { short: 'n46', long: false, help: NO_EFFECT },
  },
  notes: "It follows OpenBSD's nc. localhost means the sandbox.",
  deviations: ['A host other than localhost must be allowed, and takes only HTTP.'],
  missing: ['-u', '-U', '-e', '-x'],
  operands: [0, 2],
  *run(proc, flags, operands) {
    const given = flags.listen && flags.port !== undefined ? [...operands, flags.port] : operands;
    if (given.length < (flags.listen ? 1 : 2)) throw new UsageError('missing port number');
    const [host, ports] = given.length === 1 ? ['0.0.0.0', given[0]] : given;
    const [first, last = first] = ports.split('-').map(parsePort);
    if (flags.listen) return yield* serve(proc, { host, port: first }, flags);
    let status = 1;
    for (let port = first; port <= last; port++) {
      const socket = tryConnecting(proc, { host, port }, flags.verbose);
      if (!socket) continue;
      status = 0;
      if (!flags.scan) yield* converse(proc, socket, flags);
      proc.disown(socket);
      if (proc.due()) yield;
    }
    return status;
  },
});

function tryConnecting(proc: Process, address: SocketAddress, verbose: boolean): Socket | undefined {
  const { host, port } = address;
  try {
    const socket = proc.adopt(connectTo(proc.kernel, address));
    if (verbose) proc.printError(`Connection to ${host} ${port} port [tcp/*] succeeded!\n`);
    return socket;
  } catch (error) {
    const { code, message } = asSystemError(error);
    if (code !== 'ECONNREFUSED') throw new CommandError(message);
    if (verbose) proc.warn(`connect to ${host} port ${port} (tcp) failed: ${message}`);
    return undefined;
  }
}

function* serve(
  proc: Process,
  address: SocketAddress,
  settings: Settings & { keepListening: boolean; verbose: boolean },
): Task<number> {
  const listener = new Socket();
  proc.fds.set(proc.fds.firstFree(3), listener);
  listener.bind(proc.kernel, address);
  listener.listen(proc.kernel);
  if (settings.verbose) proc.printError(`Listening on ${address.host} ${listener.local?.port}\n`);
  do {
    for (; !listener.readable; yield PARK) listener.changed.add(proc);
    const socket = proc.adopt(listener.accept() as Socket);
    socket.release();
    if (settings.verbose) proc.printError(`Connection received on localhost ${socket.peer?.port}\n`);
    yield* converse(proc, socket, settings);
    proc.disown(socket);
  } while (settings.keepListening);
  return 0;
}

/** Copies in both directions until the other side has closed, or a time is up. */
function* converse(proc: Process, socket: Socket, { noStdin, shutdown, crlf, quitAfter, wait }: Settings): Task {
  let input = noStdin ? undefined : proc.fds.find(0);
  let isReceiving = true;
  let quitAt = Infinity;
  for (let activeAt = performance.now(); ; ) {
    const sent = input && !socket.congested && !socket.broken ? input.read(BLOCK_SIZE) : null;
    if (sent?.length) socket.write(crlf ? encode(decode(sent).replace(/\r?\n/g, '\r\n')) : sent);
    else if (sent) {
      input = undefined;
      if (shutdown || quitAfter !== undefined) socket.shutDown('write');
      quitAt = performance.now() + (quitAfter ?? Infinity) * 1000;
    }
    const received: Uint8Array | null = isReceiving ? socket.read(BLOCK_SIZE) : null;
    if (received?.length) yield* proc.stdout.write(received);
    else if (received) isReceiving = false;
    if (sent || received) activeAt = performance.now();
    // A side that has only finished sending may still want the rest of the input.
    if (!isReceiving && (!input || input.terminal || socket.broken)) return;
    const deadline = Math.min(quitAt, activeAt + (wait ?? Infinity) * 1000);
    if (performance.now() >= deadline) return;
    if (sent || received) yield;
    else {
      socket.changed.add(proc);
      input?.changed.add(proc);
      yield* proc.parkUntil(deadline);
    }
  }
}
