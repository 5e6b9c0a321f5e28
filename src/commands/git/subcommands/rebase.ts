import type { Task } from '../../../kernel/index.ts';
import { failure, fatal } from '../errors.ts';
import { mergeBases } from '../history/ancestry.ts';
import { edit, editorOf, endOperation } from '../history/record.ts';
import { requireObject } from '../history/revisions.ts';
import { commitsBetween, commitsToRepeat } from '../history/walk.ts';
import { STRATEGY_OPTION } from '../merge/branches.ts';
import { formatSteps, parseSteps, Rebase, type Step } from '../merge/rebasing.ts';
import { RESUME_OPTIONS } from '../merge/sequence.ts';
import { applyAutostash, createAutostash } from '../merge/stashes.ts';
import type { Repository } from '../repository.ts';
import { differingFiles, snapshotOf } from '../store/trees.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { switchTo } from '../work/branches.ts';
import { stagedChanges, unstagedChanges } from '../work/status.ts';
import { advance, resetHard, WorkAtRisk } from '../work/update.ts';

function* planSteps(repo: Repository, upstream: string, tip: string, autosquash: boolean): Task<Step[]> {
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
  return groups.flat();
}

function* checkClean(repo: Repository): Task {
  repo.print(lines(repo.index.conflicts.keys(), (path) => `${path}: needs merge`));
  const fault =
    repo.index.conflicts.size + (yield* unstagedChanges(repo)).length > 0
      ? 'You have unstaged changes'
      : (yield* stagedChanges(repo)).length > 0 && 'Your index contains uncommitted changes';
  if (fault) throw failure(`cannot rebase: ${fault}.\nerror: Please commit or stash them.`);
}

export const rebase = defineSubcommand({
  name: 'rebase',
  summary: 'Repeat the commits of a branch on another base.',
  usage: '[UPSTREAM [BRANCH]]',
  operands: [0, 2],
  options: {
    onto: { value: 'COMMIT', help: 'build on COMMIT instead of UPSTREAM' },
    interactive: { short: 'i', help: 'let GIT_SEQUENCE_EDITOR change the steps' },
    autosquash: { help: 'with -i, fold fixup! and squash! commits' },
    autostash: { help: 'put local changes aside meanwhile' },
    exec: { short: 'x', value: 'COMMAND', help: 'run COMMAND after each commit' },
    strategyOption: STRATEGY_OPTION,
    ...RESUME_OPTIONS,
    quiet: QUIET,
  },
  missing: ['--root', '--rebase-merges', '--edit-todo', 'the steps edit and break'],
  *run(repo, options, [upstreamName = '@{upstream}', branchName]) {
    const { objects, refs } = repo;
    const { interactive, exec, quiet } = options;
    const running = new Rebase(repo);
    if (options.continue || options.skip || options.abort || options.quit) {
      if (!repo.own.has('rebase-merge')) throw fatal('No rebase in progress?');
      if (options.quit) return repo.own.remove('rebase-merge');
      if (options.skip) yield* resetHard(repo, yield* snapshotOf(objects, repo.head));
      return yield* options.abort ? running.abort() : running.resume();
    }
    if (repo.own.has('rebase-merge'))
      throw fatal(
        'It seems that there is already a rebase-merge directory. Try\n\tgit rebase (--continue | --abort | --skip)',
      );
    const ontoName = options.onto ?? upstreamName;
    const upstream = yield* requireObject(repo, upstreamName, 'commit', fatal(`invalid upstream '${upstreamName}'`));
    const onto = yield* requireObject(
      repo,
      ontoName,
      'commit',
      fatal(`Does not point to a valid commit '${ontoName}'`),
    );
    const tip = yield* requireObject(
      repo,
      branchName ?? 'HEAD',
      'commit',
      fatal(`no such branch/commit '${branchName}'`),
    );
    const branch =
      branchName && branchName !== 'HEAD' ? refs.resolve(`refs/heads/${branchName}`) && branchName : repo.branch;
    let steps = yield* planSteps(
      repo,
      upstream,
      tip,
      interactive && (options.autosquash || repo.config.flag('rebase.autoSquash')),
    );
    if (exec) steps = steps.flatMap((step) => [step, { verb: 'exec', subject: exec }]);
    if (interactive) {
      const editor = repo.proc.env.get('GIT_SEQUENCE_EDITOR') ?? repo.config.get('sequence.editor') ?? editorOf(repo);
      if (!editor)
        throw fatal('there is no editor here: set GIT_SEQUENCE_EDITOR to a command that changes the list of steps');
      steps = yield* parseSteps(repo, yield* edit(repo, 'git-rebase-todo', formatSteps(repo, steps, 7), editor));
      repo.own.remove('git-rebase-todo');
      if (steps.length === 0) throw failure('nothing to do');
      if (/fixup|squash/.test(steps[0].verb)) throw failure(`cannot '${steps[0].verb}' without a previous commit`);
    }
    const autostash =
      options.autostash || repo.config.flag('rebase.autoStash') ? yield* createAutostash(repo) : undefined;
    yield* checkClean(repo);
    const isLinear = (yield* commitsBetween(repo, onto, tip, '--merges')).length === 0;
    if (!interactive && !exec && isLinear && `${yield* mergeBases(objects, [upstream], [tip])}` === onto) {
      if (branchName) yield* switchTo(repo, branchName, { detach: false, force: false, quiet: true });
      if (!quiet) repo.print(`${branch ? `Current branch ${branch}` : 'HEAD'} is up to date.\n`);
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
    refs.point('HEAD', onto, `rebase (start): checkout ${ontoName}`);
    return yield* running.start(steps, {
      'head-name': branch ? `refs/heads/${branch}` : 'detached HEAD',
      onto,
      'orig-head': tip,
      autostash,
      favor: options.strategyOption,
      quiet: quiet ? '' : undefined,
    });
  },
});
