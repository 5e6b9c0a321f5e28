import { compactBytes, concatBytes } from '../text/bytes.ts';
import { decodeForDisplay, toBytes } from '../text/codec.ts';
import type { CommandRequest, Invocation } from './engine/custom-commands.ts';
import { SandboxFiles } from './files.ts';
import type { Core } from './host/core.ts';
import type { Service } from './host/services.ts';
import type { StreamName } from './protocol.ts';

type Data = string | Uint8Array;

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

export function commandService(core: Core, commands: Readonly<Record<string, CustomCommand>>): Service {
  return (port) => {
    const controller = new AbortController();
    const { signal } = controller;
    const waiting: { resolve(answer: Uint8Array | null): void; reject(reason: unknown): void }[] = [];
    const ask = (request: CommandRequest): Promise<Uint8Array | null> =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        waiting.push({ resolve, reject });
        port.postMessage(request);
      });
    port.onmessage = ({ data: invocation }: MessageEvent<Invocation>) => {
      port.onmessage = ({ data }) => waiting.shift()?.resolve(data);
      const context = {
        ...invocation,
        ...streamsOver(ask),
        fs: new SandboxFiles(core, invocation.cwd, invocation.author),
        signal,
      };
      void runCommand(commands[invocation.name], context).then((status) => port.postMessage({ type: 'exit', status }));
    };
    return () => {
      controller.abort();
      for (const { reject } of waiting) reject(signal.reason);
    };
  };
}

function streamsOver(
  ask: (request: CommandRequest) => Promise<Uint8Array | null>,
): Pick<CommandContext, 'stdin' | StreamName> {
  async function* blocks(): AsyncGenerator<Uint8Array> {
    for (let block = await ask({ type: 'read' }); block; block = await ask({ type: 'read' })) yield block;
  }
  async function bytes(): Promise<Uint8Array> {
    const all: Uint8Array[] = [];
    for await (const block of blocks()) all.push(block);
    return concatBytes(all);
  }
  const writer = (stream: StreamName): CommandContext['stdout'] => ({
    write(data) {
      const written = ask({ type: 'write', stream, bytes: compactBytes(toBytes(data)) }).then(() => {});
      // A command need not wait for its writes, so one that fails must not count as unhandled.
      written.catch(() => {});
      return written;
    },
  });
  const stdin = { [Symbol.asyncIterator]: blocks, bytes, text: async () => decodeForDisplay(await bytes()) };
  return { stdin, stdout: writer('stdout'), stderr: writer('stderr') };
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
    await context.stdout.write(stdout);
    await context.stderr.write(stderr);
    return exitCode;
  } catch (error) {
    void context.stderr.write(`${context.name}: ${error instanceof Error ? error.message : error}\n`);
    return 1;
  }
}
