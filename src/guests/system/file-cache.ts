import type { SystemError } from '../../fs/errors.ts';
import type { FileFacts } from '../../fs/inode.ts';
import type { OpenRequest } from '../../kernel/syscalls/descriptor-calls.ts';
import {
  type DirectoryListing,
  entryPath,
  isVolatilePath,
  type PackedListings,
  unpackListings,
} from '../../kernel/syscalls/listings.ts';
import { type Neighbours, type SmallFile, unpackNeighbours } from '../../kernel/syscalls/neighbours.ts';
import type { GuestConnection } from './connection.ts';
import type { Steps } from './steps.ts';

const MAX_LENT_BYTES = 32 * 2 ** 20;
/** A program that reads only so many files between changes gets no neighbours. */
const FREE_MISSES = 4;
const MAX_NEIGHBOURS = 256;
const MAX_FACTS = 200_000;
/** For each entry that a program has been shown, so many more may be listed ahead. This bounds the waste. */
const LISTED_AHEAD_PER_ENTRY = 3;
const MAX_LISTED_AHEAD = 4096;
const MAX_LISTED_SIBLINGS = 256;

/** `a/` and `a` are the same directory. */
export const listingKey = (path: string): string => (path.endsWith('/') ? path.replace(/(?<=.)\/+$/, '') : path);

/**
 * What a guest keeps of the files to save round trips. All of it goes when anyone changes any file, and none of it is
 * used unless the kernel has answered very recently. So a program never acts on anything older than that.
 */
export class FileCache {
  /** What `stat` gave, and what `lstat` gave. A listing fills both. */
  readonly followed = new Map<string, FileFacts | SystemError>();
  readonly unfollowed = new Map<string, FileFacts | SystemError>();
  readonly listings = new Map<string, DirectoryListing>();
  /** Files that came along with a neighbour. */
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

  /** Gives what `lookUp` finds, after making sure that it still holds. */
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

  /** Call it for each listing that the program is given. */
  noteListed(entries: DirectoryListing): void {
    this.#listingCount++;
    this.#listingCredit += (entries.length + 1) * LISTED_AHEAD_PER_ENTRY;
  }

  /** For a program that seems to be walking a tree: what to list at once, now that it needs the listing of `path`. */
  planListings(path: string): { paths: string[]; room: number } | undefined {
    if (this.#kernel.view || this.#listingCount <= FREE_MISSES || this.#listingCredit <= 0) return undefined;
    const parent = path.includes('/') ? path.slice(0, path.lastIndexOf('/')) : '.';
    const paths = [path];
    for (const [name, { type }] of this.listings.get(parent) ?? []) {
      if (paths.length > MAX_LISTED_SIBLINGS) break;
      const sibling = type === 'directory' ? entryPath(parent, name) : path;
      if (sibling !== path && !this.listings.has(sibling)) paths.push(sibling);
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

  /** Which neighbours to ask for with a file: more with each file asked for, and from further off while most get used. */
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

  /** For after the program's own `write`, which leaves other open files as they were. */
  dropNames(): void {
    this.generation++;
    this.#lentBytes = 0;
    this.#misses = 0;
    this.#listingCount = 0;
    this.#listingCredit = 0;
    for (const map of [this.followed, this.unfollowed, this.listings, this.lent]) if (map.size > 0) map.clear();
  }

  dropAll(): void {
    this.contentGeneration++;
    this.cwd = undefined;
    this.dropNames();
  }
}
