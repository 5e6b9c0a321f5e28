import { ancestorsOf, dirName } from '../../../fs/paths.ts';
import { fatal } from '../errors.ts';
import { checkExclusive } from '../options.ts';
import { DRY_RUN, defineSubcommand, QUIET } from '../subcommand.ts';
import { Ignores } from '../work/ignores.ts';
import { Pathspec } from '../work/pathspec.ts';
import { findStrays } from '../work/untracked.ts';

export const clean = defineSubcommand({
  name: 'clean',
  summary: 'Remove untracked files.',
  usage: '[PATH]...',
  options: {
    force: { short: 'f', repeats: true, help: 'really remove; twice, other repositories too' },
    dryRun: DRY_RUN,
    directories: { short: 'd', long: false, help: 'remove directories too' },
    alsoIgnored: { short: 'x', long: false, help: 'remove ignored files too' },
    onlyIgnored: { short: 'X', long: false, help: 'remove only ignored files' },
    exclude: { short: 'e', value: 'PATTERN', repeats: true, help: 'ignore PATTERN too' },
    quiet: QUIET,
  },
  missing: ['-i'],
  *run(repo, { force, dryRun, directories, alsoIgnored, onlyIgnored, exclude, quiet }, operands) {
    if (!force && !dryRun && repo.config.flag('clean.requireForce', true))
      throw fatal('clean.requireForce is true and neither -i, -n, nor -f given; refusing to clean');
    checkExclusive({ '-x': alsoIgnored, '-X': onlyIgnored });
    const spec = Pathspec.orHere(repo, operands);
    const ignores = new Ignores(repo, exclude, !alsoIgnored);
    const found = yield* findStrays(repo, spec, {
      ignores,
      fold: 'pure',
      unfolded: repo.prefix,
      listsIgnored: true,
      listsEmpty: true,
    });
    const each = yield* findStrays(repo, spec, { ignores, listsIgnored: true });
    const repositories = force > 1 ? [] : [...each.untracked, ...each.ignored].filter((path) => path.endsWith('/'));
    const tracked = new Set(['.', repo.prefix.slice(0, -1), ...repo.index.paths().flatMap(ancestorsOf)]);
    const holdsRepository = (path: string): boolean =>
      path.endsWith('/') && repositories.some((kept) => kept.startsWith(path));
    const [folded, single] = onlyIgnored ? [found.ignored, each.ignored] : [found.untracked, each.untracked];
    // A directory that holds a nested repository stays, so its other files are removed one by one.
    const paths = folded.flatMap((path) =>
      holdsRepository(path)
        ? single.filter((one) => one.startsWith(path) && !holdsRepository(one) && (directories || operands.length > 0))
        : path,
    );
    for (const path of paths) {
      const isShallow = !path.endsWith('/') && (onlyIgnored || tracked.has(dirName(path)));
      if (!directories && operands.length === 0 && !isShallow) continue;
      if (!quiet) repo.print(`${dryRun ? 'Would remove' : 'Removing'} ${repo.quote(repo.relative(path))}\n`);
      if (!dryRun) repo.fs.removeAll(repo.absolute(path));
      if (repo.proc.due(20)) yield;
    }
  },
});
