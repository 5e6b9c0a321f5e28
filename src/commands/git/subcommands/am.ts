import { OptionParser, type OptionValues, readText, type Task } from '../../../kernel/index.ts';
import { splitLines } from '../../../text/lines.ts';
import { applyEdits, parseEdits } from '../diff/applying.ts';
import { failure, fatal, GitError } from '../errors.ts';
import { parseMail, splitMails } from '../history/mail.ts';
import { subjectOf } from '../history/message.ts';
import { GPG_OPTIONS, refuseUnmerged, signOff } from '../history/record.ts';
import { abandon, commitIndex } from '../merge/replay.ts';
import { RESUME_OPTIONS } from '../merge/sequence.ts';
import { refuseSigning } from '../options.ts';
import type { Repository } from '../repository.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { stagedChanges } from '../work/status.ts';

const OPTIONS = {
  threeWay: { short: '3', long: '3way', help: 'merge where a patch does not fit' },
  signoff: { short: 's', help: 'add a Signed-off-by trailer' },
  quiet: QUIET,
  ...GPG_OPTIONS,
  ...RESUME_OPTIONS,
  continue: { ...RESUME_OPTIONS.continue, short: 'r', long: ['continue', 'resolved'] },
  showCurrentPatch: { value: 'PART', implied: 'raw', choices: ['raw', 'diff'], help: 'print the mail that has failed' },
} as const;

type Options = OptionValues<typeof OPTIONS>;

/** The folder that holds the mails, the number of the one that has failed, and the options. */
const STATE = 'rebase-apply';

function* commitMail(repo: Repository, mail: string, { signoff }: Options): Task {
  const { author, message } = parseMail(mail);
  const path = repo.own.pathOf('COMMIT_EDITMSG');
  repo.own.write('COMMIT_EDITMSG', signoff ? signOff(repo, message) : message);
  if (!(yield* repo.runHook('applypatch-msg', [path])) || !(yield* repo.runHook('pre-applypatch')))
    throw new GitError('');
  yield* commitIndex(repo, repo.fs.readText(path), author, 'am');
  yield* repo.runHook('post-applypatch');
}

function* applyMails(repo: Repository, mails: readonly string[], options: Options, start = 0): Task {
  const { threeWay, signoff, quiet } = options;
  for (let at = start; at < mails.length; at++) {
    const { message, patch } = parseMail(mails[at]);
    const subject = subjectOf(message);
    const edits = yield* parseEdits(repo, patch);
    if (!quiet) repo.print(`Applying: ${subject}\n`);
    try {
      if (edits.length === 0) throw new GitError('Patch is empty.');
      if (!(yield* applyEdits(repo, edits, { index: true, threeWay, labels: ['HEAD', subject] })))
        throw failure('Failed to merge in the changes.');
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      repo.own.write(`${STATE}/mails`, mails.join('\0'));
      repo.own.write(`${STATE}/next`, `${at + 1}\n`);
      repo.own.write(`${STATE}/arguments`, lines([threeWay && '-3', signoff && '-s', quiet && '-q'].filter(Boolean)));
      repo.print(
        `Patch failed at ${`${at + 1}`.padStart(4, '0')} ${subject}\nWhen you have resolved this problem, run "git am --continue".\nIf you prefer to skip this patch, run "git am --skip" instead.\nTo restore the original branch and stop patching, run "git am --abort".\n`,
      );
      throw new GitError(`${error.message}\nhint: Use 'git am --show-current-patch=diff' to see the failed patch`, 128);
    }
    yield* commitMail(repo, mails[at], options);
  }
  repo.own.remove(STATE);
}

function* resume(repo: Repository, { skip, abort, quit, showCurrentPatch }: Options): Task {
  const fact = (name: string): string => repo.own.read(`${STATE}/${name}`) ?? '';
  if (!repo.own.has(STATE)) throw fatal('Resolve operation not in progress, we are not resuming.');
  const [mails, next] = [fact('mails').split('\0'), Number(fact('next'))];
  if (showCurrentPatch)
    return repo.print(showCurrentPatch === 'raw' ? mails[next - 1] : parseMail(mails[next - 1]).patch);
  const options = new OptionParser(OPTIONS).parse(splitLines(fact('arguments'))).values;
  const origin = abort ? repo.refs.resolve('ORIG_HEAD') : repo.head;
  if (origin && (abort || skip)) yield* abandon(repo, origin);
  if (abort || quit) return repo.own.remove(STATE);
  if (!skip) {
    if (!options.quiet) repo.print(`Applying: ${subjectOf(parseMail(mails[next - 1]).message)}\n`);
    refuseUnmerged(repo, 'Committing');
    if ((yield* stagedChanges(repo)).length === 0)
      throw new GitError("No changes - did you forget to use 'git add'?", 128);
    yield* commitMail(repo, mails[next - 1], options);
  }
  yield* applyMails(repo, mails, options, next);
}

export const am = defineSubcommand({
  name: 'am',
  summary: 'Commit the patches that format-patch wrote.',
  usage: '[FILE]...',
  options: OPTIONS,
  defaults: { threeWay: 'am.threeWay' },
  missing: ['--reject'],
  *run(repo, options, operands, { isOff }) {
    if (options.showCurrentPatch) return yield* resume(repo, options);
    refuseSigning(repo, 'commit.gpgSign', isOff('gpgSign') || options.abort || options.quit);
    if (options.continue || options.skip || options.abort || options.quit) return yield* resume(repo, options);
    if (repo.own.has(STATE)) throw fatal(`previous rebase directory .git/${STATE} still exists but mbox given.`);
    refuseUnmerged(repo, 'Applying');
    if ((yield* stagedChanges(repo)).length > 0) throw fatal('Dirty index: cannot apply patches');
    const mails: string[][] = [];
    for (const file of operands.length > 0 ? operands : ['-']) mails.push(splitMails(yield* readText(repo.proc, file)));
    if (repo.head) repo.refs.point('ORIG_HEAD', repo.head);
    else repo.own.remove('ORIG_HEAD');
    yield* applyMails(repo, mails.flat(), options);
  },
});
