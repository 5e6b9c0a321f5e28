import type { Task } from '../../../kernel/index.ts';
import { fatal } from '../errors.ts';
import { LOG_OPTIONS, LogPrinter, printReflog } from '../history/log-printer.ts';
import { findRange } from '../history/revisions.ts';
import type { Selection } from '../history/selection.ts';
import { select } from '../history/selection.ts';
import { walk } from '../history/walk.ts';
import type { Repository } from '../repository.ts';
import { defineSubcommand } from '../subcommand.ts';
import { Pathspec } from '../work/pathspec.ts';

function* selectConflicting(repo: Repository, paths: string[]): Task<Selection> {
  const tips = yield* findRange(repo, 'HEAD...MERGE_HEAD');
  if (!tips) throw fatal('--merge without MERGE_HEAD?');
  const conflicts = [...repo.index.conflicts.keys()].filter(new Pathspec(repo, paths).matches);
  return { tips, paths: conflicts.map((path) => `:(top,literal)${path}`) };
}

export const log = defineSubcommand({
  name: 'log',
  summary: 'List commits.',
  usage: '[REVISION]... [--] [PATH]...',
  needs: 'repository',
  numberOption: 'maxCount',
  exactNames: true,
  options: { ...LOG_OPTIONS, merge: { help: 'list the commits of a merge that touch its conflicts' } },
  missing: ['-L', '--cherry-mark', '--source', '--show-signature'],
  *run(repo, options, operands, details) {
    if (options.walkReflogs) return yield* printReflog(repo, operands[0] ?? 'HEAD', options);
    const { graph, parents, diffFilter, maxCount = Infinity } = options;
    const printer = new LogPrinter(repo, { ...options, patch: options.patch || options.cc });
    // These two must see past the last commit that they show.
    const settings = {
      ...options,
      topoOrder: options.topoOrder || graph,
      maxCount: graph || (diffFilter && !options.reverse) ? undefined : options.maxCount,
    };
    if (graph && options.reverse) throw fatal("options '--reverse' and '--graph' cannot be used together");
    const selection = yield* options.merge ? selectConflicting(repo, operands) : select(repo, operands, details);
    const stops = yield* walk(repo, selection, settings, graph || parents);
    const drawn = new Set(stops.map(({ commit }) => commit.oid));
    for (const stop of stops) {
      if (printer.count === maxCount) break;
      yield* printer.print(stop, (oid) => drawn.has(oid));
    }
    return printer.status;
  },
});
