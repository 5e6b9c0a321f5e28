// The steps that the actions of `git submodule` share: choosing, registering, cloning and entering submodules.

import { resolvePath } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { withoutRepository } from '../repository.ts';
import { GITLINK } from '../store/entries.ts';
import { checkPath } from '../store/index-file.ts';
import { NO_OID } from '../store/objects.ts';
import { isBeyondLink } from '../work/files.ts';
import type { Submodule } from '../work/nested.ts';
import { linkWorkTree, nestedAt, submodulesOf } from '../work/nested.ts';
import { knownPaths } from '../work/restore.ts';
import { defaultRemote } from './tracking.ts';
import { expandUrl } from './urls.ts';

/** The submodules in the index that some paths match. */
export function matchingSubmodules(
  repo: Repository,
  paths: readonly string[],
): (Submodule & { readonly oid: string; readonly shown: string })[] {
  const known = submodulesOf(repo);
  const linked = knownPaths(repo, paths, new Map()).filter(
    (path) => (repo.index.entries.get(path) ?? repo.index.conflicts.get(path)?.[1])?.mode === GITLINK,
  );
  return linked.map((path) => {
    const submodule = known.get(path);
    if (!submodule) throw fatal(`no submodule mapping found in .gitmodules for path '${path}'`);
    const shown = (repo.proc.env.get('GIT_SUBMODULE_PREFIX') ?? '') + repo.relative(path);
    return { ...submodule, oid: repo.index.entries.get(path)?.oid ?? NO_OID, shown };
  });
}

export const isActive = ({ config }: Repository, { name }: Submodule): boolean =>
  config.flag(`submodule.${name}.active`, !!config.get(`submodule.${name}.url`));

/** An address that starts with `./` or `../` counts from that of the remote, or without one from the work tree. */
export function resolveUrl(repo: Repository, url: string): string {
  if (!/^\.\.?\//.test(url)) return url;
  const [, start = '', path] =
    /^(\w+:\/\/[^/]*)?(.*)/.exec(repo.config.get(`remote.${defaultRemote(repo)}.url`) ?? repo.root) ?? [];
  // As in git, a final `.` in the base counts as a name, which a `..` then removes.
  return (
    start + resolvePath(resolvePath(repo.root, path.replace(/\/\.$/, url.startsWith('..') ? '/x' : '') || '/'), url)
  );
}

/**
 * Refuses a local path as a submodule's address unless the configuration allows it, since `.gitmodules` may come from
 * anyone.
 */
function checkProtocol({ config, proc }: Repository, url: string): void {
  const isAllowed =
    (config.get('protocol.file.allow') ?? config.get('protocol.allow')) === 'always' ||
    proc.env.get('GIT_ALLOW_PROTOCOL')?.split(':').includes('file');
  if (!/^(?!file:)[^/]+:/.test(url) && !isAllowed) throw fatal("transport 'file' not allowed");
}

/** Runs the same action in a submodule. */
export function runInSubmodule(
  repo: Repository,
  { path }: Submodule,
  shown: string,
  args: readonly string[],
): Task<number> {
  return (nestedAt(repo, path) as Repository).runGit(['submodule', ...args], {
    env: withoutRepository(repo.proc.env).set('GIT_SUBMODULE_PREFIX', `${shown}/`),
  });
}

export function* gitIn(nested: Repository, ...args: string[]): Task {
  if ((yield* nested.runGit(args)) !== 0) throw fatal(`git ${args[0]} failed in submodule path '${nested.root}'`);
}

/**
 * Clones a submodule without checking out its files. A repository that it already has under `.git/modules` is used
 * again.
 */
export function* cloneSubmodule(
  repo: Repository,
  { name, path }: Pick<Submodule, 'name' | 'path'>,
  url: string,
  flags: readonly string[],
): Task<Repository> {
  const [root, gitDir] = [repo.absolute(path), repo.own.pathOf(`modules/${name}`)];
  checkPath(path);
  if (isBeyondLink(repo, `${path}/.git`)) throw fatal(`expected submodule path '${path}' not to be a symbolic link`);
  if (!repo.fs.find(gitDir)) {
    checkProtocol(repo, expandUrl(repo, url));
    if (
      (yield* repo.runGit(['clone', '--no-checkout', ...flags, '--', url, root], {
        env: withoutRepository(repo.proc.env),
      })) !== 0
    )
      throw fatal(`clone of '${url}' into submodule path '${root}' failed`);
  }
  repo.fs.mkdirAll(root);
  linkWorkTree(repo.fs, root, gitDir);
  return nestedAt(repo, path) as Repository;
}

export function register(repo: Repository, submodule: Submodule, shown: string, quiet: boolean): void {
  const { name } = submodule;
  const url = submodule.setting('url');
  if (!url) throw fatal(`No url found for submodule path '${shown}' in .gitmodules`);
  if (repo.config.get(`submodule.${name}.url`)) return;
  repo.config.local.set(`submodule.${name}.active`, 'true');
  repo.config.local.set(`submodule.${name}.url`, resolveUrl(repo, url));
  if (!quiet) repo.tell(`Submodule '${name}' (${resolveUrl(repo, url)}) registered for path '${shown}'`);
}
