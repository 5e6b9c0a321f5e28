import type { Inode } from '../fs/inode.ts';
import type { OpenFile } from './open-file.ts';
import { WaitQueue } from './task.ts';

export type LockKind = 'shared' | 'exclusive' | 'none';

/** The bytes from `start` up to `end`, which is not included. */
export interface LockRange {
  readonly kind: LockKind;
  readonly start: number;
  readonly end: number;
}

interface Lock<Owner> extends LockRange {
  readonly owner: Owner;
}

/** The advisory locks on one inode. */
export class Locks<Owner> {
  readonly released = new WaitQueue();
  #held: Lock<Owner>[] = [];

  /** A lock of someone else's that is in the way. */
  conflict(owner: Owner, { kind, start, end }: LockRange): Lock<Owner> | undefined {
    if (kind === 'none') return undefined;
    return this.#held.find(
      (lock) =>
        lock.owner !== owner && lock.start < end && start < lock.end && (kind === 'exclusive' || lock.kind !== kind),
    );
  }

  /** Replaces what the owner holds in a range, unless that conflicts. Says whether it did. */
  set(owner: Owner, range: LockRange): boolean {
    if (this.conflict(owner, range)) return false;
    const outsideRange = (lock: Lock<Owner>): Lock<Owner>[] => [
      { ...lock, end: Math.min(lock.end, range.start) },
      { ...lock, start: Math.max(lock.start, range.end) },
    ];
    this.#held = this.#held
      .flatMap((lock) => (lock.owner === owner ? outsideRange(lock) : lock))
      .filter(({ start, end }) => start < end);
    if (range.kind !== 'none') this.#held.push({ ...range, owner });
    this.released.wakeAll();
    return true;
  }

  releaseAll(owner: Owner): void {
    this.set(owner, { kind: 'none', start: 0, end: Infinity });
  }
}

function perInode<Owner>(): (inode: Inode) => Locks<Owner> {
  const all = new WeakMap<Inode, Locks<Owner>>();
  return (inode) => {
    const locks = all.get(inode) ?? new Locks<Owner>();
    all.set(inode, locks);
    return locks;
  };
}

/** The locks of `fcntl`, by the id of the process that holds them. As on Linux, they ignore those of `flock`. */
export const recordLocksOn = perInode<number>();

/** The locks of `flock`. Each belongs to an open file, and goes when that closes. */
export const fileLocksOn = perInode<OpenFile>();

const everLocked = new WeakSet<OpenFile>();

/** Takes or gives up the `flock` of an open file, and says whether it could. */
export function tryFileLock(file: OpenFile, kind: LockKind): boolean {
  const locks = fileLocksOn(file.inode);
  // Give up the old lock first. Otherwise two holders of a shared lock that both ask for an exclusive one would wait
  // for each other forever.
  if (locks.conflict(file, { kind, start: 0, end: Infinity })) locks.releaseAll(file);
  if (!everLocked.has(file)) file.onClose(() => locks.releaseAll(file));
  everLocked.add(file);
  return locks.set(file, { kind, start: 0, end: Infinity });
}
