// A rebase under way. Its state is in git's own files, so it outlasts a conflict or a kill.

import type { Task } from '../../../kernel/index.ts';
import { splitLines } from '../../../text/lines.ts';
import { failure, hint } from '../errors.ts';
import { subjectOf, tidy } from '../history/message.ts';
import { oneline } from '../history/pretty.ts';
import { announceCommit, edit } from '../history/record.ts';
import { requireObject } from '../history/revisions.ts';
import type { Repository } from '../repository.ts';
import { Folder } from '../store/folder.ts';
import { differingFiles, snapshotOf } from '../store/trees.ts';
import { lines } from '../wording.ts';
import { stagedChanges, unstagedChanges } from '../work/status.ts';
import { advance, resetHard } from '../work/update.ts';
import { commitIndex, replay } from './replay.ts';
import { applyAutostash } from './stashes.ts';

const FOLDING = ['fixup', 'squash'];
const VERBS = ['pick', 'reword', 'exec', 'drop', ...FOLDING];

export interface Step {
  readonly verb: string;
  /** A commit, or for `exec` a command. */
  readonly subject: string;
}

export function* parseSteps(repo: Repository, text: string): Task<Step[]> {
  const steps: Step[] = [];
  for (const [line, word, rest] of text.matchAll(/^[ \t]*([^#\s]\S*)[ \t]*(.*)/gm)) {
    const verb = VERBS.find((one) => one === word || (one === 'exec' ? 'x' : one[0]) === word);
    if (!verb) throw failure(`this step is not supported: ${line}`);
    steps.push({ verb, subject: verb === 'exec' ? rest : yield* requireObject(repo, rest.split(' ')[0], 'commit') });
  }
  return steps;
}

export const formatSteps = ({ objects }: Repository, steps: readonly Step[], digits = 40): string =>
  lines(steps, ({ verb, subject }) =>
    verb === 'exec'
      ? `exec ${subject}`
      : `${verb} ${objects.abbreviate(subject, digits)} ${subjectOf(objects.commit(subject).message)}`,
  );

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
    repo.own.remove('REBASE_HEAD', 'MERGE_MSG');
    for (const [i, line] of todo.entries()) {
      const [step] = yield* parseSteps(repo, line);
      const goesOn = yield* this.#perform(step);
      this.#state.write('git-rebase-todo', lines(todo.slice(i + 1)));
      this.#state.append('done', `${line}\n`);
      if (!goesOn) return 1;
    }
    const ref = this.#fact('head-name');
    if (ref.startsWith('refs/')) {
      repo.refs.update(ref, repo.head ?? '', `rebase (finish): ${ref} onto ${this.#fact('onto')}`);
      repo.refs.point('HEAD', ref, `rebase (finish): returning to ${ref}`);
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
      if (!repo.own.has('REBASE_HEAD'))
        throw failure("you have staged changes in your working tree\nCommit them, then run 'git rebase --continue'.");
      yield* announceCommit(repo, yield* this.#commit(last, 'continue'), false);
    }
    return yield* this.proceed();
  }

  *abort(): Task {
    const { refs, objects } = this.#repo;
    const [ref, origin] = [this.#fact('head-name'), this.#fact('orig-head')];
    yield* resetHard(this.#repo, yield* snapshotOf(objects, origin));
    const place = ref.startsWith('refs/') ? ref : origin;
    refs.point('HEAD', place, `rebase (abort): returning to ${place}`);
    yield* this.#end();
  }

  #fact(name: string): string {
    return this.#state.read(name)?.trim() ?? '';
  }

  *#end(): Task {
    const stash = this.#fact('autostash');
    this.#repo.own.remove('rebase-merge', 'REBASE_HEAD', 'MERGE_MSG');
    if (stash) yield* applyAutostash(this.#repo, stash);
  }

  *#perform(step: Step): Task<boolean> {
    const repo = this.#repo;
    if (step.verb === 'drop') return true;
    if (step.verb === 'exec') {
      repo.tell(`Executing: ${step.subject}`);
      const status = yield* repo.runShell(step.subject, []);
      if (status !== 0) repo.tell(`warning: execution failed: ${step.subject}`);
      return status === 0;
    }
    const commit = repo.objects.commit(step.subject);
    if (step.verb === 'pick' && commit.parents[0] === repo.head) {
      yield* advance(repo, ...(yield* differingFiles(repo.objects, repo.head, commit.oid)), 'merge');
      repo.refs.update('HEAD', commit.oid, 'rebase: fast-forward');
      return true;
    }
    const { conflicts, report } = yield* replay(repo, commit, { favor: this.#fact('favor') || undefined });
    if (conflicts.size === 0) {
      const wasEmpty = commit.tree === (commit.parents[0] && repo.objects.commit(commit.parents[0]).tree);
      if (wasEmpty || (yield* stagedChanges(repo)).length > 0) yield* this.#commit(step, step.verb);
      return true;
    }
    const name = oneline(repo, commit.oid).replace(' ', '... ');
    const advice =
      'Resolve all conflicts manually, mark them as resolved with\n"git add/rm <conflicted_files>", then run "git rebase --continue".\nYou can instead skip this commit: run "git rebase --skip".\nTo abort and get back to the state before "git rebase", run "git rebase --abort".';
    repo.refs.point('REBASE_HEAD', commit.oid);
    repo.own.write('MERGE_MSG', commit.message);
    repo.print(report);
    repo.tell(`error: could not apply ${name}\n${hint(advice)}\nCould not apply ${name}`);
    return false;
  }

  *#commit({ verb, subject }: Step, action: string): Task<string> {
    const repo = this.#repo;
    const commit = repo.objects.commit(subject);
    const folded = FOLDING.includes(verb) ? repo.objects.commit(repo.head ?? '') : undefined;
    let { message } = folded ?? commit;
    if (verb === 'squash') message += `\n${commit.message.replace(/^squash! .*/, '')}`;
    if (verb === 'squash' || verb === 'reword') message = tidy(yield* edit(repo, 'COMMIT_EDITMSG', message), true);
    return yield* commitIndex(repo, message, (folded ?? commit).author, `rebase (${action})`, folded?.parents);
  }
}
