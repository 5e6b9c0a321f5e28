// `worker_threads`. A thread is another node process here, so it shares messages with its parent, but no memory.
import type { Readable } from 'node:stream';
import EventEmitter from 'events/events.js';
import { ChildProcess } from '../builtins/child.ts';
import { path } from '../builtins/path.ts';
import { withMissing } from '../errors.ts';
import { pathOf } from '../fs/calls.ts';
import { launched, THREAD_VARIABLE } from '../launched.ts';
import type { DescriptorStream } from '../pipes.ts';
import { process } from '../process.ts';
import { lastResort } from '../uncaught.ts';
import { onLines, openParentSocket } from './ipc.ts';
import { MessageChannel, MessagePort } from './ports.ts';
import { fromText, toText } from './serialization.ts';

interface Settings {
  readonly threadId: number;
  readonly workerData: unknown;
  readonly environment: Map<unknown, unknown>;
}

interface Options {
  readonly workerData?: unknown;
  readonly eval?: boolean;
  readonly argv?: readonly unknown[];
  readonly execArgv?: readonly string[];
  readonly env?: Readonly<Record<string, unknown>> | symbol;
  readonly stdin?: boolean;
  readonly stdout?: boolean;
  readonly stderr?: boolean;
}

/** What a thread tells its parent. An error's own fields are sent beside it, as cloning drops them. */
type Report = { message: unknown } | { error: unknown; fields: object };

const CHANNEL_FD = 3;
const settings = launched.thread ? (fromText(launched.thread) as Settings) : undefined;
const environment = settings?.environment ?? new Map();
const running = new Set<ChildProcess>();
let lastThreadId = (settings?.threadId ?? 0) * 1000;

process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL');
});

function commandFor(file: string | URL, options: Options): string[] {
  const flags = options.execArgv ?? [];
  const args = (options.argv ?? []).map(String);
  if (options.eval) return [process.execPath, ...flags, '-e', String(file), '--', '[worker eval]', ...args];
  const isData = String(file).startsWith('data:');
  return [
    process.execPath,
    ...flags,
    ...(isData ? ['-e', `import(${JSON.stringify(String(file))})`] : [path.resolve(pathOf(file))]),
    ...args,
  ];
}

class Worker extends EventEmitter {
  readonly threadId = ++lastThreadId;
  readonly stdin: DescriptorStream | null;
  readonly stdout: Readable | null;
  readonly stderr: Readable | null;
  readonly #child: ChildProcess;
  readonly #socket: DescriptorStream;
  readonly #ended: Promise<number>;

  constructor(file: string | URL, options: Options = {}) {
    super();
    const own: Settings = { threadId: this.threadId, workerData: options.workerData, environment };
    const env = { ...(typeof options.env === 'object' ? options.env : process.env), [THREAD_VARIABLE]: toText(own) };
    const stdio = [options.stdin ? 'pipe' : 'ignore', options.stdout ? 'pipe' : 1, options.stderr ? 'pipe' : 2, 'pipe'];
    const child = new ChildProcess(commandFor(file, options), { env, stdio });
    this.#child = child;
    [this.stdin, this.stdout, this.stderr, this.#socket] = child.stdio as DescriptorStream[];
    running.add(child);
    child.on('spawn', () => this.emit('online')).on('error', (error) => this.emit('error', error));
    this.#socket.on('error', () => {}).on('end', () => this.#socket.destroy());
    onLines(this.#socket, (line) => {
      const report = fromText(line) as Report;
      if ('message' in report) this.emit('message', report.message);
      else
        this.emit('error', report.error instanceof Error ? Object.assign(report.error, report.fields) : report.error);
    });
    this.#ended = new Promise((resolve) => {
      child.on('close', (code) => {
        running.delete(child);
        resolve(code ?? 1);
        this.emit('exit', code ?? 1);
      });
    });
  }

  postMessage(message: unknown): void {
    const line = `${toText(message)}\n`;
    if (this.#socket.writable) this.#socket.write(line);
  }

  terminate(): Promise<number> {
    this.ref();
    this.#child.kill('SIGKILL');
    return this.#ended;
  }

  ref(): void {
    this.#child.ref();
    this.#socket.ref();
  }

  unref(): void {
    this.#child.unref();
    this.#socket.unref();
  }
}

function connectToParent(): MessagePort {
  const port = new MessagePort();
  const socket = openParentSocket(CHANNEL_FD, port);
  const tell = (report: Report): void => void socket.write(`${toText(report)}\n`);
  port._send = (message) => tell({ message });
  port._onClose = () => socket.unref();
  port._onHold = (holds) => (holds ? socket.ref() : socket.unref());
  onLines(socket, (line) => port._receive(fromText(line)));
  socket.on('error', () => {}).on('end', () => process.reallyExit(1));
  lastResort.report = (error) => {
    const fields = error instanceof Error ? Object.entries(error).filter(([, value]) => value !== Object(value)) : [];
    tell({ error, fields: { ...Object.fromEntries(fields), stack: (error as Error | undefined)?.stack } });
  };
  return port;
}

export const workerThreads = withMissing(
  'worker_threads',
  {
    Worker,
    MessageChannel,
    MessagePort,
    isMainThread: !settings,
    threadId: settings?.threadId ?? 0,
    workerData: settings ? settings.workerData : null,
    parentPort: settings ? connectToParent() : null,
    resourceLimits: {},
    SHARE_ENV: Symbol.for('nodejs.worker_threads.SHARE_ENV'),
    getEnvironmentData: (key: unknown): unknown => environment.get(key),
    setEnvironmentData: (key: unknown, value: unknown): void => void environment.set(key, value),
    receiveMessageOnPort: (port: MessagePort) =>
      port._inbox.length > 0 ? { message: port._inbox.shift() } : undefined,
    /** Nothing is ever transferred: it is copied. */
    markAsUntransferable(): void {},
  },
  'BroadcastChannel moveMessagePortToContext',
);
