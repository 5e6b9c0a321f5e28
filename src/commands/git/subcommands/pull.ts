import type { OptionValues, Task } from '../../../kernel/index.ts';
import { fatal, GitError, hint } from '../errors.ts';
import { independentOf, isAncestor } from '../history/ancestry.ts';
import { reflogAction } from '../history/record.ts';
import type { MergeSettings } from '../merge/branches.ts';
import { MERGE_OPTIONS, mergeInto, refuseOpenMerge } from '../merge/branches.ts';
import { checkClean } from '../merge/rebasing.ts';
import type { MergeSource } from '../merge/title.ts';
import { fetchedSources } from '../merge/title.ts';
import { allRemotes, FETCH_OPTIONS, fetchFrom } from '../remote/fetching.ts';
import { defaultRemote, findForkPoint, mirrorOf, remotesOf, upstreamOf } from '../remote/tracking.ts';
import type { Repository } from '../repository.ts';
import { differingFiles } from '../store/trees.ts';
import type { CommandLineDetails } from '../subcommand.ts';
import { defineSubcommand } from '../subcommand.ts';
import { advance, WorkAtRisk } from '../work/update.ts';
import { rebase } from './rebase.ts';

const WAYS = ['true', 'false', 'merges', 'm', 'interactive', 'i'] as const;

const OPTIONS = {
  rebase: {
    short: 'r',
    value: 'HOW',
    implied: 'true',
    choices: WAYS,
    group: 'way',
    help: 'rebase on what was fetched',
  },
  noRebase: { group: 'way', help: 'merge what was fetched' },
  recurseSubmodules: { help: 'update the submodules afterwards' },
  ...FETCH_OPTIONS,
  ...MERGE_OPTIONS,
} as const;

type Options = OptionValues<typeof OPTIONS>;

function whyNothingToMerge({ branch, config }: Repository, [remote, refspec]: string[], rebases: boolean): GitError {
  const [upstreamRemote, merge] = ['remote', 'merge'].map((key) => config.get(`branch.${branch}.${key}`));
  const doing = rebases ? 'rebase against' : 'merge with';
  const choose = `Please specify which branch you want to ${doing}.\n\n    git pull <remote> <branch>\n`;
  if (refspec)
    return new GitError(
      `There ${rebases ? 'is no candidate for rebasing against' : 'are no candidates for merging'} among the refs that you just fetched.`,
    );
  if (remote && branch && remote !== upstreamRemote)
    return new GitError(
      `You asked to pull from the remote '${remote}', but did not specify\na branch. Because this is not the default configured remote\nfor your current branch, you must specify a branch on the command line.`,
    );
  if (!branch) return new GitError(`You are not currently on a branch.\n${choose}`);
  if (!merge) return new GitError(`There is no tracking information for the current branch.\n${choose}`);
  return new GitError(
    `Your configuration specifies to ${doing} the ref '${merge}'\nfrom the remote, but no such ref was fetched.`,
  );
}

/** Updates the work tree where the fetch itself has moved the branch that is checked out. */
function* catchUpWithHead(repo: Repository, before: string | undefined): Task {
  if (!before || !repo.head || before === repo.head) return;
  repo.tell(
    `warning: fetch updated the current branch head.\nfast-forwarding your working tree from\ncommit ${before}.`,
  );
  try {
    yield* advance(repo, ...(yield* differingFiles(repo.objects, before, repo.head)), 'merge');
  } catch (error) {
    throw error instanceof WorkAtRisk
      ? fatal(
          `Cannot fast-forward your working tree. Save what 'git diff ${before}' shows, and run 'git reset --hard'.\n${error.message}`,
        )
      : error;
  }
}

function rebaseArguments(way: string, options: Options, autostash: boolean, declinesSigning: boolean): string[] {
  const flags = {
    '--rebase-merges': way[0] === 'm',
    '--interactive': way[0] === 'i',
    '--quiet': options.quiet,
    '--verbose': options.verbose,
    '--stat': options.stat,
    '--signoff': options.signoff,
    '--no-gpg-sign': declinesSigning,
    [`--strategy=${options.strategy}`]: options.strategy,
    [autostash ? '--autostash' : '--no-autostash']: true,
  };
  return [
    ...Object.entries(flags).flatMap(([flag, isSet]) => (isSet ? flag : [])),
    ...options.strategyOption.map((word) => `-X${word}`),
  ];
}

/** How a pull joins what it has fetched, from its options and the configuration. */
interface Joining {
  /** The value of `--rebase`, where anything sets it. */
  readonly way: string | undefined;
  readonly rebases: boolean;
  /** Whether to fast-forward: `true`, `false` or `only`, where anything sets it. */
  readonly ff: string | undefined;
  readonly autostash: boolean;
  readonly declinesSigning: boolean;
}

function fastForwardOf({ config }: Repository, options: Options): string | undefined {
  if (options.ff) return 'true';
  if (options.noFf) return 'false';
  if (options.ffOnly) return 'only';
  const configured = config.choice('pull.ff', ['only']);
  return configured === 'only' && (options.rebase || options.noRebase) ? 'true' : configured;
}

