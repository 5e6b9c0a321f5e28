import { attempt, defineCommand } from '../../kernel/index.ts';
import { quoteName } from '../../text/quote.ts';
import { readMode } from '../shared/ownership.ts';

export const mkfifo = defineCommand({
  name: 'mkfifo',
  summary: 'Make named pipes.',
  usage: '[OPTION]... NAME...',
  operands: [1],
  options: {
    mode: { short: 'm', value: 'MODE', parse: readMode, help: 'give them this mode, written as for chmod' },
  },
  missing: ['-Z', '--context'],
  *run(proc, { mode }, operands) {
    const { fs } = proc;
    for (const path of operands) {
      const made = attempt(
        proc,
        () => `cannot create fifo ${quoteName(path)}`,
        () => fs.mkfifo(path),
      );
      if (made && mode) fs.chmod(path, mode(0o666, false, fs.umask));
      if (proc.due()) yield;
    }
  },
});
