import type { Files } from '../../../fs/files.ts';
import type { Inode } from '../../../fs/inode.ts';
import { baseName, joinPath } from '../../../fs/paths.ts';
import type { OptionValues, Process, Task } from '../../../kernel/index.ts';
import { fatal } from '../errors.ts';
import { matchRef, tagsOfKnownCommits } from '../remote/fetching.ts';
import { connect, findFolder, withoutPassword } from '../remote/peer.ts';
import { follow } from '../remote/tracking.ts';
import { Repository } from '../repository.ts';
import { createRepository } from '../store/create.ts';
import { EMPTY_TREE, NO_OID } from '../store/objects.ts';
import { shortName } from '../store/refs.ts';
import { entryAt, snapshotOf } from '../store/trees.ts';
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
  recursive: {
    long: ['recursive', 'recurse-submodules'],
    help: 'fail where there are submodules, which are not supported',
  },
  singleBranch: { help: 'fetch only one branch' },
  noCheckout: { short: 'n', help: 'leave the work tree empty' },
  quiet: QUIET,
} as const;

function* fill(
  repo: Repository,
  url: string,
  {
    branch,
    origin,
    bare,
    config: settings,
    mirror: mirrorsAll,
    depth,
    recursive,
    singleBranch,
    noCheckout,
  }: OptionValues<typeof OPTIONS>,
): Task {
  const { refs, objects, config } = repo;
  const peer = yield* connect(repo, url);
  const chosen = branch ? matchRef(peer.refs, branch) : (peer.head ?? 'HEAD');
  if (!chosen) throw fatal(`Remote branch ${branch} not found in upstream ${origin}`);
  const isSingle = singleBranch || !!depth;
  const wanted = [...peer.refs].filter(
    ([ref]) => ref === chosen || (!isSingle && (mirrorsAll || /^refs\/(heads|tags)\//.test(ref))),
  );
  const mirror = (ref: string): string => (bare ? ref : ref.replace('refs/heads/', () => `refs/remotes/${origin}/`));
  const source = isSingle ? chosen : 'refs/heads/*';
  const message = `clone: from ${withoutPassword(url)}`;
  config.local.set(`remote.${origin}.url`, url);
  if (!bare || mirrorsAll)
    config.local.set(`remote.${origin}.fetch`, mirrorsAll ? '+refs/*:refs/*' : `+${source}:${mirror(source)}`);
  for (const [key, value = 'true'] of settings.map((setting) => setting.split(/=(.*)/s))) config.local.add(key, value);
  yield* peer.download(
    wanted.map(([, oid]) => oid),
    depth,
  );
  const tags = isSingle ? tagsOfKnownCommits(repo, peer).map((ref) => [ref, peer.refs.get(ref) ?? NO_OID]) : [];
  yield* peer.download(tags.map(([, oid]) => oid));
  for (const [ref, oid] of [...wanted, ...tags]) if (ref !== 'HEAD') refs.point(mirror(ref), oid);
  if (!bare && peer.head && refs.resolve(mirror(peer.head)))
    refs.point(`refs/remotes/${origin}/HEAD`, mirror(peer.head), message);
  const tip = peer.refs.get(chosen);
  const isBranch = chosen.startsWith('refs/heads/');
  if (isBranch) refs.point('HEAD', chosen);
  if (isBranch && !bare) follow(repo, shortName(chosen), origin, chosen, true);
  if (!tip)
    return repo.tell(
      wanted.length > 0
        ? 'warning: remote HEAD refers to nonexistent ref, unable to checkout'
        : 'warning: You appear to have cloned an empty repository.',
    );
  if (recursive && entryAt(objects, objects.peel(tip, 'tree') ?? EMPTY_TREE, '.gitmodules'))
    throw fatal('submodules are not supported: clone without --recurse-submodules');
  if (isBranch) refs.update('HEAD', tip, message);
  else refs.point('HEAD', objects.peel(tip) ?? tip, message);
  // Opened anew, it has the settings that were just written.
  if (!bare && !noCheckout)
    yield* resetHard(new Repository(repo.proc, repo.own.path, repo.root), yield* snapshotOf(objects, tip));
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
  *run(outside, options, [source, named]) {
    const { fs, proc, config } = outside;
    const [bare, quiet] = [options.bare || options.mirror, options.quiet];
    const isPath = !/^[^/]+:/.test(source);
    const directory = named ?? baseName(source.replace(/\/?\.git\/*$/, '')) + (bare ? '.git' : '');
    if (isPath && !findFolder(outside, source, fs.getcwd())) throw fatal(`repository '${source}' does not exist`);
    checkVacant(fs, directory);
    if (!quiet) outside.tell(`Cloning into ${bare ? 'bare repository ' : ''}'${directory}'...`);
    if (options.depth && isPath) outside.tell('warning: --depth is ignored in local clones');
    const staging = makeStaging(proc);
    try {
      const repo = createRepository(proc, staging, config.get('init.defaultBranch') ?? 'master', bare);
      yield* fill(repo, isPath && source[0] !== '/' ? joinPath(fs.getcwd(), source) : source, {
        ...options,
        bare,
        depth: isPath ? undefined : options.depth,
      });
      checkVacant(fs, directory);
      fs.mkdirAll(directory);
      for (const name of fs.readdir(staging)) fs.rename(joinPath(staging, name), joinPath(directory, name));
    } finally {
      fs.removeAll(staging);
    }
    if (!quiet && isPath) outside.tell('done.');
  },
});
