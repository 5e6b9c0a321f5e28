import type { OptionValues, Task } from '../../../kernel/index.ts';
import { failure, fatal } from '../errors.ts';
import { mergeBases } from '../history/ancestry.ts';
import { edit, editorOf, endOperation, writeCommit } from '../history/record.ts';
import { expandPrevious, refOf, requireObject } from '../history/revisions.ts';
import { commitsBetween, commitsToRepeat } from '../history/walk.ts';
import { STRATEGY_OPTION } from '../merge/branches.ts';
import { actionOf, checkClean, folds, formatSteps, parseSteps, Rebase, type Step } from '../merge/rebasing.ts';
import { RESUME_OPTIONS } from '../merge/sequence.ts';
import { applyAutostash, createAutostash } from '../merge/stashes.ts';
import { forkPoint } from '../remote/tracking.ts';
import type { Repository } from '../repository.ts';
import { differingFiles, snapshotOf } from '../store/trees.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { switchTo } from '../work/branches.ts';
import { advance, resetHard, WorkAtRisk } from '../work/update.ts';
import { show } from './show.ts';

function* planSteps(repo: Repository, upstream: string | undefined, tip: string, options: Options): Task<Step[]> {
  const autosquash = options.interactive && (options.autosquash || repo.config.flag('rebase.autoSquash'));
  const groups: Step[][] = [];
  for (const { commit, isCopied } of yield* commitsToRepeat(repo, upstream, tip)) {
    const [, verb, name] = (autosquash && /^(fixup|squash)! (?:\w+! )*(.+)/.exec(commit.message)) || [];
    const target =
      name &&
      groups.find(([{ subject }]) => subject.startsWith(name) || repo.objects.commit(subject).message.startsWith(name));
    if (isCopied) repo.tell(`warning: skipped previously applied commit ${repo.objects.abbreviate(commit.oid)}`);
    else if (target) target.push({ verb, subject: commit.oid });
    else groups.push([{ verb: 'pick', subject: commit.oid }]);
  }
  return groups.flatMap((group) => [...group, ...options.exec.map((subject) => ({ verb: 'exec', subject }))]);
}

const OPTIONS = {
  onto: { value: 'COMMIT', help: 'build on COMMIT instead of UPSTREAM' },
  keepBase: { help: 'build on the commit at which the two parted' },
  root: { help: 'repeat every commit' },
  forceRebase: {
    short: 'f',
    long: ['force-rebase', 'no-ff'],
    help: 'make new commits even where the old ones would do',
  },
  signoff: { help: 'add a Signed-off-by trailer to each' },
  showCurrentPatch: { help: 'show the commit that it has stopped at' },
  interactive: { short: 'i', help: 'let GIT_SEQUENCE_EDITOR change the steps' },
  autosquash: { help: 'with -i, fold fixup! and squash! commits' },
  autostash: { help: 'put local changes aside meanwhile' },
  exec: { short: 'x', value: 'COMMAND', repeats: true, help: 'run COMMAND after each commit' },
  strategyOption: STRATEGY_OPTION,
  ...RESUME_OPTIONS,
  quiet: QUIET,
} as const;

type Options = OptionValues<typeof OPTIONS>;

/** The commit to build on; none where the commits are to start a history of their own. */
function* findOnto(
  repo: Repository,
  { onto, keepBase }: Options,
  upstream: string | undefined,
  tip: string,
): Task<string | undefined> {
  if (onto) return yield* requireObject(repo, onto, 'commit', fatal(`Does not point to a valid commit '${onto}'`));
  if (!keepBase || !upstream) return upstream;
  const bases = yield* mergeBases(repo.objects, [upstream], [tip]);
  if (bases.length !== 1) throw fatal('--keep-base needs exactly one merge base');
  return bases[0];
}

function* editSteps(repo: Repository, planned: readonly Step[]): Task<Step[]> {
  const editor = repo.proc.env.get('GIT_SEQUENCE_EDITOR') ?? repo.config.get('sequence.editor') ?? editorOf(repo);
  if (!editor)
    throw fatal('there is no editor here: set GIT_SEQUENCE_EDITOR to a command that changes the list of steps');
  const steps = yield* parseSteps(repo, yield* edit(repo, 'git-rebase-todo', formatSteps(repo, planned, 7), editor));
  repo.own.remove('git-rebase-todo');
  if (steps.length === 0) throw failure('nothing to do');
  if (folds(steps[0])) throw failure(`cannot '${steps[0].verb}' without a previous commit`);
  return steps;
}

