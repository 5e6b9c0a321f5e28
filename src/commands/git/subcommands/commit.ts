import type { OptionValues, Task } from '../../../kernel/index.ts';
import { splitLines } from '../../../text/lines.ts';
import { fatal, GitError, hint } from '../errors.ts';
import { independentOf } from '../history/ancestry.ts';
import { formatMoment, parseMoment } from '../history/dates.ts';
import {
  beforeScissors,
  bodyOf,
  CLEANUP_OPTION,
  cleanUp,
  commented,
  SCISSORS,
  SCISSORS_NOTE,
  subjectOf,
  tidy,
} from '../history/message.ts';
import { announceRewrites } from '../history/notes.ts';
import {
  announceCommit,
  EDIT_OPTIONS,
  editorOf,
  endOperation,
  GPG_OPTIONS,
  givenMessage,
  MESSAGE_OPTIONS,
  reflogAction,
  refuseUnmerged,
  reviewMessage,
  signature,
  signOff,
  writeCommit,
} from '../history/record.ts';
import { commitsOfRefs, requireObject } from '../history/revisions.ts';
import { addTrailer, refuseTrailerSettings, spellTrailer } from '../history/trailers.ts';
import { walk } from '../history/walk.ts';
import { walkSettings } from '../history/walk-options.ts';
import { emptyPickAdvice } from '../merge/sequence.ts';
import { applyAutostash, takeMergeAutostash } from '../merge/stashes.ts';
import { checkExclusive, PATHSPEC_FILE_OPTIONS, pathsGiven, refuseSigning } from '../options.ts';
import { Repository } from '../repository.ts';
import type { Commit } from '../store/commits.ts';
import { EMPTY_TREE } from '../store/objects.ts';
import { identityOf, parseSignature, type Signature, trimName } from '../store/signatures.ts';
import { snapshotOf, writeTree } from '../store/trees.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { possiblyChanged, stage } from '../work/files.ts';
import { formatLongStatus } from '../work/long-status.ts';
import { knownPaths } from '../work/restore.ts';
import { formatShortStatus } from '../work/short-status.ts';
import type { WorkTreeStatus } from '../work/status.ts';
import { readStatus } from '../work/status.ts';
import { resetIndex } from '../work/update.ts';
import { STATUS_FORM_OPTIONS, verbosePatches } from './status.ts';

const OPTIONS = {
  ...MESSAGE_OPTIONS,
  all: { short: 'a', help: 'stage the changes to tracked files first' },
  only: { short: 'o', help: 'commit only the paths named' },
  include: { short: 'i', help: 'stage the paths named first' },
  amend: { help: 'replace the last commit' },
  reuseMessage: { short: 'C', value: 'COMMIT', help: 'take the message and author of COMMIT' },
  reeditMessage: { short: 'c', value: 'COMMIT', help: 'as -C, and run the editor' },
  template: { short: 't', value: 'FILE', help: 'start the editor with the text of FILE' },
  fixup: {
    value: 'COMMIT',
    help: 'mark it to be folded into COMMIT; amend:COMMIT and reword:COMMIT bring a new message',
  },
  squash: { value: 'COMMIT', help: 'as --fixup, but keep the message' },
  author: { value: 'NAME <EMAIL>', help: 'name the author' },
  date: { value: 'DATE', help: "set the author's date" },
  resetAuthor: { help: 'become the author' },
  signoff: { short: 's', help: 'add a Signed-off-by trailer' },
  trailer: { value: 'KEY: VALUE', repeats: true, help: 'add a trailer' },
  allowEmpty: { help: 'accept a commit without changes' },
  allowEmptyMessage: { help: 'accept an empty message' },
  cleanup: CLEANUP_OPTION,
  noStatus: { help: 'show no status in the editor' },
  noPostRewrite: { help: 'skip the post-rewrite hook' },
  ...STATUS_FORM_OPTIONS,
  short: { ...STATUS_FORM_OPTIONS.short, short: undefined },
  branch: { ...STATUS_FORM_OPTIONS.branch, short: undefined },
  ...PATHSPEC_FILE_OPTIONS,
  noVerify: { short: 'n', help: 'skip the pre-commit and commit-msg hooks' },
  ...GPG_OPTIONS,
  dryRun: { help: 'only show the status' },
  ...EDIT_OPTIONS,
  quiet: QUIET,
} as const;

type Options = OptionValues<typeof OPTIONS>;

interface Draft {
  readonly text: string;
  /** The arguments that tell the `prepare-commit-msg` hook where the message comes from. */
  readonly source: string[];
  /** Whether the editor runs, unless an option says otherwise. */
  readonly wantsEditor: boolean;
}

