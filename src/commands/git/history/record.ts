// Makes commits, and gets their messages.

import { readText, type Task } from '../../../kernel/index.ts';
import { decode, encode } from '../../../text/codec.ts';
import { splitLines } from '../../../text/lines.ts';
import { describeChange } from '../diff/report.ts';
import { failure, fatal, GitError, hint } from '../errors.ts';
import { listAutostash } from '../merge/stash-list.ts';
import { SIGN_OPTION } from '../options.ts';
import type { Repository } from '../repository.ts';
import type { Commit } from '../store/commits.ts';
import { isUtf8, recode, spellIn } from '../store/encodings.ts';
import { formatSignature, identityOf, type Signature, signatureOf } from '../store/signatures.ts';
import { indented, lines } from '../wording.ts';
import { formatMoment } from './dates.ts';
import { commented, SCISSORS_NOTE, subjectOf } from './message.ts';
import { addTrailer } from './trailers.ts';

export const MESSAGE_OPTIONS = {
  message: { short: 'm', value: 'TEXT', repeats: true, help: 'add TEXT to the message, as a paragraph' },
  file: { short: 'F', value: 'FILE', help: 'read the message from FILE, or from standard input for -' },
} as const;

export const EDIT_OPTIONS = {
  edit: { short: 'e', group: 'edit', help: 'run the configured editor on the message' },
  noEdit: { group: 'edit', help: 'take the message as it is' },
} as const;

export const signature = (repo: Repository, role: 'author' | 'committer'): Signature =>
  signatureOf(repo.proc.env, repo.config, role);

export const signOff = (repo: Repository, message: string): string =>
  addTrailer(message, `Signed-off-by: ${identityOf(signature(repo, 'committer'))}`, repo.commentChar);

export function* givenMessage(
  repo: Repository,
  { message, file }: { message: string[]; file?: string },
): Task<string | undefined> {
  if (file !== undefined && message.length > 0) throw fatal("options '-m' and '-F' cannot be used together");
  if (file !== undefined && file !== '-' && !repo.fs.find(file))
    throw fatal(`could not read log file '${file}': No such file or directory`);
  if (file !== undefined) return fromCommitEncoding(repo, yield* readText(repo.proc, file));
  return message.length > 0
    ? fromCommitEncoding(
        repo,
        message.map((text, at) => (at < message.length - 1 ? text.replace(/[^\n]$/, '$&\n') : text)).join('\n'),
      )
    : undefined;
}

export const editorOf = ({ proc: { env }, config }: Repository): string | undefined =>
  env.get('GIT_EDITOR') ?? config.get('core.editor') ?? env.get('VISUAL') ?? env.get('EDITOR');

/** Lets an editor change one of git's files. There is none by default, and then the text stays as it is. */
export function* edit(repo: Repository, name: string, text: string, editor = editorOf(repo)): Task<string> {
  repo.own.write(name, text);
  if (editor) yield* runEditor(repo, repo.own.pathOf(name), editor);
  return repo.own.read(name) ?? '';
}

export function requireEditor(repo: Repository): string {
  const editor = editorOf(repo);
  if (!editor) throw fatal('there is no editor here: set GIT_EDITOR to a command that changes the file');
  return editor;
}

export function* runEditor(repo: Repository, path: string, editor: string): Task {
  if (editor !== ':' && (yield* repo.runShell(editor, [path])) !== 0)
    throw failure(`There was a problem with the editor '${editor}'.`);
}

/**
 * Passes a message through the hooks and, if it `edits`, the editor. `source` tells `prepare-commit-msg` where it is
 * from.
 */
export function* reviewMessage(
  repo: Repository,
  name: string,
  text: string,
  { source, edits, verifies }: { source: readonly string[]; edits: boolean; verifies: boolean },
): Task<string> {
  const path = repo.nearPath(repo.own.pathOf(name));
  const variables: Record<string, string> = edits ? {} : { GIT_EDITOR: ':' };
  repo.own.write(name, text);
  if (!(yield* repo.runHook('prepare-commit-msg', [path, ...source], '', variables))) throw new GitError('');
  if (edits) yield* edit(repo, name, repo.own.read(name) ?? '');
  if (verifies && !(yield* repo.runHook('commit-msg', [path], '', variables))) throw new GitError('');
  return repo.own.read(name) ?? '';
}

