import type { OptionValues, Task } from '../../../kernel/index.ts';
import { UsageError } from '../../../kernel/index.ts';
import { splitLines } from '../../../text/lines.ts';
import type { Delta } from '../diff/deltas.ts';
import { compareTrees, deltaOf } from '../diff/deltas.ts';
import { asPlumbing, wantsOutput, wantsPatch, wantsStat } from '../diff/options.ts';
import { refine } from '../diff/report.ts';
import { LOG_OPTIONS, LogPrinter } from '../history/log-printer.ts';
import { requireObject, splitOperands } from '../history/revisions.ts';
import type { Repository } from '../repository.ts';
import { readTree } from '../store/trees.ts';
import { defineSubcommand } from '../subcommand.ts';
import { Pathspec } from '../work/pathspec.ts';
import { reportDeltas } from './diff.ts';
import { RAW_DIFF_OPTIONS } from './diff-index.ts';

const OPTIONS = {
  ...LOG_OPTIONS,
  ...RAW_DIFF_OPTIONS,
  noCommitId: { help: "leave out the commit's id" },
  root: { help: 'show the files of a first commit' },
  always: { help: 'name a commit even if it changes nothing' },
  verbose: { short: 'v', long: false, help: 'show messages too' },
} as const;

type Options = OptionValues<typeof OPTIONS>;

/** The differences between two trees. Without `-r`, a directory in which something differs counts as one. */
function* deltasOf(
  repo: Repository,
  ends: readonly (string | undefined)[],
  { matches }: Pathspec,
  options: Options,
): Task<Delta[]> {
  const { objects } = repo;
  const deltas = yield* compareTrees(objects, ends[0], ends[1], matches);
  const needsContents =
    wantsPatch(options) || wantsStat(options) || options.numstat || options.shortstat || options.check;
  if (options.recursive || needsContents) return yield* refine(repo, deltas, options, ends[0]);
  const [before, after] = ends.map((oid) => readTree(objects, oid && objects.peel(oid, 'tree')));
  const names = new Set(deltas.map(({ path }) => path.split('/', 1)[0]));
  return yield* refine(
    repo,
    [...names].map((name) => deltaOf(name, before.get(name), after.get(name))),
    options,
    ends[0],
  );
}

function* showCommit(
  repo: Repository,
  oid: string,
  spec: Pathspec,
  options: Options,
  printer: LogPrinter | undefined,
): Task<number> {
  const commit = repo.objects.commit(oid);
  const { parents } = commit;
  if (printer) {
    yield* printer.print({ commit, parents, matches: spec.matches });
    return printer.status;
  }
  let status = 0;
  const isShown = parents.length === 0 ? options.root : parents.length === 1 || options.eachParent;
  const bases = parents.length === 0 ? [undefined] : parents;
  for (const parent of isShown ? bases : []) {
    const deltas = yield* deltasOf(repo, [parent, oid], spec, options);
    if ((deltas.length > 0 || options.always) && !options.noCommitId && !options.quiet)
      repo.print(oid + (options.nul ? '\0' : '\n'));
    status |= yield* reportDeltas(repo, deltas, options);
  }
  return status;
}

export const diffTree = defineSubcommand({
  name: 'diff-tree',
  summary: 'Compare two trees, or a commit with its parent.',
  usage: 'COMMIT [COMMIT] [PATH]...',
  needs: 'repository',
  options: OPTIONS,
  missing: ['-t'],
  *run(repo, typed, operands, { dashes }) {
    const options = asPlumbing({ ...typed, patch: typed.patch || (typed.cc && !wantsOutput(typed)) });
    const { groups, paths } = yield* splitOperands(repo, operands, dashes);
    const [ends, spec] = [groups.flat().map(({ oid }) => oid), new Pathspec(repo, paths)];
    if (ends.length > 1) return yield* reportDeltas(repo, yield* deltasOf(repo, ends, spec, options), options);
    if (ends.length === 0 && !options.stdin) throw new UsageError('no commit given');
    const hasMessages = options.verbose || options.oneline || (options.format ?? options.pretty) !== undefined;
    const idFormat = hasMessages ? options.format : '%H';
    const format = options.noCommitId ? '' : idFormat;
    const printer =
      hasMessages || options.cc
        ? new LogPrinter(repo, { ...options, format, abbrev: typed.abbrev, noRoot: !options.root, showsNoNotes: true })
        : undefined;
    let status = 0;
    for (const name of options.stdin ? splitLines(yield* repo.proc.stdin.readAllText()) : ends)
      status |= yield* showCommit(
        repo,
        yield* requireObject(repo, name.split(' ')[0], 'commit'),
        spec,
        options,
        printer,
      );
    return status;
  },
});
