// A rebase under way: it works through the list of steps, and stops and resumes.

import type { Task } from '../../../kernel/index.ts';
import { splitLines } from '../../../text/lines.ts';
import { describeChange } from '../diff/report.ts';
import { failure, fatal, GitError, hint } from '../errors.ts';
import { isAncestor } from '../history/ancestry.ts';
import { commented, subjectOf } from '../history/message.ts';
import { announceRewrites } from '../history/notes.ts';
import { oneline } from '../history/pretty.ts';
import { conflictNote, edit, editorOf, endOperation, writeCommit } from '../history/record.ts';
import { findCommit } from '../history/revisions.ts';
import type { Repository } from '../repository.ts';
import { differingFiles, snapshotOf } from '../store/trees.ts';
import { indented, lines } from '../wording.ts';
import { stagedChanges, unstagedChanges } from '../work/status.ts';
import { advance, resetHard, WorkAtRisk } from '../work/update.ts';
import { mergeCommits } from './branches.ts';
import { RebaseCommits } from './rebase-commits.ts';
import { RebaseState, rebaseAction } from './rebase-state.ts';
import { replay } from './replay.ts';
import { emptyPickAdvice, isEmptyCommit } from './sequence.ts';
import { listAutostash, unlistAutostash } from './stash-list.ts';
import { applyAutostash } from './stashes.ts';
import type { RebaseStep } from './steps.ts';
import { folds, formatSteps, isAction, mayDropMissing, parseSteps, STEPS_HELP } from './steps.ts';
import type { TreeMerge } from './trees.ts';

const TODO = 'git-rebase-todo';

const CONFLICT_ADVICE =
  'Resolve all conflicts manually, mark them as resolved with\n"git add/rm <conflicted_files>", then run "git rebase --continue".\nYou can instead skip this commit: run "git rebase --skip".\nTo abort and get back to the state before "git rebase", run "git rebase --abort".';

/** The exit status with which a step stops the rebase, or undefined where the rebase goes on. */
type StopStatus = number | undefined;

export class Rebase {
  readonly #repo: Repository;
  readonly #state: RebaseState;
  readonly #commits: RebaseCommits;

  constructor(repo: Repository) {
    this.#repo = repo;
    this.#state = new RebaseState(repo);
    this.#commits = new RebaseCommits(repo, this.#state);
  }

  /** Writes the state of a new rebase. Each of `facts` becomes a file. */
  prepare(steps: readonly RebaseStep[], facts: Record<string, string | false | undefined>): void {
    for (const [name, value] of Object.entries({ ...facts, interactive: '' }))
      if (typeof value === 'string') this.#state.write(name, `${value}\n`);
    this.#state.write(TODO, formatSteps(this.#repo, steps));
  }

  /** Lets the user change the steps that are left. A list with a fault stays as they left it. */
  *editSteps(title = ''): Task<RebaseStep[]> {
    const repo = this.#repo;
    const editor = repo.proc.env.get('GIT_SEQUENCE_EDITOR') ?? repo.config.get('sequence.editor') ?? editorOf(repo);
    if (!editor)
      throw fatal('there is no editor here: set GIT_SEQUENCE_EDITOR to a command that changes the list of steps');
    let text = this.#state.read(TODO) ?? '';
    if (!this.#state.has('dropped')) {
      const steps = yield* parseSteps(repo, text);
      this.#state.write(`${TODO}.backup`, text);
      text = formatSteps(repo, title ? steps : steps.filter(isAction), true);
    }
    this.#state.write('dropped', '');
    yield* edit(repo, `rebase-merge/${TODO}`, `${text}\n${commented(title + STEPS_HELP, repo.commentChar)}`, editor);
    return yield* this.#checkedSteps();
  }

  /** Drops the first picks as long as each already has the right parent, and returns the commit to go on from. */
  *skipUnchanged(onto: string): Task<string> {
    const steps = yield* this.#steps();
    let [base, count] = [onto, 0];
    for (const { verb, commit } of this.#state.has('force') ? [] : steps) {
      if (commit && verb === 'pick' && `${this.#repo.objects.commit(commit).parents}` === base) base = commit;
      else if (verb !== 'noop') break;
      count++;
    }
    if (count > 0) this.#state.write('done', formatSteps(this.#repo, steps.slice(0, count)));
    if (folds(steps[count]) && base !== onto) this.#state.append('rewritten-pending', `${base}\n`);
    this.#state.write(TODO, formatSteps(this.#repo, steps.slice(count)));
    return base;
  }

