import type { OptionValues, Task } from '../../../kernel/index.ts';
import { splitLines } from '../../../text/lines.ts';
import { fatal, GitError, hint } from '../errors.ts';
import { parseMoment } from '../history/dates.ts';
import { addTrailer, subjectOf, tidy } from '../history/message.ts';
import {
  announceCommit,
  EDIT_OPTIONS,
  edit,
  editorOf,
  endOperation,
  givenMessage,
  MESSAGE_OPTIONS,
  refuseUnmerged,
  signature,
  signOff,
  writeCommit,
} from '../history/record.ts';
import { commitsOfRefs, requireObject } from '../history/revisions.ts';
import { walk, walkSettings } from '../history/walk.ts';
import { Repository } from '../repository.ts';
import { type Commit, EMPTY_TREE } from '../store/objects.ts';
import { parseSignature, type Signature, trimName } from '../store/signatures.ts';
import { snapshotOf, writeTree } from '../store/trees.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { stage } from '../work/files.ts';
import { knownPaths } from '../work/restore.ts';
import { formatLongStatus } from '../work/status.ts';
import { resetIndex } from '../work/update.ts';

const OPTIONS = {
  ...MESSAGE_OPTIONS,
  all: { short: 'a', help: 'stage the changes to tracked files first' },
  only: { short: 'o', help: 'commit only the paths named' },
  include: { short: 'i', help: 'stage the paths named first' },
  amend: { help: 'replace the last commit' },
  reuseMessage: { short: 'C', value: 'COMMIT', help: 'take the message and author of COMMIT' },
  reeditMessage: { short: 'c', value: 'COMMIT', help: 'as -C, and run the editor' },
  fixup: { value: 'COMMIT', help: 'mark it to be folded into COMMIT' },
  squash: { value: 'COMMIT', help: 'as --fixup, but keep the message' },
  author: { value: 'NAME <EMAIL>', help: 'name the author' },
  date: { value: 'DATE', help: "set the author's date" },
  resetAuthor: { help: 'become the author' },
  signoff: { short: 's', help: 'add a Signed-off-by trailer' },
  trailer: { value: 'KEY: VALUE', repeats: true, help: 'add a trailer' },
  allowEmpty: { help: 'accept a commit without changes' },
  allowEmptyMessage: { help: 'accept an empty message' },
  cleanup: { value: 'MODE', choices: ['strip', 'whitespace', 'verbatim'], help: 'tidy the message so' },
  noVerify: { short: 'n', help: 'skip the pre-commit and commit-msg hooks' },
  noGpgSign: { help: 'do not sign, which is always so' },
  dryRun: { help: 'only show the status' },
  ...EDIT_OPTIONS,
  quiet: QUIET,
} as const;

type Options = OptionValues<typeof OPTIONS>;

function* composeMessage(repo: Repository, options: Options, model: Commit | undefined): Task<string> {
  const given = yield* givenMessage(repo, options);
  const target = options.fixup ?? options.squash;
  const marker =
    target &&
    `${options.fixup ? 'fixup' : 'squash'}! ${subjectOf(repo.objects.commit(yield* requireObject(repo, target, 'commit')).message)}\n\n`;
  const edits = options.edit || (given === undefined && !options.noEdit && !options.fixup && !options.reuseMessage);
  let message = marker
    ? marker + (given ?? '')
    : (given ?? model?.message ?? `${repo.own.read('SQUASH_MSG') ?? ''}${repo.own.read('MERGE_MSG') ?? ''}`);
  if (options.cleanup !== 'verbatim') message = tidy(message);
  if (options.signoff) message = signOff(repo, message);
  message = options.trailer.reduce((text, trailer) => addTrailer(text, trailer.replace(/\s*[:=]\s*/, ': ')), message);
  const path = repo.own.pathOf('COMMIT_EDITMSG');
  repo.own.write('COMMIT_EDITMSG', message);
  if (!(yield* repo.runHook('prepare-commit-msg', given === undefined ? [path] : [path, 'message'])))
    throw new GitError('');
  if (edits) yield* edit(repo, 'COMMIT_EDITMSG', repo.fs.readText(path));
  if (!options.noVerify && !(yield* repo.runHook('commit-msg', [path]))) throw new GitError('');
  message = repo.fs.readText(path);
  if (options.cleanup !== 'verbatim')
    message = tidy(message, options.cleanup ? options.cleanup === 'strip' : edits && (!model || !!editorOf(repo)));
  if (message || options.allowEmptyMessage) return message;
  throw new GitError(
    `Aborting commit due to empty commit message.${edits ? `\n${hint('Give one with -m or -F.')}` : ''}`,
  );
}

/** The author that `Name <email>` spells, or else the latest whom the text matches. */
function* findAuthor(repo: Repository, text: string): Task<Signature> {
  if (/<.*>/.test(text)) return parseSignature(text);
  const tips = commitsOfRefs(repo, 'refs/').map((oid) => ({ oid, name: oid }));
  const [stop] = yield* walk(repo, { tips }, walkSettings('-i', '-n1', `--author=${text}`));
  if (!stop) throw fatal(`--author '${text}' is not 'Name <email>' and matches no existing author`);
  return stop.commit.author;
}

