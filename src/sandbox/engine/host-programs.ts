// Programs that run on the host: custom commands, and those of an attached runtime. They make system calls as guests do.
import { pathOfDirectory } from '../../fs/inode.ts';
import type { Process, Task } from '../../kernel/index.ts';
import type { Command } from '../../kernel/programs.ts';
import { ProgramChannel } from '../../kernel/syscalls/channel.ts';
import { type ProgramEnding, serveProgram } from '../../kernel/syscalls/serve.ts';
import type { Invocation } from '../protocol.ts';

/** Runs the program that a service of the host knows by `name`, as this process. */
function* runOnHost(proc: Process, service: string, name: string): Task<number> {
  const channel = yield* ProgramChannel.open(proc, service);
  let ending: ProgramEnding;
  try {
    const invocation: Invocation = {
      name,
      args: proc.argv.slice(1),
      cwd: pathOfDirectory(proc.fs.cwd),
      env: Object.fromEntries(proc.env),
      author: proc.call.author,
    };
    ending = yield* serveProgram(proc, channel, invocation);
  } finally {
    channel.close();
  }
  return ending.nextProgram ? yield* proc.become(ending.nextProgram) : ending.status;
}

export const hostCommands = (service: string, names: readonly string[]): Record<string, Command> =>
  Object.fromEntries(names.map((name) => [name, { name, main: (proc: Process) => runOnHost(proc, service, name) }]));