function* draftMessage(repo: Repository, options: Options, model: Commit | undefined): Task<Draft> {
  const { own } = repo;
  const given = yield* givenMessage(repo, options);
  const [, kind, target = options.squash] = /^(?:(amend|reword):)?(.+)/s.exec(options.fixup ?? '') ?? [];
  const folded = target ? repo.objects.commit(yield* requireObject(repo, target, 'commit')) : undefined;
  const plainVerb = options.fixup ? 'fixup' : 'squash';
  const marker = folded ? `${kind ? 'amend' : plainVerb}! ${subjectOf(folded.message)}\n\n` : '';
  if (kind && given !== undefined) throw fatal(`options '-m' and '--fixup:${kind}' cannot be used together`);
  if (kind && folded)
    return {
      text: marker + (folded.message.startsWith('amend!') ? bodyOf(folded.message) : folded.message),
      source: ['message'],
      wantsEditor: true,
    };
  if (given !== undefined || options.fixup)
    return { text: marker + (given ?? ''), source: ['message'], wantsEditor: false };
  if (model) {
    const text = marker + (model.oid === folded?.oid ? bodyOf(model.message) : model.message);
    return {
      text,
      source: ['commit', options.reuseMessage ?? options.reeditMessage ?? 'HEAD'],
      wantsEditor: !options.reuseMessage,
    };
  }
  const prepared = (own.read('SQUASH_MSG') ?? '') + (own.read('MERGE_MSG') ?? '');
  if (prepared)
    return { text: marker + prepared, source: [own.has('SQUASH_MSG') ? 'squash' : 'merge'], wantsEditor: true };
  if (!options.template) return { text: marker, source: [], wantsEditor: true };
  return {
    text: marker + repo.fs.readText(repo.config.expandHome(options.template)),
    source: ['template'],
    wantsEditor: true,
  };
}

function instructions({ commentChar }: Repository, { cleanup = 'default', allowEmptyMessage }: Options): string {
  if (cleanup === 'scissors') return SCISSORS_NOTE;
  const start = `Please enter the commit message for your changes. Lines starting\nwith '${commentChar}' will be`;
  if (cleanup === 'default' || cleanup === 'strip')
    return `${start} ignored${allowEmptyMessage ? '' : ', and an empty message aborts the commit'}.\n`;
  return `${start} kept; you may remove them yourself if you want to.\n${allowEmptyMessage ? '' : 'An empty message aborts the commit.\n'}`;
}

/** The comments below a message in the editor. */
function* editorNotes(repo: Repository, options: Options, author: Signature, showsDate: boolean): Task<string> {
  const found = yield* statusFor(repo, options);
  const isOthers = identityOf(author) !== identityOf(signature(repo, 'committer'));
  const people =
    (isOthers ? `Author:    ${identityOf(author)}\n` : '') + (showsDate ? `Date:      ${formatMoment(author)}\n` : '');
  const status = yield* formatLongStatus(repo, found, { commits: true, amends: options.amend, isComment: true });
  const cut = options.verbose > 0 && options.cleanup !== 'scissors' ? commented(SCISSORS_NOTE, repo.commentChar) : '';
  return `\n${commented(`${instructions(repo, options)}${people && `\n${people}`}\n`, repo.commentChar)}${status}${cut}${yield* verbosePatches(repo, found, options.verbose, true)}`;
}

function* composeMessage(
  repo: Repository,
  options: Options,
  model: Commit | undefined,
  notes: () => Task<string>,
): Task<string> {
  const { commentChar } = repo;
  const { cleanup } = options;
  const draft = yield* draftMessage(repo, options, model);
  const edits = options.edit || (draft.wantsEditor && !options.noEdit);
  const hasEditor = edits && !!editorOf(repo);
  let text = cleanup === 'verbatim' || draft.source[0] === 'template' ? draft.text : tidy(draft.text);
  if (options.signoff) text = signOff(repo, text);
  if (options.trailer.length > 0) refuseTrailerSettings(repo);
  text = options.trailer.reduce((all, trailer) => addTrailer(all, spellTrailer(trailer), commentChar), text);
  if (hasEditor && !options.noStatus && !text.includes(SCISSORS)) text += yield* notes();
  const reviewed = yield* reviewMessage(repo, 'COMMIT_EDITMSG', text, {
    source: draft.source,
    edits,
    verifies: !options.noVerify,
  });
  // Without an editor nobody has added comments to an earlier commit's message, so its own `#` lines stay.
  const message = cleanUp(
    options.verbose > 0 ? beforeScissors(reviewed, commentChar) : reviewed,
    cleanup,
    hasEditor || (edits && !model),
    commentChar,
  );
  if (options.allowEmptyMessage) return message;
  const withoutSignOffs = (all: string): string => all.replace(/^Signed-off-by: .*/gm, '').trim();
  if (
    draft.source[0] === 'template' &&
    message &&
    withoutSignOffs(message) === withoutSignOffs(tidy(draft.text, commentChar))
  )
    throw new GitError('Aborting commit; you did not edit the message.');
  if (/^amend! /.test(message) && options.fixup && !bodyOf(message).trim())
    throw new GitError('Aborting commit due to empty commit message body.');
  if (cleanup === 'verbatim' ? message : withoutSignOffs(message)) return message;
  throw new GitError(
    `Aborting commit due to empty commit message.${edits && !hasEditor ? `\n${hint('Give one with -m or -F.')}` : ''}`,
  );
}

