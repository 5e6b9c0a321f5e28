import type { Files } from '../../../fs/files.ts';
import type { Inode } from '../../../fs/inode.ts';
import { baseName, joinPath } from '../../../fs/paths.ts';
import type { OptionValues, Process, Task } from '../../../kernel/index.ts';
import { fatal } from '../errors.ts';
import { PROGRESS } from '../options.ts';
import { connect } from '../remote/connect.ts';
import { kindOf, matchRef, tagsOfKnownCommits } from '../remote/fetching.ts';
import { findFolder } from '../remote/folder-peer.ts';
import type { Peer } from '../remote/peer.ts';
import { follow } from '../remote/tracking.ts';
import { expandUrl, withoutPassword } from '../remote/urls.ts';
import { Repository } from '../repository.ts';
import { createRepository, templateOf } from '../store/create.ts';
import { NO_OID } from '../store/objects.ts';
import { shortName } from '../store/refs.ts';
import { snapshotOf } from '../store/trees.ts';
import { defineSubcommand, integer, QUIET } from '../subcommand.ts';
import { resetHard } from '../work/update.ts';

const STAGING_PREFIX = '.git-clone-';
/** The staging folders that clones have made since this worker started. */
const inUse = new WeakSet<Inode>();

const OPTIONS = {
  branch: { short: 'b', value: 'NAME', help: 'check out this branch or tag' },
  origin: { short: 'o', value: 'NAME', default: 'origin', help: 'name the remote' },
  bare: { help: 'make no work tree' },
  depth: { value: 'N', parse: integer, help: 'fetch only the last N commits of one branch' },
  config: { short: 'c', value: 'NAME=VALUE', repeats: true, help: 'configure the copy' },
  mirror: { help: 'as --bare, and keep every reference in step' },
  recursive: { long: ['recursive', 'recurse-submodules'], help: 'clone the submodules too' },
  noTags: { help: 'fetch no tags' },
  template: { value: 'DIR', help: 'start with the files of DIR, such as hooks' },
  local: { short: 'ls', long: ['local', 'shared', 'no-hardlinks'], help: 'accepted: objects are always copied' },
  progress: PROGRESS,
  verbose: { short: 'v', help: 'say more' },
  singleBranch: { help: 'fetch only one branch' },
  noCheckout: { short: 'n', help: 'leave the work tree empty' },
  quiet: QUIET,
} as const;

type Options = OptionValues<typeof OPTIONS>;

/** The name that one of the remote's references gets in the clone. */
const localName = (ref: string, { bare, origin }: Options): string =>
  bare ? ref : ref.replace('refs/heads/', () => `refs/remotes/${origin}/`);

/** `chosen` is the reference that will be checked out. */
function configureRemote({ config }: Repository, url: string, chosen: string, options: Options): void {
  const set = (key: string, value: string): void => config.local.set(`remote.${options.origin}.${key}`, value);
  const source = options.singleBranch ? chosen : 'refs/heads/*';
  set('url', url);
  if (options.mirror) {
    set('fetch', '+refs/*:refs/*');
    set('mirror', 'true');
  } else if (!options.bare) set('fetch', `+${source}:${localName(source, options)}`);
  if (options.noTags) set('tagOpt', '--no-tags');
}

/** Fetches the references that the options ask for, and tells whether there were any. */
function* fetchRefs(repo: Repository, peer: Peer, chosen: string, options: Options): Task<boolean> {
  const { singleBranch, mirror, noTags, depth } = options;
  const isUsual = (ref: string): boolean => mirror || kindOf(ref) === 'branch' || (kindOf(ref) === 'tag' && !noTags);
  const wanted = [...peer.refs.keys()].filter((ref) => ref === chosen || (!singleBranch && isUsual(ref)));
  const oidOf = (ref: string): string => peer.refs.get(ref) ?? NO_OID;
  yield* peer.download(wanted.map(oidOf), depth);
  const tags = singleBranch && !noTags ? tagsOfKnownCommits(repo, peer) : [];
  yield* peer.download(tags.map(oidOf));
  for (const ref of [...wanted, ...tags]) if (ref !== 'HEAD') repo.refs.point(localName(ref, options), oidOf(ref));
  return wanted.length > 0;
}

