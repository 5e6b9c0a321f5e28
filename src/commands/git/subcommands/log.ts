import { fatal } from '../errors.ts';
import { LOG_OPTIONS, LogPrinter, printReflog } from '../history/log-printer.ts';
import { select, walk } from '../history/walk.ts';
import { defineSubcommand } from '../subcommand.ts';

export const log = defineSubcommand({
  name: 'log',
  summary: 'List commits.',
  usage: '[REVISION]... [--] [PATH]...',
  needs: 'repository',
  numberOption: 'maxCount',
  options: LOG_OPTIONS,
  missing: ['-L', '--cherry-pick', '--ancestry-path', '--simplify-by-decoration', '--show-signature'],
  *run(repo, options, operands, details) {
    if (options.walkReflogs) return yield* printReflog(repo, operands[0] ?? 'HEAD', options);
    const { graph, parents, diffFilter, maxCount = Infinity } = options;
    const printer = new LogPrinter(repo, { ...options, patch: options.patch || options.cc });
    // These two must see past the last commit that they show.
    const settings = {
      ...options,
      topoOrder: options.topoOrder || graph,
      maxCount: graph || diffFilter ? undefined : options.maxCount,
    };
    if (graph && options.reverse) throw fatal("options '--reverse' and '--graph' cannot be used together");
    const stops = yield* walk(repo, yield* select(repo, operands, details), settings, graph || parents);
    const drawn = new Set(stops.map(({ commit }) => commit.oid));
    for (const stop of stops) {
      if (printer.count === maxCount) break;
      yield* printer.print(stop, (oid) => drawn.has(oid));
    }
  },
});
