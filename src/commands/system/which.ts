import { EXECUTE } from '../../fs/inode.ts';
import { defineCommand } from '../../kernel/index.ts';
import { DEFAULT_PATH } from '../../kernel/programs.ts';

export const which = defineCommand({
  name: 'which',
  summary: 'Print where on the PATH programs are.',
  usage: '[OPTION]... NAME...',
  options: {
    all: { short: 'a', help: 'print every match, not only the first' },
    silent: { short: 's', help: 'print nothing' },
  },
  usageStatus: 2,
  *run(proc, { all, silent }, names) {
    const { fs } = proc;
    const directories = (proc.env.get('PATH') ?? DEFAULT_PATH).split(':');
    proc.failed = names.length === 0;
    for (const name of names) {
      const candidates = name.includes('/') ? [name] : directories.map((directory) => `${directory || '.'}/${name}`);
      const found = candidates.filter((path) => fs.find(path)?.type === 'file' && fs.allows(path, EXECUTE));
      if (found.length === 0) proc.failed = true;
      else if (!silent) proc.stdout.print(`${all ? found.join('\n') : found[0]}\n`);
      if (proc.due(4)) yield;
    }
  },
});