  *proceed(): Task<number> {
    const repo = this.#repo;
    const stash = this.#listAutostash();
    repo.own.remove('REBASE_HEAD', 'MERGE_MSG', 'MERGE_HEAD', 'CHERRY_PICK_HEAD');
    this.#state.remove('amend', 'stopped-sha');
    for (let steps = yield* this.#steps(); steps.length > 0; ) {
      const [step, ...rest] = steps;
      const markDone = (): void => {
        this.#state.write(TODO, formatSteps(repo, rest));
        this.#state.append('done', formatSteps(repo, [step]));
      };
      // An `exec` is marked as done first, since its command may edit the list. Other steps are marked afterwards, so
      // that a kill repeats them.
      if (step.verb === 'exec') markDone();
      const status = yield* this.#attempt(step, rest[0]);
      if (step.verb !== 'exec' && status !== RESCHEDULED) markDone();
      if (status !== undefined) {
        // As in git, a rebase that has stopped for the user keeps its autostash only in its own state, not in the list
        // of stashes.
        unlistAutostash(repo, stash);
        return Math.abs(status);
      }
      steps = step.verb === 'exec' ? yield* this.#steps() : rest;
    }
    yield* this.#finish();
    return 0;
  }

  /** Commits what the user has settled, and goes on. */
  *resume(skips = false): Task<number> {
    const repo = this.#repo;
    if (repo.index.conflicts.size > 0 || (yield* unstagedChanges(repo, undefined, 'all')).length > 0) {
      repo.print(
        `${lines(repo.index.conflicts.keys(), (path) => `${path}: needs merge`)}You must edit all merge conflicts and then\nmark them as resolved using git add\n`,
      );
      return 1;
    }
    const [next] = this.#state.has('dropped') ? (yield* this.#checkedSteps()).filter(isAction) : yield* this.#steps();
    const [last] = yield* parseSteps(repo, splitLines(this.#state.fact('done')).at(-1) ?? '');
    const stopped = this.#state.fact('stopped-sha');
    if ((yield* stagedChanges(repo)).length > 0 || repo.own.has('MERGE_HEAD')) {
      if (this.#state.has('amend') && this.#state.fact('amend') !== repo.head)
        throw failure(
          "\nYou have uncommitted changes in your working tree. Please, commit them\nfirst and then run 'git rebase --continue' again.",
        );
      if (!stopped && !repo.own.has('MERGE_HEAD'))
        throw failure("you have staged changes in your working tree\nCommit them, then run 'git rebase --continue'.");
      yield* this.#commits.commit(last, next, true);
    } else if (folds(last) && !folds(next)) this.#state.remove('message-squash', 'current-fixups');
    else if (skips && folds(last)) this.#commits.dropLastFold();
    if (stopped && !skips) this.#noteRewritten(stopped, next);
    return yield* this.proceed();
  }

  *abort(): Task {
    const { refs, objects } = this.#repo;
    const [ref, origin] = [this.#state.fact('head-name'), this.#state.fact('orig-head')];
    this.#listAutostash();
    yield* resetHard(this.#repo, yield* snapshotOf(objects, origin));
    const place = ref.startsWith('refs/') ? ref : origin;
    if (place === ref) refs.update(ref, origin, `${rebaseAction(this.#repo, 'abort')}: returning to ${place}`);
    refs.point('HEAD', place, `${rebaseAction(this.#repo, 'abort')}: returning to ${place}`);
    endOperation(this.#repo);
    yield* this.end();
  }

  /** Forgets the rebase, and leaves the files as they are. */
  quit(): void {
    if (this.#listAutostash())
      this.#repo.tell('Autostash exists; creating a new stash entry.\nYour changes are safe in the stash.');
    this.#repo.own.remove('rebase-merge', 'refs/rewritten');
  }

  /** Removes the rebase's state, and applies its autostash. */
  *end(): Task {
    const stash = this.#state.fact('autostash');
    this.#repo.own.remove('rebase-merge', 'refs/rewritten', 'REBASE_HEAD', 'MERGE_MSG');
    if (stash) yield* applyAutostash(this.#repo, stash);
  }

  *#steps(): Task<RebaseStep[]> {
    return (yield* parseSteps(this.#repo, this.#state.read(TODO) ?? '')).filter(isAction);
  }

  /** Reads and checks the list of steps after an edit. The file `dropped` marks a list that has not passed yet. */
  *#checkedSteps(): Task<RebaseStep[]> {
    const repo = this.#repo;
    const steps = yield* parseSteps(repo, this.#state.read(TODO) ?? '', this.#state.has('done'));
    if (!mayDropMissing(repo, yield* parseSteps(repo, this.#state.fact(`${TODO}.backup`)), steps))
      throw new GitError('');
    this.#state.write(TODO, formatSteps(repo, steps.filter(isAction)));
    this.#state.remove('dropped');
    return steps;
  }

  /** Puts the autostash in the list of stashes and returns its id, which is empty where there is none. */
  #listAutostash(): string {
    const stash = this.#state.fact('autostash');
    if (stash) listAutostash(this.#repo, stash);
    return stash;
  }

  *#finish(): Task {
    const repo = this.#repo;
    const { refs } = repo;
    const [ref, onto] = [this.#state.fact('head-name'), this.#state.fact('onto')];
    if (ref.startsWith('refs/')) {
      refs.update(ref, repo.head ?? '', `${rebaseAction(repo, 'finish')}: ${ref} onto ${onto}`);
      refs.point('HEAD', ref, `${rebaseAction(repo, 'finish')}: returning to ${ref}`);
    }
    const moved = [
      ...new Map(splitLines(this.#state.fact('moved-refs')).map((line) => line.split(' ') as [string, string])),
    ].sort();
    for (const [name, oid] of moved) refs.update(name, oid, 'rewritten during rebase');
    if (this.#state.has('verbose'))
      repo.print(yield* describeChange(repo, this.#state.fact('orig-head'), repo.head ?? '', '--stat'));
    yield* announceRewrites(
      repo,
      'rebase',
      splitLines(this.#state.fact('rewritten-list')).map((line) => line.split(' ')),
    );
    const quiet = this.#state.has('quiet');
    yield* this.end();
    if (quiet) return;
    repo.tell(`Successfully rebased and updated ${ref}.`);
    if (moved.length > 0)
      repo.tell(`Updated the following refs with --update-refs:\n${indented(moved.map(([name]) => name)).trimEnd()}`);
  }

  /** Records which new commit replaces an old one. During a series of folds, that is known only at its end. */
  #noteRewritten(oid: string, next: RebaseStep | undefined): void {
    this.#state.append('rewritten-pending', `${oid}\n`);
    if (folds(next)) return;
    this.#state.append(
      'rewritten-list',
      lines(splitLines(this.#state.fact('rewritten-pending')), (old) => `${old} ${this.#repo.head}`),
    );
    this.#state.remove('rewritten-pending');
  }

  /** Performs a step. One that cannot even start, because files are in its way, stays in the list. */
  *#attempt(step: RebaseStep, next: RebaseStep | undefined): Task<StopStatus> {
    try {
      return yield* this.#perform(step, next);
    } catch (error) {
      if (!(error instanceof WorkAtRisk)) throw error;
      if (step.commit) this.#repo.refs.point('REBASE_HEAD', step.commit);
      this.#repo.tell(
        `${error.message}\n${hint(`Could not execute the todo command\n\n    ${formatSteps(this.#repo, [step])}\nIt has been rescheduled.`)}`,
      );
      return RESCHEDULED;
    }
  }

  *#perform(step: RebaseStep, next: RebaseStep | undefined): Task<StopStatus> {
    const repo = this.#repo;
    const { head = '' } = repo;
    switch (step.verb) {
      case 'drop':
      case 'noop':
        return undefined;
      case 'break':
        repo.tell(`Stopped at ${oneline(repo, head).replace(' ', ' (')})`);
        return 0;
      case 'label':
        repo.refs.point(`refs/rewritten/${step.text.split(' ')[0]}`, head);
        return undefined;
      case 'update-ref':
        this.#state.append('moved-refs', `${step.text.trim()} ${head}\n`);
        return undefined;
      case 'exec':
        return yield* this.#execute(step);
      case 'reset':
        yield* this.#moveTo(
          yield* this.#labelled(step.text.startsWith('[new root]') ? '[new root]' : step.text.split(' ')[0]),
          `${rebaseAction(repo, 'reset')}: '${step.text.split(' #')[0]}'`,
        );
        return undefined;
      case 'merge':
        return yield* this.#merge(step, next);
      default:
        return yield* this.#pick(step, next);
    }
  }

  *#execute(step: RebaseStep): Task<StopStatus> {
    const repo = this.#repo;
    repo.tell(`Executing: ${step.text}`);
    const status = yield* repo.runShell(step.text, []);
    const isDirty = (yield* stagedChanges(repo)).length + (yield* unstagedChanges(repo, undefined, 'all')).length > 0;
    if (status === 0 && !isDirty) return undefined;
    const what =
      status === 0
        ? `succeeded: ${step.text}\nbut left changes to the index and/or the working tree`
        : `failed: ${step.text}`;
    repo.tell(`warning: execution ${what}\nYou can fix the problem, and then run\n\n  git rebase --continue\n\n`);
    if (this.#state.has('reschedule-failed-exec')) {
      this.#state.write(TODO, formatSteps(repo, [step]) + this.#state.read(TODO));
      repo.tell(hint('It has been rescheduled.'));
    }
    return 1;
  }

  *#labelled(label: string): Task<string> {
    const repo = this.#repo;
    if (label === '[new root]' && !this.#state.fact('squash-onto'))
      this.#state.write('squash-onto', yield* emptyRoot(repo));
    const oid =
      label === '[new root]'
        ? this.#state.fact('squash-onto')
        : (repo.refs.resolve(`refs/rewritten/${label}`) ?? (yield* findCommit(repo, label)));
    if (!oid) throw new WorkAtRisk(`error: could not resolve '${label}'`);
    return oid;
  }

  *#moveTo(oid: string, message: string): Task {
    const repo = this.#repo;
    yield* advance(repo, ...(yield* differingFiles(repo.objects, repo.head, oid)), 'merge');
    repo.refs.update('HEAD', oid, message);
  }

  #strategy(): { strategy: string | undefined; strategyOption: string[] } {
    return {
      strategy: this.#state.fact('strategy') || undefined,
      strategyOption: splitLines(this.#state.fact('strategy_opts')),
    };
  }

  *#merge(step: RebaseStep, next: RebaseStep | undefined): Task<StopStatus> {
    const repo = this.#repo;
    const heads: { oid: string; label: string }[] = [];
    for (const label of step.text.split('#')[0].trim().split(/\s+/))
      heads.push({ oid: yield* this.#labelled(label), label });
    const original = step.commit ? repo.objects.commit(step.commit) : undefined;
    const parents = [repo.head, ...heads.map(({ oid }) => oid)];
    if (original && `${original.parents}` === `${parents}` && step.flag === '-C' && !this.#state.has('force'))
      yield* this.#moveTo(original.oid, 'rebase: fast-forward');
    else if (this.#commits.parents().length === 0) yield* this.#moveTo(heads[0].oid, 'rebase: fast-forward');
    else if (heads.length > 1 || !(yield* isAncestor(repo.objects, heads[0].oid, repo.head ?? ''))) {
      const { strategy, strategyOption } = this.#strategy();
      const merge = yield* mergeCommits(repo, heads, strategy, strategyOption);
      yield* merge.apply(yield* snapshotOf(repo.objects, repo.head));
      repo.own.write(
        'MERGE_HEAD',
        lines(heads, ({ oid }) => oid),
      );
      repo.own.write('MERGE_MODE', 'no-ff');
      repo.own.write(
        'MERGE_MSG',
        original?.message ??
          `${step.text.split('# ')[1] ?? `Merge branch '${heads.map(({ label }) => label).join(' ')}'`}\n`,
      );
      if (merge.conflicts.size > 0) return this.#stopAtConflict(step, merge);
      yield* this.#commits.commit(step, next, false);
    }
    if (original) this.#noteRewritten(original.oid, next);
    return undefined;
  }

  *#pick(step: RebaseStep, next: RebaseStep | undefined): Task<StopStatus> {
    const repo = this.#repo;
    const commit = repo.objects.commit(step.commit as string);
    const name = oneline(repo, commit.oid).replace(' ', '...  ');
    if (!folds(step) && commit.parents[0] === this.#commits.parents()[0] && !this.#state.has('force')) {
      yield* this.#moveTo(commit.oid, 'rebase: fast-forward');
      if (step.verb === 'reword') yield* this.#reword(step);
    } else {
      const merge = yield* replay(repo, commit, this.#strategy());
      if (folds(step)) this.#commits.addFold(step, commit);
      if (merge.conflicts.size > 0) return this.#stopAtConflict(step, merge);
      const becameEmpty = !folds(step) && !isEmptyCommit(repo, commit) && (yield* stagedChanges(repo)).length === 0;
      if (becameEmpty && this.#state.fact('empty') === 'ask') {
        repo.refs.point('CHERRY_PICK_HEAD', commit.oid);
        repo.tell(emptyPickAdvice(repo));
        return this.#stopAt(step, 1, `Could not apply ${name}`);
      }
      if (becameEmpty && this.#state.fact('empty') === 'drop')
        repo.tell(`dropping ${commit.oid} ${subjectOf(commit.message)} -- patch contents already upstream`);
      else if (!(yield* this.#tryToCommit(step, next))) return this.#stopAt(step, 1, `Could not apply ${name}`);
    }
    if (step.verb !== 'edit') {
      this.#noteRewritten(commit.oid, next);
      return undefined;
    }
    this.#state.write('amend', `${repo.head}\n`);
    return this.#stopAt(
      step,
      0,
      `Stopped at ${name}\nYou can amend the commit now, with\n\n  git commit --amend \n\nOnce you are satisfied with your changes, run\n\n  git rebase --continue`,
    );
  }

  /** Commits a step's change. Returns false where an editor or a hook refuses, and the change then stays staged. */
  *#tryToCommit(step: RebaseStep, next: RebaseStep | undefined): Task<boolean> {
    try {
      yield* this.#commits.commit(step, next, false);
      return true;
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      this.#repo.tell(error.message);
      return false;
    }
  }

  *#reword(step: RebaseStep): Task {
    this.#state.write('amend', `${this.#repo.head}\n`);
    yield* this.#commits.commit(step, undefined, false);
  }

  #stopAt({ commit }: RebaseStep, status: number, message: string): number {
    if (commit) this.#repo.refs.point('REBASE_HEAD', commit);
    if (commit) this.#state.write('stopped-sha', `${commit}\n`);
    this.#repo.tell(message);
    return status;
  }

  #stopAtConflict(step: RebaseStep, { report, conflicts }: TreeMerge): number {
    const repo = this.#repo;
    const name = step.commit ? oneline(repo, step.commit).replace(' ', '... ') : step.text;
    repo.print(report);
    if (step.commit)
      repo.own.write(
        'MERGE_MSG',
        repo.objects.commit(step.commit).message + conflictNote(repo, conflicts.keys(), undefined),
      );
    return this.#stopAt(step, 1, `error: could not apply ${name}\n${hint(CONFLICT_ADVICE)}\nCould not apply ${name}`);
  }
}

/** The status of a step that is to be tried again. Its sign tells it from the others, and git exits with 1. */
const RESCHEDULED = -1;

/** The commit that stands for the start of history. */
export function* emptyRoot(repo: Repository): Task<string> {
  return yield* writeCommit(repo, { tree: yield* repo.objects.write('tree', []), parents: [], message: '' });
}

export function* checkClean(repo: Repository, doing = 'rebase', status = 1): Task {
  repo.print(lines(repo.index.conflicts.keys(), (path) => `${path}: needs merge`));
  const fault =
    repo.index.conflicts.size + (yield* unstagedChanges(repo, undefined, 'all')).length > 0
      ? 'You have unstaged changes'
      : (yield* stagedChanges(repo)).length > 0 && 'Your index contains uncommitted changes';
  if (fault) throw failure(`cannot ${doing}: ${fault}.\nerror: Please commit or stash them.`, status);
}