/** Turns an empty repository into the clone. */
function* fill(repo: Repository, url: string, options: Options, isLocal: boolean): Task {
  const { refs, objects, config } = repo;
  const { branch, origin, bare } = options;
  for (const [key, value = 'true'] of options.config.map((setting) => setting.split(/=(.*)/s)))
    config.local.add(key, value);
  const peer = yield* connect(repo, expandUrl(repo, url));
  const chosen = branch ? matchRef(peer.refs, branch) : (peer.head ?? 'HEAD');
  if (!chosen) throw fatal(`Remote branch ${branch} not found in upstream ${origin}`);
  configureRemote(repo, url, chosen, options);

  // As in git, a clone of a path takes the store as it is, with any objects that nothing leads to.
  const neighbour = isLocal ? findFolder(repo, url) : undefined;
  if (neighbour?.objects.shallow.size === 0) yield* objects.copyAllFrom(neighbour.objects);
  const hasRefs = yield* fetchRefs(repo, peer, chosen, options);

  const message = `clone: from ${withoutPassword(url)}`;
  if (!bare && peer.head && refs.resolve(localName(peer.head, options)))
    refs.point(`refs/remotes/${origin}/HEAD`, localName(peer.head, options), message);
  const tip = peer.refs.get(chosen);
  const isBranch = chosen.startsWith('refs/heads/');
  if (isBranch) refs.point('HEAD', chosen);
  if (isBranch && !bare) follow(repo, shortName(chosen), origin, [chosen], true);
  if (!tip)
    return repo.tell(
      hasRefs
        ? 'warning: remote HEAD refers to nonexistent ref, unable to checkout'
        : 'warning: You appear to have cloned an empty repository.',
    );
  if (isBranch) refs.update('HEAD', tip, message);
  else refs.point('HEAD', objects.peel(tip) ?? tip, message);
  if (!bare && !options.noCheckout) yield* resetHard(repo, yield* snapshotOf(objects, tip));
}

function checkVacant(fs: Files, directory: string): void {
  const present = fs.find(directory);
  if (present && (present.type !== 'directory' || present.entries.size > 0))
    throw fatal(`destination path '${directory}' already exists and is not an empty directory.`);
}

/**
 * A clone is made in a folder of its own and moved when it is whole, so that not even a closed tab leaves half of one
 * in the way. This also removes the folders that such clones left.
 */
function makeStaging({ fs, pid }: Process): string {
  fs.mkdirAll('/tmp');
  for (const name of fs.readdir('/tmp'))
    if (name.startsWith(STAGING_PREFIX) && !inUse.has(fs.lstat(`/tmp/${name}`))) fs.removeAll(`/tmp/${name}`);
  const staging = `/tmp/${STAGING_PREFIX}${pid}`;
  inUse.add(fs.mkdir(staging));
  return staging;
}

export const clone = defineSubcommand({
  name: 'clone',
  summary: 'Copy a repository.',
  usage: 'SOURCE [DIRECTORY]',
  needs: 'nothing',
  operands: [1, 2],
  options: OPTIONS,
  missing: ['--filter'],
  defaults: { origin: 'clone.defaultRemoteName' },
  *run(outside, options, [source, named], { isOff }) {
    const { fs, proc, config } = outside;
    const [bare, quiet] = [options.bare || options.mirror, options.quiet];
    const isPath = !/^[^/]+:/.test(source) && expandUrl(outside, source) === source;
    const isLocal = isPath && !isOff('local');
    const directory =
      named ?? baseName(source.replace(/(\/?\.git|\.bundle)\/*$/, '')).replace(/.*:/, '') + (bare ? '.git' : '');
    if (isPath && !findFolder(outside, source, fs.getcwd()) && fs.find(source)?.type !== 'file')
      throw fatal(`repository '${source}' does not exist`);
    checkVacant(fs, directory);
    if (!quiet) outside.tell(`Cloning into ${bare ? 'bare repository ' : ''}'${directory}'...`);
    if (options.depth && isLocal) outside.tell('warning: --depth is ignored in local clones');
    const staging = makeStaging(proc);
    try {
      const repo = createRepository(proc, {
        root: bare ? undefined : staging,
        gitDir: bare ? staging : `${staging}/.git`,
        branch: config.get('init.defaultBranch') ?? 'master',
        template: templateOf(outside, options.template),
      });
      yield* fill(
        repo,
        isPath && source[0] !== '/' ? joinPath(fs.getcwd(), source) : source,
        {
          ...options,
          bare,
          depth: isLocal ? undefined : options.depth,
          singleBranch: options.singleBranch || (!!options.depth && !isOff('singleBranch')),
        },
        isLocal,
      );
      checkVacant(fs, directory);
      fs.mkdirAll(directory);
      for (const name of fs.readdir(staging)) fs.rename(joinPath(staging, name), joinPath(directory, name));
    } finally {
      fs.removeAll(staging);
    }
    if (!quiet && isLocal) outside.tell('done.');
    const made = Repository.at(proc, fs.realpath(directory));
    if (!made?.head || bare || options.noCheckout) return 0;
    if (!(yield* made.runHook('post-checkout', [NO_OID, made.head, '1']))) return 1;
    return options.recursive
      ? yield* made.runGit(['submodule', ...(quiet ? ['-q'] : []), 'update', '--init', '--recursive'])
      : 0;
  },
});
