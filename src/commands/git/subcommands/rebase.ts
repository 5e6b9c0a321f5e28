import type { OptionValues, Task } from '../../../kernel/index.ts';
import { UsageError } from '../../../kernel/index.ts';
import { plural } from '../../../text/sizes.ts';
import { describeChange } from '../diff/report.ts';
import { failure, fatal, GitError } from '../errors.ts';
import { isAncestor, mergeBases } from '../history/ancestry.ts';
import { endOperation, GPG_OPTIONS } from '../history/record.ts';
import { expandPrevious, findStartPoint, refOf, requireObject } from '../history/revisions.ts';
import { commitsBetween } from '../history/walk.ts';
import { STRATEGY_OPTIONS } from '../merge/contents.ts';
import { planSteps } from '../merge/rebase-plan.ts';
import { rebaseAction } from '../merge/rebase-state.ts';
import { checkClean, emptyRoot, Rebase } from '../merge/rebasing.ts';
import { RESUME_OPTIONS } from '../merge/sequence.ts';
import { applyAutostash, createAutostash } from '../merge/stashes.ts';
import type { RebaseStep } from '../merge/steps.ts';
import { HOW_TO_MEND, isAction } from '../merge/steps.ts';
import { checkExclusive, refuseSigning } from '../options.ts';
import { findForkPoint, upstreamOf } from '../remote/tracking.ts';
import type { Repository } from '../repository.ts';
import { NO_OID } from '../store/objects.ts';
import { differingFiles, snapshotOf } from '../store/trees.ts';
import type { CommandLineDetails } from '../subcommand.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { holderOf } from '../work/branches.ts';
import { switchTo } from '../work/switching.ts';
import { advance, resetHard } from '../work/update.ts';
import { show } from './show.ts';

const OPTIONS = {
  onto: { value: 'COMMIT', help: 'build on COMMIT instead of UPSTREAM' },
  keepBase: { help: 'build on the commit at which the two parted' },
  root: { help: 'repeat every commit' },
  forkPoint: { help: 'leave out commits that UPSTREAM once had' },
  forceRebase: {
    short: 'f',
    long: ['force-rebase', 'no-ff'],
    help: 'make new commits even where the old ones would do',
  },
  interactive: { short: 'i', help: 'let GIT_SEQUENCE_EDITOR change the steps' },
  rebaseMerges: {
    short: 'r',
    value: 'MODE',
    implied: 'no-rebase-cousins',
    choices: ['rebase-cousins', 'no-rebase-cousins'],
    help: 'repeat merges too',
  },
  autosquash: { help: 'with -i, fold fixup!, amend! and squash! commits' },
  updateRefs: { help: 'move the other branches that point at the commits' },
  exec: { short: 'x', value: 'COMMAND', repeats: true, help: 'run COMMAND after each commit' },
  rescheduleFailedExec: { help: 'run a command that has failed again on --continue' },
  empty: { value: 'WHAT', choices: ['drop', 'keep', 'ask'], help: 'what to do with a commit that becomes empty' },
  keepEmpty: { short: 'k', help: 'keep commits that were empty, as by default' },
  allowEmptyMessage: { help: 'accept an empty message, which is always so' },
  reapplyCherryPicks: { help: 'repeat commits whose change UPSTREAM has' },
  signoff: { help: 'add a Signed-off-by trailer to each' },
  committerDateIsAuthorDate: { help: "give each the author's date" },
  resetAuthorDate: { long: ['reset-author-date', 'ignore-date'], help: 'date each now' },
  ignoreWhitespace: { help: 'the same as -X ignore-space-change' },
  merge: { short: 'm', help: 'repeat commits by merging, which is always so' },
  ...STRATEGY_OPTIONS,
  autostash: { help: 'put local changes aside meanwhile' },
  noVerify: { help: 'skip the pre-rebase hook' },
  ...GPG_OPTIONS,
  ...RESUME_OPTIONS,
  editTodo: { help: 'run the editor on the steps that are left' },
  showCurrentPatch: { help: 'show the commit that it has stopped at' },
  stat: { group: 'stat', help: 'chart what has changed upstream' },
  noStat: { short: 'n', group: 'stat', help: 'show no such chart' },
  verbose: { short: 'v', group: 'talk', help: 'say more' },
  quiet: { ...QUIET, group: 'talk' },
} as const;

