import { defineCommand } from '../../kernel/index.ts';

export const tty = defineCommand({
  name: 'tty',
  summary: 'Print the name of the terminal on standard input.',
  usage: '[OPTION]',
  operands: [0, 0],
  options: {
    silent: { short: 's', long: ['silent', 'quiet'], help: 'print nothing' },
  },
  usageStatus: 2,
  *run(proc, { silent }) {
    const terminal = proc.fds.find(0)?.terminal;
    if (!silent) proc.stdout.print(terminal ? '/dev/tty\n' : 'not a tty\n');
    return terminal ? 0 : 1;
  },
});
