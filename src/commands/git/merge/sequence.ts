// `cherry-pick` and `revert`, which differ only in direction.

import { longNames } from '../../../kernel/command/options.ts';
import type { OptionValues, Task } from '../../../kernel/index.ts';
import { OptionParser, UsageError } from '../../../kernel/index.ts';
import { splitLines } from '../../../text/lines.ts';
import { failure, fatal, GitError, hint } from '../errors.ts';
import { CLEANUP_OPTION, cleanUp } from '../history/message.ts';
import { oneline, Pretty } from '../history/pretty.ts';
import {
  announceCommit,
  conflictNote,
  EDIT_OPTIONS,
  GPG_OPTIONS,
  reflogAction,
  refuseUnmerged,
  reviewMessage,
  signOff,
} from '../history/record.ts';
import { expandPrevious, requireObject } from '../history/revisions.ts';
import { select } from '../history/selection.ts';
import { addTrailer } from '../history/trailers.ts';
import { walk } from '../history/walk.ts';
import { WALK_OPTIONS, walkSettings } from '../history/walk-options.ts';
import { checkExclusive, refuseSigning, withOpposites } from '../options.ts';
import type { Repository } from '../repository.ts';
import type { Commit } from '../store/commits.ts';
import { ConfigFile } from '../store/config-file.ts';
import { EMPTY_TREE } from '../store/objects.ts';
import { differingFiles } from '../store/trees.ts';
import type { CommandLineDetails } from '../subcommand.ts';
import { integer } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { formatLongStatus } from '../work/long-status.ts';
import { stagedChanges } from '../work/status.ts';
import { advance, WorkAtRisk } from '../work/update.ts';
import { STRATEGY_OPTIONS } from './contents.ts';
import { abandon, commitIndex, replay } from './replay.ts';

export const RESUME_OPTIONS = {
  continue: { help: 'go on once conflicts are settled' },
  skip: { help: 'leave out the present commit and go on' },
  abort: { help: 'go back to how things were' },
  quit: { help: 'stop, and keep what is done' },
} as const;

/** The options that hold for a whole sequence. They are kept under their long names in `sequencer/opts`. */
const LASTING_OPTIONS = {
  noCommit: { short: 'n', help: 'only stage the change' },
  mainline: { short: 'm', value: 'N', parse: integer, help: 'compare a merge with its parent N' },
  recordOrigin: { short: 'x', help: 'name the original commit in the message' },
  signoff: { short: 's', help: 'add a Signed-off-by trailer' },
  ...STRATEGY_OPTIONS,
  strategy: { ...STRATEGY_OPTIONS.strategy, short: undefined },
  allowFf: { long: ['allow-ff', 'ff'], help: 'fast-forward where possible' },
  allowEmpty: { help: 'keep a commit that was empty' },
  allowEmptyMessage: { help: 'accept an empty message, which is always so' },
  keepRedundantCommits: { help: 'keep a commit that has become empty' },
  reference: { help: 'name the reverted commit as --format=reference does' },
  cleanup: { ...CLEANUP_OPTION, long: ['default-msg-cleanup', 'cleanup'] },
  ...EDIT_OPTIONS,
} as const;

export const SEQUENCE_OPTIONS = {
  ...LASTING_OPTIONS,
  ...GPG_OPTIONS,
  ...RESUME_OPTIONS,
  stdin: WALK_OPTIONS.stdin,
  maxCount: { ...WALK_OPTIONS.maxCount, short: undefined },
  author: WALK_OPTIONS.author,
  noMerges: WALK_OPTIONS.noMerges,
} as const;

type Settings = OptionValues<typeof LASTING_OPTIONS>;
type Name = 'cherry-pick' | 'revert';

const HEADS = { 'cherry-pick': 'CHERRY_PICK_HEAD', revert: 'REVERT_HEAD' };
const verbOf = (name: Name): string => (name === 'revert' ? name : 'pick');
const failed = (name: Name, reason: string): GitError => failure(`${reason}\nfatal: ${name} failed`, 128);

