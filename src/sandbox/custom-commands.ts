import { KernelClient } from '../kernel/syscalls/client.ts';
import type { RunStart } from '../kernel/syscalls/protocol.ts';
import { compactBytes, concatBytes } from '../text/bytes.ts';
import { decodeForDisplay, toBytes } from '../text/codec.ts';
import { SandboxFiles } from './files.ts';
import type { SandboxHost } from './host/sandbox-host.ts';
import type { Service } from './host/services.ts';
import type { Invocation, StreamName } from './protocol.ts';

type Data = string | Uint8Array;

const INPUT_BLOCK = 64 * 1024;

export interface CommandContext extends Invocation {
  /** Read it whole, or block by block with `for await`. */
  readonly stdin: AsyncIterable<Uint8Array> & { bytes(): Promise<Uint8Array>; text(): Promise<string> };
  /** `write` settles when the reader has room for more. */
  readonly stdout: { write(data: Data): Promise<void> };
  readonly stderr: { write(data: Data): Promise<void> };
  /** Relative paths start at the command's directory. */
  readonly fs: SandboxFiles;
  /** Aborted when the process is killed, times out or loses its reader. Pending reads and writes then reject. */
  readonly signal: AbortSignal;
}

/** Text or bytes are standard output, and a number is the exit code. */
export type CommandOutcome =
  undefined | Data | number | { readonly stdout?: Data; readonly stderr?: Data; readonly exitCode?: number };

/** A command that runs in the host. What it throws goes to stderr, with exit code 1. */
export type CustomCommand = (context: CommandContext) => CommandOutcome | Promise<CommandOutcome>;

export function commandService(host: SandboxHost, commands: Readonly<Record<string, CustomCommand>>): Service {
  return (port) => {
    const controller = new AbortController();
    const { signal } = controller;
    const kernel: KernelClient = new KernelClient(port, ({ request: invocation }: RunStart<Invocation>) => {
      const context = {
        ...invocation,
        ...streamsOver(kernel, signal),
        fs: new SandboxFiles(host, invocation.cwd, invocation.author),
        signal,
      };
      void runCommand(commands[invocation.name], context).then((status) => kernel.post('exit', status));
    });
    return () => controller.abort();
  };
}

function streamsOver(kernel: KernelClient, signal: AbortSignal): Pick<CommandContext, 'stdin' | StreamName> {
  /** The kernel never answers a system call of a process that has ended, so this rejects in its place. */
  const whileAlive = <Value>(call: Promise<Value>): Promise<Value> =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const abort = (): void => reject(signal.reason);
      signal.addEventListener('abort', abort);
      call.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
    });
  const read = (): Promise<Uint8Array> => whileAlive(kernel.call('read', 0, INPUT_BLOCK, true));
  async function* blocks(): AsyncGenerator<Uint8Array> {
    for (let block = await read(); block.length > 0; block = await read()) yield block;
  }
  async function bytes(): Promise<Uint8Array> {
    const all: Uint8Array[] = [];
    for await (const block of blocks()) all.push(block);
    return concatBytes(all);
  }
  const writer = (fd: number): CommandContext['stdout'] => ({
    write(data) {
      const written = whileAlive(kernel.call('write', fd, compactBytes(toBytes(data)), true));
      // A command need not wait for its writes, so one that fails must not count as unhandled.
      written.catch(() => {});
      return written;
    },
  });
  const stdin = { [Symbol.asyncIterator]: blocks, bytes, text: async () => decodeForDisplay(await bytes()) };
  return { stdin, stdout: writer(1), stderr: writer(2) };
}

async function runCommand(command: CustomCommand, context: CommandContext): Promise<number> {
  try {
    const outcome = (await command(context)) ?? 0;
    if (typeof outcome === 'number') return outcome;
    const {
      stdout = '',
      stderr = '',
      exitCode = 0,
    } = typeof outcome === 'string' || outcome instanceof Uint8Array ? { stdout: outcome } : outcome;
    if (stdout.length > 0) await context.stdout.write(stdout);
    if (stderr.length > 0) await context.stderr.write(stderr);
    return exitCode;
  } catch (error) {
    void context.stderr.write(`${context.name}: ${error instanceof Error ? error.message : error}\n`);
    return 1;
  }
}
