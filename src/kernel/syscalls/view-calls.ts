// The system calls for a program that cannot wait for answers while it runs, and so reads a view of the files.
import { ChangeTracker } from '../../fs/change-set.ts';
import { SystemError } from '../../fs/errors.ts';
import type { Inode } from '../../fs/inode.ts';
import type { FileTree, Quota } from '../../fs/tree.ts';
import { ChangePacker, type PackedChanges } from '../../fs/wire.ts';
import { compactBytes, concatBytes } from '../../text/bytes.ts';
import type { LockRange } from '../locks.ts';
import { RegularFile } from '../open-file.ts';
import { PARK, type Task } from '../task.ts';
import type { Caller } from './caller.ts';
import { tryRecordLock } from './lock-calls.ts';

/** The most that is read from a pipe for a program that has not asked for any yet. */
const UNASKED_BYTES = 16 * 2 ** 20;
/** How long a pipe may stay empty before such a program starts without the rest. */
const UNASKED_PATIENCE_MS = 2;

export interface ViewUpdate {
  readonly changes: PackedChanges;
  readonly quota: Quota;
  /** The names in /usr/bin, which no change set holds. */
  readonly programs: readonly string[];
  /** Empty where the directory has been removed. */
  readonly cwd: string;
  /** The regular files that the process has open. */
  readonly openFiles: readonly (readonly [fd: number, ino: number, position: number])[];
}

/** Follows the files for one worker's view. */
export class ViewFeed {
  readonly #tree: FileTree;
  readonly #tracker: ChangeTracker;
  readonly #packer = new ChangePacker();
  /** The tree's time when the view was last known to match it. */
  #matchedAt = 0;
  /** The periods since the last update in which other processes changed files. */
  #othersWorked: (readonly [from: number, to: number])[] = [];

  constructor(tree: FileTree) {
    this.#tree = tree;
    this.#tracker = new ChangeTracker(tree);
  }

  update(resend: readonly number[]): PackedChanges {
    this.#othersWorked = [];
    return this.#packer.pack(this.#tracker.take(resend));
  }

  /** Says that other processes have changed files since the program's last call. */
  noteOthersWork(): void {
    this.#othersWorked.push([this.#matchedAt, this.#tree.now()]);
  }

  /** Says that a call of the program's has ended. Its view has the effect of that too. */
  noteOwnWork(): void {
    this.#matchedAt = this.#tree.now();
  }

  /** Whether the view holds the last change to a file. */
  isCurrent({ ctimeMs }: Inode): boolean {
    return !this.#othersWorked.some(([from, to]) => from < ctimeMs && ctimeMs < to);
  }

  stop(): void {
    this.#tracker.stop();
  }
}

const regularFiles = ({ fds }: Caller): (readonly [number, RegularFile])[] =>
  fds.entries().flatMap(([fd, file]) => (file instanceof RegularFile ? [[fd, file] as const] : []));

export const VIEW_CALLS = {
  /** All that changed since the last update, and also the inodes that the program has changed in its view. */
  updateView(caller: Caller, changedInView: readonly number[]): ViewUpdate {
    const { channel, fs } = caller;
    const { fileBytes, fileCount } = fs.tree.quota;
    channel.viewFeed ??= new ViewFeed(fs.tree);
    return {
      changes: channel.viewFeed.update(changedInView),
      quota: { fileBytes, fileCount },
      programs: fs.find('/usr/bin') ? fs.readdir('/usr/bin') : [],
      cwd: fs.cwd.removed ? '' : fs.getcwd(),
      openFiles: regularFiles(caller).map(([fd, { node, position }]) => [fd, node.ino, position] as const),
    };
  },

  /** Reads what a stream has ready, or with `whole` all that it will ever give. `unread` gives back what is not used. */
  *readAhead(
    { fds, proc, lastReads }: Caller,
    fd: number,
    whole: boolean,
  ): Task<{ bytes: Uint8Array; ended: boolean }> {
    const file = fds.get(fd);
    const blocks: Uint8Array[] = [];
    let size = 0;
    let ended = false;
    for (let lastHeard = performance.now(); !ended && (whole || size < UNASKED_BYTES); ) {
      const block = file.read(UNASKED_BYTES);
      if (block) {
        size += block.length;
        proc.checkRoom(size);
        blocks.push(block);
        ended = block.length === 0;
        lastHeard = performance.now();
      } else if (!whole && performance.now() - lastHeard >= UNASKED_PATIENCE_MS) break;
      else {
        file.changed.add(proc);
        if (whole) yield PARK;
        else yield* proc.parkUntil(lastHeard + UNASKED_PATIENCE_MS);
      }
    }
    const bytes = compactBytes(concatBytes(blocks));
    lastReads.set(fd, bytes);
    return { bytes, ended };
  },

  /**
   * Takes a lock that the program, SQLite in practice, already acts on. It fails unless the lock is free and the
   * program's open files are as its view shows them. The program is then ended before any of its later calls is served.
   */
  claimRange(caller: Caller, fd: number, range: LockRange): void {
    const isCurrent = regularFiles(caller).every(
      ([open, { node }]) => open <= 2 || caller.channel.viewFeed?.isCurrent(node),
    );
    if ((!isCurrent && range.kind !== 'none') || !tryRecordLock(caller, fd, range))
      throw new SystemError('EAGAIN', undefined, 'another process is using the same database');
  },
};