export const emptyPickAdvice = ({ own }: Repository): string =>
  `The previous cherry-pick is now empty, possibly due to conflict resolution.\nIf you wish to commit it anyway, use:\n\n    git commit --allow-empty\n\nOtherwise, please use 'git ${own.has('rebase-merge') ? 'rebase' : 'cherry-pick'} --skip'`;

function messageFor(
  repo: Repository,
  name: Name,
  commit: Commit,
  { mainline, recordOrigin, signoff, reference }: Settings,
): string {
  const { oid, message, parents } = commit;
  const cite = (one: string): string =>
    reference ? new Pretty(repo, { format: 'reference' }).format({ commit: repo.objects.commit(one), parents }) : one;
  const reversal = parents.length > 1 && mainline ? `, reversing\nchanges made to ${cite(parents[mainline - 1])}` : '';
  const title = reference
    ? '# *** SAY WHY WE ARE REVERTING ON THE TITLE LINE ***'
    : `Revert "${message.split('\n', 1)[0]}"`;
  const picked = recordOrigin ? addTrailer(message, `(cherry picked from commit ${oid})`) : message;
  const text = name === 'revert' ? `${title}\n\nThis reverts commit ${cite(oid)}${reversal}.\n` : picked;
  return signoff ? signOff(repo, text) : text;
}

function tellOfConflict(repo: Repository, name: Name, oid: string, noCommit: boolean): void {
  repo.tell(`error: could not ${name === 'revert' ? name : 'apply'} ${oneline(repo, oid).replace(' ', '... ')}`);
  const staging = "after resolving the conflicts, mark the corrected paths\nwith 'git add <paths>' or 'git rm <paths>'";
  const going = `After resolving the conflicts, mark them with\n"git add/rm <pathspec>", then run\n"git ${name} --continue".\nYou can instead skip this commit with "git ${name} --skip".\nTo abort and get back to the state before "git ${name}",\nrun "git ${name} --abort".`;
  repo.tell(hint(noCommit ? staging : going));
}

/** Picks or reverts one commit, and tells whether that could be completed. */
function* step(repo: Repository, name: Name, commit: Commit, settings: Settings): Task<boolean> {
  const { noCommit, cleanup, edit: edits } = settings;
  refuseUnmerged(repo, name === 'revert' ? 'Reverting' : 'Cherry-picking', `${name} failed`);
  if (!noCommit && (yield* stagedChanges(repo)).length > 0)
    throw failed(
      name,
      `your local changes would be overwritten by ${name}.\n${hint('commit your changes or stash them to proceed.')}`,
    );
  if (
    settings.allowFf &&
    commit.parents[(settings.mainline ?? 1) - 1] === repo.head &&
    (commit.parents.length < 2 || settings.mainline)
  ) {
    yield* advance(repo, ...(yield* differingFiles(repo.objects, repo.head, commit.oid)), 'merge');
    repo.refs.update('HEAD', commit.oid, `${name}: fast-forward`);
    return true;
  }
  const { report, conflicts } = yield* replay(repo, commit, { ...settings, reverts: name === 'revert' });
  const message = messageFor(repo, name, commit, settings);
  repo.print(report);
  repo.own.write('MERGE_MSG', message + (conflicts.size > 0 ? conflictNote(repo, conflicts.keys(), cleanup) : ''));
  if (name === 'revert' ? noCommit || conflicts.size > 0 : !noCommit) repo.refs.point(HEADS[name], commit.oid);
  if (conflicts.size > 0) tellOfConflict(repo, name, commit.oid, noCommit);
  if (conflicts.size > 0 || noCommit) return conflicts.size === 0;
  const mayBeEmpty = settings.keepRedundantCommits || (settings.allowEmpty && isEmptyCommit(repo, commit));
  if (!mayBeEmpty && (yield* stagedChanges(repo)).length === 0) {
    if (name !== 'revert') repo.tell(emptyPickAdvice(repo));
    repo.print(yield* formatLongStatus(repo));
    return false;
  }
  const reviewed = yield* reviewMessage(repo, 'COMMIT_EDITMSG', message, {
    source: [edits ? 'merge' : 'message'],
    edits,
    verifies: edits,
  });
  const text = edits || cleanup ? cleanUp(reviewed, cleanup, edits, repo.commentChar) : reviewed;
  const oid = yield* commitIndex(repo, text, name === 'revert' ? undefined : commit.author, reflogAction(repo, name));
  repo.own.remove('MERGE_MSG', HEADS[name]);
  yield* repo.runHook('post-commit');
  yield* announceCommit(repo, oid, true);
  return true;
}