function statusFor(repo: Repository, options: Options): Task<WorkTreeStatus> {
  const base = options.amend && repo.head ? (repo.objects.commit(repo.head).parents[0] ?? EMPTY_TREE) : undefined;
  return readStatus(repo, undefined, { untrackedFiles: options.untrackedFiles, base });
}

/** Prints what a commit would hold, and tells whether that is anything. */
function* printStatus(repo: Repository, options: Options): Task<boolean> {
  const found = yield* statusFor(repo, options);
  const { short, nul, porcelain = nul && !short ? 'v1' : undefined } = options;
  if (short || porcelain) repo.print(yield* formatShortStatus(repo, found, { ...options, porcelain }));
  else
    repo.print(
      (yield* formatLongStatus(repo, found, { commits: true, amends: options.amend })) +
        (yield* verbosePatches(repo, found, options.verbose)),
    );
  return found.staged.length > 0 || (repo.own.has('MERGE_HEAD') && found.unmerged.length === 0);
}

function checkOptions(repo: Repository, options: Options, operands: readonly string[]): void {
  const { all, include, only, amend, reuseMessage, reeditMessage, fixup, file } = options;
  checkExclusive({ '-i/--include': include, '-o/--only': only, '-a/--all': all });
  checkExclusive({ '-C': reuseMessage, '-c': reeditMessage, '-F': file, '--fixup': fixup });
  checkExclusive({ '-m': options.message.length, '-C': reuseMessage, '-c': reeditMessage });
  checkExclusive({ '--squash': options.squash, '--fixup': fixup });
  checkExclusive({ '--reset-author': options.resetAuthor, '--author': options.author });
  checkExclusive({ '--long': options.long, '-z': options.nul });
  if (all && operands.length > 0) throw fatal(`paths '${operands[0]} ...' with -a does not make sense`);
  if (fixup?.startsWith('reword:') && (all || include || only || operands.length > 0))
    throw fatal("reword option of '--fixup' takes no paths");
  if (operands.length === 0 && (include || (only && !amend && !options.allowEmpty && !fixup?.startsWith('amend:'))))
    throw fatal('No paths with --include/--only does not make sense.');
  if (options.resetAuthor && !amend && !reuseMessage && !reeditMessage && !repo.own.has('CHERRY_PICK_HEAD'))
    throw fatal('--reset-author can be used only with -C, -c or --amend.');
  if (amend && !repo.head) throw fatal('You have nothing to amend.');
  const doing = repo.own.has('MERGE_HEAD')
    ? 'merge'
    : repo.own.has('CHERRY_PICK_HEAD') && (repo.own.has('rebase-merge') ? 'rebase' : 'cherry-pick');
  if (doing && amend) throw fatal(`You are in the middle of a ${doing} -- cannot amend.`);
  if (doing && !include && operands.length > 0) throw fatal(`cannot do a partial commit during a ${doing}.`);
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
function* draftIndex(repo: Repository, paths: readonly string[], startsAtHead: boolean): Task<Repository> {
  const draft = new Repository(repo.proc, repo.own.path, repo.root, repo.own.pathOf(`next-index-${repo.proc.pid}`));
  if (repo.fs.find(repo.indexPath)) repo.fs.writeFile(draft.indexPath, repo.fs.readFile(repo.indexPath));
  if (startsAtHead) resetIndex(draft, yield* snapshotOf(repo.objects, repo.head));
  for (const path of yield* possiblyChanged(draft, paths)) yield* stage(draft, path);
  draft.index.save();
  return draft;
}

/**
 * Commits the index of `repo`, which may be a draft. Returns nothing where there is nothing to commit or a hook
 * refuses.
 */
function* record(repo: Repository, options: Options): Task<{ oid: string; showsDate: boolean } | undefined> {
  const { objects, refs, head } = repo;
  const merged = splitLines(repo.own.read('MERGE_HEAD') ?? '');
  const picked = refs.resolve('CHERRY_PICK_HEAD');
  if (options.dryRun || options.short || options.porcelain || options.long || options.nul)
    throw new GitError('', (yield* printStatus(repo, options)) ? 0 : 1);
  repo.print(lines(repo.index.conflicts.keys(), (path) => `U\t${path}`));
  refuseUnmerged(repo, 'Committing');
  if (!options.noVerify && !(yield* repo.runHook('pre-commit'))) return undefined;
  const amended = options.amend && head ? objects.commit(head) : undefined;
  const heads = [...(head ? [head] : []), ...merged];
  const parents =
    amended?.parents ??
    (merged.length > 0 && repo.own.read('MERGE_MODE') !== 'no-ff' ? yield* independentOf(objects, heads) : heads);
  const tree = yield* writeTree(objects, repo.index.staged());
  const isEmpty =
    parents.length < 2 &&
    merged.length === 0 &&
    !options.allowEmpty &&
    !/^(amend|reword):/.test(options.fixup ?? '') &&
    tree === (parents[0] ? objects.commit(parents[0]).tree : EMPTY_TREE);
  if (isEmpty && amended)
    repo.tell(
      'You asked to amend the most recent commit, but doing so would make\nit empty. You can repeat your command with --allow-empty, or you can\nremove the commit entirely with "git reset HEAD^".',
    );
  if (isEmpty && picked && !amended) repo.tell(emptyPickAdvice(repo));
  if (isEmpty) {
    yield* printStatus(repo, options);
    return undefined;
  }
  const reused = options.reuseMessage ?? options.reeditMessage;
  const model = reused ? objects.commit(yield* requireObject(repo, reused, 'commit')) : amended;
  const inherited = options.resetAuthor ? undefined : (model ?? (picked ? objects.commit(picked) : undefined))?.author;
  const author = yield* authorOf(repo, options, inherited);
  const showsDate = !!(inherited || options.date);
  const message = yield* composeMessage(repo, options, model, () => editorNotes(repo, options, author, showsDate));
  const oid = yield* writeCommit(repo, { tree, parents, message, author });
  let kind = '';
  if (amended) kind = ' (amend)';
  else if (!head) kind = ' (initial)';
  else if (merged.length > 0) kind = ' (merge)';
  else if (picked) kind = ' (cherry-pick)';
  if (repo.head !== head) throw fatal("cannot lock ref 'HEAD': another process has moved it");
  refs.update('HEAD', oid, `${reflogAction(repo, `commit${kind}`)}: ${message.split('\n', 1)[0]}`);
  return { oid, showsDate };
}

export const commit = defineSubcommand({
  name: 'commit',
  summary: 'Record what is staged.',
  usage: '[PATH]...',
  options: OPTIONS,
  defaults: { cleanup: 'commit.cleanup', template: 'commit.template' },
  missing: ['-p', '--interactive'],
  *run(repo, typed, named, { isOff }) {
    const { config, head } = repo;
    const verbose =
      typed.verbose ||
      (isOff('verbose') ? 0 : Number(config.get('commit.verbose')) || Number(config.flag('commit.verbose')));
    const options = {
      ...typed,
      verbose,
      noStatus: typed.noStatus || !(isOff('noStatus') || config.flag('commit.status', true)),
    };
    const operands = yield* pathsGiven(repo, options, named);
    const isPartial =
      !options.include && (operands.length > 0 || options.only || !!options.fixup?.startsWith('reword:'));
    const stagesFirst = options.all || options.include;
    checkOptions(repo, options, operands);
    refuseSigning(repo, 'commit.gpgSign', isOff('gpgSign'));
    repo.index.checkUncontested();
    let paths: readonly string[] = [];
    if (options.all) paths = repo.index.paths();
    else if (operands.length > 0) paths = knownPaths(repo, operands, yield* snapshotOf(repo.objects, repo.head));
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
    const stash = takeMergeAutostash(repo);
    endOperation(repo);
    yield* repo.runHook('post-commit');
    if (options.amend && head && !options.noPostRewrite) yield* announceRewrites(repo, 'amend', [[head, made.oid]]);
    if (!options.quiet) yield* announceCommit(repo, made.oid, made.showsDate);
    if (stash) yield* applyAutostash(repo, stash);
  },
});