type Options = OptionValues<typeof OPTIONS>;
type Flags = CommandLineDetails<typeof OPTIONS>;

interface Ends {
  /** The commit whose ancestors are not repeated. */
  readonly upstream: string | undefined;
  readonly upstreamName: string;
  readonly tip: string;
  readonly branch: string | undefined;
  /** The new base. There is none where the commits are to start a history of their own. */
  readonly onto: string | undefined;
}

function* findEnds(repo: Repository, options: Options, operands: string[], { isOff }: Flags): Task<Ends> {
  const { root, keepBase } = options;
  const [typed, branchName] = (root ? ['', ...operands] : operands).map((word) => expandPrevious(repo, word));
  if (typed === undefined && !upstreamOf(repo, repo.branch ?? ''))
    throw new GitError(
      `${repo.branch ? 'There is no tracking information for the current branch' : 'You are not currently on a branch'}.\nPlease specify which branch you want to rebase against.`,
    );
  const upstreamName = typed ?? '@{upstream}';
  const local = branchName && repo.refs.resolve(`refs/heads/${branchName}`);
  const tip =
    local ||
    (yield* requireObject(repo, branchName ?? 'HEAD', 'commit', fatal(`no such branch/commit '${branchName}'`)));
  const upstream = root
    ? undefined
    : yield* requireObject(repo, upstreamName, 'commit', fatal(`invalid upstream '${upstreamName}'`));
  const ontoName = keepBase ? `${upstreamName}...${tip}` : options.onto;
  const onto = ontoName ? yield* findStartPoint(repo, ontoName) : upstream;
  if (ontoName && !onto)
    throw fatal(
      ontoName.includes('...')
        ? `'${ontoName}': need exactly one merge base`
        : `Does not point to a valid commit '${ontoName}'`,
    );
  const usesForkPoint = options.forkPoint || (!isOff('forkPoint') && !keepBase && typed === undefined);
  const fork = upstream && usesForkPoint && (yield* findForkPoint(repo, refOf(repo, upstreamName), tip));
  const isAhead = fork && upstream && !(yield* isAncestor(repo.objects, fork, upstream));
  return {
    upstream: isAhead ? fork : upstream,
    upstreamName,
    tip,
    onto,
    branch: branchName && !local ? undefined : branchName || repo.branch,
  };
}

function* resume(repo: Repository, options: Options, { given }: Flags, operands: string[]): Task<number> {
  if (given.length + operands.length > 1) throw new UsageError('this option takes no others');
  if (!repo.own.has('rebase-merge')) throw fatal('No rebase in progress?');
  const running = new Rebase(repo);
  if (options.showCurrentPatch) return yield* show.main(repo, ['REBASE_HEAD', '--']);
  if (options.skip) {
    yield* resetHard(repo, yield* snapshotOf(repo.objects, repo.head));
    endOperation(repo);
  }
  if (options.skip || options.continue) return yield* running.resume(options.skip);
  if (options.quit) running.quit();
  else yield* options.abort ? running.abort() : running.editSteps();
  return 0;
}

/** Whether the commits lie on their new base already, in one line. */
function* isInPlace(repo: Repository, { upstream, tip, onto }: Ends): Task<boolean> {
  if (!upstream || !onto || (yield* commitsBetween(repo, onto, tip, '--merges')).length > 0) return false;
  return `${yield* mergeBases(repo.objects, [upstream], [tip])}` === onto;
}

