import { pathOfDirectory } from '../../fs/inode.ts';
import { Channel } from '../../kernel/channel.ts';
import { defineCommand, type Family } from '../../kernel/index.ts';
import { compactBytes } from '../../text/bytes.ts';
import { decode } from '../../text/codec.ts';
import { COMMAND_SERVICE, type StreamName, type Variables } from '../protocol.ts';

export interface Invocation {
  readonly name: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Variables;
  /** The `author` of the call that runs it. */
  readonly author?: string;
}

/** The engine answers each `read` with bytes or `null`, and each `write` with `null` once there is room for more. */
export type CommandRequest =
  { type: 'read' } | { type: 'write'; stream: StreamName; bytes: Uint8Array } | { type: 'exit'; status: number };

const customCommand = (name: string) =>
  defineCommand({
    name,
    summary: "A command that this sandbox's host provides.",
    // Even --help is the host's to answer.
    rewrite: (args) => ['--', ...args],
    *run(proc, _options, args) {
      const channel = yield* Channel.open<CommandRequest, Invocation | Uint8Array | null>(proc, COMMAND_SERVICE);
      try {
        channel.send({
          name,
          args,
          cwd: pathOfDirectory(proc.fs.cwd),
          env: Object.fromEntries(proc.env),
          author: proc.call.author,
        });
        for (;;) {
          const request = yield* channel.receive(proc);
          if (request.type === 'exit') return request.status;
          const bytes = request.type === 'read' ? yield* proc.stdin.read() : null;
          if (request.type === 'write' && request.stream === 'stderr') proc.printError(decode(request.bytes));
          else if (request.type === 'write') yield* proc.stdout.write(request.bytes);
          channel.send(bytes && compactBytes(bytes));
        }
      } finally {
        channel.close();
      }
    },
  });

export const customFamily = (names: readonly string[]): Family => ({
  names,
  load: async () => Object.fromEntries(names.map((name) => [name, customCommand(name)])),
});
