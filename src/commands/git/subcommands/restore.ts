import { fatal } from '../errors.ts';
import { requireObject } from '../history/revisions.ts';
import { snapshotOf } from '../store/trees.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { Pathspec } from '../work/pathspec.ts';
import { knownPaths, restoreFromIndex, SIDE_OPTIONS } from '../work/restore.ts';
import { overwrite, resetIndex } from '../work/update.ts';

export const restore = defineSubcommand({
  name: 'restore',
  summary: 'Restore files in the work tree or the index.',
  usage: 'PATH...',
  options: {
    source: { short: 's', value: 'COMMIT', help: 'take the files from COMMIT' },
    staged: { short: 'S', help: 'restore the index' },
    worktree: { short: 'W', help: 'restore the work tree' },
    ...SIDE_OPTIONS,
    quiet: QUIET,
  },
  missing: ['-p'],
  *run(repo, options, operands) {
    const { source = 'HEAD', staged, worktree } = options;
    if (operands.length === 0) throw fatal('you must specify path(s) to restore');
    if (!options.source && !staged) {
      yield* restoreFromIndex(repo, operands, options);
      return;
    }
    const files = yield* snapshotOf(
      repo.objects,
      yield* requireObject(repo, source, 'tree', fatal(`could not resolve ${source}`)),
    );
    const paths = knownPaths(repo, operands, files);
    if (worktree || !staged) yield* overwrite(repo, paths, files, staged);
    else resetIndex(repo, files, new Pathspec(repo, operands).matches);
  },
});
