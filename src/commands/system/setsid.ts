import { defineCommand } from '../../kernel/index.ts';
import { launch, replaceWith } from '../shared/launch.ts';
import { sessions } from './lineage.ts';

export const setsid = defineCommand({
  name: 'setsid',
  summary: 'Run a command in a session and process group of its own.',
  usage: '[OPTION]... COMMAND [ARGUMENT]...',
  operands: [1],
  options: {
    fork: { short: 'f', help: 'always start a new process, and do not wait for it' },
    wait: { short: 'w', help: 'wait for the new process, and end with its status' },
  },
  missing: ['-c', '--ctty'],
  stopAtOperand: true,
  *run(proc, { fork, wait }, argv) {
    const what = `failed to execute ${argv[0]}`;
    if (fork) {
      const child = launch(what, () => proc.spawn(argv, { newGroup: true }));
      sessions.set(child, child.pid);
      return wait ? yield* proc.wait(child) : 0;
    }
    proc.pgid = proc.pid;
    sessions.set(proc, proc.pid);
    return yield* replaceWith(proc, argv, what);
  },
});