export const rebase = defineSubcommand({
  name: 'rebase',
  summary: 'Repeat the commits of a branch on another base.',
  usage: '[UPSTREAM [BRANCH]]',
  operands: [0, 2],
  options: OPTIONS,
  missing: ['--strategy', '--rebase-merges', '--edit-todo', '--update-refs'],
  *run(repo, options, operands) {
    const [upstreamName = '@{upstream}', branchName] = options.root
      ? [undefined, ...operands]
      : operands.map((typed) => expandPrevious(repo, typed));
    const { objects, refs } = repo;
    const { interactive, exec, quiet } = options;
    const force = options.forceRebase || options.signoff;
    if (options.showCurrentPatch) return yield* show.main(repo, ['REBASE_HEAD', '--']);
    const running = new Rebase(repo);
    if (options.continue || options.skip || options.abort || options.quit) {
      if (!repo.own.has('rebase-merge')) throw fatal('No rebase in progress?');
      if (options.quit) return running.quit();
      if (options.skip) yield* resetHard(repo, yield* snapshotOf(objects, repo.head));
      return yield* options.abort ? running.abort() : running.resume();
    }
    if (repo.own.has('rebase-merge'))
      throw fatal(
        'It seems that there is already a rebase-merge directory. Try\n\tgit rebase (--continue | --abort | --skip)',
      );
    const ontoName = options.onto ?? upstreamName;
    const tip = yield* requireObject(
      repo,
      branchName ?? 'HEAD',
      'commit',
      fatal(`no such branch/commit '${branchName}'`),
    );
    let upstream = options.root
      ? undefined
      : yield* requireObject(repo, upstreamName, 'commit', fatal(`invalid upstream '${upstreamName}'`));
    const named = yield* findOnto(repo, options, upstream, tip);
    const onto =
      named ?? (yield* writeCommit(repo, { tree: yield* objects.write('tree', []), parents: [], message: '' }));
    if (upstream && operands.length === 0) upstream = yield* forkPoint(repo, refOf(repo, upstreamName), upstream, tip);
    const branch =
      branchName && branchName !== 'HEAD' ? refs.resolve(`refs/heads/${branchName}`) && branchName : repo.branch;
    const planned = yield* planSteps(repo, upstream, tip, options);
    const steps = interactive ? yield* editSteps(repo, planned) : planned;
    const autostash =
      options.autostash || repo.config.flag('rebase.autoStash') ? yield* createAutostash(repo) : undefined;
    yield* checkClean(repo);
    const isLinear = (yield* commitsBetween(repo, onto, tip, '--merges')).length === 0;
    const isUpToDate =
      upstream &&
      !interactive &&
      exec.length === 0 &&
      isLinear &&
      `${yield* mergeBases(objects, [upstream], [tip])}` === onto;
    if (isUpToDate && !quiet)
      repo.print(`${branch ? `Current branch ${branch}` : 'HEAD'} is up to date${force ? ', rebase forced' : ''}.\n`);
    if (isUpToDate && !force) {
      if (branchName) yield* switchTo(repo, branchName, { detach: false, force: false, quiet: true });
      return autostash ? yield* applyAutostash(repo, autostash) : 0;
    }
    try {
      yield* advance(repo, ...(yield* differingFiles(objects, repo.head, onto)), 'checkout');
    } catch (error) {
      if (autostash && error instanceof WorkAtRisk) yield* applyAutostash(repo, autostash);
      throw error;
    }
    endOperation(repo);
    refs.point('ORIG_HEAD', tip);
    refs.point('HEAD', onto, `${actionOf(repo)} (start): checkout ${ontoName}`);
    return yield* running.start(steps, {
      'head-name': branch ? `refs/heads/${branch}` : 'detached HEAD',
      onto,
      'orig-head': tip,
      autostash,
      'squash-onto': named ? undefined : onto,
      force: force ? '' : undefined,
      signoff: options.signoff ? '' : undefined,
      favor: options.strategyOption,
      quiet: quiet ? '' : undefined,
    });
  },
});
