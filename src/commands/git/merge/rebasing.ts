// A rebase under way. Its state is in git's own files, so it outlasts a conflict or a kill.

import type { Task } from '../../../kernel/index.ts';
import { splitLines } from '../../../text/lines.ts';
import { failure, GitError, hint } from '../errors.ts';
import { subjectOf, tidy } from '../history/message.ts';
import { oneline } from '../history/pretty.ts';
import { announceCommit, edit, editorOf, signOff } from '../history/record.ts';
import { requireObject } from '../history/revisions.ts';
import type { Repository } from '../repository.ts';
import { Folder } from '../store/folder.ts';
import type { Commit } from '../store/objects.ts';
import { EMPTY_TREE } from '../store/objects.ts';
import { differingFiles, snapshotOf } from '../store/trees.ts';
import { lines } from '../wording.ts';
import { stagedChanges, unstagedChanges } from '../work/status.ts';
import { advance, resetHard } from '../work/update.ts';
import { commitIndex, replay } from './replay.ts';
import { applyAutostash, listAutostash, unlistAutostash } from './stashes.ts';

const FOLDING = ['fixup', 'squash'];
const VERBS = ['pick', 'reword', 'edit', 'exec', 'break', 'drop', ...FOLDING];
const WITHOUT_COMMIT = ['exec', 'break'];

export interface Step {
  readonly verb: string;
  /** A commit, or for `exec` a command. */
  readonly subject: string;
}

export const folds = (step: Step | undefined): boolean => FOLDING.includes(step?.verb ?? '');

