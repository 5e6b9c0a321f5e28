import type { SystemError } from '../../fs/errors.ts';
import type { FileFacts } from '../../fs/inode.ts';
import { type Neighbours, type SmallFile, unpackNeighbours } from '../../kernel/syscalls/neighbours.ts';
import type { CallResult } from '../../kernel/syscalls/table.ts';
import type { Connection } from './connection.ts';
import type { Steps } from './steps.ts';

const MAX_LENT_BYTES = 32 * 2 ** 20;
/** A program that reads only so many files between changes gets no neighbours. */
const FREE_MISSES = 4;
const MAX_NEIGHBOURS = 256;
const MAX_FACTS = 200_000;

/**
 * What a guest keeps of the files to save round trips. All of it goes when anyone changes any file, and none of it is
 * used unless the kernel has answered very recently. So a program never acts on anything older than that.
 */
export class FileCache {
  /** What `stat` gave, and what `lstat` gave. A listing fills both. */
  readonly followed = new Map<string, FileFacts | SystemError>();
  readonly unfollowed = new Map<string, FileFacts | SystemError>();
  readonly listings = new Map<string, CallResult<'list'>>();
  /** Files that came along with a neighbour. */
  readonly lent = new Map<string, SmallFile>();
  cwd: string | undefined;
  /** Goes up when the maps are emptied. */
  generation = 0;
  /** Goes up when the content of any open file may have changed, other than by the program's own `write`. */
  contentGeneration = 0;
  readonly #kernel: Connection;
  /** How many files had to be asked for since the maps were emptied. */
  #misses = 0;
  #lentBytes = 0;
  #holdsLoans = false;

  constructor(kernel: Connection) {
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
    // What is under /dev and /proc depends on the descriptors, which change without any file changing.
    if (/^\/(dev|proc)\//.test(path) || this.followed.size + this.unfollowed.size > MAX_FACTS) return;
    (follow ? this.followed : this.unfollowed).set(path, facts);
    if (!follow && 'type' in facts && facts.type !== 'symlink') this.followed.set(path, facts);
  }

  /** How many neighbours to ask for with a file. It grows with each file that the program has to ask for. */
  neighboursFor(path: string): number {
    if (this.#kernel.view || path.startsWith('/dev/')) return 0;
    if (this.#lentBytes > MAX_LENT_BYTES) this.dropNames();
    if (this.#holdsLoans && this.lent.size === 0) this.#kernel.post('returnLent');
    this.#holdsLoans = this.lent.size > 0;
    return ++this.#misses <= FREE_MISSES ? 0 : Math.min(4 ** (this.#misses - FREE_MISSES), MAX_NEIGHBOURS);
  }

  keepNeighbours(path: string, neighbours: Neighbours): void {
    const directory = path.slice(0, path.lastIndexOf('/') + 1);
    for (const [name, file] of unpackNeighbours(neighbours)) {
      this.lent.set(directory + name, file);
      this.#lentBytes += file.bytes.length;
      this.#holdsLoans = true;
    }
  }

  /** For after the program's own `write`, which leaves other open files as they were. */
  dropNames(): void {
    this.generation++;
    this.#lentBytes = 0;
    this.#misses = 0;
    for (const map of [this.followed, this.unfollowed, this.listings, this.lent]) if (map.size > 0) map.clear();
  }

  dropAll(): void {
    this.contentGeneration++;
    this.cwd = undefined;
    this.dropNames();
  }
}
