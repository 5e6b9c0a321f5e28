import { UsageError } from '../../../kernel/index.ts';
import { LOG_OPTIONS } from '../history/log-printer.ts';
import { Pretty } from '../history/pretty.ts';
import { select, WALK_OPTIONS, walk } from '../history/walk.ts';
import { defineSubcommand } from '../subcommand.ts';
import { lines } from '../wording.ts';

export const revList = defineSubcommand({
  name: 'rev-list',
  summary: 'List the ids of commits.',
  usage: 'REVISION... [--] [PATH]...',
  needs: 'repository',
  numberOption: 'maxCount',
  options: {
    ...WALK_OPTIONS,
    count: { help: 'only count them' },
    leftRight: LOG_OPTIONS.leftRight,
    parents: LOG_OPTIONS.parents,
    oneline: LOG_OPTIONS.oneline,
    abbrevCommit: LOG_OPTIONS.abbrevCommit,
  },
  missing: ['--objects', '--format'],
  *run(repo, options, operands, details) {
    if (operands.length === 0 && !(options.all || options.branches || options.tags || options.remotes))
      throw new UsageError('no revision given');
    const stops = yield* walk(repo, yield* select(repo, operands, details), options, options.parents);
    const lefts = stops.filter(({ left }) => left).length;
    if (options.count)
      return repo.print(options.leftRight ? `${lefts}\t${stops.length - lefts}\n` : `${stops.length}\n`);
    const pretty = new Pretty(repo, {
      format: `${options.leftRight ? '%m' : ''}${options.abbrevCommit || options.oneline ? '%h' : '%H'}${options.parents ? '% P' : ''}${options.oneline ? ' %s' : ''}`,
    });
    repo.print(lines(stops, (stop) => pretty.format(stop)));
  },
});
