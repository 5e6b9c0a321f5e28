import { isWithin } from '../../../fs/paths.ts';
import type { OptionValues, Task } from '../../../kernel/index.ts';
import { UsageError } from '../../../kernel/index.ts';
import { displayWidth } from '../../../text/width.ts';
import type { Paint } from '../colors.ts';
import { COLORS, PLAIN, RESET } from '../colors.ts';
import { COLUMN_OPTION, columnStyle, formatColumns } from '../columns.ts';
import { DIFF_OPTIONS } from '../diff/options.ts';
import type { GitError } from '../errors.ts';
import { failure, fatal } from '../errors.ts';
import { isAncestor } from '../history/ancestry.ts';
import { commented, subjectOf, tidy } from '../history/message.ts';
import { edit, requireEditor } from '../history/record.ts';
import { chooseRefs, defaultToHead, formatRef, hasFilter, namesMatching, REF_OPTIONS } from '../history/ref-format.ts';
import { expandBranchName, findObject, findStartPoint, refOf } from '../history/revisions.ts';
import { checkExclusive } from '../options.ts';
import { briefStanding, cannotTrack, follow, originOf, standingOf, upstreamOf } from '../remote/tracking.ts';
import type { Repository } from '../repository.ts';
import { NO_OID } from '../store/objects.ts';
import { shortName } from '../store/refs.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { padTo } from '../wording.ts';
import { checkNewBranch, createBranch, holderOf, TRACK_OPTIONS, workTreesOf } from '../work/branches.ts';
import { labelDetached } from '../work/operations.ts';

const OPTIONS = {
  list: { short: 'l', help: 'list the branches that match' },
  all: { short: 'a', help: 'list remote branches too' },
  remotes: { short: 'r', help: 'work on remote branches' },
  verbose: { short: 'v', repeats: true, help: 'show commits; twice, upstreams too' },
  abbrev: DIFF_OPTIONS.abbrev,
  column: COLUMN_OPTION,
  showCurrent: { help: 'print the name of the present branch' },
  delete: { short: 'd', help: 'delete merged branches' },
  forceDelete: { short: 'D', long: false, help: 'delete branches' },
  move: { short: 'm', help: 'rename a branch' },
  forceMove: { short: 'M', long: false, help: 'rename a branch, replacing another' },
  copy: { short: 'c', help: 'copy a branch' },
  forceCopy: { short: 'C', long: false, help: 'copy a branch, replacing another' },
  force: { short: 'f', help: 'move a branch that exists' },
  setUpstreamTo: { short: 'u', value: 'BRANCH', help: 'follow BRANCH' },
  unsetUpstream: { help: 'follow no branch any more' },
  editDescription: { help: "run the editor on the branch's description" },
  createReflog: { help: "log the new branch's moves" },
  ...TRACK_OPTIONS,
  ...REF_OPTIONS,
  quiet: QUIET,
} as const;

type Options = OptionValues<typeof OPTIONS>;

/** What `-v` shows after a name. */
function* describeTip(repo: Repository, ref: string, { verbose, abbrev }: Options, paint: Paint): Task<string> {
  const oid = repo.refs.resolve(ref) ?? NO_OID;
  const isLocal = ref.startsWith('refs/heads/');
  const standing = isLocal && (yield* standingOf(repo, shortName(ref)));
  const note =
    standing &&
    [verbose > 1 && paint(COLORS.blue, standing.upstream, 'upstream'), briefStanding(standing)]
      .filter(Boolean)
      .join(': ');
  const holder = isLocal && verbose > 1 && shortName(ref) !== repo.branch && holderOf(repo, shortName(ref));
  const place = holder ? `(${paint(COLORS.cyan, holder.root, 'worktree')}) ` : '';
  return ` ${repo.objects.abbreviate(oid, abbrev === 0 ? 40 : abbrev)} ${place}${note ? `[${note}] ` : ''}${subjectOf(repo.objects.commit(oid).message)}`;
}

function* list(repo: Repository, options: Options, patterns: string[], hasNoColumns: boolean): Task {
  const { refs } = repo;
  const { all, remotes, verbose, format } = options;
  checkExclusive({ '--column': options.column, '--verbose': verbose });
  const candidates = [
    ...(remotes && !all ? [] : refs.list('refs/heads/').keys()),
    ...(remotes || all ? refs.list('refs/remotes/').keys() : []),
  ];
  const detached = !repo.branch && repo.head && !remotes && patterns.length === 0 ? ['HEAD'] : [];
  const chosen = yield* chooseRefs(
    repo,
    [...detached, ...namesMatching(candidates, patterns, options.ignoreCase)],
    options,
  );
  function label(ref: string): string {
    if (ref === 'HEAD') return `(${labelDetached(repo)})`;
    return all ? ref.replace(/^refs\/(heads\/)?/, '') : shortName(ref);
  }
  const width = verbose ? Math.max(...chosen.map((ref) => displayWidth(label(ref)))) : 0;
  const elsewhere = workTreesOf(repo)
    .filter(({ isBare }) => !isBare)
    .map((tree) => tree.refs.follow('HEAD'));
  const paint = repo.painter('branch', options);
  const rows: string[] = [];
  for (const ref of chosen) {
    const usual = ref.startsWith('refs/remotes/') ? [' ', COLORS.red, 'remote'] : [' ', '', 'local'];
    let style = usual;
    if (ref === refs.follow('HEAD')) style = ['*', COLORS.green, 'current'];
    else if (elsewhere.includes(ref)) style = ['+', COLORS.cyan, 'worktree'];
    const [sign, color, slot] = style;
    const name = paint(color, padTo(label(ref), width), slot);
    const isLink = ref !== 'HEAD' && refs.targetOf(ref);
    let rest = '';
    if (isLink) rest = ` -> ${refs.shorten(refs.follow(ref))}`;
    else if (verbose) rest = yield* describeTip(repo, ref, options, paint);
    rows.push(
      format === undefined
        ? `${sign} ${name}${paint === PLAIN || name.endsWith(RESET) ? '' : RESET}${rest}`
        : yield* formatRef(repo, ref, format, paint),
    );
  }
  repo.print(formatColumns(repo, rows, columnStyle(repo, 'branch', options.column, hasNoColumns || verbose > 0)));
}