function* authorOf(
  repo: Repository,
  { author, date }: Options,
  inherited = signature(repo, 'author'),
): Task<Signature> {
  const { name, email } = author === undefined ? inherited : yield* findAuthor(repo, author);
  return { ...inherited, name: trimName(name), email, ...(date && parseMoment(date, repo.proc.env.get('TZ'))) };
}

/** A view of the repository with an index of its own, so that the real one stays as it is where the commit fails. */
function* draftIndex(repo: Repository, paths: string[], startsAtHead: boolean): Task<Repository> {
  const draft = new Repository(repo.proc, repo.own.path, repo.root, repo.own.pathOf(`next-index-${repo.proc.pid}`));
  if (repo.fs.find(repo.indexPath)) repo.fs.writeFile(draft.indexPath, repo.fs.readFile(repo.indexPath));
  if (startsAtHead) resetIndex(draft, yield* snapshotOf(repo.objects, repo.head));
  for (const path of paths) yield* stage(draft, path);
  draft.index.save();
  return draft;
}

/** Commits a view's index, and gives the commit; none where it stops short. */
function* record(repo: Repository, options: Options): Task<{ oid: string; showsDate: boolean } | undefined> {
  const { objects, refs, head } = repo;
  const merged = splitLines(repo.own.read('MERGE_HEAD') ?? '');
  const picked = refs.resolve('CHERRY_PICK_HEAD');
  if (options.amend && !head) throw fatal('You have nothing to amend.');
  if (options.amend && (merged.length > 0 || picked))
    throw fatal(`You are in the middle of a ${picked ? 'cherry-pick' : 'merge'} -- cannot amend.`);
  repo.print(lines(repo.index.conflicts.keys(), (path) => `U\t${path}`));
  refuseUnmerged(repo, 'Committing');
  if (!options.noVerify && !options.dryRun && !(yield* repo.runHook('pre-commit'))) return undefined;
  const amended = options.amend && head ? objects.commit(head) : undefined;
  const parents = amended?.parents ?? [...(head ? [head] : []), ...merged];
  const tree = yield* writeTree(objects, repo.index.staged());
  const isEmpty =
    parents.length < 2 && !options.allowEmpty && tree === (parents[0] ? objects.commit(parents[0]).tree : EMPTY_TREE);
  if (isEmpty && amended)
    repo.tell(
      'You asked to amend the most recent commit, but doing so would make\nit empty. You can repeat your command with --allow-empty, or you can\nremove the commit entirely with "git reset HEAD^".',
    );
  if (isEmpty || options.dryRun) {
    repo.print(yield* formatLongStatus(repo, undefined, 'Initial commit'));
    if (!isEmpty) throw new GitError('', 0);
    return undefined;
  }
  const reused = options.reuseMessage ?? options.reeditMessage;
  const model = reused ? objects.commit(yield* requireObject(repo, reused, 'commit')) : amended;
  const inherited = options.resetAuthor ? undefined : (model ?? (picked ? objects.commit(picked) : undefined))?.author;
  const author = yield* authorOf(repo, options, inherited);
  const message = yield* composeMessage(repo, options, model);
  const oid = yield* writeCommit(repo, { tree, parents, message, author });
  const kind = amended
    ? ' (amend)'
    : !head
      ? ' (initial)'
      : merged.length > 0
        ? ' (merge)'
        : picked
          ? ' (cherry-pick)'
          : '';
  if (repo.head !== head) throw fatal("cannot lock ref 'HEAD': another process has moved it");
  refs.update('HEAD', oid, `commit${kind}: ${message.split('\n', 1)[0]}`);
  endOperation(repo);
  return { oid, showsDate: !!(inherited || options.date) };
}

export const commit = defineSubcommand({
  name: 'commit',
  summary: 'Record what is staged.',
  usage: '[PATH]...',
  options: OPTIONS,
  missing: ['-p', '-S', '-v', '--template'],
  *run(repo, options, operands) {
    const isPartial = !options.include && (operands.length > 0 || options.only);
    const stagesFirst = options.all || options.include;
    if (options.all && isPartial) throw fatal(`paths '${operands[0]} ...' with -a does not make sense`);
    if (options.resetAuthor && options.author !== undefined)
      throw fatal("options '--reset-author' and '--author' cannot be used together");
    if (isPartial && repo.own.has('MERGE_HEAD')) throw fatal('cannot do a partial commit during a merge.');
    repo.index.checkUncontested();
    const paths = options.all
      ? repo.index.paths()
      : operands.length > 0
        ? knownPaths(repo, operands, yield* snapshotOf(repo.objects, repo.head))
        : [];
    let made: { oid: string; showsDate: boolean } | undefined;
    try {
      const view = stagesFirst || isPartial ? yield* draftIndex(repo, paths, isPartial) : repo;
      made = yield* record(view, options);
      if (!made) return 1;
      repo.forgetIndex();
      const chosen = new Set(paths);
      if (stagesFirst) repo.fs.rename(view.indexPath, repo.indexPath);
      else if (isPartial) resetIndex(repo, view.index.entries, (path) => chosen.has(path));
    } finally {
      repo.own.remove(`next-index-${repo.proc.pid}`);
    }
    yield* repo.runHook('post-commit');
    if (!options.quiet) yield* announceCommit(repo, made.oid, made.showsDate);
  },
});
