// The system calls for a program that cannot wait for answers while it runs, and so reads a view of the files.
import { SystemError } from '../../fs/errors.ts';
import { compactBytes, concatBytes } from '../../text/bytes.ts';
import { withContents } from '../contents.ts';
import type { LockRange } from '../locks.ts';
import { RegularFile } from '../open-file.ts';
import { PARK, type Task } from '../task.ts';
import type { Caller } from './caller.ts';
import { tryRecordLock } from './lock-calls.ts';
import type { TreeUpdate, ViewState } from './view-feed.ts';

/** The most that is read from a pipe for a program that has not asked for any yet. */
const UNASKED_BYTES = 16 * 2 ** 20;
/** A program that has not asked for input starts once its pipe has been empty for this long. */
const UNASKED_PATIENCE_MS = 2;

export interface ViewUpdate extends TreeUpdate {
  /** The names in /usr/bin, which no change set holds. */
  readonly programs: readonly string[];
  /** Empty where the directory has been removed. */
  readonly cwd: string;
  /** The regular files that the process has open. */
  readonly openFiles: readonly (readonly [fd: number, ino: number, position: number])[];
}

/** How long `readAhead` waits: not at all, for the first bytes, or for the end. */
export type ReadAheadExtent = 'ready' | 'some' | 'all';

const regularFiles = ({ fds }: Caller): (readonly [number, RegularFile])[] =>
  fds.entries().flatMap(([fd, file]) => (file instanceof RegularFile ? [[fd, file] as const] : []));

export function updateView(caller: Caller, state: ViewState, mayUseBlobs: boolean): ViewUpdate {
  const { views, fs } = caller;
  return {
    ...views.followFiles(fs.tree).update(state, mayUseBlobs),
    programs: fs.find('/usr/bin') ? fs.readdir('/usr/bin') : [],
    cwd: fs.cwd.removed ? '' : fs.getcwd(),
    openFiles: regularFiles(caller).map(([fd, { node, position }]) => [fd, node.ino, position] as const),
  };
}

export const VIEW_CALLS = {
  /** All that changed since the last update, and also the inodes that the program has changed in its view. */
  updateView: (caller: Caller, state: ViewState): ViewUpdate => updateView(caller, state, true),

  /** A part of a mounted file whose content the view does not have. */
  *readMounted({ fs, proc }: Caller, ino: number, position: number, max: number): Task<Uint8Array> {
    const inode = fs.tree.inodes.get(ino);
    if (inode?.type !== 'file') throw new SystemError('EIO', undefined, 'the mounted folder no longer has it');
    return compactBytes(yield* withContents(proc, () => inode.content.read(position, max)));
  },

  /** Reads a stream for a program that will take the bytes from its view. `unread` gives back what is not used. */
  *readAhead(
    { fds, proc, lastReads }: Caller,
    fd: number,
    extent: ReadAheadExtent,
  ): Task<{ bytes: Uint8Array; ended: boolean }> {
    const file = fds.get(fd);
    const whole = extent === 'all';
    const blocks: Uint8Array[] = [];
    let size = 0;
    let ended = false;
    for (let lastHeard = performance.now(); !ended && (whole || size < UNASKED_BYTES); ) {
      const block = file.read(UNASKED_BYTES);
      const isPatient = whole || (extent === 'some' && size === 0);
      if (block) {
        size += block.length;
        proc.checkRoom(size);
        blocks.push(block);
        ended = block.length === 0;
        lastHeard = performance.now();
      } else if (!isPatient && performance.now() - lastHeard >= UNASKED_PATIENCE_MS) break;
      else {
        file.changed.add(proc);
        try {
          if (isPatient) yield PARK;
          else yield* proc.parkUntil(lastHeard + UNASKED_PATIENCE_MS);
        } catch (error) {
          // A signal has ended the wait. What was read must not be lost.
          if (size === 0) throw error;
          break;
        }
      }
    }
    const bytes = compactBytes(concatBytes(blocks));
    lastReads.set(fd, bytes);
    return { bytes, ended };
  },

  /**
   * Takes a lock that the program, SQLite in practice, has already assumed it holds. Fails if the lock is taken or if
   * another process has changed one of the program's open files. The program is then ended before any later call is
   * served.
   */
  claimRange(caller: Caller, fd: number, range: LockRange): void {
    const isCurrent = regularFiles(caller).every(
      ([open, { node }]) => open <= 2 || caller.views.viewFeed?.isCurrent(node),
    );
    if ((!isCurrent && range.kind !== 'none') || !tryRecordLock(caller, fd, range))
      throw new SystemError('EAGAIN', undefined, 'another process is using the same database');
  },
};
