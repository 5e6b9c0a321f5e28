import { UsageError } from '../../../kernel/index.ts';
import { compareTrees } from '../diff/deltas.ts';
import { DIFF_OPTIONS, wantsOutput } from '../diff/options.ts';
import { formatDeltas, refine } from '../diff/report.ts';
import { requireObject, splitOperands } from '../history/revisions.ts';
import { defineSubcommand } from '../subcommand.ts';
import { Pathspec } from '../work/pathspec.ts';

export const diffTree = defineSubcommand({
  name: 'diff-tree',
  summary: 'Compare two trees, or a commit with its parent.',
  usage: '-r COMMIT [COMMIT] [PATH]...',
  needs: 'repository',
  operands: [1],
  options: {
    recursive: { short: 'r', long: false, help: 'enter subtrees; needed but for -p' },
    noCommitId: { help: "leave out the commit's id" },
    root: { help: 'show the files of a first commit' },
    ...DIFF_OPTIONS,
  },
  *run(repo, options, operands, { dashes }) {
    if (!options.recursive && !options.patch && options.stat === undefined)
      throw new UsageError('only -r is supported');
    const { groups, paths } = yield* splitOperands(repo, operands, dashes);
    const ends: (string | undefined)[] = groups.flat().map(({ oid }) => oid);
    const commit = ends.length === 1 && repo.objects.commit(yield* requireObject(repo, operands[0], 'commit'));
    if (commit && commit.parents.length !== 1 && !(options.root && commit.parents.length === 0)) return;
    if (commit) ends.unshift(commit.parents[0]);
    const settings = {
      ...options,
      noRenames: !options.findRenames,
      ...(!wantsOutput(options) && { raw: true, abbrev: 40 }),
    };
    const deltas = yield* refine(
      repo,
      yield* compareTrees(repo.objects, ends[0], ends[1], new Pathspec(repo, paths).matches),
      settings,
    );
    if (commit && deltas.length > 0 && !options.noCommitId) repo.print(`${commit.oid}\n`);
    repo.print(yield* formatDeltas(repo, deltas, settings));
  },
});
