import type { ChangeSet } from '../../fs/change-set.ts';
import { bytesDropped, Journal, RECORD_BYTES } from './journal.ts';
import type { Replaced, Replica } from './replica.ts';

/** A state of the files to compare with or go back to. It is plain data, valid in the sandbox that made it. */
export interface Checkpoint {
  readonly id: number;
}

export interface CheckpointLimits {
  /** The most checkpoints kept. */
  readonly checkpoints: number;
  /** The most bytes of replaced contents kept for them. */
  readonly checkpointBytes: number;
}

/** One state of the files. The checkpoints from `firstId` up to the next stage's all stand for it. */
interface Stage {
  readonly firstId: number;
  /** What was replaced between this state and the next. */
  readonly replaced: Replaced;
  bytes: number;
}

/**
 * Keeps checkpoints as an undo log. Making a checkpoint copies nothing, and keeping it holds only what has been
 * replaced since.
 */
export class Checkpoints {
  readonly journal: Journal;
  /** The id of the newest checkpoint. Ids count up. */
  latestId = 0;
  onCreate = (): void => {};
  readonly #replica: Replica;
  readonly #limits: CheckpointLimits;
  readonly #stages: Stage[] = [];

  constructor(replica: Replica, limits: CheckpointLimits) {
    this.#replica = replica;
    this.#limits = limits;
    this.journal = new Journal(replica, limits.checkpointBytes);
  }

  create(): Checkpoint {
    const id = ++this.latestId;
    if (this.#stages.at(-1)?.replaced.size !== 0) this.#stages.push({ firstId: id, replaced: new Map(), bytes: 0 });
    this.#trim();
    this.onCreate();
    return { id };
  }

  /** Call this after each change set that the replica has taken. */
  note(replaced: Replaced, author: string | undefined): void {
    const stage = this.#stages.at(-1);
    this.journal.note(replaced, stage && author, this.latestId);
    if (!stage) return;
    for (const [ino, before] of replaced) {
      const after = this.#replica.records.get(ino);
      if (!stage.replaced.has(ino)) {
        stage.replaced.set(ino, before);
        stage.bytes += RECORD_BYTES;
      }
      const atCheckpoint = stage.replaced.get(ino);
      stage.bytes += bytesDropped(atCheckpoint, before, after);
      if (!atCheckpoint && !after) {
        stage.replaced.delete(ino);
        stage.bytes -= RECORD_BYTES;
      }
    }
    this.#trim();
  }

  /** Throws unless the checkpoint is one of this sandbox's. */
  idOf(checkpoint: Checkpoint): number {
    if (checkpoint?.id > 0 && checkpoint.id <= this.latestId) return checkpoint.id;
    throw new TypeError('checkpoint must come from checkpoint() of this sandbox');
  }

  /** Whether the whole state at a checkpoint is still known. */
  has(checkpoint: Checkpoint): boolean {
    return this.idOf(checkpoint) >= this.#stages[0]?.firstId;
  }

  /** How the records at a checkpoint differ from the present ones. */
  recordsAt(checkpoint: Checkpoint): Replaced {
    if (!this.has(checkpoint)) {
      throw new Error(
        `Checkpoint ${checkpoint.id} was dropped, by a reload or to stay within limits.checkpoints and limits.checkpointBytes.`,
      );
    }
    const since = this.#stages.slice(this.#stages.findLastIndex(({ firstId }) => firstId <= checkpoint.id));
    return new Map(since.reverse().flatMap(({ replaced }) => [...replaced]));
  }

  /**
   * Drops the oldest checkpoints until the limits hold. The newest always stays, since it holds no more than the files
   * once did.
   */
  #trim(): void {
    const stages = this.#stages;
    let bytes = stages.reduce((sum, stage) => sum + stage.bytes, 0);
    while (stages.length > 1 && (stages.length > this.#limits.checkpoints || bytes > this.#limits.checkpointBytes)) {
      bytes -= stages.shift()?.bytes ?? 0;
    }
  }
}

/** The change set that gives each inode its record, and removes those that have none. */
export const changeSetOf = (records: Replaced): ChangeSet => ({
  changed: [...records.values()].filter((record) => record !== undefined),
  removed: [...records.keys()].filter((ino) => !records.get(ino)),
});
