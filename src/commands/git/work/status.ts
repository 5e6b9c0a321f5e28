// What `git status` finds.

import type { Task } from '../../../kernel/index.ts';
import { call } from '../../../kernel/index.ts';
import { compare, type Delta } from '../diff/deltas.ts';
import { findRenames } from '../diff/renames.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import type { GitEntry } from '../store/entries.ts';
import { GITLINK } from '../store/entries.ts';
import type { Stages } from '../store/index-file.ts';
import { snapshotOf } from '../store/trees.ts';
import { possiblyChanged, workingSnapshot } from './files.ts';
import { nestedAt, submodulesOf } from './nested.ts';
import { Pathspec } from './pathspec.ts';
import { findStrays, type Strays } from './untracked.ts';

export interface WorkTreeStatus extends Strays {
  readonly staged: Delta[];
  readonly unstaged: Delta[];
  readonly unmerged: [string, Stages][];
  readonly hidesUntracked: boolean;
}

const CONFLICTS = [
  '',
  'DD both deleted',
  'AU added by us',
  'UD deleted by them',
  'UA added by them',
  'DU deleted by us',
  'AA both added',
  'UU both modified',
];

export const conflictOf = ([base, ours, theirs]: Stages): string =>
  CONFLICTS[(base ? 1 : 0) + (ours ? 2 : 0) + (theirs ? 4 : 0)];
export const conflictCode = (stages: Stages): string => conflictOf(stages).slice(0, 2);

export const unmergedDeltas = ({ index }: Repository): Delta[] =>
  [...index.conflicts.keys()].map((path) => ({ status: 'U', path, oldPath: path }));

/** The index against a commit, without unmerged paths. */
export function* stagedChanges(
  repo: Repository,
  commit = repo.head,
  matches: (path: string) => boolean = () => true,
): Task<Delta[]> {
  const committed = yield* snapshotOf(repo.objects, commit);
  const { index } = repo;
  const staged = index.hasIntended ? index.staged() : index.entries;
  return compare(committed, staged, (path) => matches(path) && !index.conflicts.has(path));
}

/** The work tree against the index, without unmerged paths. */
export function* unstagedChanges(
  repo: Repository,
  matches: (path: string) => boolean = () => true,
  ignoreSubmodules?: string,
  usual?: string,
): Task<Delta[]> {
  const { index } = repo;
  const merged = index.paths().filter((path) => matches(path) && !index.conflicts.has(path));
  const paths = yield* possiblyChanged(repo, merged);
  const working = yield* withDirt(repo, yield* workingSnapshot(repo, paths), ignoreSubmodules, usual);
  const known = new Map<string, GitEntry>();
  for (const path of paths) {
    const entry = index.entries.get(path);
    if (entry && !(entry.intended && working.has(path))) known.set(path, entry);
  }
  return compare(known, working);
}

export interface StatusQuery {
  readonly untrackedFiles?: string;
  readonly ignored?: string;
  readonly ignoreSubmodules?: string;
  readonly noRenames?: boolean;
  readonly findRenames?: number;
  /** What the index is compared with, if not HEAD. */
  readonly base?: string;
}

export function* readStatus(
  repo: Repository,
  spec = new Pathspec(repo),
  query: StatusQuery = {},
): Task<WorkTreeStatus> {
  const { config } = repo;
  const {
    untrackedFiles: untracked = config.get('status.showUntrackedFiles'),
    ignored,
    ignoreSubmodules,
    base = repo.head,
  } = query;
  const [renames = 'true'] = ['status.renames', 'diff.renames'].flatMap(
    (key) => config.choice(key, ['copy', 'copies']) ?? [],
  );
  function* pair(deltas: Delta[]): Task<Delta[]> {
    if (query.noRenames || (renames === 'false' && !query.findRenames)) return deltas;
    const originals = renames.startsWith('cop') ? deltas.filter(({ status }) => status === 'M') : undefined;
    return yield* findRenames(repo.objects, deltas, {
      threshold: query.findRenames,
      originals,
      limit: config.number('status.renameLimit') ?? config.number('diff.renameLimit'),
    });
  }
  const staged = (yield* stagedChanges(repo, base, spec.matches)).filter(
    ({ after }) => ignoreSubmodules !== 'all' || after?.mode !== GITLINK,
  );
  return {
    staged: yield* pair(staged),
    unstaged: yield* pair(
      yield* unstagedChanges(repo, spec.matches, ignoreSubmodules, untracked === 'no' ? 'untracked' : 'none'),
    ),
    unmerged: [...repo.index.conflicts].filter(([path]) => spec.matches(path)),
    hidesUntracked: untracked === 'no',
    ...(untracked === 'no'
      ? { untracked: [], ignored: [] }
      : yield* findStrays(repo, spec, {
          listsIgnored: !!ignored && ignored !== 'no',
          namesIgnoredDirectories: ignored === 'matching',
          fold: untracked === 'all' ? undefined : 'untracked',
        })),
  };
}

function* dirtOf(nested: Repository): Task<NonNullable<GitEntry['dirt']>> {
  const { staged, unstaged, unmerged, untracked } = yield* call(
    readStatus(nested, undefined, { untrackedFiles: 'normal', noRenames: true }),
  );
  const onlyHoldsStrays = ({ before, after }: Delta): boolean =>
    before?.oid === after?.oid && after?.dirt?.modified === false;
  return {
    modified: staged.length + unmerged.length > 0 || !unstaged.every(onlyHoldsStrays),
    untracked: untracked.length > 0 || unstaged.some(({ after }) => after?.dirt?.untracked),
  };
}

/**
 * Sets `dirt` on the nested repositories that have uncommitted work. `ignored` is `--ignore-submodules`, and `usual`
 * its default.
 */
export function* withDirt(
  repo: Repository,
  files: Map<string, GitEntry>,
  ignored: string | undefined,
  usual = 'untracked',
): Task<Map<string, GitEntry>> {
  for (const [path, entry] of files) {
    const nested = entry.mode === GITLINK && nestedAt(repo, path);
    if (!nested) continue;
    const overlooked =
      ignored ?? submodulesOf(repo).get(path)?.setting('ignore') ?? repo.config.get('diff.ignoreSubmodules') ?? usual;
    if (overlooked === 'all') files.set(path, repo.index.entries.get(path) ?? entry);
    if (overlooked === 'all' || overlooked === 'dirty') continue;
    const { modified, untracked } = yield* dirtOf(nested);
    if (modified || (untracked && overlooked === 'none'))
      files.set(path, { ...entry, dirt: { modified, untracked: untracked && overlooked === 'none' } });
  }
  return files;
}

export function* checkModulesStaged(repo: Repository): Task {
  if ((yield* unstagedChanges(repo, (path) => path === '.gitmodules')).some(({ after }) => after))
    throw fatal('please stage your changes to .gitmodules or stash them to proceed');
}
