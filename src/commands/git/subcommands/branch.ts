import { isWithin } from '../../../fs/paths.ts';
import type { OptionValues, Task } from '../../../kernel/index.ts';
import { fatal } from '../errors.ts';
import { isAncestor } from '../history/ancestry.ts';
import { oneline } from '../history/pretty.ts';
import { chooseRefs, defaultToHead, formatRef, hasFilter, namesMatching, REF_OPTIONS } from '../history/ref-format.ts';
import { expandPrevious, refOf, requireObject } from '../history/revisions.ts';
import { briefStanding, setUpstream, standingOf, upstreamOf } from '../remote/tracking.ts';
import type { Repository } from '../repository.ts';
import { NO_OID } from '../store/objects.ts';
import { shortName } from '../store/refs.ts';
import { COLOR_OPTIONS, defineSubcommand, QUIET } from '../subcommand.ts';
import { COLORS } from '../wording.ts';
import { checkNewBranch, createBranch, holderOf, TRACK_OPTIONS, workTreesOf } from '../work/branches.ts';
import { labelDetached } from '../work/operations.ts';

const OPTIONS = {
  list: { short: 'l', help: 'list the branches that match' },
  all: { short: 'a', help: 'list remote branches too' },
  remotes: { short: 'r', help: 'work on remote branches' },
  verbose: { short: 'v', repeats: true, help: 'show commits; twice, upstreams too' },
  showCurrent: { help: 'print the name of the present branch' },
  delete: { short: 'd', help: 'delete merged branches' },
  forceDelete: { short: 'D', long: false, help: 'delete branches' },
  move: { short: 'm', help: 'rename a branch' },
  forceMove: { short: 'M', long: false, help: 'rename a branch, replacing another' },
  copy: { short: 'c', help: 'copy a branch' },
  force: { short: 'f', help: 'move a branch that exists' },
  setUpstreamTo: { short: 'u', value: 'BRANCH', help: 'follow BRANCH' },
  unsetUpstream: { help: 'follow no branch any more' },
  ...TRACK_OPTIONS,
  ...REF_OPTIONS,
  ...COLOR_OPTIONS,
  quiet: QUIET,
} as const;

type Options = OptionValues<typeof OPTIONS>;

function* list(repo: Repository, options: Options, patterns: string[]): Task {
  const { refs } = repo;
  const { all, remotes, verbose, format } = options;
  const candidates = [
    ...(remotes && !all ? [] : refs.list('refs/heads/').keys()),
    ...(remotes || all ? refs.list('refs/remotes/').keys() : []),
  ];
  const detached = !repo.branch && !remotes && patterns.length === 0 ? ['HEAD'] : [];
  const chosen = yield* chooseRefs(repo, [...detached, ...namesMatching(candidates, patterns)], options);
  const label = (ref: string): string =>
    ref === 'HEAD' ? `(${labelDetached(repo)})` : all ? ref.replace(/^refs\/(heads\/)?/, '') : shortName(ref);
  const width = verbose ? Math.max(...chosen.map((ref) => label(ref).length)) : 0;
  const elsewhere = workTreesOf(repo)
    .filter(({ isBare }) => !isBare)
    .map((tree) => tree.refs.follow('HEAD'));
  for (const ref of chosen) {
    const name = label(ref).padEnd(width);
    let row =
      ref === refs.follow('HEAD')
        ? `* ${repo.painter('branch', options)(COLORS.green, name)}`
        : `${elsewhere.includes(ref) ? '+' : ' '} ${name}`;
    if (ref !== 'HEAD' && refs.targetOf(ref)) row += ` -> ${shortName(refs.follow(ref))}`;
    else if (verbose) {
      const standing = yield* standingOf(repo, shortName(ref));
      const note = standing && [verbose > 1 && standing.upstream, briefStanding(standing)].filter(Boolean).join(': ');
      row += ` ${oneline(repo, refs.resolve(ref) ?? '').replace(' ', () => (note ? ` [${note}] ` : ' '))}`;
    }
    repo.print(`${format === undefined ? row : yield* formatRef(repo, ref, format)}\n`);
  }
}

function* remove(
  repo: Repository,
  name: string,
  { remotes, force, forceDelete, quiet }: Options,
): Task<string | undefined> {
  const ref = `refs/${remotes ? 'remotes' : 'heads'}/${name}`;
  const kind = remotes ? 'remote-tracking branch' : 'branch';
  const oid = repo.refs.resolve(ref);
  const holder = !remotes && holderOf(repo, name);
  if (holder) return `Cannot delete branch '${name}' checked out at '${holder.root}'`;
  if (!oid) return `${kind} '${name}' not found.`;
  const keeper = repo.refs.resolve(upstreamOf(repo, name) ?? 'HEAD') ?? repo.head;
  if (!force && !forceDelete && !remotes && !(keeper && (yield* isAncestor(repo.objects, oid, keeper))))
    return `The branch '${name}' is not fully merged.\nIf you are sure you want to delete it, run 'git branch -D ${name}'.`;
  repo.refs.delete(ref);
  if (!remotes) repo.config.local.moveSection(`branch.${name}`);
  if (!quiet) repo.print(`Deleted ${kind} ${name} (was ${repo.objects.abbreviate(oid)}).\n`);
  return undefined;
}

