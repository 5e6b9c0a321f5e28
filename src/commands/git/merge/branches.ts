// Merges another line of history into HEAD, for `merge` and `pull`.

import type { OptionValues, Task } from '../../../kernel/index.ts';
import { findRenames } from '../diff/deltas.ts';
import { describeChange } from '../diff/report.ts';
import { failure, fatal, GitError } from '../errors.ts';
import { mergeBases } from '../history/ancestry.ts';
import { tidy } from '../history/message.ts';
import { Pretty } from '../history/pretty.ts';
import {
  conflictNote,
  EDIT_OPTIONS,
  edit,
  endOperation,
  refuseUnmerged,
  signOff,
  writeCommit,
} from '../history/record.ts';
import { commitsBetween } from '../history/walk.ts';
import type { Repository } from '../repository.ts';
import { snapshotOf, writeTree } from '../store/trees.ts';
import { QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { nodeAt, removeWorking } from '../work/files.ts';
import { stagedChanges } from '../work/status.ts';
import { advance, WorkAtRisk } from '../work/update.ts';
import { applyAutostash, createAutostash } from './stashes.ts';
import { ancestorSnapshot, TreeMerge } from './trees.ts';

export const STRATEGY_OPTION = {
  short: 'X',
  value: 'SIDE',
  choices: ['ours', 'theirs'],
  help: 'settle conflicts for one side',
} as const;

export const MERGE_OPTIONS = {
  ff: { group: 'ff', help: 'fast-forward where possible' },
  noFf: { group: 'ff', help: 'always make a merge commit' },
  ffOnly: { group: 'ff', help: 'fast-forward or fail' },
  squash: { help: 'stage the result, and record no merge' },
  commit: { group: 'commit', help: 'commit the result' },
  noCommit: { group: 'commit', help: 'stop before the commit' },
  signoff: { help: 'add a Signed-off-by trailer' },
  autostash: { help: 'put local changes aside meanwhile' },
  strategy: { short: 's', value: 'NAME', choices: ['ort', 'recursive', 'ours'], help: 'merge in this way' },
  strategyOption: STRATEGY_OPTION,
  allowUnrelatedHistories: { help: 'need no common ancestor' },
  stat: { group: 'stat', help: 'chart the changes' },
  noStat: { short: 'n', group: 'stat', help: 'show no chart of the changes' },
  noGpgSign: { help: 'do not sign, which is always so' },
  noVerify: { help: 'skip hooks' },
  ...EDIT_OPTIONS,
  quiet: QUIET,
} as const;

type MergeSettings = OptionValues<typeof MERGE_OPTIONS>;

export const mergeTitle = ({ branch = 'HEAD' }: Repository, what: string): string =>
  `Merge ${what}${branch === 'main' || branch === 'master' ? '' : ` into ${branch}`}`;

export function refuseOpenMerge(repo: Repository, doing: string): void {
  refuseUnmerged(repo, doing);
  if (repo.own.has('CHERRY_PICK_HEAD'))
    throw fatal('You have not concluded your cherry-pick (CHERRY_PICK_HEAD exists).');
  if (repo.own.has('MERGE_HEAD'))
    throw fatal(
      'You have not concluded your merge (MERGE_HEAD exists).\nPlease, commit your changes before you merge.',
    );
}

function* prepareSquash(repo: Repository, theirs: string): Task {
  const pretty = new Pretty(repo, {});
  const commits = yield* commitsBetween(repo, repo.head, theirs);
  repo.own.write(
    'SQUASH_MSG',
    `Squashed commit of the following:\n${lines(commits, (commit) => `\n${pretty.format({ commit, parents: commit.parents })}`, '')}`,
  );
  repo.print('Squash commit -- not updating HEAD\n');
}

/** What is to be merged. `label` names it in conflicts, `title` is the message, and `action` goes in the reflog. */
interface Source {
  readonly theirs: string;
  readonly label: string;
  readonly title: string;
  readonly action: string;
}

export function* mergeInto(repo: Repository, source: Source, settings: MergeSettings): Task<number> {
  const stash =
    (settings.autostash || repo.config.flag('merge.autoStash')) && repo.head && (yield* createAutostash(repo));
  if (!stash) return yield* mergeSource(repo, source, settings);
  // Unless the merge ends at once, the changes wait among the stashes.
  let status: number;
  try {
    status = yield* mergeSource(repo, source, settings);
  } catch (error) {
    if (error instanceof GitError) yield* applyAutostash(repo, stash);
    throw error;
  }
  if (repo.own.has('MERGE_MSG'))
    repo.tell('Your changes are safe in the stash. Run "git stash pop" when the merge is done.');
  else yield* applyAutostash(repo, stash);
  return status;
}

function* mergeSource(
  repo: Repository,
  { theirs, label, title, action }: Source,
  settings: MergeSettings,
): Task<number> {
  const { objects, refs, head } = repo;
  const { squash, strategy = 'ort', quiet } = settings;
  const say = (text: string): void => repo.print(quiet ? '' : text);
  const [ourFiles, theirFiles] = [yield* snapshotOf(objects, head), yield* snapshotOf(objects, theirs)];
  if (!head) {
    yield* advance(repo, ourFiles, theirFiles, 'merge');
    refs.update('HEAD', theirs, 'initial pull');
    return 0;
  }
  function* conclude(oid: string, how: string): Task<number> {
    if (squash) yield* prepareSquash(repo, theirs);
    else refs.update('HEAD', oid, `${action}: ${how}`);
    if (!settings.noStat) say(yield* describeChange(repo, head, oid, '--stat', '--summary'));
    yield* repo.runHook('post-merge', [squash ? '1' : '0']);
    return 0;
  }
  const configured = settings.ff || settings.noFf || settings.ffOnly ? undefined : repo.config.get('merge.ff');
  const bases = yield* mergeBases(objects, [head], [theirs]);
  refs.point('ORIG_HEAD', head);
  if (bases.length === 0 && !settings.allowUnrelatedHistories) throw fatal('refusing to merge unrelated histories');
  if (bases.includes(theirs)) {
    say(`Already up to date.${squash ? ' (nothing to squash)' : ''}\n`);
    return 0;
  }
  if (bases.includes(head) && !settings.noFf && configured !== 'false' && strategy !== 'ours') {
    say(`Updating ${objects.abbreviate(head)}..${objects.abbreviate(theirs)}\n`);
    yield* advance(repo, ourFiles, theirFiles, 'merge');
    say('Fast-forward\n');
    return yield* conclude(theirs, 'Fast-forward');
  }
  if (settings.ffOnly || configured === 'only') throw fatal('Not possible to fast-forward, aborting.');
  const staged = yield* findRenames(objects, yield* stagedChanges(repo));
  if (staged.length > 0) {
    // git resets and restores the work here, which drops the directories that staged deletions left empty.
    for (const { oldPath } of staged) if (!nodeAt(repo, oldPath)) removeWorking(repo, oldPath);
    throw failure(
      `Your local changes to the following files would be overwritten by merge:\n  ${staged.map(({ path }) => path).join(' ')}\nMerge with strategy ${strategy} failed.`,
      2,
    );
  }
  const baseLabel = bases.length === 1 ? objects.abbreviate(bases[0]) : 'merged common ancestors';
  const merge = new TreeMerge(repo, { labels: [baseLabel, 'HEAD', label], favor: settings.strategyOption });
  const base = yield* ancestorSnapshot(repo, bases);
  yield* merge.run(base, ourFiles, strategy === 'ours' ? base : theirFiles);
  try {
    yield* merge.apply(ourFiles);
  } catch (error) {
    throw error instanceof WorkAtRisk
      ? new GitError(`${error.message}\nMerge with strategy ${strategy} failed.`, 2)
      : error;
  }
  repo.print(merge.report);
  const conflicted = merge.conflicts.size > 0;
  const message = settings.signoff ? signOff(repo, tidy(title)) : tidy(title);
  repo.own.write('MERGE_MSG', (squash ? '' : message) + (conflicted ? conflictNote(merge.conflicts.keys()) : ''));
  if (squash) yield* prepareSquash(repo, theirs);
  else refs.point('MERGE_HEAD', theirs);
  if (conflicted) repo.print('Automatic merge failed; fix conflicts and then commit the result.\n');
  else if (squash || settings.noCommit) repo.tell('Automatic merge went well; stopped before committing as requested');
  if (conflicted || squash || settings.noCommit) return Number(conflicted);
  if (settings.edit) yield* edit(repo, 'MERGE_MSG', message);
  const allowed =
    settings.noVerify ||
    ((yield* repo.runHook('pre-merge-commit')) && (yield* repo.runHook('commit-msg', [repo.own.pathOf('MERGE_MSG')])));
  if (!allowed) throw new GitError("Not committing merge; use 'git commit' to complete the merge.");
  const oid = yield* writeCommit(repo, {
    tree: yield* writeTree(objects, merge.files),
    parents: [head, theirs],
    message: tidy(repo.own.read('MERGE_MSG') ?? title, settings.edit),
  });
  const how = `Merge made by the '${strategy}' strategy.`;
  endOperation(repo);
  say(`${how}\n`);
  return yield* conclude(oid, how);
}
