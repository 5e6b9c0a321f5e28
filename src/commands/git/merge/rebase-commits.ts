import type { Task } from '../../../kernel/index.ts';
import { splitLines } from '../../../text/lines.ts';
import { GitError } from '../errors.ts';
import { momentNow } from '../history/dates.ts';
import { tidy } from '../history/message.ts';
import { announceCommit, editorOf, reviewMessage, signature, signOff } from '../history/record.ts';
import type { Repository } from '../repository.ts';
import type { Commit } from '../store/commits.ts';
import { lines } from '../wording.ts';
import { foldedMessage } from './fold-message.ts';
import { type RebaseState, rebaseAction } from './rebase-state.ts';
import { commitIndex } from './replay.ts';
import type { RebaseStep } from './steps.ts';
import { folds } from './steps.ts';

/** Makes a rebase's commits, with their parents and messages. A fold is a `squash` or `fixup` step. */
export class RebaseCommits {
  readonly #repo: Repository;
  readonly #state: RebaseState;

  constructor(repo: Repository, state: RebaseState) {
    this.#repo = repo;
    this.#state = state;
  }

  dropLastFold(): void {
    const [message, kinds] = [
      this.#state.fact('message-squash'),
      splitLines(this.#state.fact('current-fixups')).slice(0, -1),
    ];
    const headings = [...message.matchAll(/\n\n. (?:This is the|The) commit message #/g)];
    if (kinds.length === 0) this.#state.remove('message-squash', 'current-fixups');
    else {
      this.#state.write(
        'message-squash',
        `${message.slice(0, headings.at(-1)?.index).replace(/\d+/, `${kinds.length + 1}`)}\n`,
      );
      this.#state.write('current-fixups', lines(kinds));
    }
  }

  addFold(step: RebaseStep, { message }: Commit): void {
    const repo = this.#repo;
    const { message: first } = repo.objects.commit(repo.head ?? '');
    const hasSquash = this.#state.fact('current-fixups').includes('squash');
    this.#state.write(
      'message-squash',
      foldedMessage(first, this.#state.read('message-squash'), step, message, hasSquash, repo.commentChar),
    );
    this.#state.append('current-fixups', `${step.verb} ${step.flag ?? ''}\n`);
    this.#state.write('amend', `${repo.head}\n`);
  }

  /** The parents of the next commit: none on the empty commit that stands for the start of history. */
  parents(): string[] {
    const { head } = this.#repo;
    return head && head !== this.#state.fact('squash-onto') ? [head] : [];
  }

  /**
   * The message for a step's commit. That of a series of folds is edited once, at its end, and only if it holds a
   * squash.
   */
  *#messageFor(
    step: RebaseStep,
    next: RebaseStep | undefined,
    resumes: boolean,
    model: Commit | undefined,
  ): Task<{ message: string; edits: boolean }> {
    const repo = this.#repo;
    const { commentChar } = repo;
    const folded = folds(step) && this.#state.read('message-squash');
    const kinds = this.#state.fact('current-fixups');
    const endsSquash = !!folded && !folds(next) && /squash|-c/.test(kinds);
    const edits = resumes || endsSquash || step.verb === 'reword' || (!folded && step.flag === '-c');
    let text =
      folded && (resumes || /squash|-[cC]/.test(kinds)) ? folded : (model?.message ?? repo.own.read('MERGE_MSG') ?? '');
    if (this.#state.has('signoff') && !folded) text = signOff(repo, text);
    const reviewed = yield* reviewMessage(repo, 'COMMIT_EDITMSG', text, {
      source: [resumes ? 'merge' : 'message'],
      edits,
      verifies: edits && !resumes,
    });
    // Without an editor, only the comments that the rebase added are removed, so that a message keeps its own `#`
    // lines.
    const added = new RegExp(
      `^[${commentChar}] This is (?:a combination|the 1st commit|the commit message).*\\n`,
      'gm',
    );
    const hasComments = text === folded && (/fixup/.test(kinds) || /^. (squash|fixup)! /m.test(text));
    let message = reviewed;
    if ((edits && editorOf(repo)) || hasComments) message = tidy(reviewed, commentChar);
    else if (text === folded) message = tidy(reviewed.replace(added, ''));
    if (!message && edits && model?.message !== '') throw new GitError('Aborting commit due to empty commit message.');
    return { message, edits };
  }

  *commit(step: RebaseStep, next: RebaseStep | undefined, resumes: boolean): Task {
    const repo = this.#repo;
    const amended = this.#state.has('amend') ? repo.objects.commit(repo.head ?? '') : undefined;
    const model = amended ?? (step.commit ? repo.objects.commit(step.commit) : undefined);
    const { message, edits } = yield* this.#messageFor(step, next, resumes, model);
    const now = signature(repo, 'committer');
    const author = model && {
      ...model.author,
      ...(this.#state.has('ignore_date') && momentNow(repo.proc.env.get('TZ'))),
    };
    const committer =
      author && this.#state.has('cdate_is_adate') ? { ...now, time: author.time, zone: author.zone } : now;
    const parents = amended?.parents ?? [...this.parents(), ...splitLines(repo.own.read('MERGE_HEAD') ?? '')];
    const oid = yield* commitIndex(
      repo,
      message,
      author,
      rebaseAction(repo, resumes ? 'continue' : step.verb),
      parents,
      committer,
    );
    repo.own.remove('MERGE_HEAD', 'MERGE_MODE', 'MERGE_MSG');
    this.#state.remove('amend', ...(folds(next) && !resumes ? [] : ['message-squash', 'current-fixups']));
    yield* repo.runHook('post-commit');
    if (edits || resumes) yield* announceCommit(repo, oid, !!amended || !resumes);
  }
}
