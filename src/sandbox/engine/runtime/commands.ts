// The commands that run in an attached runtime. Each stands in for its program: it passes on the streams, and dies with it.
import { pathOfDirectory } from '../../../fs/inode.ts';
import { Channel } from '../../../kernel/channel.ts';
import { CommandError, type Family, PARK, type Process, type Task } from '../../../kernel/index.ts';
import type { Command } from '../../../kernel/programs.ts';
import { compactBytes } from '../../../text/bytes.ts';
import { decode } from '../../../text/codec.ts';
import { RUNTIME_SERVICE, type StreamName } from '../../protocol.ts';
import type { Invocation } from '../custom-commands.ts';

const INPUT_BLOCK = 256 * 1024;

export type ToRuntime =
  | ({ readonly type: 'run' } & Invocation)
  /** No bytes mean the end. */
  | { readonly type: 'input'; readonly bytes: Uint8Array }
  | { readonly type: 'written' };

export type FromRuntime =
  /** The runtime cannot be had. The cause comes only the first time. */
  | { readonly type: 'unavailable'; readonly cause?: string }
  | { readonly type: 'output'; readonly stream: StreamName; readonly bytes: Uint8Array }
  /** There is room for another block of input. */
  | { readonly type: 'room' }
  /** The program has begun to read its input. */
  | { readonly type: 'reading' }
  | { readonly type: 'notice'; readonly message: string }
  | { readonly type: 'exit'; readonly status: number };

type Ending = Extract<FromRuntime, { type: 'exit' | 'unavailable' }>;

function* relay(proc: Process, channel: Channel<FromRuntime, ToRuntime>): Task<Ending> {
  const input = proc.fds.find(0);
  // Input that the program never asks for goes back, as the loop in `while read …; do node …; done` needs.
  let unclaimed: Uint8Array[] | undefined = [];
  let hasRoom = false;
  for (;;) {
    const message = channel.poll();
    if (!message) {
      const wantsInput = hasRoom && !(unclaimed && input?.terminal);
      const block = wantsInput ? (input ? input.read(INPUT_BLOCK) : new Uint8Array()) : null;
      if (block) {
        hasRoom = false;
        if (block.length > 0) unclaimed?.unshift(block);
        proc.reserve(unclaimed ? block.length : 0);
        channel.send({ type: 'input', bytes: compactBytes(block) });
      } else {
        if (wantsInput) input?.changed.add(proc);
        channel.changed.add(proc);
        yield PARK;
      }
    } else if (message.type === 'room') hasRoom = true;
    else if (message.type === 'reading') unclaimed = undefined;
    else if (message.type === 'notice') proc.warn(message.message);
    else if (message.type === 'output') {
      if (message.stream === 'stderr') proc.printError(decode(message.bytes));
      else yield* proc.stdout.write(message.bytes);
      channel.send({ type: 'written' });
    } else {
      for (const block of unclaimed ?? []) input?.unread(block);
      return message;
    }
  }
}

function* runThere(proc: Process, name: string): Task<Ending> {
  const channel = yield* Channel.open<FromRuntime, ToRuntime>(proc, RUNTIME_SERVICE);
  try {
    const cwd = pathOfDirectory(proc.fs.cwd);
    const env = Object.fromEntries(proc.env);
    channel.send({ type: 'run', name, args: proc.argv.slice(1), cwd, env, author: proc.call.author });
    return yield* relay(proc, channel);
  } finally {
    channel.close();
  }
}

const runtimeCommand = (name: string, local: Family | undefined): Command => ({
  name,
  *main(proc) {
    const ending = yield* runThere(proc, name);
    if (ending.type === 'exit') return ending.status;
    const reason = `WebContainer is unavailable${ending.cause ? `: ${ending.cause}` : ''}`;
    if (!local) throw new CommandError(`${reason}; ${name} cannot run without it`, 127);
    if (ending.cause) proc.warn(`${reason}; node and npm run locally instead`);
    const commands = Object.values(yield* proc.await(local.load()));
    return yield* (commands.find((command) => command.name === name) as Command).main(proc);
  },
});

/** `local` has the commands to fall back on. */
export const runtimeCommands = (names: readonly string[], local: readonly Family[]): Record<string, Command> =>
  Object.fromEntries(
    names.map((name) => [
      name,
      runtimeCommand(
        name,
        local.find((family) => family.names.includes(name)),
      ),
    ]),
  );