export const isEmptyCommit = ({ objects }: Repository, { tree, parents }: Commit): boolean =>
  tree === (parents[0] ? objects.commit(parents[0]).tree : EMPTY_TREE);

/** Picks or reverts commits in turn. With `isSequence`, those that are left are kept in `sequencer/todo`. */
function* runSteps(
  repo: Repository,
  name: Name,
  oids: readonly string[],
  settings: Settings,
  isSequence: boolean,
): Task<number> {
  const todo = oids.map((oid) => `${verbOf(name)} ${oneline(repo, oid)}`);
  for (const [i, oid] of oids.entries()) {
    if (isSequence) {
      repo.own.write('sequencer/todo', lines(todo.slice(i)));
      repo.own.write('sequencer/abort-safety', `${repo.head ?? ''}\n`);
    }
    try {
      if (!(yield* step(repo, name, repo.objects.commit(oid), settings))) return 1;
    } catch (error) {
      throw error instanceof WorkAtRisk ? new GitError(`${error.message}\nfatal: ${name} failed`, 128) : error;
    }
  }
  if (isSequence) repo.own.remove('sequencer');
  return 0;
}

const optionsFile = ({ fs, own }: Repository): ConfigFile => new ConfigFile(fs, own.pathOf('sequencer/opts'));

function keepSettings(repo: Repository, settings: Settings): void {
  for (const [key, spec] of Object.entries(LASTING_OPTIONS))
    for (const value of [settings[key as keyof Settings]].flat().filter(Boolean))
      optionsFile(repo).add(`options.${longNames(key, spec)[0]}`, `${value}`);
}

function keptSettings(repo: Repository): Settings {
  const args = optionsFile(repo)
    .settings('')
    .map(
      ({ key, value }) =>
        `--${value === 'false' ? 'no-' : ''}${key.split('.')[1]}${/^(true|false)$/.test(value ?? '') ? '' : `=${value}`}`,
    );
  return new OptionParser(withOpposites(LASTING_OPTIONS)).parse(args).values;
}

/** Whether the user has moved HEAD since the sequence stopped. */
const hasHeadMoved = (repo: Repository): boolean =>
  (repo.own.read('sequencer/abort-safety')?.trim() ?? repo.head) !== (repo.head ?? '');

function* abort(repo: Repository): Task {
  if (!repo.head) throw failure('cannot abort from a branch yet to be born', 128);
  if (hasHeadMoved(repo)) repo.tell('warning: You seem to have moved HEAD. Not rewinding, check your HEAD!');
  else yield* abandon(repo, repo.own.read('sequencer/head')?.trim() || (repo.head ?? ''));
  repo.own.remove('sequencer');
}

