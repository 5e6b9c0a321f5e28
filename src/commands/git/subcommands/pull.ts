import { fatal, GitError, hint } from '../errors.ts';
import { isAncestor } from '../history/ancestry.ts';
import { requireObject } from '../history/revisions.ts';
import { MERGE_OPTIONS, mergeInto, mergeTitle, refuseOpenMerge } from '../merge/branches.ts';
import { checkClean } from '../merge/rebasing.ts';
import { FETCH_OPTIONS, fetchFrom } from '../remote/fetching.ts';
import { defaultRemote, forkPoint, mirrorOf, remotesOf, upstreamOf } from '../remote/tracking.ts';
import { defineSubcommand } from '../subcommand.ts';
import { rebase } from './rebase.ts';

export const pull = defineSubcommand({
  name: 'pull',
  summary: 'Fetch, then merge or rebase.',
  usage: '[REMOTE [BRANCH]]',
  operands: [0, 2],
  options: {
    rebase: {
      short: 'r',
      value: 'WHETHER',
      implied: 'true',
      choices: ['true', 'false'],
      group: 'way',
      help: 'rebase on what was fetched',
    },
    noRebase: { group: 'way', help: 'merge what was fetched' },
    all: FETCH_OPTIONS.all,
    verbose: FETCH_OPTIONS.verbose,
    noTags: FETCH_OPTIONS.noTags,
    prune: FETCH_OPTIONS.prune,
    tags: FETCH_OPTIONS.tags,
    ...MERGE_OPTIONS,
  },
  *run(repo, options, [named, ...refspecs]) {
    const { objects, config, head } = repo;
    const way =
      options.rebase ??
      (options.noRebase ? 'false' : (config.get(`branch.${repo.branch}.rebase`) ?? config.get('pull.rebase')));
    const ffOnly = options.ffOnly || (!options.rebase && !options.noRebase && config.get('pull.ff') === 'only');
    const untracked = new GitError(
      'There is no tracking information for the current branch.\nPlease specify which branch you want to merge with.\n\n    git pull <remote> <branch>\n',
    );
    refuseOpenMerge(repo, 'Pulling');
    if (!named && !config.get(`branch.${repo.branch}.remote`)) throw untracked;
    const remote = named ?? defaultRemote(repo);
    const mirror = refspecs[0]
      ? mirrorOf(repo, remote, `refs/heads/${refspecs[0]}`)
      : upstreamOf(repo, repo.branch ?? '');
    const rebases = way && way !== 'false';
    const action = repo.proc.argv.slice(repo.proc.argv.indexOf('pull')).join(' ');
    const autostash = options.autostash || (rebases && config.flag('rebase.autoStash'));
    if (rebases && head && !autostash) yield* checkClean(repo, 'pull with rebase', 128);
    for (const other of options.all ? remotesOf(repo) : [])
      if (other !== remote) yield* fetchFrom(repo, other, [], options);
    const [fetched] = yield* fetchFrom(repo, remote, refspecs, options);
    if (!fetched) throw untracked;
    const theirs = yield* requireObject(repo, fetched.oid, 'commit');
    const isBehind = !head || (yield* isAncestor(objects, head, theirs));
    if (head && rebases && !ffOnly && !isBehind) {
      const fork = yield* forkPoint(repo, mirror, theirs, head);
      repo.proc.env = new Map(repo.proc.env).set('GIT_REFLOG_ACTION', action);
      const flags = [
        options.quiet && '-q',
        options.autostash && '--autostash',
        options.strategyOption && `-X${options.strategyOption}`,
      ];
      return yield* rebase.main(repo, [...flags.flatMap((flag) => flag || []), '--onto', theirs, fork]);
    }
    if (
      head &&
      !isBehind &&
      !way &&
      !ffOnly &&
      !options.ff &&
      !options.noFf &&
      !config.get('pull.ff') &&
      !(yield* isAncestor(objects, theirs, head))
    ) {
      repo.tell(hint('You have divergent branches. Pass --rebase, --no-rebase or --ff-only, or set pull.rebase.'));
      throw fatal('Need to specify how to reconcile divergent branches.');
    }
    const source = { theirs, label: theirs, title: mergeTitle(repo, fetched.description), action };
    return yield* mergeInto(repo, source, { ...options, ffOnly, autostash: !!autostash });
  },
});
