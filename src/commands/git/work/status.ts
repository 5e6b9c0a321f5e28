// What `git status` finds, and its long form.

import type { Task } from '../../../kernel/index.ts';
import { compare, type Delta, findRenames } from '../diff/deltas.ts';
import type { Repository } from '../repository.ts';
import type { Stages } from '../store/index-file.ts';
import { type Snapshot, snapshotOf } from '../store/trees.ts';
import { COLORS, lines } from '../wording.ts';
import { workingSnapshot } from './files.ts';
import { advice, describePlace } from './operations.ts';
import { Pathspec } from './pathspec.ts';
import { findStrays, type Strays } from './untracked.ts';

export interface Status extends Strays {
  readonly staged: Delta[];
  readonly unstaged: Delta[];
  readonly unmerged: [string, Stages][];
  readonly hidesUntracked: boolean;
}

const CHANGE_LABELS = { A: 'new file', D: 'deleted', M: 'modified', R: 'renamed', T: 'typechange', U: 'unmerged' };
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

const conflictOf = ([base, ours, theirs]: Stages): string =>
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
  return compare(
    yield* snapshotOf(repo.objects, commit),
    repo.index.staged(),
    (path) => matches(path) && !repo.index.conflicts.has(path),
  );
}

/** The work tree against the index, without unmerged paths. */
export function* unstagedChanges(repo: Repository, matches: (path: string) => boolean = () => true): Task<Delta[]> {
  const { index } = repo;
  const working = yield* workingSnapshot(repo, [...index.entries.keys()].filter(matches));
  const known: Snapshot = new Map(
    [...index.entries].filter(([path, { intended }]) => !(intended && working.has(path))),
  );
  return compare(known, working, matches);
}

export function* readStatus(
  repo: Repository,
  spec = new Pathspec(repo),
  {
    untrackedFiles: untracked = repo.config.get('status.showUntrackedFiles'),
    ignored,
    noRenames,
  }: { untrackedFiles?: string; ignored?: string; noRenames?: boolean } = {},
): Task<Status> {
  const pair = function* (deltas: Delta[]): Task<Delta[]> {
    return noRenames ? deltas : yield* findRenames(repo.objects, deltas);
  };
  return {
    staged: yield* pair(yield* stagedChanges(repo, repo.head, spec.matches)),
    unstaged: yield* pair(yield* unstagedChanges(repo, spec.matches)),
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

function verdict(repo: Repository, { staged, unstaged, unmerged, untracked, hidesUntracked }: Status): string {
  if (staged.length > 0)
    return hidesUntracked ? 'Untracked files not listed (use -u option to show untracked files)\n' : '';
  if (unstaged.length + unmerged.length > 0)
    return 'no changes added to commit (use "git add" and/or "git commit -a")\n';
  if (repo.own.has('MERGE_HEAD')) return '';
  if (untracked.length > 0) return 'nothing added to commit but untracked files present (use "git add" to track)\n';
  if (!repo.head) return 'nothing to commit (create/copy files and use "git add" to track)\n';
  return hidesUntracked
    ? 'nothing to commit (use -u to show untracked files)\n'
    : 'nothing to commit, working tree clean\n';
}

export function* formatLongStatus(repo: Repository, status?: Status, unborn = 'No commits yet'): Task<string> {
  const found = status ?? (yield* readStatus(repo));
  const { staged, unstaged, unmerged, untracked, ignored } = found;
  const paint = repo.painter('status');
  const name = (path: string): string => repo.quote(repo.relative(path));
  const section = (title: string, color: string, rows: string[], ...tips: (string | false)[]): string =>
    rows.length > 0 ? `${title}:\n${advice(...tips)}${lines(rows, (row) => `\t${paint(color, row)}`)}\n` : '';
  const change = ({ status, path, oldPath }: Delta): string =>
    `${CHANGE_LABELS[status]}:`.padEnd(12) + (status === 'R' ? `${name(oldPath)} -> ` : '') + name(path);
  const unstage =
    !repo.own.has('MERGE_HEAD') &&
    !repo.own.has('CHERRY_PICK_HEAD') &&
    `use "git ${repo.head ? 'restore --staged' : 'rm --cached'} <file>..." to unstage`;
  const codes = unmerged.map(([, stages]) => conflictCode(stages));
  const resolve = codes.every((code) => code === 'DD')
    ? 'rm <file>..."'
    : codes.some((code) => code.includes('D'))
      ? 'add/rm <file>..." as appropriate'
      : 'add <file>..."';
  const update = `use "git ${unstaged.some(({ status }) => status === 'D') ? 'add/rm' : 'add'} <file>..." to update what will be committed`;
  return [
    yield* describePlace(repo, unmerged.length > 0),
    repo.head ? '' : `\n${unborn}\n\n`,
    section('Changes to be committed', COLORS.green, staged.map(change), unstage),
    section(
      'Unmerged paths',
      COLORS.red,
      unmerged.map(([path, stages]) => `${conflictOf(stages).slice(3)}:`.padEnd(17) + name(path)),
      unstage,
      `use "git ${resolve} to mark resolution`,
    ),
    section(
      'Changes not staged for commit',
      COLORS.red,
      unstaged.map(change),
      update,
      'use "git restore <file>..." to discard changes in working directory',
    ),
    section(
      'Untracked files',
      COLORS.red,
      untracked.map(name),
      'use "git add <file>..." to include in what will be committed',
    ),
    section(
      'Ignored files',
      COLORS.red,
      ignored.map(name),
      'use "git add -f <file>..." to include in what will be committed',
    ),
    verdict(repo, found),
  ].join('');
}