function* resume(repo: Repository, name: Name, options: OptionValues<typeof RESUME_OPTIONS>): Task<number> {
  const { own } = repo;
  const stopped = Object.values(HEADS).some((head) => own.has(head));
  if (!stopped && !own.has('sequencer') && !options.quit)
    throw failed(name, `no ${options.skip ? name : 'cherry-pick or revert'} in progress`);
  if (options.quit) own.remove('sequencer', ...Object.values(HEADS), 'MERGE_MSG');
  if (options.abort) yield* abort(repo);
  if (options.quit || options.abort) return 0;
  const oids: string[] = [];
  for (const line of splitLines(own.read('sequencer/todo') ?? '')) {
    const [verb, word = ''] = line.trim().split(/\s+/);
    if (verb !== verbOf(name) && verb !== verbOf(name)[0]) {
      if (!/^(pick|revert)$/.test(verb)) throw failed(name, `invalid line: ${line}`);
      if (options.skip) throw failed(name, `no ${name} in progress`);
      throw failed(name, `cannot ${name} during a ${name === 'revert' ? 'cherry-pick' : 'revert'}.`);
    }
    oids.push(yield* requireObject(repo, word, 'commit', failed(name, `invalid line: ${line}`)));
  }
  const settings = keptSettings(repo);
  if (options.skip && !own.has(HEADS[name]) && (stopped || hasHeadMoved(repo)))
    throw failed(
      name,
      stopped
        ? `no ${name} in progress`
        : `there is nothing to skip\n${hint(`have you committed already?\ntry "git ${name} --continue"`)}`,
    );
  if (options.skip) yield* abandon(repo, repo.head ?? '');
  else if (stopped) {
    const status = yield* repo.runGit([
      'commit',
      '--no-gpg-sign',
      ...(settings.edit ? [] : ['--no-edit', '--cleanup=strip']),
    ]);
    if (status !== 0) return status;
  } else if ((yield* stagedChanges(repo)).length + repo.index.conflicts.size > 0)
    throw failed(name, `your local changes would be overwritten by ${name}.`);
  return yield* runSteps(repo, name, oids.slice(1), settings, oids.length > 0);
}

export function* runSequence(
  repo: Repository,
  name: Name,
  options: OptionValues<typeof SEQUENCE_OPTIONS>,
  operands: string[],
  details: CommandLineDetails<typeof SEQUENCE_OPTIONS>,
): Task<number> {
  if (options.continue || options.skip || options.abort || options.quit) {
    if (operands.length > 0) throw new UsageError('too many arguments');
    if (details.given.filter(({ key }) => !/edit/i.test(key)).length > 1)
      throw fatal(`${name}: --continue and its kin cannot be used with other options`);
    return yield* resume(repo, name, options);
  }
  if (operands.length === 0 && !options.stdin) throw new UsageError('no commit given');
  if (options.mainline !== undefined && options.mainline < 1)
    throw new UsageError("option `mainline' expects a number greater than zero");
  checkExclusive({
    '--ff': options.allowFf,
    '--no-commit, --signoff, -x or --edit': options.noCommit || options.signoff || options.recordOrigin || options.edit,
  });
  if (!options.noCommit) refuseSigning(repo, 'commit.gpgSign', details.isOff('gpgSign'));
  const { tips } = yield* select(
    repo,
    operands.map((text) => expandPrevious(repo, text)),
    { ...details, dashes: operands.length },
  );
  const { maxCount, author, noMerges } = options;
  const isRange = tips.some(({ excluded }) => excluded) || maxCount !== undefined || author.length > 0;
  const oids: string[] = [];
  for (const { oid, name: typed } of isRange ? [] : tips)
    oids.push(
      yield* requireObject(
        repo,
        oid,
        'commit',
        failed(name, `${typed}: can't cherry-pick a ${repo.objects.typeOf(oid)}`),
      ),
    );
  for (const { commit } of isRange
    ? yield* walk(repo, { tips }, { ...walkSettings(), maxCount, author, noMerges, reverse: Number(name !== 'revert') })
    : [])
    oids.push(commit.oid);
  if (oids.length === 0) throw failed(name, 'empty commit set passed');
  if (!isRange && oids.length === 1) return yield* runSteps(repo, name, oids, options, false);
  const running = repo.own.read('sequencer/todo')?.startsWith('revert') ? 'revert' : 'cherry-pick';
  const skips = Object.values(HEADS).some((head) => repo.own.has(head)) ? '--skip | ' : '';
  if (repo.own.has('sequencer'))
    throw failed(
      name,
      `${running} is already in progress\n${hint(`try "git ${running} (--continue | ${skips}--abort | --quit)"`)}`,
    );
  repo.own.write('sequencer/head', `${repo.head ?? ''}\n`);
  keepSettings(repo, options);
  return yield* runSteps(repo, name, [...new Set(oids)], options, true);
}
