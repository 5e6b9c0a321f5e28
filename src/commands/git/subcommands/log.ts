import type { OptionValues, Task } from '../../../kernel/index.ts';
import { wantsOutput } from '../diff/options.ts';
import { fatal } from '../errors.ts';
import { followLines } from '../history/line-ranges.ts';
import type { LogSettings } from '../history/log-printer.ts';
import { LOG_DEFAULTS, LOG_OPTIONS, LogPrinter, logSettings, printReflogsOf } from '../history/log-printer.ts';
import { findRange } from '../history/revisions.ts';
import type { RevisionSelection } from '../history/selection.ts';
import { select } from '../history/selection.ts';
import type { WalkedCommit } from '../history/visits.ts';
import { walk } from '../history/walk.ts';
import { commitFilter, walkSettings } from '../history/walk-options.ts';
import { checkExclusive } from '../options.ts';
import type { Repository } from '../repository.ts';
import type { CommandLineDetails } from '../subcommand.ts';
import { defineSubcommand } from '../subcommand.ts';
import { Pathspec } from '../work/pathspec.ts';

function* selectConflicting(repo: Repository, paths: string[]): Task<RevisionSelection> {
  const tips = yield* findRange(repo, 'HEAD...MERGE_HEAD');
  if (!tips) throw fatal('--merge without MERGE_HEAD?');
  const conflicts = [...repo.index.conflicts.keys()].filter(new Pathspec(repo, paths).matches);
  return { tips, paths: conflicts.map((path) => `:(top,literal)${path}`) };
}

const OPTIONS = {
  ...LOG_OPTIONS,
  merge: { help: 'list the commits of a merge that touch its conflicts' },
  lineRanges: {
    short: 'L',
    long: false,
    value: 'RANGE:FILE',
    repeats: true,
    help: 'follow some lines, as START,END or :FUNCTION',
  },
} as const;

function* chooseStops(
  repo: Repository,
  options: LogSettings & OptionValues<typeof OPTIONS>,
  selection: RevisionSelection,
): Task<WalkedCommit[]> {
  const { graph, parents, diffFilter, lineRanges } = options;
  if (lineRanges.length > 0) {
    if (selection.paths?.length) throw fatal('-L<range>:<file> cannot be used with pathspec');
    if (wantsOutput({ ...options, patch: false }))
      throw fatal('-L does not yet support diff formats besides -p and -s');
    const all = yield* walk(
      repo,
      selection,
      walkSettings('--topo-order', ...(options.firstParent ? ['--first-parent'] : [])),
    );
    const accepts = yield* commitFilter(repo, options);
    const stops = (yield* followLines(repo, all, lineRanges))
      .filter(({ commit }) => accepts(commit))
      .slice(options.skip)
      .slice(0, options.maxCount);
    return options.reverse ? stops.reverse() : stops;
  }
  const settings = {
    ...options,
    topoOrder: options.topoOrder || graph,
    source: options.source || /%[-+ ]?S/.test(options.format ?? options.pretty ?? ''),
    // The graph and `--diff-filter` must look beyond the last commit that is shown, so the walk gets no limit.
    maxCount: (graph && !options.boundary) || (diffFilter && !options.reverse) ? undefined : options.maxCount,
  };
  return yield* walk(repo, selection, settings, graph || parents);
}

function* printLog(
  repo: Repository,
  typed: OptionValues<typeof OPTIONS>,
  operands: string[],
  details: CommandLineDetails<typeof OPTIONS>,
): Task<number> {
  const options = { ...typed, ...logSettings(repo, typed, details) };
  if (options.walkReflogs) {
    yield* printReflogsOf(repo, options, operands, details);
    return 0;
  }
  if (options.grepReflog.length > 0) throw fatal("the option '--grep-reflog' requires '--walk-reflogs'");
  checkExclusive({ '--reverse': options.reverse % 2, '--graph': options.graph });
  checkExclusive({ '--no-walk': options.noWalk, '--graph': options.graph });
  const selection = yield* options.merge ? selectConflicting(repo, operands) : select(repo, operands, details);
  options.follow ||= !details.isOff('follow') && selection.paths?.length === 1 && repo.config.flag('log.follow');
  const printer = new LogPrinter(repo, options);
  const stops = yield* chooseStops(repo, options, selection);
  const drawn = new Set(stops.map(({ commit }) => commit.oid));
  for (const stop of stops) {
    if (printer.count === options.maxCount && stop.mark !== '-') break;
    yield* printer.print(stop, (oid) => drawn.has(oid));
  }
  return printer.status;
}

const DEFINITION = {
  usage: '[REVISION]... [--] [PATH]...',
  needs: 'repository',
  numberOption: 'maxCount',
  exactNames: true,
  options: OPTIONS,
  defaults: LOG_DEFAULTS,
  missing: ['--show-signature', '--children', '--show-linear-break'],
} as const;

export const log = defineSubcommand({ name: 'log', summary: 'List commits.', ...DEFINITION, run: printLog });

export const whatchanged = defineSubcommand({
  name: 'whatchanged',
  summary: 'List commits with the files that each changes.',
  ...DEFINITION,
  run: (repo, options, operands, details) =>
    printLog(
      repo,
      { ...options, raw: options.raw || !wantsOutput(options), noMerges: !options.eachParent },
      operands,
      details,
    ),
});