/** Deletes a branch. Returns the reason where it cannot. */
function* remove(
  repo: Repository,
  name: string,
  { remotes, force, forceDelete, quiet }: Options,
): Task<string | undefined> {
  const { refs, objects } = repo;
  const ref = `refs/${remotes ? 'remotes' : 'heads'}/${name}`;
  const kind = remotes ? 'remote-tracking branch' : 'branch';
  const [oid, target] = [refs.resolve(ref), refs.targetOf(ref)];
  const holder = !remotes && holderOf(repo, name);
  if (holder) return `Cannot delete branch '${name}' checked out at '${holder.root}'`;
  if (!oid && !target) return `${kind} '${name}' not found.`;
  if (oid && !target && !force && !forceDelete && !remotes) {
    const upstream = upstreamOf(repo, name);
    const keeper = refs.resolve(upstream ?? 'HEAD') ?? repo.head;
    if (!objects.has(oid)) return `Couldn't look up commit object for '${ref}'`;
    const [isMerged, isInHead] = [
      !!keeper && (yield* isAncestor(objects, oid, keeper)),
      !!repo.head && (yield* isAncestor(objects, oid, repo.head)),
    ];
    if (isMerged && !isInHead)
      repo.tell(
        `warning: deleting branch '${name}' that has been merged to\n         '${upstream}', but not yet merged to HEAD.`,
      );
    if (!isMerged && isInHead)
      repo.tell(
        `warning: not deleting branch '${name}' that is not yet merged to\n         '${upstream}', even though it is merged to HEAD.`,
      );
    if (!isMerged)
      return `The branch '${name}' is not fully merged.\nIf you are sure you want to delete it, run 'git branch -D ${name}'.`;
  }
  refs.delete(ref);
  if (!remotes) repo.config.local.moveSection(`branch.${name}`);
  if (!quiet) repo.print(`Deleted ${kind} ${name} (was ${target ?? objects.abbreviate(oid ?? NO_OID)}).\n`);
  return undefined;
}

const noSuchBranch = (repo: Repository, name: string): GitError =>
  fatal(holderOf(repo, name) ? `No commit on branch '${name}' yet.` : `No branch named '${name}'.`);

function checkNotHeld(repo: Repository, name: string): void {
  const holder = holderOf(repo, name);
  if (holder && repo.refs.resolve(`refs/heads/${name}`))
    throw fatal(`cannot force update the branch '${name}' checked out at '${holder.root}'`);
}

function rename(repo: Repository, from: string, to: string, force: boolean, keepsOld: boolean): void {
  const { refs, config } = repo;
  const [source, target] = [`refs/heads/${from}`, `refs/heads/${to}`];
  const [oid, log, holder] = [refs.resolve(source), refs.log(source), holderOf(repo, from)];
  if (!oid && (!holder || keepsOld)) throw noSuchBranch(repo, from);
  if (refs.targetOf(source))
    throw fatal(`refname ${source} is a symbolic ref, ${keepsOld ? 'copying' : 'renaming'} it is not supported`);
  if (holder && !holder.branch) throw fatal(`Branch ${source} is being rebased or bisected at ${holder.root}`);
  if (from === to) return;
  checkNewBranch(repo, to, force);
  checkNotHeld(repo, to);
  const message = `Branch: ${keepsOld ? 'copied' : 'renamed'} ${source} to ${target}`;
  // The new name may lie below the old one, or above it.
  const isInTheWay = !keepsOld && (isWithin(source, target) || isWithin(target, source));
  refs.checkRoom(target, [], isInTheWay ? source : undefined);
  if (isInTheWay) refs.delete(source);
  if (oid) {
    refs.point(target, oid);
    if (log.length > 0) refs.setLog(target, log);
    refs.record(target, oid, oid, message);
  }
  if (keepsOld) {
    config.local.copySection(`branch.${from}`, `branch.${to}`);
    return;
  }
  refs.delete(source);
  for (const tree of workTreesOf(repo).filter(({ branch }) => branch === from)) {
    if (oid) tree.refs.record('HEAD', oid, NO_OID, message);
    tree.refs.point('HEAD', target, message);
  }
  config.local.moveSection(`branch.${from}`, `branch.${to}`);
}

