import type { SystemError } from '../../fs/errors.ts';
import type { FileFacts } from '../../fs/inode.ts';
import type { OpenRequest } from '../../kernel/syscalls/descriptor-calls.ts';
import {
  type DirectoryListing,
  entryPath,
  isVolatilePath,
  MAX_LISTED_AHEAD,
  type PackedListings,
  unpackListings,
} from '../../kernel/syscalls/listings.ts';
import { type Neighbours, type SmallFile, unpackNeighbours } from '../../kernel/syscalls/neighbours.ts';
import type { GuestConnection } from './connection.ts';
import type { Steps } from './steps.ts';

const MAX_LENT_BYTES = 32 * 2 ** 20;
/** Nothing is fetched ahead until the program has asked for this many files, or listings, since the last change. */
const FREE_MISSES = 4;
const MAX_NEIGHBOURS = 256;
const MAX_FACTS = 200_000;
/** Each entry that the program has been given lets this many more be listed ahead, which bounds wasted work. */
const LISTED_AHEAD_PER_ENTRY = 3;

const MAX_LISTED_SIBLINGS = 256;

/** `a/` and `a` are the same directory. */
export const listingKey = (path: string): string => (path.endsWith('/') ? path.replace(/(?<=.)\/+$/, '') : path);

/**
 * A guest's cache of facts, listings and small files, by path as the program spelled it. The whole cache is dropped
 * when anyone changes any file. Read it through `use`, which asks the kernel for news unless an answer has just come.
 */
export class FileCache {
  /** What `stat` gave, and what `lstat` gave. A listing fills both. */
  readonly followed = new Map<string, FileFacts | SystemError>();
  readonly unfollowed = new Map<string, FileFacts | SystemError>();
  readonly listings = new Map<string, DirectoryListing>();
  /** The small files that came with the answer to `open`: see kernel/syscalls/neighbours.ts. */
  readonly lent = new Map<string, SmallFile>();
  cwd: string | undefined;
  /** Goes up when the maps are emptied. */
  generation = 0;
  /** Goes up when the content of any open file may have changed, other than by the program's own `write`. */
  contentGeneration = 0;
  readonly #kernel: GuestConnection;
  /** How many files had to be asked for since the maps were emptied. */
  #misses = 0;
  #lentBytes = 0;
  #holdsLoans = false;
  /** How many files came with the last answer that brought any, and how many lent files were opened since. */
  #lastLoan = { size: 0, used: 0 };
  /** How many directories the program has listed, and how many entries may be listed ahead of it. */
  #listingCount = 0;
  #listingCredit = 0;

  constructor(kernel: GuestConnection) {
    this.#kernel = kernel;
  }

  /** Gives what `lookUp` finds in the cache, after checking with the kernel that the cache is still valid. */
  *use<Value>(lookUp: () => Value | undefined): Steps<Value | undefined> {
    const found = lookUp();
    if (found === undefined || this.#kernel.view || this.#kernel.isCurrent) return found;
    yield* this.#kernel.call('catchUp');
    return lookUp();
  }

  keepFacts(path: string, follow: boolean, facts: FileFacts | SystemError): void {
    if (isVolatilePath(path) || this.followed.size + this.unfollowed.size > MAX_FACTS) return;
    (follow ? this.followed : this.unfollowed).set(path, facts);
    if (!follow && 'type' in facts && facts.type !== 'symlink') this.followed.set(path, facts);
  }

  keepListing(path: string, entries: DirectoryListing): void {
    if (isVolatilePath(path)) return;
    this.listings.set(path, entries);
    for (const [name, facts] of entries) this.keepFacts(entryPath(path, name), false, facts);
  }

  /** Call this for each listing that the program is given. */
  noteListed(entries: DirectoryListing): void {
    this.#listingCount++;
    this.#listingCredit += (entries.length + 1) * LISTED_AHEAD_PER_ENTRY;
  }

  /**
   * The arguments for a `listTrees` call that includes `path`, or `undefined` unless the program seems to be walking a
   * tree.
   */
  planListings(path: string): { paths: string[]; room: number } | undefined {
    if (this.#kernel.view || this.#listingCount <= FREE_MISSES || this.#listingCredit <= 0) return undefined;
    // Siblings are spelled with the same prefix, because the program will look their listings up under that spelling.
    const prefix = path.slice(0, path.lastIndexOf('/') + 1);
    const paths = [path];
    for (const [name, { type }] of this.listings.get(listingKey(prefix || '.')) ?? []) {
      if (paths.length > MAX_LISTED_SIBLINGS) break;
      const sibling = prefix + name;
      if (type === 'directory' && sibling !== path && !this.listings.has(sibling)) paths.push(sibling);
    }
    return { paths, room: Math.min(this.#listingCredit, MAX_LISTED_AHEAD) };
  }

  keepListedAhead(packed: PackedListings): void {
    // The kernel lists nothing ahead where there are mounts, and asking again would only cost time.
    if (packed.directories.length === 0) this.#listingCredit = -Infinity;
    this.#listingCredit -= packed.names.length + packed.directories.length;
    for (const [path, entries] of unpackListings(packed)) this.keepListing(path, entries);
  }

  /** The facts of a directory whose listing is here, which can therefore be opened without asking. */
  listedDirectory(path: string): FileFacts | undefined {
    const key = listingKey(path);
    const facts = this.listings.has(key) ? this.unfollowed.get(key) : undefined;
    return facts && 'type' in facts && facts.type === 'directory' ? facts : undefined;
  }

  noteLentFileUsed(): void {
    this.#lastLoan.used++;
  }

  /**
   * Which neighbours to ask for with `path`. The count grows with each miss, and the search widens while most get used.
   */
  neighboursFor(path: string): Pick<OpenRequest, 'neighbours' | 'looksWide'> {
    if (this.#kernel.view || path.startsWith('/dev/')) return {};
    if (this.#lentBytes > MAX_LENT_BYTES) this.dropNames();
    if (this.#holdsLoans && this.lent.size === 0) this.#kernel.post('returnLent');
    this.#holdsLoans = this.lent.size > 0;
    this.#misses++;
    if (this.#misses <= FREE_MISSES) return {};
    const { size, used } = this.#lastLoan;
    return { neighbours: Math.min(4 ** (this.#misses - FREE_MISSES), MAX_NEIGHBOURS), looksWide: used * 4 >= size * 3 };
  }

  keepNeighbours(neighbours: Neighbours): void {
    if (neighbours.paths.length > 0) this.#lastLoan = { size: neighbours.paths.length, used: 0 };
    for (const [path, file] of unpackNeighbours(neighbours)) {
      this.lent.set(path, file);
      this.#lentBytes += file.bytes.length;
      this.#holdsLoans = true;
    }
  }

  /**
   * Drops all that is cached by path. Enough after the program's own `write`, which leaves other open files unchanged.
   */
  dropNames(): void {
    this.generation++;
    this.#lentBytes = 0;
    this.#misses = 0;
    this.#listingCount = 0;
    this.#listingCredit = 0;
    for (const map of [this.followed, this.unfollowed, this.listings, this.lent]) if (map.size > 0) map.clear();
  }

  /** Also drops the cached contents of open files, and by default the working directory. */
  dropAll(keepsCwd = false): void {
    this.contentGeneration++;
    if (!keepsCwd) this.cwd = undefined;
    this.dropNames();
  }
}
