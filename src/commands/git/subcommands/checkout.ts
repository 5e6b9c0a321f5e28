import { UsageError } from '../../../kernel/index.ts';
import { plural } from '../../../text/sizes.ts';
import { compare } from '../diff/deltas.ts';
import { fatal } from '../errors.ts';
import { expandPrevious, findObject, requireObject } from '../history/revisions.ts';
import { snapshotOf } from '../store/trees.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { remoteNamesake, switchTo, TRACK_OPTIONS } from '../work/branches.ts';
import { workingSnapshot } from '../work/files.ts';
import { knownPaths, restoreFromIndex, SIDE_OPTIONS } from '../work/restore.ts';
import { overwrite } from '../work/update.ts';

export const checkout = defineSubcommand({
  name: 'checkout',
  summary: 'Switch branches, or restore files.',
  usage: '[COMMIT] [--] [PATH]...',
  options: {
    create: { short: 'b', long: false, value: 'NAME', help: 'make a branch and switch to it' },
    forceCreate: { short: 'B', long: false, value: 'NAME', help: 'as -b, even where it exists' },
    orphan: { value: 'NAME', help: 'start a branch without history' },
    detach: { short: 'd', help: 'leave the branch behind' },
    force: { short: 'f', help: 'discard local changes' },
    ...TRACK_OPTIONS,
    ...SIDE_OPTIONS,
    quiet: QUIET,
  },
  missing: ['-p', '-m without paths'],
  *run(repo, options, operands, { dashes }) {
    const first = operands[0] && dashes !== 0 ? expandPrevious(repo, operands[0]) : undefined;
    const creates = options.create ?? options.forceCreate ?? options.orphan;
    const tree = first && (yield* findObject(repo, first));
    const namesRevision = first && (tree || dashes || creates || remoteNamesake(repo, first));
    const paths = operands.slice(namesRevision ? 1 : 0);
    if (paths.length === 0 && (options.merge || options.conflict))
      throw new UsageError('--merge works only with paths');
    if (paths.length === 0 && (options.ours || options.theirs))
      throw fatal("'--ours/--theirs' cannot be used with switching branches");
    if (paths.length === 0) return yield* switchTo(repo, first, options);
    if (creates) throw fatal(`Cannot update paths and switch to branch '${creates}' at the same time.`);
    const reports = !options.quiet && dashes === undefined;
    if (!namesRevision) {
      const count = yield* restoreFromIndex(repo, paths, options);
      if (reports) repo.tell(`Updated ${plural(count, 'path')} from the index`);
      return 0;
    }
    const source = yield* requireObject(repo, first, 'tree', fatal(`invalid reference: ${first}`));
    const files = yield* snapshotOf(repo.objects, source);
    const chosen = knownPaths(repo, paths, files, false);
    const wanted = new Set(chosen);
    const count = compare(yield* workingSnapshot(repo, chosen), files, (path) => wanted.has(path)).length;
    yield* overwrite(repo, chosen, files);
    if (reports) repo.tell(`Updated ${plural(count, 'path')} from ${repo.objects.abbreviate(source)}`);
  },
});
