import type { OptionValues, Task } from '../../../kernel/index.ts';
import { byPath } from '../diff/deltas.ts';
import { fatal, GitError } from '../errors.ts';
import { oneline } from '../history/pretty.ts';
import { endOperation, reflogAction } from '../history/record.ts';
import { ambiguousArgument, findObject, requireObject } from '../history/revisions.ts';
import { NO_SUBMODULES, PATHSPEC_FILE_OPTIONS, pathsGiven } from '../options.ts';
import type { Repository } from '../repository.ts';
import type { Snapshot } from '../store/entries.ts';
import { NO_OID } from '../store/objects.ts';
import { snapshotOf } from '../store/trees.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { keep } from '../work/files.ts';
import { Pathspec } from '../work/pathspec.ts';
import { unmergedDeltas, unstagedChanges } from '../work/status.ts';
import { advance, checkNoConflicts, resetHard, resetIndex, resetMerge, WorkAtRisk } from '../work/update.ts';

const OPTIONS = {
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
} as const;

type Options = OptionValues<typeof OPTIONS>;
/** Undefined stands for `--mixed`, the default. */
type Mode = 'soft' | 'hard' | 'merge' | 'keep' | undefined;

/** Whether the first operand is meant as a revision. One that is neither that nor a file counts, so that it fails. */
function* startsWithRevision(repo: Repository, [first]: readonly string[], dashes: number | undefined): Task<boolean> {
  if (first === undefined) return false;
  if (dashes !== undefined) return dashes > 0;
  const isFile = repo.fs.find(first, false) !== undefined;
  if (!(yield* findObject(repo, first))) return !isFile && !/[*?[]|^:/.test(first);
  if (isFile) throw ambiguousArgument(first, 'both revision and filename');
  return true;
}

/** The part of a reset that changes files. `name` is the revision as it was typed. */
function* resetWorkTree(repo: Repository, mode: Mode, files: Snapshot, name: string): Task {
  const { objects, head } = repo;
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
}

/** Resets the index at some paths. With `intentToAdd`, files that would leave it stay tracked, as after `add -N`. */
function* unstage(repo: Repository, files: Snapshot, { matches }: Pathspec, options: Options): Task {
  const leaving = options.intentToAdd
    ? [...repo.index.entries].filter(([path]) => matches(path) && !files.has(path))
    : [];
  resetIndex(repo, files, matches);
  for (const [path, entry] of leaving)
    repo.index.set(path, yield* keep(repo, { mode: entry.mode, oid: NO_OID, blocks: [], intended: true }));
  if (leaving.length > 0) repo.index.save();
}

function moveHead(repo: Repository, oid: string | undefined, name: string): void {
  const { refs, head } = repo;
  const message = repo.proc.env.has('GIT_REFLOG_ACTION')
    ? `${reflogAction(repo, '')}: updating HEAD`
    : `reset: moving to ${name}`;
  if (head) refs.point('ORIG_HEAD', head);
  if (oid) refs.update('HEAD', oid, message);
  endOperation(repo);
}

export const reset = defineSubcommand({
  name: 'reset',
  summary: 'Move the branch, or unstage files.',
  usage: '[COMMIT] [--] [PATH]...',
  options: OPTIONS,
  needs: 'repository',
  missing: ['-p'],
  *run(repo, options, operands, { dashes, isOff }) {
    const { objects, head } = repo;
    const mode = (['soft', 'hard', 'merge', 'keep'] as const).find((name) => options[name]);
    if (repo.isBare && mode !== 'soft') throw fatal(`${mode ?? 'mixed'} reset is not allowed in a bare repository`);
    if (options.intentToAdd && mode) throw fatal("the option '-N' requires '--mixed'");
    const named = yield* startsWithRevision(repo, operands, dashes);
    const name = named ? operands[0] : 'HEAD';
    const paths = yield* pathsGiven(repo, options, operands.slice(named ? 1 : 0));
    const oid =
      named && (head || name !== 'HEAD' || paths.length === 0)
        ? yield* requireObject(repo, name, paths.length > 0 ? 'tree' : 'commit')
        : head;
    const files = yield* snapshotOf(objects, oid);
    if (mode && paths.length > 0) throw fatal(`Cannot do ${mode} reset with paths.`);
    if (mode === 'soft' && (repo.own.has('MERGE_HEAD') || repo.index.conflicts.size > 0))
      throw fatal('Cannot do a soft reset in the middle of a merge.');
    yield* resetWorkTree(repo, mode, files, name);
    if (!mode || mode === 'keep') yield* unstage(repo, files, new Pathspec(repo, paths), options);
    if (paths.length === 0) moveHead(repo, oid, name);
    if (options.quiet) return;
    if (mode === 'hard' && oid) repo.print(`HEAD is now at ${oneline(repo, oid)}\n`);
    const left =
      mode || isOff('refresh') ? [] : [...unmergedDeltas(repo), ...(yield* unstagedChanges(repo))].sort(byPath);
    if (left.length > 0)
      repo.print(`Unstaged changes after reset:\n${lines(left, ({ status, path }) => `${status}\t${path}`)}`);
  },
});