function* configure(
  repo: Repository,
  name: string | undefined,
  { setUpstreamTo, unsetUpstream, quiet }: Options,
): Task {
  const { config } = repo;
  if (!name || name === 'HEAD') {
    const doing = unsetUpstream ? 'unset upstream of HEAD' : `set upstream of HEAD to ${setUpstreamTo}`;
    throw fatal(
      setUpstreamTo || unsetUpstream
        ? `could not ${doing} when it does not point to any branch.`
        : 'Cannot give description to detached HEAD',
    );
  }
  if (unsetUpstream) {
    if (!config.get(`branch.${name}.merge`)) throw fatal(`Branch '${name}' has no upstream information`);
    for (const key of ['remote', 'merge']) config.local.set(`branch.${name}.${key}`, undefined);
    return;
  }
  if (!repo.refs.resolve(`refs/heads/${name}`))
    throw setUpstreamTo && !holderOf(repo, name) ? fatal(`branch '${name}' does not exist`) : noSuchBranch(repo, name);
  if (!setUpstreamTo) {
    const draft = `${config.get(`branch.${name}.description`) ?? '\n'}${commented(`Please edit the description for the branch\n  ${name}\n`, repo.commentChar)}`;
    return config.local.set(
      `branch.${name}.description`,
      tidy(yield* edit(repo, 'EDIT_DESCRIPTION', draft, requireEditor(repo)), repo.commentChar) || undefined,
    );
  }
  if (!(yield* findObject(repo, setUpstreamTo)))
    throw fatal(`the requested upstream branch '${setUpstreamTo}' does not exist`);
  const origin = originOf(repo, repo.refs.follow(refOf(repo, setUpstreamTo) ?? ''));
  if (!origin) throw cannotTrack(setUpstreamTo);
  follow(repo, name, origin[0], [origin[1]], quiet);
}

export const branch = defineSubcommand({
  name: 'branch',
  summary: 'List, make, rename or delete branches.',
  usage: '[NAME [START]]',
  needs: 'repository',
  rewrite: defaultToHead,
  options: OPTIONS,
  defaults: { sort: 'branch.sort' },
  missing: ['--set-upstream', '--recurse-submodules'],
  *run(repo, options, operands, { isOff }) {
    const { force, setUpstreamTo, unsetUpstream, editDescription, showCurrent } = options;
    const names = operands.map((typed) => expandBranchName(repo, typed, options.remotes ? 'refs/remotes/' : undefined));
    const [deletes, moves, copies] = [
      options.delete || options.forceDelete,
      options.move || options.forceMove,
      options.copy || options.forceCopy,
    ];
    const actions = [
      deletes,
      moves,
      copies,
      setUpstreamTo,
      unsetUpstream,
      editDescription,
      showCurrent,
      options.list || hasFilter(options),
    ].filter(Boolean);
    if (actions.length > 1) throw new UsageError('these options cannot be used together');
    if (showCurrent) return repo.print(repo.branch ? `${repo.branch}\n` : '');
    if ((deletes || moves || copies) && names.length === 0) throw fatal('branch name required');
    if (deletes) {
      const faults: string[] = [];
      for (const name of names) faults.push((yield* remove(repo, name, options)) ?? '');
      if (faults.some(Boolean)) throw failure(faults.filter(Boolean).join('\nerror: '));
      return 0;
    }
    if (moves || copies) {
      if (names.length > 2)
        throw fatal(`too many ${copies ? 'branches for a copy' : 'arguments for a rename'} operation`);
      const [to, from = repo.branch] = names.toReversed();
      if (!from) throw fatal(`cannot ${copies ? 'copy' : 'rename'} the current branch while not on any.`);
      return rename(repo, from, to, force || options.forceMove || options.forceCopy, copies);
    }
    if (setUpstreamTo || unsetUpstream || editDescription) {
      if (names.length > 1) throw fatal(`too many arguments to ${unsetUpstream ? 'unset' : 'set new'} upstream`);
      return yield* configure(repo, names.length === 0 || names[0] === 'HEAD' ? repo.branch : names[0], options);
    }
    if (names.length === 0 || actions.length > 0)
      return yield* list(
        repo,
        { ...options, abbrev: isOff('abbrev') ? 40 : options.abbrev },
        operands,
        isOff('column'),
      );
    if (names.length > 2) throw new UsageError('too many arguments');
    if (options.all || options.remotes)
      throw fatal("The -a, and -r, options to 'git branch' do not take a branch name.");
    const [name, start = repo.branch ?? 'HEAD'] = [names[0], operands[1]];
    checkNewBranch(repo, name, force);
    checkNotHeld(repo, name);
    const oid = yield* findStartPoint(repo, operands[1] ?? 'HEAD');
    if (!oid) throw fatal(`not a valid object name: '${start}'`);
    createBranch(repo, name, oid, operands[1] ?? repo.refs.shorten(repo.refs.follow('HEAD')), options);
  },
});