function factsOf(options: Options, { branch, tip }: Ends, force: boolean): Record<string, string | false | undefined> {
  const { interactive, exec } = options;
  const withoutEditor = exec.length > 0 ? 'keep' : 'drop';
  const empty = options.empty ?? (interactive ? 'ask' : withoutEditor);
  return {
    'head-name': branch ? `refs/heads/${branch}` : 'detached HEAD',
    'orig-head': tip,
    empty,
    strategy: options.strategy,
    strategy_opts: [...options.strategyOption, ...(options.ignoreWhitespace ? ['ignore-space-change'] : [])].join('\n'),
    force: force && '',
    signoff: options.signoff && '',
    cdate_is_adate: options.committerDateIsAuthorDate && '',
    ignore_date: options.resetAuthorDate && '',
    'reschedule-failed-exec': options.rescheduleFailedExec && '',
    verbose: options.verbose && '',
    quiet: options.quiet && '',
  };
}

function* checkOut(repo: Repository, oid: string, { tip }: Ends, name: string): Task {
  const { head = NO_OID } = repo;
  yield* advance(repo, ...(yield* differingFiles(repo.objects, repo.head, oid)), 'checkout');
  endOperation(repo);
  repo.refs.point('ORIG_HEAD', tip);
  repo.refs.point('HEAD', oid, `${rebaseAction(repo, 'start')}: checkout ${name}`);
  yield* repo.runHook('post-checkout', [head, oid, '1']);
}

const isForced = (options: Options): boolean =>
  options.forceRebase || options.signoff || options.committerDateIsAuthorDate || options.resetAuthorDate;

/** Where the branch already lies on its new base, says so, and tells whether that leaves nothing to do. */
function* isAlreadyDone(repo: Repository, options: Options, operands: string[], ends: Ends): Task<boolean> {
  const { interactive, exec, quiet, rebaseMerges } = options;
  if (interactive || exec.length > 0 || rebaseMerges || !(yield* isInPlace(repo, ends))) return false;
  const force = isForced(options);
  const subject = ends.branch ? `Current branch ${ends.branch}` : 'HEAD';
  if (!quiet) repo.print(`${subject} is up to date${force ? ', rebase forced' : ''}.\n`);
  if (!force && operands.length > 1) yield* switchTo(repo, operands[1], { quiet: true });
  return !force;
}

/** Lets the user edit the steps where that is asked for, and checks out the commit that they start from. */
function* begin(
  repo: Repository,
  rebase: Rebase,
  steps: RebaseStep[],
  onto: string,
  options: Options,
  ends: Ends,
): Task {
  const { objects } = repo;
  const { interactive } = options;
  const { upstream, tip } = ends;
  const name = options.onto ?? ends.upstreamName;
  const [from, to, base] = [upstream ?? onto, tip, onto].map((oid) => objects.abbreviate(oid));
  try {
    const edited = interactive
      ? yield* rebase.editSteps(
          `Rebase ${from}..${to} onto ${base} (${plural(steps.filter(isAction).length, 'command')})\n`,
        )
      : steps;
    if (!edited.some(isAction)) throw failure('nothing to do');
    yield* checkOut(repo, yield* rebase.skipUnchanged(onto), ends, name);
  } catch (error) {
    // Where the list of steps has a fault, the rebase stays under way, so that the user can correct it.
    const canBeMended = error instanceof GitError && (error.message === '' || error.message.includes(HOW_TO_MEND));
    if (canBeMended) yield* checkOut(repo, onto, ends, name);
    else repo.own.remove('rebase-merge');
    throw error;
  }
}

