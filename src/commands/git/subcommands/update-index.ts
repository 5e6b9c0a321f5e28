import type { OptionValues, Task } from '../../../kernel/index.ts';
import { byPath } from '../diff/deltas.ts';
import type { GitError } from '../errors.ts';
import { failure, fatal } from '../errors.ts';
import { forEachListedPath } from '../options.ts';
import type { Repository } from '../repository.ts';
import type { GitEntry } from '../store/entries.ts';
import { FILE, GITLINK, isRegular, PROGRAM, SYMLINK, TREE } from '../store/entries.ts';
import type { Stages } from '../store/index-file.ts';
import type { IndexEntry } from '../store/index-format.ts';
import { ASSUME_UNCHANGED, SKIP_WORKTREE } from '../store/index-format.ts';
import { NO_OID } from '../store/objects.ts';
import { defineSubcommand, NUL, QUIET } from '../subcommand.ts';
import { lines, unquotePath } from '../wording.ts';
import { keep, nodeAt, readWorking } from '../work/files.ts';
import { Pathspec, pathFromTop } from '../work/pathspec.ts';
import { stagedChanges, unmergedDeltas, unstagedChanges } from '../work/status.ts';

const OPTIONS = {
  add: { help: 'accept files that are not tracked yet' },
  remove: { help: 'drop files that are gone' },
  forceRemove: { help: 'drop files, even if they are there' },
  replace: { help: 'drop what is in the way of a path' },
  infoOnly: { help: 'store no content' },
  cacheinfo: { value: 'MODE,OBJECT,PATH', repeats: true, help: 'stage an object' },
  indexInfo: { help: 'stage the objects that standard input lists, as ls-tree or ls-files -s do' },
  chmod: { value: 'MODE', choices: ['+x', '-x'], help: 'stage them with this mode' },
  assumeUnchanged: { group: 'assume', help: 'overlook their changes' },
  skipWorktree: { group: 'skip', help: 'overlook their changes' },
  noAssumeUnchanged: { group: 'assume', help: 'undo --assume-unchanged' },
  noSkipWorktree: { group: 'skip', help: 'undo --skip-worktree' },
  refresh: { long: ['refresh', 'really-refresh'], help: 'name the files that differ from the index' },
  ignoreMissing: { help: 'with --refresh, overlook files that are gone' },
  ignoreSubmodules: { help: 'with --refresh, overlook submodules' },
  unmerged: { help: 'with --refresh, overlook conflicts' },
  again: { short: 'g', help: 'stage anew the files that differ from HEAD' },
  stdin: { help: 'read the paths from standard input' },
  verbose: { help: 'name each file' },
  nul: NUL,
  quiet: QUIET,
} as const;

type Options = OptionValues<typeof OPTIONS>;

/** The nearest of the modes that an index can hold. */
function normalMode(mode: number): number {
  if (mode === SYMLINK) return mode;
  if (mode === GITLINK || mode === TREE) return GITLINK;
  return mode & 0o100 ? PROGRAM : FILE;
}

function put(
  repo: Repository,
  path: string,
  entry: IndexEntry,
  { add, replace }: Pick<Options, 'add' | 'replace'>,
): void {
  const { index } = repo;
  const refuse = (reason: string): GitError => failure(`${reason}\nfatal: Unable to process path ${path}`, 128);
  if (!index.has(path) && !add) throw refuse(`${path}: cannot add to the index - missing --add option?`);
  if (!index.has(path) && !replace && index.clashesWith(path))
    throw refuse(`'${path}' appears as both a file and as a directory`);
  index.set(path, entry);
}

function entryFor(digits: string, oid: string): GitEntry {
  const mode = Number.parseInt(digits, 8);
  if (!/^[0-7]+$/.test(digits) || !/^[\da-f]{40}$/.test(oid) || (oid === NO_OID && mode !== 0))
    throw fatal(`malformed index info ${digits} ${oid}`);
  return {
    mode: normalMode(mode),
    oid,
  };
}

