import { dirName } from '../../fs/paths.ts';
import { defineCommand } from '../../kernel/index.ts';

export const dirname = defineCommand({
  name: 'dirname',
  summary: 'Print paths without their last name.',
  usage: '[OPTION] PATH...',
  operands: [1],
  options: {
    zero: { short: 'z', help: 'end each path with NUL' },
  },
  *run(proc, { zero }, operands) {
    for (const path of operands) {
      proc.stdout.print(dirName(path) + (zero ? '\0' : '\n'));
      if (proc.due()) yield;
    }
  },
});
