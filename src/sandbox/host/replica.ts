import type { ChangeSet, InodeRecord } from '../../fs/change-set.ts';

/** By inode number, the record from before a change. It is `undefined` for an inode that did not exist. */
export type Replaced = Map<number, InodeRecord | undefined>;

/** The host's copy of the files. It outlives any worker, and is what checkpoints, snapshots and saves are made of. */
export class Replica {
  readonly records = new Map<number, InodeRecord>();
  /** The highest inode number ever seen. A checkpoint may still hold one that is gone from the files. */
  lastIno = 0;

  get whole(): ChangeSet {
    return { changed: [...this.records.values()], removed: [] };
  }

  apply({ changed, removed }: ChangeSet): Replaced {
    const replaced: Replaced = new Map();
    for (const ino of removed) {
      replaced.set(ino, this.records.get(ino));
      this.records.delete(ino);
    }
    for (const record of changed) {
      replaced.set(record.ino, this.records.get(record.ino));
      this.records.set(record.ino, record);
      this.reserveIno(record.ino);
    }
    return replaced;
  }

  /** Keeps the next engine from giving this number to a new inode. */
  reserveIno(ino: number): void {
    // Work from older versions can have inode numbers far above the engine's range, which must not push the counter
    // there.
    if (ino < 2 ** 31) this.lastIno = Math.max(this.lastIno, ino);
  }
}
