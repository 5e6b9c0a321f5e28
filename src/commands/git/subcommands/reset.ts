import { byPath } from '../diff/deltas.ts';
import { fatal, GitError } from '../errors.ts';
import { oneline } from '../history/pretty.ts';
import { endOperation, reflogAction } from '../history/record.ts';
import { ambiguousArgument, findObject, requireObject } from '../history/revisions.ts';
import { NO_SUBMODULES, PATHSPEC_FILE_OPTIONS, pathsGiven } from '../options.ts';
import { NO_OID } from '../store/objects.ts';
import { snapshotOf } from '../store/trees.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { keep } from '../work/files.ts';
import { Pathspec } from '../work/pathspec.ts';
import { unmergedDeltas, unstagedChanges } from '../work/status.ts';
import { advance, checkNoConflicts, resetHard, resetIndex, resetMerge, WorkAtRisk } from '../work/update.ts';

export const reset = defineSubcommand({
  name: 'reset',
  summary: 'Move the branch, or unstage files.',
  usage: '[COMMIT] [--] [PATH]...',
  options: {
    soft: { group: 'mode', help: 'move only the branch' },
    mixed: { group: 'mode', help: 'reset the index too' },
    hard: { group: 'mode', help: 'reset the index and the work tree' },
    merge: { group: 'mode', help: 'as --hard, but keep unstaged changes' },
    keep: { group: 'mode', help: 'as --hard, but keep local changes or stop' },
    intentToAdd: { short: 'N', help: 'go on tracking the files that leave the index' },
    refresh: { help: 'list the unstaged changes afterwards' },
    noRecurseSubmodules: NO_SUBMODULES,
    ...PATHSPEC_FILE_OPTIONS,
    quiet: QUIET,
  },
  needs: 'repository',
  missing: ['-p'],
  *run(repo, options, operands, { dashes, isOff }) {
    const { objects, refs, head } = repo;
    const mode = (['soft', 'hard', 'merge', 'keep'] as const).find((name) => options[name]);
    if (repo.isBare && mode !== 'soft') throw fatal(`${mode ?? 'mixed'} reset is not allowed in a bare repository`);
    if (options.intentToAdd && mode) throw fatal("the option '-N' requires '--mixed'");
    const [first] = operands;
    const isRevision = first !== undefined && dashes !== 0 && (!!dashes || !!(yield* findObject(repo, first)));
    if (isRevision && dashes === undefined && repo.fs.find(first, false))
      throw ambiguousArgument(first, 'both revision and filename');
    const named =
      isRevision ||
      (first !== undefined && dashes === undefined && !repo.fs.find(first, false) && !/[*?[]|^:/.test(first));
    const name = named ? first : 'HEAD';
    const paths = yield* pathsGiven(repo, options, operands.slice(Number(named)));
    const oid =
      named && (head || name !== 'HEAD' || paths.length === 0)
        ? yield* requireObject(repo, name, paths.length > 0 ? 'tree' : 'commit')
        : head;
    const files = yield* snapshotOf(objects, oid);
    if (mode && paths.length > 0) throw fatal(`Cannot do ${mode} reset with paths.`);
    if (mode === 'soft' && (repo.own.has('MERGE_HEAD') || repo.index.conflicts.size > 0))
      throw fatal('Cannot do a soft reset in the middle of a merge.');
    if (mode === 'hard') yield* resetHard(repo, files);
    else if (mode === 'merge') yield* resetMerge(repo, files);
    else if (mode === 'keep') {
      checkNoConflicts(repo);
      try {
        yield* advance(repo, yield* snapshotOf(objects, head), files, 'merge');
      } catch (error) {
        if (!(error instanceof WorkAtRisk)) throw error;
        throw new GitError(`${error.message}\nfatal: Could not reset index file to revision '${name}'.`, 128);
      }
    }
    const { matches } = new Pathspec(repo, paths);
    const leaving = options.intentToAdd
      ? [...repo.index.entries].filter(([path]) => matches(path) && !files.has(path))
      : [];
    if (!mode || mode === 'keep') resetIndex(repo, files, matches);
    for (const [path, entry] of leaving)
      repo.index.set(path, yield* keep(repo, { mode: entry.mode, oid: NO_OID, blocks: [], intended: true }));
    if (leaving.length > 0) repo.index.save();
    if (paths.length === 0) {
      if (head) refs.point('ORIG_HEAD', head);
      if (oid)
        refs.update(
          'HEAD',
          oid,
          repo.proc.env.has('GIT_REFLOG_ACTION')
            ? `${reflogAction(repo, '')}: updating HEAD`
            : `reset: moving to ${name}`,
        );
      endOperation(repo);
    }
    if (options.quiet) return;
    if (mode === 'hard' && oid) repo.print(`HEAD is now at ${oneline(repo, oid)}\n`);
    const left =
      mode || isOff('refresh') ? [] : [...unmergedDeltas(repo), ...(yield* unstagedChanges(repo))].sort(byPath);
    if (left.length > 0)
      repo.print(`Unstaged changes after reset:\n${lines(left, ({ status, path }) => `${status}\t${path}`)}`);
  },
});