/** Converts a message from `i18n.commitEncoding` to UTF-8. */
export function fromCommitEncoding({ config }: Repository, text: string): string {
  const encoding = config.get('i18n.commitEncoding');
  return encoding && !isUtf8(encoding) ? decode(recode(encode(text), encoding, 'UTF-8') ?? encode(text)) : text;
}

export const GPG_OPTIONS = { gpgSign: SIGN_OPTION } as const;

export function writeCommit(
  repo: Repository,
  {
    tree,
    parents,
    message,
    author = signature(repo, 'author'),
    committer = signature(repo, 'committer'),
  }: Pick<Commit, 'tree' | 'parents' | 'message'> & { author?: Signature; committer?: Signature },
): Task<string> {
  if (!author.name) throw fatal(`empty ident name (for <${author.email}>) not allowed`);
  if (message.includes('\0'))
    throw failure('a NUL byte in commit log message not allowed.\nfatal: failed to write commit object', 128);
  const encoding = repo.config.get('i18n.commitEncoding') ?? 'UTF-8';
  const people = `author ${formatSignature(author)}\ncommitter ${formatSignature(committer)}${isUtf8(encoding) ? '' : `\nencoding ${encoding}`}`;
  return repo.objects.write(
    'commit',
    spellIn(encoding, `tree ${tree}\n${lines(parents, (oid) => `parent ${oid}`)}${people}\n\n${message}`),
  );
}

/** What git prints after a commit. */
export function* announceCommit(repo: Repository, oid: string, showsDate: boolean): Task {
  const { parents, author, committer, message } = repo.objects.commit(oid);
  const isRoot = parents.length === 0 && !repo.refs.log('HEAD')[0]?.message.includes('(amend)');
  repo.print(
    `[${repo.branch ?? 'detached HEAD'}${isRoot ? ' (root-commit)' : ''} ${repo.objects.abbreviate(oid)}] ${subjectOf(message)}\n`,
  );
  if (identityOf(author) !== identityOf(committer)) repo.print(` Author: ${identityOf(author)}\n`);
  if (showsDate) repo.print(` Date: ${formatMoment(author)}\n`);
  if (parents.length < 2) repo.print(yield* describeChange(repo, parents[0], oid, '--shortstat', '--summary'));
}

/**
 * Removes the state of a merge, a cherry-pick or a revert that was under way. A merge's autostash moves to the list of
 * stashes.
 */
export function endOperation(repo: Repository): void {
  const { own } = repo;
  const stash = repo.refs.resolve('MERGE_AUTOSTASH');
  if (stash) {
    listAutostash(repo, stash);
    repo.tell('Autostash exists; creating a new stash entry.\nYour changes are safe in the stash.');
  }
  const wasLastPick =
    (own.has('CHERRY_PICK_HEAD') || own.has('REVERT_HEAD')) &&
    splitLines(own.read('sequencer/todo') ?? '').length === 1;
  if (wasLastPick) own.remove('sequencer');
  own.remove(
    'MERGE_HEAD',
    'MERGE_MSG',
    'MERGE_MODE',
    'MERGE_AUTOSTASH',
    'SQUASH_MSG',
    'CHERRY_PICK_HEAD',
    'REVERT_HEAD',
  );
}

/** The word that starts a reflog entry: `usual`, unless a calling command has set `GIT_REFLOG_ACTION`. */
export const reflogAction = ({ proc }: Repository, usual: string): string => proc.env.get('GIT_REFLOG_ACTION') ?? usual;

export function refuseUnmerged(
  repo: Repository,
  doing: string,
  ending = 'Exiting because of an unresolved conflict.',
): void {
  if (repo.index.conflicts.size === 0) return;
  const advice = hint(
    "Fix them up in the work tree, and then use 'git add/rm <file>'\nas appropriate to mark resolution and make a commit.",
  );
  throw new GitError(
    `error: ${doing} is not possible because you have unmerged files.\n${advice}\nfatal: ${ending}`,
    128,
  );
}

export function conflictNote(repo: Repository, paths: Iterable<string>, cleanup: string | undefined): string {
  const cut = cleanup === 'scissors' ? `${SCISSORS_NOTE}\n` : '';
  return `\n${commented(`${cut}Conflicts:\n${indented([...paths].sort())}`, repo.commentChar)}`;
}
