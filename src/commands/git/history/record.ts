// Makes commits, and gets their messages.
import { readText, type Task } from '../../../kernel/index.ts';
import { describeChange } from '../diff/report.ts';
import { failure, fatal, GitError, hint } from '../errors.ts';
import type { Repository } from '../repository.ts';
import type { Commit } from '../store/objects.ts';
import { formatSignature, identityOf, type Signature, signatureOf } from '../store/signatures.ts';
import { lines } from '../wording.ts';
import { formatMoment } from './dates.ts';
import { addTrailer, subjectOf } from './message.ts';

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
  addTrailer(message, `Signed-off-by: ${identityOf(signature(repo, 'committer'))}`);

export function* givenMessage(
  { proc }: Repository,
  { message, file }: { message: string[]; file?: string },
): Task<string | undefined> {
  if (file !== undefined && message.length > 0) throw fatal("options '-m' and '-F' cannot be used together");
  if (file !== undefined) return yield* readText(proc, file);
  return message.length > 0 ? message.join('\n\n') : undefined;
}

export const editorOf = ({ proc: { env }, config }: Repository): string | undefined =>
  env.get('GIT_EDITOR') ?? config.get('core.editor') ?? env.get('VISUAL') ?? env.get('EDITOR');

/** Lets an editor change one of git's files. There is none by default, and then the text stays as it is. */
export function* edit(repo: Repository, name: string, text: string, editor = editorOf(repo)): Task<string> {
  repo.own.write(name, text);
  if (editor && (yield* repo.runShell(editor, [repo.own.pathOf(name)])) !== 0)
    throw failure(
      `There was a problem with the editor '${editor}'.\nPlease supply the message using either -m or -F option.`,
    );
  return repo.own.read(name) ?? '';
}

export function writeCommit(
  repo: Repository,
  {
    tree,
    parents,
    message,
    author = signature(repo, 'author'),
  }: Pick<Commit, 'tree' | 'parents' | 'message'> & { author?: Signature },
): Task<string> {
  if (!author.name) throw fatal(`empty ident name (for <${author.email}>) not allowed`);
  const people = `author ${formatSignature(author)}\ncommitter ${formatSignature(signature(repo, 'committer'))}`;
  return repo.objects.write(
    'commit',
    `tree ${tree}\n${lines(parents, (oid) => `parent ${oid}`)}${people}\n\n${message}`,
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

/** Forgets a merge, a pick or a revert that was under way. */
export const endOperation = (repo: Repository): void =>
  repo.own.remove('MERGE_HEAD', 'MERGE_MSG', 'MERGE_MODE', 'SQUASH_MSG', 'CHERRY_PICK_HEAD', 'REVERT_HEAD');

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

export const conflictNote = (paths: Iterable<string>): string =>
  `\n# Conflicts:\n${lines([...paths].sort(), (path) => `#\t${path}`)}`;
