import { asSystemError, SystemError } from '../../fs/errors.ts';
import { type FileFacts, permits } from '../../fs/inode.ts';
import { isWithin } from '../../fs/paths.ts';
import type { DirectoryListing } from '../../kernel/syscalls/listings.ts';
import type { CHANGING_PATH_CALLS, PATH_CALLS } from '../../kernel/syscalls/path-calls.ts';
import type { CallArguments, CallName, CallResult } from '../../kernel/syscalls/table.ts';
import type { GuestConnection } from './connection.ts';
import { type FileCache, listingKey } from './file-cache.ts';
import type { LocalFiles } from './local-files.ts';
import type { Steps } from './steps.ts';

/** Files that the worker keeps for a program, such as Python's library. They hide the sandbox's below `path`. */
export interface PrivateFiles {
  readonly path: string;
  readonly files: LocalFiles;
}

const MAY_CHANGE_CWD = new Set<CallName>(['chdir', 'rename', 'rmdir', 'removeAll']);

/** Makes a call on `localFiles` if they are given, and otherwise in the kernel. */
export function* callAt<Name extends CallName>(
  localFiles: LocalFiles | undefined,
  name: Name,
  ...args: CallArguments<Name>
): Steps<CallResult<Name>> {
  return (localFiles ? localFiles.answer({ name, args }) : yield { name, args }) as CallResult<Name>;
}

/** A guest's calls that name a file. */
export class GuestPaths {
  readonly #cache: FileCache;
  readonly #kernel: GuestConnection;
  #umask: number;
  privateFiles: PrivateFiles | undefined;

  constructor(kernel: GuestConnection, cache: FileCache, umask: number) {
    this.#kernel = kernel;
    this.#cache = cache;
    this.#umask = umask;
  }

  get umask(): number {
    return this.#umask;
  }

  set umask(mask: number) {
    this.#umask = mask & 0o777;
    this.#kernel.post('setUmask', mask);
  }

  /** The worker's private files if `path` is among them, and `undefined` for a path of the sandbox. */
  localFilesFor(path: string): LocalFiles | undefined {
    return this.privateFiles && isWithin(this.privateFiles.path, path) ? this.privateFiles.files : undefined;
  }

  *stat(path: string, follow = true): Steps<FileFacts> {
    const cache = this.#cache;
    const localFiles = this.localFilesFor(path);
    if (localFiles) return yield* callAt(localFiles, 'stat', path, follow);
    let facts = yield* cache.use(
      () => (follow ? cache.followed : cache.unfollowed).get(path) ?? cache.lent.get(path)?.facts,
    );
    try {
      facts ??= yield* this.#kernel.call('stat', path, follow);
    } catch (error) {
      facts = asSystemError(error);
    }
    cache.keepFacts(path, follow, facts);
    if (facts instanceof SystemError) throw facts;
    return facts;
  }

  /**
   * Like `stat`, but gives `undefined` where that would fail. Throws only EIO, when a mount cannot say whether the file
   * exists.
   */
  *find(path: string, follow = true): Steps<FileFacts | undefined> {
    try {
      return yield* this.stat(path, follow);
    } catch (error) {
      if (asSystemError(error).code === 'EIO') throw error;
      return undefined;
    }
  }

  *list(path: string): Steps<DirectoryListing> {
    const cache = this.#cache;
    const localFiles = this.localFilesFor(path);
    if (localFiles) return (yield* callAt(localFiles, 'list', path)).entries;
    const key = listingKey(path);
    const entries = (yield* cache.use(() => cache.listings.get(key))) ?? (yield* this.#fetchListing(key));
    cache.noteListed(entries);
    return entries;
  }

  *#fetchListing(path: string): Steps<DirectoryListing> {
    const cache = this.#cache;
    const plan = cache.planListings(path);
    if (plan) cache.keepListedAhead(yield* this.#kernel.call('listTrees', plan.paths, plan.room));
    const listedAhead = plan && cache.listings.get(path);
    if (listedAhead) return listedAhead;
    const { entries, isCacheable } = yield* this.#kernel.call('list', path);
    if (isCacheable) cache.keepListing(path, entries);
    return entries;
  }

  /** `rights` is a sum of READ, WRITE and EXECUTE. */
  *access(path: string, rights: number): Steps {
    if (!permits(yield* this.stat(path), rights)) throw new SystemError('EACCES', path);
  }

  *readlink(path: string): Steps<string> {
    if ((yield* this.stat(path, false)).type !== 'symlink') throw new SystemError('EINVAL', path);
    return yield* this.ask('readlink', path);
  }

  *getcwd(): Steps<string> {
    const cache = this.#cache;
    const cwd = (yield* cache.use(() => cache.cwd)) ?? (yield* this.#kernel.call('getcwd'));
    cache.cwd = cwd;
    return cwd;
  }

  /** Makes a call that changes nothing, without using the cache. */
  ask<Name extends keyof typeof PATH_CALLS>(name: Name, ...args: CallArguments<Name>): Steps<CallResult<Name>> {
    return callAt(typeof args[0] === 'string' ? this.localFilesFor(args[0]) : undefined, name, ...args);
  }

  /** Makes a call that changes files, and drops the cache. */
  *change<Name extends keyof typeof CHANGING_PATH_CALLS>(name: Name, ...args: CallArguments<Name>): Steps {
    const [path, second] = args as readonly unknown[] as [string, string];
    const localFiles = name === 'chdir' ? undefined : this.localFilesFor(path);
    const hasTwoPaths = name === 'rename' || name === 'link' || name === 'copyFile';
    if (hasTwoPaths && this.localFilesFor(second) !== localFiles) throw new SystemError('EXDEV', path);
    try {
      yield* callAt(localFiles, name, ...args);
    } finally {
      if (!localFiles) this.#cache.dropAll(!MAY_CHANGE_CWD.has(name));
    }
  }
}
