// What `git status` finds, and its long form.
import type { Task } from '../../../kernel/index.ts';
import { splitLines } from '../../../text/lines.ts';
import { plural } from '../../../text/sizes.ts';
import { compare, type Delta, findRenames } from '../diff/deltas.ts';
import { describeStanding, standingOf } from '../remote/tracking.ts';
import type { Repository } from '../repository.ts';
import type { Stages } from '../store/index-file.ts';
import { shortName } from '../store/refs.ts';
import { type Snapshot, snapshotOf } from '../store/trees.ts';
import { COLORS, lines } from '../wording.ts';
import { workingSnapshot } from './files.ts';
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
  untracked = repo.config.get('status.showUntrackedFiles') ?? 'normal',
  listsIgnored = false,
  renames = true,
): Task<Status> {
  const pair = function* (deltas: Delta[]): Task<Delta[]> {
    return renames ? yield* findRenames(repo.objects, deltas) : deltas;
  };
  return {
    staged: yield* pair(yield* stagedChanges(repo, repo.head, spec.matches)),
    unstaged: yield* pair(yield* unstagedChanges(repo, spec.matches)),
    unmerged: [...repo.index.conflicts].filter(([path]) => spec.matches(path)),
    hidesUntracked: untracked === 'no',
    ...(untracked === 'no'
      ? { untracked: [], ignored: [] }
      : yield* findStrays(repo, spec, { listsIgnored, fold: untracked === 'all' ? undefined : 'untracked' })),
  };
}

const advice = (...tips: (string | false)[]): string => lines(tips.filter(Boolean), (tip) => `  (${tip})`);

export function describeDetached(repo: Repository): string | undefined {
  const entry = repo.refs.log('HEAD').find(({ message }) => message.startsWith('checkout: moving from '));
  if (!entry) return undefined;
  const ref = repo.refs.expand(entry.message.replace(/.* to /, ''));
  const named = ref && ref !== 'HEAD' && repo.objects.peel(repo.refs.resolve(ref) ?? '') === entry.to;
  return `HEAD detached ${entry.to === repo.head ? 'at' : 'from'} ${named ? ref.replace(/^refs\/(tags|remotes)\//, '') : repo.objects.abbreviate(entry.to)}`;
}

const rebaseFact = (repo: Repository, name: string): string | undefined =>
  repo.own.read(`rebase-merge/${name}`)?.trim();

function describeRebase(repo: Repository, onto: string, conflicted: boolean): string {
  const [done, todo] = ['done', 'git-rebase-todo'].map((name) =>
    splitLines(rebaseFact(repo, name) ?? '').map((line) => line.replace(/(?<= [\da-f]{7})[\da-f]{33}/, '')),
  );
  const list = (steps: string[]): string => lines(steps, (step) => `   ${step}`);
  const ref = rebaseFact(repo, 'head-name') ?? '';
  const what = ref.startsWith('refs/') ? ` branch '${shortName(ref)}' on '${onto}'` : '';
  let text = `Last command${done.length === 1 ? '' : 's'} done (${plural(done.length, 'command')} done):\n${list(done.slice(-2))}`;
  if (done.length > 2) text += advice('see more in file .git/rebase-merge/done');
  text +=
    todo.length === 0
      ? 'No commands remaining.\n'
      : `Next command${todo.length === 1 ? '' : 's'} to do (${plural(todo.length, 'remaining command')}):\n${list(todo.slice(0, 2))}${advice('use "git rebase --edit-todo" to view and edit')}`;
  const tips = conflicted
    ? [
        'fix conflicts and then run "git rebase --continue"',
        'use "git rebase --skip" to skip this patch',
        'use "git rebase --abort" to check out the original branch',
      ]
    : ['all conflicts fixed: run "git rebase --continue"'];
  return `${text}You are currently rebasing${what}.\n${advice(...tips)}\n`;
}

function describeOperation(repo: Repository, conflicted: boolean): string {
  if (repo.own.has('MERGE_HEAD')) {
    return conflicted
      ? `You have unmerged paths.\n${advice('fix conflicts and run "git commit"', 'use "git merge --abort" to abort the merge')}\n`
      : `All conflicts fixed but you are still merging.\n${advice('use "git commit" to conclude merge')}\n`;
  }
  for (const [name, ref] of [
    ['cherry-pick', 'CHERRY_PICK_HEAD'],
    ['revert', 'REVERT_HEAD'],
  ]) {
    const oid = repo.refs.resolve(ref);
    const next = `${conflicted ? 'fix conflicts and' : 'all conflicts fixed:'} run "git ${name} --continue"`;
    if (oid)
      return `You are currently ${name}ing commit ${repo.objects.abbreviate(oid)}.\n${advice(next, `use "git ${name} --skip" to skip this patch`, `use "git ${name} --abort" to cancel the ${name} operation`)}\n`;
  }
  return '';
}

function* describePlace(repo: Repository, conflicted: boolean): Task<string> {
  const onto = rebaseFact(repo, 'onto');
  if (onto)
    return `interactive rebase in progress; onto ${repo.objects.abbreviate(onto)}\n${describeRebase(repo, repo.objects.abbreviate(onto), conflicted)}`;
  const standing = repo.head && (yield* standingOf(repo, repo.branch));
  const place = repo.branch ? `On branch ${repo.branch}` : (describeDetached(repo) ?? 'Not currently on any branch.');
  return `${place}\n${standing ? `${describeStanding(standing)}\n` : ''}${describeOperation(repo, conflicted)}`;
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
