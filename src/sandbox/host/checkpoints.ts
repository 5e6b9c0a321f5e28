import type { ChangeSet, InodeRecord } from '../../fs/change-set.ts';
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

interface Stage {
  readonly id: number;
  /** What was replaced between this checkpoint and the next. */
  readonly replaced: Replaced;
  bytes: number;
}

const RECORD_BYTES = 200;

/** Checkpoints as an undo log: making one is free, and keeping one costs what has changed since. */
export class Checkpoints {
  readonly #replica: Replica;
  readonly #limits: CheckpointLimits;
  readonly #stages: Stage[] = [];
  #nextId = 1;

  constructor(replica: Replica, limits: CheckpointLimits) {
    this.#replica = replica;
    this.#limits = limits;
  }

  create(): Checkpoint {
    const last = this.#stages.at(-1);
    if (last?.replaced.size === 0) return { id: last.id };
    this.#stages.push({ id: this.#nextId, replaced: new Map(), bytes: 0 });
    this.#trim();
    return { id: this.#nextId++ };
  }

  note(replaced: Replaced): void {
    const stage = this.#stages.at(-1);
    if (!stage) return;
    for (const [ino, record] of replaced) {
      const now = this.#replica.records.get(ino);
      if (!stage.replaced.has(ino)) {
        stage.replaced.set(ino, record);
        stage.bytes += RECORD_BYTES;
      } else if (!now && !stage.replaced.get(ino)) stage.replaced.delete(ino);
      const kept = new Set(now?.chunks);
      for (const chunk of record?.chunks ?? []) if (!kept.has(chunk)) stage.bytes += chunk.bytes.length;
    }
    this.#trim();
  }

  /** How the records at a checkpoint differ from the present ones. */
  recordsAt(checkpoint: Checkpoint): Replaced {
    const index = this.#stages.findIndex(({ id }) => id === checkpoint?.id);
    if (index < 0) {
      if (!(checkpoint?.id > 0 && checkpoint.id < this.#nextId))
        throw new TypeError('checkpoint must come from checkpoint() of this sandbox');
      throw new Error(
        `Checkpoint ${checkpoint.id} was dropped to stay within limits.checkpoints and limits.checkpointBytes.`,
      );
    }
    return new Map(
      this.#stages
        .slice(index)
        .reverse()
        .flatMap(({ replaced }) => [...replaced]),
    );
  }

  changesBackTo(checkpoint: Checkpoint): ChangeSet {
    const records = [...this.recordsAt(checkpoint)];
    return {
      changed: records.map(([, record]) => record).filter((record): record is InodeRecord => record !== undefined),
      removed: records.filter(([, record]) => !record).map(([ino]) => ino),
    };
  }

  /** The newest checkpoint always stays: it can hold no more than the files once did. */
  #trim(): void {
    const stages = this.#stages;
    let bytes = stages.reduce((sum, stage) => sum + stage.bytes, 0);
    while (stages.length > 1 && (stages.length > this.#limits.checkpoints || bytes > this.#limits.checkpointBytes)) {
      bytes -= stages.shift()?.bytes ?? 0;
    }
  }
}
