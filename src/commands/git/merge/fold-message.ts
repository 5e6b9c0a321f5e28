// The message of commits that a rebase folds into one. Each part has a heading, and the parts that are dropped are
// comments.
import { commented } from '../history/message.ts';
import type { RebaseStep } from './steps.ts';

/** Adds one fold to the message. `earlier` is the message so far, or nothing if this is the first fold into `first`. */
export function foldedMessage(
  first: string,
  earlier: string | undefined,
  { verb, flag }: RebaseStep,
  message: string,
  hasSquash: boolean,
  commentChar: string,
): string {
  const comment = (text: string): string => commented(text, commentChar);
  const count = Number(/combination of (\d+)/.exec(earlier ?? '')?.[1] ?? 1) + 1;
  let parts = earlier?.replace(/.*\n/, '') ?? `${comment('This is the 1st commit message:')}\n${first}`;
  if (flag && !hasSquash)
    parts = parts.replace(/^.+/gm, (line) => (line.startsWith(commentChar) ? line : `${commentChar} ${line}`));
  const keeps = verb === 'squash' || flag;
  const hidesSubject =
    /^(amend|squash|fixup)!/.test(message) && (verb === 'squash' || hasSquash || message.startsWith('amend!'));
  let own = message;
  if (!keeps) own = comment(message);
  else if (hidesSubject) own = message.replace(/^.*?(?=\n\n|\n?$)/s, (subject) => comment(subject).trimEnd());
  const heading = keeps ? `This is the commit message #${count}:` : `The commit message #${count} will be skipped:`;
  return `${comment(`This is a combination of ${count} commits.`)}${parts}\n${comment(heading)}\n${own}`;
}
