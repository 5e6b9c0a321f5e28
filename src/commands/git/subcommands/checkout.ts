import type { OptionValues, Task } from '../../../kernel/index.ts';
import { plural } from '../../../text/sizes.ts';
import { compare } from '../diff/deltas.ts';
import { fatal } from '../errors.ts';
import { expandPrevious, findObject, findStartPoint, requireObject } from '../history/revisions.ts';
import { checkExclusive, pathsGiven } from '../options.ts';
import type { Repository } from '../repository.ts';
import { snapshotOf } from '../store/trees.ts';
import { defineSubcommand } from '../subcommand.ts';
import { workingSnapshot } from '../work/files.ts';
import { afterRestoring, knownPaths, restoreFromIndex, SIDE_OPTIONS } from '../work/restore.ts';
import { guessesBranches, remoteNamesake, SWITCH_OPTIONS, switchTo } from '../work/switching.ts';
import { overwrite } from '../work/update.ts';

const OPTIONS = {
  create: { short: 'b', long: false, value: 'NAME', help: 'make a branch and switch to it' },
  forceCreate: { short: 'B', long: false, value: 'NAME', help: 'as -b, even where it exists' },
  orphan: { value: 'NAME', help: 'start a branch without history' },
  force: { short: 'f', help: 'discard local changes' },
  createReflog: { short: 'l', long: false, help: "log the new branch's moves" },
  noOverlay: { help: 'with paths, remove the files that COMMIT lacks' },
  ...SWITCH_OPTIONS,
  ...SIDE_OPTIONS,
} as const;

function* restorePaths(
  repo: Repository,
  revision: string | undefined,
  paths: string[],
  options: OptionValues<typeof OPTIONS>,
): Task<string> {
  const { force, ours, theirs, merge, noOverlay } = options;
  checkExclusive({ '--force': force, '--ours/--theirs': ours || theirs, '--merge': merge });
  if (!revision) {
    const count = yield* restoreFromIndex(repo, paths, { ...options, skipsUnmerged: force, removes: noOverlay });
    return `Updated ${plural(count, 'path')} from the index`;
  }
  const source = yield* requireObject(
    repo,
    (yield* findStartPoint(repo, revision)) ?? revision,
    'tree',
    fatal(`invalid reference: ${revision}`),
  );
  const files = yield* snapshotOf(repo.objects, source);
  const chosen = knownPaths(repo, paths, files, noOverlay);
  const wanted = new Set(chosen);
  const count = compare(yield* workingSnapshot(repo, chosen), files, (path) => wanted.has(path)).length;
  yield* overwrite(repo, chosen, files);
  return `Updated ${plural(count, 'path')} from ${repo.objects.abbreviate(source)}`;
}

export const checkout = defineSubcommand({
  name: 'checkout',
  summary: 'Switch branches, or restore files.',
  usage: '[COMMIT] [--] [PATH]...',
  options: OPTIONS,
  missing: ['-p'],
  *run(repo, options, operands, { dashes, isOff }) {
    const first = operands[0] && dashes !== 0 ? expandPrevious(repo, operands[0]) : undefined;
    const creates = options.create ?? options.forceCreate ?? options.orphan;
    const noGuess = !guessesBranches(repo, options, isOff('noGuess'));
    if (dashes && dashes > 1) throw fatal(`only one reference expected, ${dashes} given.`);
    const isKnown = first && ((yield* findStartPoint(repo, first)) || (yield* findObject(repo, first)));
    const namesake = first && !isKnown && !noGuess && operands.length === 1 && remoteNamesake(repo, first);
    if (namesake && dashes === undefined && repo.fs.find(first))
      throw fatal(
        `'${first}' could be both a local file and a tracking branch.\nPlease use -- (and optionally --no-guess) to disambiguate`,
      );
    const revision = isKnown || dashes || namesake || (creates && operands.length === 1) ? first : undefined;
    const paths = yield* pathsGiven(repo, options, operands.slice(revision ? 1 : 0));
    if (paths.length === 0 && (options.ours || options.theirs))
      throw fatal("'--ours/--theirs' cannot be used with switching branches");
    if (paths.length === 0) return yield* switchTo(repo, revision, { ...options, noGuess });
    if (creates) throw fatal(`Cannot update paths and switch to branch '${creates}' at the same time.`);
    if (options.detach) throw fatal(`git checkout: --detach does not take a path argument '${paths[0]}'`);
    if (options.track) throw fatal("'--track' cannot be used with updating paths");
    const report = yield* restorePaths(repo, revision, paths, options);
    if (!options.quiet && dashes === undefined) repo.tell(report);
    return yield* afterRestoring(repo);
  },
});