export function* parseSteps(repo: Repository, text: string): Task<Step[]> {
  const steps: Step[] = [];
  for (const [line, word, rest] of text.matchAll(/^[ \t]*([^#\s]\S*)[ \t]*(.*)/gm)) {
    const verb = VERBS.find((one) => one === word || (one === 'exec' ? 'x' : one[0]) === word);
    if (!verb) throw failure(`this step is not supported: ${line}`);
    steps.push({
      verb,
      subject: WITHOUT_COMMIT.includes(verb) ? rest : yield* requireObject(repo, rest.split(' ')[0], 'commit'),
    });
  }
  return steps;
}

export const formatSteps = ({ objects }: Repository, steps: readonly Step[], digits = 40): string =>
  lines(steps, ({ verb, subject }) =>
    WITHOUT_COMMIT.includes(verb)
      ? `${verb} ${subject}`.trimEnd()
      : `${verb} ${objects.abbreviate(subject, digits)} ${subjectOf(objects.commit(subject).message)}`,
  );

/** What the reflog calls a rebase; a pull gives its own name. */
export const actionOf = ({ proc }: Repository): string => proc.env.get('GIT_REFLOG_ACTION') ?? 'rebase';

export class Rebase {
  readonly #repo: Repository;
  readonly #state: Folder;

  constructor(repo: Repository) {
    this.#repo = repo;
    this.#state = new Folder(repo.fs, repo.own.pathOf('rebase-merge'));
  }

  /** `facts` become files of the state. */
  *start(steps: readonly Step[], facts: Record<string, string | undefined>): Task<number> {
    for (const [name, value] of Object.entries({ ...facts, interactive: '' }))
      if (value !== undefined) this.#state.write(name, `${value}\n`);
    this.#state.write('git-rebase-todo', formatSteps(this.#repo, steps));
    return yield* this.proceed();
  }

  *proceed(): Task<number> {
    const repo = this.#repo;
    const todo = splitLines(this.#fact('git-rebase-todo'));
    const stash = this.#listAutostash();
    repo.own.remove('REBASE_HEAD', 'MERGE_MSG', 'rebase-merge/amend');
    for (const [i, line] of todo.entries()) {
      const [step] = yield* parseSteps(repo, line);
      const [next] = yield* parseSteps(repo, todo[i + 1] ?? '');
      const status = yield* this.#perform(step, next);
      this.#state.write('git-rebase-todo', lines(todo.slice(i + 1)));
      this.#state.append('done', `${line}\n`);
      if (status === undefined) continue;
      // As in git, a rebase that has stopped for the user holds the autostash in its own state alone.
      unlistAutostash(repo, stash);
      return status;
    }
    const ref = this.#fact('head-name');
    if (ref.startsWith('refs/')) {
      repo.refs.update(ref, repo.head ?? '', `${actionOf(repo)} (finish): ${ref} onto ${this.#fact('onto')}`);
      repo.refs.point('HEAD', ref, `${actionOf(repo)} (finish): returning to ${ref}`);
    }
    const quiet = this.#state.has('quiet');
    yield* this.#end();
    if (!quiet) repo.tell(`Successfully rebased and updated ${ref}.`);
    return 0;
  }

  /** Commits what the user has settled, and goes on. */
  *resume(): Task<number> {
    const repo = this.#repo;
    if (repo.index.conflicts.size > 0 || (yield* unstagedChanges(repo)).length > 0) {
      repo.print(
        `${lines(repo.index.conflicts.keys(), (path) => `${path}: needs merge`)}You must edit all merge conflicts and then\nmark them as resolved using git add\n`,
      );
      return 1;
    }
    const [last] = yield* parseSteps(repo, splitLines(this.#fact('done')).at(-1) ?? '');
    if ((yield* stagedChanges(repo)).length > 0) {
      if (!repo.own.has('REBASE_HEAD') || (this.#state.has('amend') && this.#fact('amend') !== repo.head))
        throw failure("you have staged changes in your working tree\nCommit them, then run 'git rebase --continue'.");
      const [next] = yield* parseSteps(repo, this.#fact('git-rebase-todo').split('\n', 1)[0]);
      yield* this.#commit(last, next, true);
    }
    return yield* this.proceed();
  }

  *abort(): Task {
    const { refs, objects } = this.#repo;
    const [ref, origin] = [this.#fact('head-name'), this.#fact('orig-head')];
    this.#listAutostash();
    yield* resetHard(this.#repo, yield* snapshotOf(objects, origin));
    const place = ref.startsWith('refs/') ? ref : origin;
    refs.point('HEAD', place, `rebase (abort): returning to ${place}`);
    yield* this.#end();
  }

  /** Forgets the rebase, and leaves the files as they are. */
  quit(): void {
    if (this.#listAutostash())
      this.#repo.tell('Autostash exists; creating a new stash entry.\nYour changes are safe in the stash.');
    this.#repo.own.remove('rebase-merge');
  }

  /** Gives the autostash, which is empty where there is none. */
  #listAutostash(): string {
    const stash = this.#fact('autostash');
    if (stash) listAutostash(this.#repo, stash);
    return stash;
  }

  #fact(name: string): string {
    return this.#state.read(name)?.trim() ?? '';
  }

  *#end(): Task {
    const stash = this.#fact('autostash');
    this.#repo.own.remove('rebase-merge', 'REBASE_HEAD', 'MERGE_MSG');
    if (stash) yield* applyAutostash(this.#repo, stash);
  }

  /** Gives the status with which to stop, where the rebase cannot or should not go on. */
  *#perform(step: Step, next: Step | undefined): Task<number | undefined> {
    const repo = this.#repo;
    if (step.verb === 'drop') return undefined;
    if (step.verb === 'break') {
      repo.tell(`Stopped at ${oneline(repo, repo.head ?? '')}`);
      return 0;
    }
    if (step.verb === 'exec') {
      repo.tell(`Executing: ${step.subject}`);
      if ((yield* repo.runShell(step.subject, [])) === 0) return undefined;
      repo.tell(`warning: execution failed: ${step.subject}`);
      return 1;
    }
    const commit = repo.objects.commit(step.subject);
    const name = oneline(repo, commit.oid).replace(' ', '... ');
    if (!(yield* this.#bringIn(step, next))) return this.#stopAtConflict(commit, name);
    if (step.verb !== 'edit') return undefined;
    repo.refs.point('REBASE_HEAD', commit.oid);
    this.#state.write('amend', `${repo.head}\n`);
    repo.tell(
      `Stopped at ${name}\nYou can amend the commit now, with 'git commit --amend'. Then run 'git rebase --continue'.`,
    );
    return 0;
  }

  /** Tells whether that went without conflicts. */
  *#bringIn(step: Step, next: Step | undefined): Task<boolean> {
    const repo = this.#repo;
    const commit = repo.objects.commit(step.subject);
    if (/pick|edit/.test(step.verb) && commit.parents[0] === this.#parents()[0] && !this.#state.has('force')) {
      yield* advance(repo, ...(yield* differingFiles(repo.objects, repo.head, commit.oid)), 'merge');
      repo.refs.update('HEAD', commit.oid, 'rebase: fast-forward');
      return true;
    }
    const { conflicts, report } = yield* replay(repo, commit, { favor: this.#fact('favor') || undefined });
    if (conflicts.size > 0) {
      repo.print(report);
      return false;
    }
    const wasEmpty = commit.tree === (commit.parents[0] ? repo.objects.commit(commit.parents[0]).tree : EMPTY_TREE);
    if (wasEmpty || folds(step) || (yield* stagedChanges(repo)).length > 0) yield* this.#commit(step, next, false);
    return true;
  }

  /** The parents of the next commit: none on the empty commit that stands for the start of history. */
  #parents(): string[] {
    const { head } = this.#repo;
    return head && head !== this.#fact('squash-onto') ? [head] : [];
  }

  #stopAtConflict(commit: Commit, name: string): number {
    const repo = this.#repo;
    const advice =
      'Resolve all conflicts manually, mark them as resolved with\n"git add/rm <conflicted_files>", then run "git rebase --continue".\nYou can instead skip this commit: run "git rebase --skip".\nTo abort and get back to the state before "git rebase", run "git rebase --abort".';
    repo.refs.point('REBASE_HEAD', commit.oid);
    repo.own.write('MERGE_MSG', commit.message);
    repo.tell(`error: could not apply ${name}\n${hint(advice)}\nCould not apply ${name}`);
    return 1;
  }

  /** A series of folds goes to the editor once, at its end, and only where it holds a squash. */
  *#commit(step: Step, next: Step | undefined, resumes: boolean): Task {
    const repo = this.#repo;
    const { verb } = step;
    const commit = repo.objects.commit(step.subject);
    const folded = folds(step) || this.#state.has('amend') ? repo.objects.commit(repo.head ?? '') : undefined;
    let { message } = folded ?? commit;
    if (verb === 'squash') {
      message += `\n${commit.message.replace(/^squash! .*/, '')}`;
      this.#state.write('message-squash', message);
    }
    const endsSquash = folds(step) && !folds(next) && this.#state.has('message-squash');
    const edits = resumes || endsSquash || verb === 'reword';
    if (this.#state.has('signoff') && !folded) message = signOff(repo, message);
    if (edits) message = tidy(yield* edit(repo, 'COMMIT_EDITMSG', message), !!editorOf(repo));
    if (!message && edits) throw new GitError('Aborting commit due to empty commit message.');
    if (endsSquash) this.#state.remove('message-squash');
    const action = `${actionOf(repo)} (${resumes ? 'continue' : verb})`;
    const oid = yield* commitIndex(
      repo,
      message,
      (folded ?? commit).author,
      action,
      folded?.parents ?? this.#parents(),
    );
    if (edits) yield* announceCommit(repo, oid, !!folded || !resumes);
  }
}

export function* checkClean(repo: Repository, doing = 'rebase', status = 1): Task {
  repo.print(lines(repo.index.conflicts.keys(), (path) => `${path}: needs merge`));
  const fault =
    repo.index.conflicts.size + (yield* unstagedChanges(repo)).length > 0
      ? 'You have unstaged changes'
      : (yield* stagedChanges(repo)).length > 0 && 'Your index contains uncommitted changes';
  if (fault) throw failure(`cannot ${doing}: ${fault}.\nerror: Please commit or stash them.`, status);
}
