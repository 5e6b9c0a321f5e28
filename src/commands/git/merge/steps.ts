// The list of a rebase's steps, as a person edits it.

import type { Task } from '../../../kernel/index.ts';
import { splitLines } from '../../../text/lines.ts';
import { failure } from '../errors.ts';
import { findCommit } from '../history/revisions.ts';
import type { Repository } from '../repository.ts';
import { lines } from '../wording.ts';

const SHORT_VERBS: Record<string, string> = {
  pick: 'p',
  reword: 'r',
  edit: 'e',
  squash: 's',
  fixup: 'f',
  exec: 'x',
  break: 'b',
  drop: 'd',
  label: 'l',
  reset: 't',
  merge: 'm',
  'update-ref': 'u',
  noop: 'noop',
};

const TAKES_COMMIT = /^(pick|reword|edit|squash|fixup|drop)$/;

export interface RebaseStep {
  /** The step's command, such as `pick`. It is `#` for a comment or an empty line. */
  readonly verb: string;
  readonly commit?: string;
  /** `-C` or `-c`, where a fixup or a merge takes its commit's message. */
  readonly flag?: string;
  /** The rest of the line: a subject, a command or labels. */
  readonly text: string;
}

export const folds = (step: RebaseStep | undefined): boolean => step?.verb === 'fixup' || step?.verb === 'squash';
export const isAction = ({ verb }: RebaseStep): boolean => verb !== '#';

/** Gives nothing for a line that is no step. */
function* parseStep(repo: Repository, line: string): Task<RebaseStep | undefined> {
  const [, word, rest] = /^\s*(\S*)\s*(.*?)\r?$/s.exec(line) ?? [];
  if (!word || word.startsWith(repo.commentChar)) return { verb: '#', text: line };
  const verb = Object.keys(SHORT_VERBS).find((one) => one === word || SHORT_VERBS[one] === word);
  if (!verb || (verb === 'break' || verb === 'noop') !== (rest === '')) return undefined;
  const flag = verb === 'fixup' || verb === 'merge' ? /^-[Cc](?=\s)/.exec(rest)?.[0] : undefined;
  if (!flag && !TAKES_COMMIT.test(verb)) return { verb, text: rest };
  const [, name, text] = /^\s*(\S*)\s*(.*)/.exec(rest.slice(flag?.length)) ?? [];
  const commit = yield* findCommit(repo, name);
  return commit ? { verb, commit, flag, text } : undefined;
}

/**
 * Parses a list of steps. It may start with `squash` or `fixup` only if `hasDoneAny` says that there is a commit to
 * fold into.
 */
export function* parseSteps(repo: Repository, text: string, hasDoneAny = true): Task<RebaseStep[]> {
  const steps: RebaseStep[] = [];
  const faults: string[] = [];
  for (const [at, line] of splitLines(text).entries()) {
    const step = yield* parseStep(repo, line);
    if (!step) faults.push(`invalid line ${at + 1}: ${line}`);
    else if (folds(step) && !hasDoneAny && steps.every(({ verb }) => /^(#|noop|drop)$/.test(verb)))
      faults.push(`cannot '${step.verb}' without a previous commit`);
    else steps.push(step);
  }
  if (faults.length > 0) throw failure(`${faults.join('\nerror: ')}\n${HOW_TO_MEND}`);
  return steps;
}

export const HOW_TO_MEND =
  "You can fix this with 'git rebase --edit-todo' and then run 'git rebase --continue'.\nOr you can abort the rebase with 'git rebase --abort'.";

export function formatSteps(
  { objects, config }: Repository,
  steps: readonly RebaseStep[],
  isForPerson = false,
): string {
  const isBrief = isForPerson && config.flag('rebase.abbreviateCommands');
  return lines(steps, ({ verb, flag, commit, text }) =>
    verb === '#'
      ? text
      : [isBrief ? SHORT_VERBS[verb] : verb, flag, commit && isForPerson ? objects.abbreviate(commit) : commit, text]
          .filter(Boolean)
          .join(' '),
  );
}

export const STEPS_HELP = `
Commands:
p, pick <commit> = repeat the commit
r, reword <commit> = repeat it, and edit its message
e, edit <commit> = repeat it, and stop
s, squash <commit> = fold it into the one before, with its message
f, fixup [-C | -c] <commit> = fold it in without its message, or with -C only with that
x, exec <command> = run a command
b, break = stop
d, drop <commit> = leave the commit out
l, label <label> = name HEAD
t, reset <label> = go back to a label
m, merge [-C <commit> | -c <commit>] <label> = merge a label
u, update-ref <ref> = move a reference here, once the rebase is done

The lines run from top to bottom. A commit whose line is removed is left out.
`;

/**
 * Warns of commits whose lines have gone, as `rebase.missingCommitsCheck` asks, and tells whether the rebase may go on.
 */
export function mayDropMissing(repo: Repository, before: readonly RebaseStep[], after: readonly RebaseStep[]): boolean {
  const level = repo.config.get('rebase.missingCommitsCheck')?.toLowerCase();
  const kept = new Set(after.map(({ commit }) => commit));
  const missing = before.filter(({ commit }) => commit && !kept.has(commit)).reverse();
  if ((level !== 'warn' && level !== 'error') || missing.length === 0) return true;
  repo.tell(
    `Warning: some commits may have been dropped accidentally.\nDropped commits (newer to older):\n${lines(missing, ({ commit = '', text }) => ` - ${repo.objects.abbreviate(commit)} ${text}`)}` +
      `To avoid this message, use "drop" to explicitly remove a commit.\n\nUse 'git config rebase.missingCommitsCheck' to change the level of warnings.\nThe possible behaviours are: ignore, warn, error.\n${level === 'error' ? `\n${HOW_TO_MEND}` : ''}`,
  );
  return level === 'warn';
}