function* readIndexInfo(repo: Repository, nul: boolean): Task {
  const { index } = repo;
  for (const line of (yield* repo.proc.stdin.readAllText()).split(nul ? '\0' : '\n').filter(Boolean)) {
    const [, mode, oid, stage = '0', name] = /^(\d+) (?:[a-z]+ )?([\da-f]{40})(?: ([0-3]))?\t(.*)/s.exec(line) ?? [];
    if (!name) throw fatal(`malformed index info ${line}`);
    const path = nul ? name : unquotePath(name);
    const stages: Stages = index.conflicts.get(path) ?? [undefined, undefined, undefined];
    if (Number(mode) === 0) index.delete(path);
    else if (stage === '0') index.set(path, entryFor(mode, oid));
    else index.setConflict(path, stages.with(Number(stage) - 1, entryFor(mode, oid)) as Stages);
  }
}

function* updatePath(repo: Repository, path: string, options: Options): Task {
  const { index } = repo;
  const marks = (assumed: boolean, skipped: boolean): number =>
    (assumed ? ASSUME_UNCHANGED : 0) | (skipped ? SKIP_WORKTREE : 0);
  const [set, cleared] = [
    marks(options.assumeUnchanged, options.skipWorktree),
    marks(options.noAssumeUnchanged, options.noSkipWorktree),
  ];
  const known = index.entries.get(path);
  if (set || cleared) {
    if (!known) throw fatal(`Unable to mark file ${path}`);
    return index.set(path, { ...known, blind: ((known.blind ?? 0) | set) & ~cleared });
  }
  const present = options.forceRemove ? undefined : yield* readWorking(repo, path);
  if (!present && !options.remove && !options.forceRemove) {
    const reason = nodeAt(repo, path)
      ? 'is a directory - add files inside instead'
      : 'does not exist and --remove not passed';
    throw failure(`${path}: ${reason}\nfatal: Unable to process path ${path}`, 128);
  }
  if (options.verbose) repo.print(`${present ? 'add' : 'remove'} '${path}'\n`);
  if (!present) return index.delete(path);
  if (options.chmod && !isRegular(present)) throw fatal(`git update-index: cannot chmod ${options.chmod} '${path}'`);
  const forcedMode = options.chmod === '+x' ? PROGRAM : FILE;
  const mode = options.chmod ? forcedMode : present.mode;
  put(repo, path, { ...(options.infoOnly ? present : yield* keep(repo, present)), mode }, options);
}

/** Names what differs from the index, and tells whether anything does. */
function* refreshIndex(repo: Repository, { quiet, unmerged, ignoreMissing, ignoreSubmodules }: Options): Task<boolean> {
  const changed = (yield* unstagedChanges(repo)).filter(
    ({ before, after }) => !quiet && !(ignoreMissing && !after) && !(ignoreSubmodules && before?.mode === GITLINK),
  );
  const stale = [...changed, ...(unmerged ? [] : unmergedDeltas(repo))].sort(byPath);
  repo.print(lines(stale, ({ path, status }) => `${path}: needs ${status === 'U' ? 'merge' : 'update'}`));
  return stale.length > 0;
}

export const updateIndex = defineSubcommand({
  name: 'update-index',
  summary: 'Change the index, entry by entry.',
  usage: '[PATH]...',
  needs: 'repository',
  options: OPTIONS,
  rewrite: (args) =>
    args
      .join('\0')
      .replace(/(?<=--cacheinfo\0)(\d+)\0(\w+)\0/g, '$1,$2,')
      .split('\0')
      .filter(Boolean),
  *run(repo, options, operands, { given }) {
    const isStale = options.refresh && (yield* refreshIndex(repo, options));
    for (const text of options.cacheinfo) {
      const [mode, oid = '', path = ''] = text.split(/^([^,]*),([^,]*),/).slice(1);
      put(repo, pathFromTop(repo, path), entryFor(mode ?? '', oid), options);
    }
    if (options.indexInfo) yield* readIndexInfo(repo, options.nul);
    const changed = options.again ? yield* stagedChanges(repo, repo.head, Pathspec.orHere(repo, operands).matches) : [];
    for (const { path, after } of changed) if (after) yield* updatePath(repo, path, options);
    for (const [at, typed] of options.again ? [] : operands.entries()) {
      // A mode holds for the paths that follow it.
      const chmod = given.findLast((one) => one.key === 'chmod' && one.position <= at)?.value as Options['chmod'];
      yield* updatePath(repo, pathFromTop(repo, typed), { ...options, chmod });
    }
    if (options.stdin)
      yield* forEachListedPath(repo, options.nul, (typed) => updatePath(repo, pathFromTop(repo, typed), options));
    repo.index.save();
    return Number(isStale);
  },
});