function rename(repo: Repository, from: string, to: string, force: boolean, keepsOld: boolean): void {
  const { refs } = repo;
  const [source, target] = [`refs/heads/${from}`, `refs/heads/${to}`];
  const [oid, log, holder] = [refs.resolve(source), refs.log(source), holderOf(repo, from)];
  if (!oid && !holder) throw fatal(`No branch named '${from}'.`);
  if (from === to) return;
  checkNewBranch(repo, to, force);
  if (holderOf(repo, to))
    throw fatal(`cannot force update the branch '${to}' checked out at '${holderOf(repo, to)?.root}'`);
  const message = `Branch: ${keepsOld ? 'copied' : 'renamed'} ${source} to ${target}`;
  // The new name may lie below the old one, or above it.
  if (!keepsOld && (isWithin(source, target) || isWithin(target, source))) refs.delete(source);
  if (oid) {
    refs.update(target, oid);
    refs.setLog(target, log);
    refs.record(target, oid, oid, message);
  }
  if (keepsOld) {
    for (const { key, value = 'true' } of repo.config.local.settings('local'))
      if (key.replace(/\.[^.]*$/, '') === `branch.${from}`)
        repo.config.local.add(`branch.${to}${key.slice(key.lastIndexOf('.'))}`, value);
    return;
  }
  refs.delete(source);
  if (oid) holder?.refs.record('HEAD', oid, NO_OID, message);
  holder?.refs.point('HEAD', target, message);
  repo.config.local.moveSection(`branch.${from}`, `branch.${to}`);
}

export const branch = defineSubcommand({
  name: 'branch',
  summary: 'List, make, rename or delete branches.',
  usage: '[NAME [START]]',
  needs: 'repository',
  rewrite: defaultToHead,
  options: OPTIONS,
  missing: ['--set-upstream', '--edit-description'],
  *run(repo, options, operands) {
    const { setUpstreamTo, force } = options;
    const [name = repo.branch ?? 'HEAD', start] = operands.map((typed) => expandPrevious(repo, typed));
    const [deletes, renames] = [
      options.delete || options.forceDelete,
      options.move || options.forceMove || options.copy,
    ];
    if (options.showCurrent) return repo.print(repo.branch ? `${repo.branch}\n` : '');
    if ((deletes || renames) && operands.length === 0) throw fatal('branch name required');
    if (deletes) {
      let status = 0;
      for (const one of operands) {
        const fault = yield* remove(repo, expandPrevious(repo, one), options);
        if (fault) repo.tell(`error: ${fault}`);
        status ||= Number(!!fault);
      }
      return status;
    }
    if (renames)
      return rename(
        repo,
        start ? name : (repo.branch ?? 'HEAD'),
        start ?? name,
        force || options.forceMove,
        options.copy,
      );
    if (setUpstreamTo) {
      if (!repo.refs.resolve(`refs/heads/${name}`)) throw fatal(`branch '${name}' does not exist`);
      const upstream = refOf(repo, setUpstreamTo);
      if (!upstream) throw fatal(`the requested upstream branch '${setUpstreamTo}' does not exist`);
      return setUpstream(repo, name, upstream, options.quiet);
    }
    if (options.unsetUpstream) {
      if (!upstreamOf(repo, name)) throw fatal(`Branch '${name}' has no upstream information`);
      for (const key of ['remote', 'merge']) repo.config.local.set(`branch.${name}.${key}`, undefined);
      return 0;
    }
    if (operands.length === 0 || options.list || hasFilter(options)) return yield* list(repo, options, operands);
    if (options.all || options.remotes)
      throw fatal("The -a, and -r, options to 'git branch' do not take a branch name.");
    checkNewBranch(repo, name, force);
    const [holder, from] = [holderOf(repo, name), start ?? repo.branch ?? 'HEAD'];
    if (holder?.head) throw fatal(`cannot force update the branch '${name}' checked out at '${holder.root}'`);
    createBranch(
      repo,
      name,
      yield* requireObject(repo, start ?? 'HEAD', 'commit', fatal(`not a valid object name: '${from}'`)),
      from,
      options,
    );
  },
});
