import { fatal } from '../errors.ts';
import { findStartPoint, requireObject } from '../history/revisions.ts';
import { PROGRESS, pathsGiven } from '../options.ts';
import { snapshotOf } from '../store/trees.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { afterRestoring, knownPaths, restoreFromIndex, SIDE_OPTIONS } from '../work/restore.ts';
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
    ignoreUnmerged: { help: 'skip files with conflicts' },
    overlay: { help: 'remove no file' },
    progress: PROGRESS,
    quiet: QUIET,
  },
  missing: ['-p'],
  *run(repo, options, typed) {
    const { source = 'HEAD', staged, worktree, overlay } = options;
    const operands = yield* pathsGiven(repo, options, typed);
    if (operands.length === 0) throw fatal('you must specify path(s) to restore');
    if (!options.source && !staged) {
      yield* restoreFromIndex(repo, operands, { ...options, skipsUnmerged: options.ignoreUnmerged, removes: !overlay });
      return yield* afterRestoring(repo);
    }
    const tree = yield* requireObject(
      repo,
      (yield* findStartPoint(repo, source)) ?? source,
      'tree',
      fatal(`could not resolve ${source}`),
    );
    const files = yield* snapshotOf(repo.objects, tree);
    const paths = new Set(knownPaths(repo, operands, files, !overlay));
    if (worktree || !staged) yield* overwrite(repo, [...paths], files, staged);
    else resetIndex(repo, files, (path) => paths.has(path));
    return yield* afterRestoring(repo);
  },
});
