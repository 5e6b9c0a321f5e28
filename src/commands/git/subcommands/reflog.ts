import { UsageError } from '../../../kernel/index.ts';
import { LOG_OPTIONS, printReflog } from '../history/log-printer.ts';
import { defineSubcommand } from '../subcommand.ts';

export const reflog = defineSubcommand({
  name: 'reflog',
  summary: 'List where a reference has been.',
  usage: '[show] [REFERENCE]',
  needs: 'repository',
  numberOption: 'maxCount',
  operands: [0, 2],
  options: LOG_OPTIONS,
  missing: ['expire', 'delete'],
  *run(repo, options, operands) {
    if (options.all) throw new UsageError('--all is not supported');
    yield* printReflog(repo, operands[operands[0] === 'show' ? 1 : 0] ?? 'HEAD', { ...options, oneline: true });
  },
});