function joiningOf(repo: Repository, options: Options, { isOff }: CommandLineDetails<typeof OPTIONS>): Joining {
  const { config, branch } = repo;
  const way =
    options.rebase ??
    (options.noRebase
      ? 'false'
      : (config.choice(`branch.${branch}.rebase`, WAYS) ?? config.choice('pull.rebase', WAYS)));
  const rebases = !!way && way !== 'false';
  const ff = fastForwardOf(repo, options);
  const autostash =
    options.autostash || (!isOff('autostash') && config.flag(rebases ? 'rebase.autoStash' : 'merge.autoStash'));
  return { way, rebases, ff, autostash, declinesSigning: isOff('gpgSign') };
}

const mergeSettingsOf = (options: Options, { ff, autostash, declinesSigning }: Joining): MergeSettings => ({
  ...options,
  ff: ff === 'true',
  noFf: ff === 'false',
  ffOnly: ff === 'only',
  autostash,
  declinesSigning,
});

/** Merges what was fetched into HEAD, or rebases HEAD onto it. `fork` is where HEAD left the old upstream. */
function* join(
  repo: Repository,
  sources: MergeSource[],
  fork: string | undefined,
  options: Options,
  joining: Joining,
): Task<number> {
  const { objects } = repo;
  const { way, rebases, ff, autostash, declinesSigning } = joining;
  const settings = mergeSettingsOf(options, joining);
  if (sources.length > 1 && (rebases || ff === 'only'))
    throw fatal(`Cannot ${rebases ? 'rebase onto' : 'fast-forward to'} multiple branches.`);
  const head = repo.head as string;
  const commits = sources.map(({ oid }) => objects.peel(oid) as string);
  const independent = yield* independentOf(objects, [head, ...commits]);
  const canAdvance = sources.length === 1 && (!independent.includes(head) || commits[0] === head);
  if (independent.length > 1 && ff === 'only') throw fatal('Not possible to fast-forward, aborting.');
  if (independent.length > 1 && !way && !ff) {
    repo.tell(
      hint(
        'You have divergent branches and need to specify how to reconcile them.\nPass --rebase, --no-rebase or --ff-only, or set pull.rebase.',
      ),
    );
    throw fatal('Need to specify how to reconcile divergent branches.');
  }
  if (!rebases || canAdvance)
    return yield* mergeInto(repo, sources, rebases ? { ...settings, noFf: false, ffOnly: true } : settings);
  const upstream = fork && !(yield* isAncestor(objects, fork, commits[0])) ? fork : commits[0];
  return yield* rebase.main(repo, [
    ...rebaseArguments(way as string, options, autostash, declinesSigning),
    '--onto',
    commits[0],
    upstream,
  ]);
}

function* pullInto(
  repo: Repository,
  options: Options,
  operands: string[],
  details: CommandLineDetails<typeof OPTIONS>,
): Task<number> {
  const { config, branch, head: before } = repo;
  const [remote = defaultRemote(repo), ...refspecs] = operands;
  const joining = joiningOf(repo, options, details);
  const { rebases, autostash } = joining;
  refuseOpenMerge(repo, 'Pulling');
  if (operands.length === 0 && !config.get(`branch.${branch}.remote`) && !remotesOf(repo).includes(remote))
    throw whyNothingToMerge(repo, operands, rebases);
  if (rebases && !before && repo.index.paths().length > 0)
    throw fatal('Updating an unborn branch with changes added to the index.');
  if (rebases && before && !autostash) yield* checkClean(repo, 'pull with rebase', 128);
  const mirror = refspecs[0] ? mirrorOf(repo, remote, `refs/heads/${refspecs[0]}`) : upstreamOf(repo, branch ?? '');
  const fork = rebases && before ? yield* findForkPoint(repo, mirror, before) : undefined;
  const isFetched = yield* fetchFrom(repo, options.all ? allRemotes(repo) : [remote], refspecs, {
    ...options,
    updateHeadOk: true,
    isOff: (key) => key === 'prune' && details.isOff(key),
  });
  if (!isFetched) return 1;
  if (options.dryRun) return 0;
  yield* catchUpWithHead(repo, before);
  const sources = fetchedSources(repo);
  if (sources.length === 0) throw whyNothingToMerge(repo, operands, rebases);
  if (before) return yield* join(repo, sources, fork, options, joining);
  if (sources.length > 1) throw fatal('Cannot merge multiple branches into empty head.');
  repo.refs.delete(repo.refs.follow('HEAD'));
  return yield* mergeInto(repo, sources, { ...mergeSettingsOf(options, joining), noFf: false, squash: false });
}

export const pull = defineSubcommand({
  name: 'pull',
  summary: 'Fetch, then merge or rebase.',
  usage: '[REMOTE [REFSPEC]...]',
  options: OPTIONS,
  defaults: { log: 'merge.log', cleanup: 'commit.cleanup', recurseSubmodules: 'submodule.recurse' },
  *run(repo, options, operands, details) {
    const { proc } = repo;
    proc.env = new Map(proc.env).set(
      'GIT_REFLOG_ACTION',
      reflogAction(repo, proc.argv.slice(proc.argv.indexOf('pull')).join(' ')),
    );
    const status = yield* pullInto(repo, options, operands, details);
    return status === 0 && options.recurseSubmodules
      ? yield* repo.runGit(['submodule', 'update', '--recursive'])
      : status;
  },
});