/** Gives the rebase that is ready to proceed, or nothing where there is nothing to do. */
function* start(
  repo: Repository,
  options: Options,
  operands: string[],
  flags: Flags,
  ends: Ends,
  autostash: string | undefined,
): Task<Rebase | undefined> {
  const { objects } = repo;
  const { interactive } = options;
  const { branch, upstream, tip } = ends;
  yield* checkClean(repo);
  const holder = branch && branch !== repo.branch && holderOf(repo, branch);
  if (holder) throw fatal(`'${branch}' is already checked out at '${holder.root}'`);
  if (yield* isAlreadyDone(repo, options, operands, ends)) return undefined;
  const hookArguments = options.root ? ['--root', ...operands] : [ends.upstreamName, ...operands.slice(1)];
  if (!options.noVerify && !(yield* repo.runHook('pre-rebase', hookArguments)))
    throw fatal('The pre-rebase hook refused to rebase.');
  const onto = ends.onto ?? (yield* emptyRoot(repo));
  if (options.stat || options.verbose) {
    const [base] = yield* mergeBases(objects, [onto], [tip]);
    if (options.verbose) repo.print(base ? `Changes from ${base} to ${onto}:\n` : `Changes to ${onto}:\n`);
    repo.print(yield* describeChange(repo, base, onto, '--stat', '--summary'));
  }
  const steps = yield* planSteps(repo, {
    ...options,
    upstream: upstream ?? ends.onto,
    tip,
    dropsCopies: !options.reapplyCherryPicks && (!options.keepBase || flags.isOff('reapplyCherryPicks')),
    keepsEmpty: !flags.isOff('keepEmpty'),
    autosquash: interactive && options.autosquash,
  });
  const rebase = new Rebase(repo);
  rebase.prepare(steps, {
    ...factsOf(options, ends, isForced(options)),
    onto,
    autostash,
    'squash-onto': !ends.onto && onto,
  });
  yield* begin(repo, rebase, steps, onto, options, ends);
  return rebase;
}

export const rebase = defineSubcommand({
  name: 'rebase',
  summary: 'Repeat the commits of a branch on another base.',
  usage: '[UPSTREAM [BRANCH]]',
  operands: [0, 2],
  options: OPTIONS,
  defaults: {
    autosquash: 'rebase.autoSquash',
    autostash: 'rebase.autoStash',
    updateRefs: 'rebase.updateRefs',
    stat: 'rebase.stat',
    rescheduleFailedExec: 'rebase.rescheduleFailedExec',
  },
  missing: ['--apply', '--whitespace', '-C'],
  *run(repo, options, operands, flags) {
    if (
      options.continue ||
      options.skip ||
      options.abort ||
      options.quit ||
      options.editTodo ||
      options.showCurrentPatch
    )
      return yield* resume(repo, options, flags, operands);
    if (repo.own.has('rebase-merge'))
      throw fatal(
        'It seems that there is already a rebase-merge directory. Try\n\tgit rebase (--continue | --abort | --skip)',
      );
    checkExclusive({ '--keep-base': options.keepBase, '--onto': options.onto });
    checkExclusive({ '--root': options.root, '--keep-base': options.keepBase });
    checkExclusive({ '--root': options.root, '--fork-point': options.forkPoint });
    if (options.exec.some((command) => !command.trim())) throw failure('empty exec command');
    if (options.exec.some((command) => command.includes('\n'))) throw failure('exec commands cannot contain newlines');
    refuseSigning(repo, 'commit.gpgSign', flags.isOff('gpgSign'));
    const declinesForkPoint = !options.forkPoint && !repo.config.flag('rebase.forkPoint', true);
    const ends = yield* findEnds(repo, options, operands, {
      ...flags,
      isOff: (key) => flags.isOff(key) || (key === 'forkPoint' && declinesForkPoint),
    });
    const autostash = options.autostash ? yield* createAutostash(repo) : undefined;
    let running: Rebase | undefined;
    try {
      running = yield* start(repo, options, operands, flags, ends, autostash);
    } catch (error) {
      if (autostash && error instanceof GitError && !repo.own.has('rebase-merge'))
        yield* applyAutostash(repo, autostash);
      throw error;
    }
    if (running) return yield* running.proceed();
    if (autostash) yield* applyAutostash(repo, autostash);
  },
});
