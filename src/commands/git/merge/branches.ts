// Merges other lines of history into HEAD, for `merge` and `pull`.

import type { OptionValues, Task } from '../../../kernel/index.ts';
import { findRenames } from '../diff/renames.ts';
import { describeChange } from '../diff/report.ts';
import { failure, fatal, GitError } from '../errors.ts';
import { independentOf, mergeBases } from '../history/ancestry.ts';
import { CLEANUP_OPTION, cleanUp, commented, SCISSORS_NOTE } from '../history/message.ts';
import { Pretty } from '../history/pretty.ts';
import {
  conflictNote,
  EDIT_OPTIONS,
  endOperation,
  GPG_OPTIONS,
  reflogAction,
  refuseUnmerged,
  reviewMessage,
  signOff,
  writeCommit,
} from '../history/record.ts';
import { walk } from '../history/walk.ts';
import { walkSettings } from '../history/walk-options.ts';
import { checkExclusive, PROGRESS, refuseSigning } from '../options.ts';
import type { Repository } from '../repository.ts';
import type { Snapshot } from '../store/entries.ts';
import { snapshotOf, writeTree } from '../store/trees.ts';
import { integer, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { nodeAt, removeWorking } from '../work/files.ts';
import { stagedChanges } from '../work/status.ts';
import { advance, WorkAtRisk } from '../work/update.ts';
import { STRATEGY_OPTIONS, strategyOf } from './contents.ts';
import { unlistAutostash } from './stash-list.ts';
import { applyAutostash, createAutostash } from './stashes.ts';
import type { MergeSource } from './title.ts';
import { listOfMerged, usualMessage } from './title.ts';
import { ancestorSnapshot, TreeMerge } from './trees.ts';

export const MERGE_OPTIONS = {
  ff: { group: 'ff', help: 'fast-forward where possible' },
  noFf: { group: 'ff', help: 'always make a merge commit' },
  ffOnly: { group: 'ff', help: 'fast-forward or fail' },
  squash: { help: 'stage the result, and record no merge' },
  commit: { group: 'commit', help: 'commit the result' },
  noCommit: { group: 'commit', help: 'stop before the commit' },
  log: { value: 'N', implied: '20', parse: integer, help: 'list the merged commits in the message' },
  cleanup: CLEANUP_OPTION,
  signoff: { help: 'add a Signed-off-by trailer' },
  autostash: { help: 'put local changes aside meanwhile' },
  ...STRATEGY_OPTIONS,
  allowUnrelatedHistories: { help: 'need no common ancestor' },
  stat: { long: ['stat', 'summary'], group: 'stat', help: 'chart the changes' },
  noStat: { long: ['no-stat', 'no-summary'], short: 'n', group: 'stat', help: 'show no chart of the changes' },
  noVerify: { help: 'skip hooks' },
  ...GPG_OPTIONS,
  ...EDIT_OPTIONS,
  progress: PROGRESS,
  verbose: { short: 'v', help: 'say more' },
  quiet: QUIET,
} as const;

export interface MergeSettings extends OptionValues<typeof MERGE_OPTIONS> {
  /** The message, where the user has given one. */
  readonly text?: string;
  readonly intoName?: string;
  readonly declinesSigning: boolean;
}

export function refuseOpenMerge(repo: Repository, doing: string): void {
  refuseUnmerged(repo, doing);
  if (repo.own.has('CHERRY_PICK_HEAD'))
    throw fatal('You have not concluded your cherry-pick (CHERRY_PICK_HEAD exists).');
  if (repo.own.has('MERGE_HEAD'))
    throw fatal(
      'You have not concluded your merge (MERGE_HEAD exists).\nPlease, commit your changes before you merge.',
    );
}

/**
 * Merges commits into HEAD's files, one after another. Only the last may leave conflicts. Nothing is written to the
 * work tree.
 */
export function* mergeCommits(
  repo: Repository,
  heads: readonly Omit<MergeSource, 'description'>[],
  strategy: string | undefined,
  options: readonly string[],
): Task<TreeMerge> {
  const { objects } = repo;
  const merged = [repo.head as string];
  let files: Snapshot = yield* snapshotOf(objects, repo.head);
  let merge: TreeMerge | undefined;
  for (const { oid, label } of heads) {
    if (merge?.conflicts.size)
      throw new GitError(
        'Automated merge did not work.\nShould not be doing an octopus.\nMerge with strategy octopus failed.',
        2,
      );
    if (heads.length > 1 && strategy !== 'ours') repo.print(`Trying simple merge with ${label}\n`);
    const bases = yield* mergeBases(objects, merged, [oid]);
    let baseLabel = bases.length === 0 ? 'empty tree' : 'merged common ancestors';
    if (bases.length === 1) baseLabel = objects.abbreviate(bases[0]);
    const base = yield* ancestorSnapshot(repo, bases);
    merge = new TreeMerge(repo, {
      ...strategyOf(repo, options),
      ...(/resolve|octopus/.test(strategy ?? '') && { noRenames: true }),
      labels: [baseLabel, 'HEAD', label],
    });
    yield* merge.run(base, files, strategy === 'ours' ? base : yield* snapshotOf(objects, oid));
    files = merge.files;
    merged.push(oid);
  }
  return merge as TreeMerge;
}

class BranchMerge {
  readonly #repo: Repository;
  readonly #settings: MergeSettings;
  readonly #head: string;
  /** The sources that are not merged yet, peeled to commits. */
  readonly #heads: readonly MergeSource[];
  /** The same sources as they were named, which may be tags. */
  readonly #sources: readonly MergeSource[];
  readonly #action: string;

  constructor(repo: Repository, sources: readonly MergeSource[], settings: MergeSettings) {
    this.#repo = repo;
    this.#settings = settings;
    this.#head = repo.head as string;
    this.#sources = sources;
    this.#heads = sources.map((source) => ({ ...source, oid: repo.objects.peel(source.oid) as string }));
    this.#action = reflogAction(repo, `merge ${sources.map(({ label }) => label).join(' ')}`);
  }

  *fastForward(): Task<number> {
    const { objects } = this.#repo;
    const [{ oid }] = this.#heads;
    this.#say(`Updating ${objects.abbreviate(this.#head)}..${objects.abbreviate(oid)}\n`);
    yield* advance(this.#repo, yield* snapshotOf(objects, this.#head), yield* snapshotOf(objects, oid), 'merge');
    const how = `Fast-forward${this.#settings.text === undefined ? '' : ' (no commit created; -m option ignored)'}`;
    this.#say(`${how}\n`);
    return yield* this.#conclude(oid, how);
  }

  /**
   * Makes a true merge. `keepsHead` is false where HEAD is an ancestor of a source, and is then left out of the
   * parents.
   */
  *merge(keepsHead: boolean): Task<number> {
    const repo = this.#repo;
    const { squash, noCommit, noFf, strategyOption, cleanup } = this.#settings;
    const { strategy = this.#heads.length > 1 ? 'octopus' : 'ort' } = this.#settings;
    const failed = `Merge with strategy ${strategy} failed.`;
    if (this.#heads.length > 1 && !/octopus|ours/.test(strategy))
      throw failure(`Not handling anything other than two heads merge.\n${failed}`, 2);
    if (!squash && !noCommit) refuseSigning(repo, 'commit.gpgSign', this.#settings.declinesSigning);
    yield* this.#refuseStaged(failed);
    const merge = yield* mergeCommits(repo, this.#heads, strategy, strategyOption);
    try {
      yield* merge.apply(yield* snapshotOf(repo.objects, this.#head));
    } catch (error) {
      throw error instanceof WorkAtRisk ? new GitError(`${error.message}\n${failed}`, 2) : error;
    }
    repo.print(merge.report);
    const conflicted = merge.conflicts.size > 0;
    const message = yield* this.#message();
    const note = conflicted ? conflictNote(repo, merge.conflicts.keys(), cleanup) : '';
    if (note || !squash) repo.own.write('MERGE_MSG', (squash ? '' : message) + note);
    if (squash) yield* this.#prepareSquash();
    else {
      repo.own.write(
        'MERGE_HEAD',
        lines(this.#heads, ({ oid }) => oid),
      );
      repo.own.write('MERGE_MODE', noFf ? 'no-ff' : '');
    }
    if (conflicted) repo.print('Automatic merge failed; fix conflicts and then commit the result.\n');
    else if (squash || noCommit) repo.tell('Automatic merge went well; stopped before committing as requested');
    if (squash) yield* repo.runHook('post-merge', ['1']);
    if (conflicted || squash || noCommit) return Number(conflicted);
    const parents = [...(keepsHead || noFf ? [this.#head] : []), ...this.#heads.map(({ oid }) => oid)];
    const oid = yield* writeCommit(repo, {
      tree: yield* writeTree(repo.objects, merge.files),
      parents,
      message: yield* this.#review(message),
    });
    const how = `Merge made by the '${strategy}' strategy.`;
    this.#say(`${how}\n`);
    return yield* this.#conclude(oid, how);
  }

  #say(text: string): void {
    if (!this.#settings.quiet) this.#repo.print(text);
  }

  *#refuseStaged(failed: string): Task {
    const repo = this.#repo;
    const staged = yield* findRenames(repo.objects, yield* stagedChanges(repo));
    if (staged.length === 0) return;
    // Real git resets and restores the work tree at this point, which removes the directories that staged deletions
    // left empty.
    for (const { oldPath } of staged) if (!nodeAt(repo, oldPath)) removeWorking(repo, oldPath);
    throw failure(
      `Your local changes to the following files would be overwritten by merge:\n  ${staged.map(({ path }) => path).join(' ')}\n${failed}`,
      2,
    );
  }

  *#message(): Task<string> {
    const { text, intoName, log = 0 } = this.#settings;
    const start = text?.replace(/[^\n]$/, '$&\n') ?? usualMessage(this.#repo, this.#sources, intoName);
    return start + (yield* listOfMerged(this.#repo, this.#sources, log));
  }

  *#review(draft: string): Task<string> {
    const repo = this.#repo;
    const { noVerify, signoff, cleanup } = this.#settings;
    const edits = this.#settings.edit || (!this.#settings.noEdit && repo.proc.env.get('GIT_MERGE_AUTOEDIT') === 'yes');
    const stop = "Not committing merge; use 'git commit' to complete the merge.";
    if (!noVerify && !(yield* repo.runHook('pre-merge-commit'))) throw new GitError(stop);
    const help = edits
      ? `\n${commented(`${cleanup === 'scissors' ? SCISSORS_NOTE : ''}Please enter a commit message to explain why this merge is necessary.\n`, repo.commentChar)}`
      : '';
    try {
      const text = yield* reviewMessage(repo, 'MERGE_MSG', (signoff ? signOff(repo, draft) : draft) + help, {
        source: ['merge'],
        edits,
        verifies: !noVerify,
      });
      const message = cleanUp(text, cleanup, edits, repo.commentChar);
      if (!message) throw failure('Empty commit message.');
      return message;
    } catch (error) {
      throw error instanceof GitError ? new GitError(`${error.message}\n${stop}`.trimStart()) : error;
    }
  }

  *#prepareSquash(): Task {
    const repo = this.#repo;
    const pretty = new Pretty(repo, {});
    const stops = yield* walk(
      repo,
      {
        tips: [
          { oid: this.#head, name: 'HEAD', excluded: true },
          ...this.#heads.map(({ oid }) => ({ oid, name: oid })),
        ],
      },
      walkSettings('--no-merges'),
    );
    repo.own.write(
      'SQUASH_MSG',
      `Squashed commit of the following:\n${lines(stops, (stop) => `\n${pretty.format(stop)}`, '')}`,
    );
    repo.print('Squash commit -- not updating HEAD\n');
  }

  *#conclude(oid: string, how: string): Task<number> {
    const repo = this.#repo;
    const { squash, stat, noStat, quiet } = this.#settings;
    if (squash) yield* this.#prepareSquash();
    else {
      repo.refs.update('HEAD', oid, `${this.#action}: ${how}`);
      endOperation(repo);
    }
    if (!quiet && (stat || (!noStat && repo.config.flag('merge.stat', true))))
      this.#say(yield* describeChange(repo, this.#head, oid, '--stat', '--summary'));
    yield* repo.runHook('post-merge', [squash ? '1' : '0']);
    return 0;
  }
}

function* mergeIntoUnborn(
  repo: Repository,
  sources: readonly MergeSource[],
  { squash, noFf }: MergeSettings,
): Task<number> {
  if (squash) throw fatal('Squash commit into empty head not supported yet');
  if (noFf) throw fatal('Non-fast-forward commit does not make sense into an empty head');
  if (sources.length > 1) throw fatal('Can merge only exactly one commit into empty head');
  const oid = repo.objects.peel(sources[0].oid) as string;
  yield* advance(repo, new Map(), yield* snapshotOf(repo.objects, oid), 'merge');
  repo.refs.update('HEAD', oid, 'initial pull');
  return 0;
}

/**
 * Puts local changes aside during a merge. If the merge stops for the user, they come back when it is concluded or
 * given up.
 */
function* withAutostash(repo: Repository, work: Task<number>): Task<number> {
  const stash = yield* createAutostash(repo);
  function* settle(oid: string): Task {
    if (!repo.own.has('MERGE_MSG')) return yield* applyAutostash(repo, oid);
    repo.refs.point('MERGE_AUTOSTASH', oid);
    unlistAutostash(repo, oid);
    if (repo.own.has('SQUASH_MSG')) repo.print('When finished, apply stashed changes with `git stash pop`\n');
  }
  try {
    const status = yield* work;
    if (stash) yield* settle(stash);
    return status;
  } catch (error) {
    if (stash && error instanceof GitError) yield* settle(stash);
    throw error;
  }
}

export function* mergeInto(repo: Repository, all: readonly MergeSource[], given: MergeSettings): Task<number> {
  const { objects, refs, head } = repo;
  const configured = given.ff || given.noFf || given.ffOnly ? undefined : repo.config.get('merge.ff');
  const settings = {
    ...given,
    noFf: given.noFf || (!given.squash && /^(false|no|off|0)$/.test(configured ?? '')),
    ffOnly: given.ffOnly || configured === 'only',
  };
  checkExclusive({ '--squash': given.squash, '--no-ff': given.noFf });
  checkExclusive({ '--squash': given.squash, '--commit': given.commit });
  if (repo.config.flag('merge.verifySignatures'))
    throw fatal('signatures cannot be checked, but merge.verifySignatures is set');
  if (!head) return yield* mergeIntoUnborn(repo, all, settings);
  const commits = all.map(({ oid }) => objects.peel(oid) as string);
  const independent = yield* independentOf(objects, [head, ...commits]);
  const sources = all.filter(
    (_, at) => commits[at] !== head && independent.includes(commits[at]) && commits.indexOf(commits[at]) === at,
  );
  refs.point('ORIG_HEAD', head);
  if (sources.length === 0) {
    if (!settings.quiet) repo.print(`Already up to date.${settings.squash ? ' (nothing to squash)' : ''}\n`);
    return 0;
  }
  const isRelated = (yield* mergeBases(objects, [head], commits)).length > 0;
  if (!isRelated && !settings.allowUnrelatedHistories) throw fatal('refusing to merge unrelated histories');
  const [{ oid: first }] = sources;
  // Merging an annotated tag that we have no reference to always makes a commit, or the tag's message would be lost.
  const isLooseTag =
    objects.typeOf(first) === 'tag' &&
    refs.resolve(`refs/tags/${objects.tag(first).name}`) !== first &&
    !settings.ffOnly &&
    !settings.squash;
  const advances =
    sources.length === 1 &&
    !independent.includes(head) &&
    !settings.noFf &&
    !isLooseTag &&
    settings.strategy !== 'ours';
  if (!advances && settings.ffOnly) throw fatal('Not possible to fast-forward, aborting.');
  const merge = new BranchMerge(repo, sources, settings);
  const work = advances ? merge.fastForward() : merge.merge(sources.length === 1 || independent.includes(head));
  return yield* settings.autostash ? withAutostash(repo, work) : work;
}
