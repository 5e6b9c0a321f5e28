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

/** One author's unbroken run of changes to an inode. The times count change sets. */
export interface Edit {
  readonly author: string | undefined;
  readonly before: InodeRecord | undefined;
  readonly startedAt: number;
  after: InodeRecord | undefined;
  endedAt: number;
}

/** The edits of each inode, oldest first. */
export type History = Map<number, Edit[]>;

interface Stage {
  readonly id: number;
  /** What happened between this checkpoint and the next. */
  readonly history: History;
  bytes: number;
}

const RECORD_BYTES = 200;

/** Checkpoints as an undo log: making one is free, and keeping one costs what has changed since. */
export class Checkpoints {
  readonly #replica: Replica;
  readonly #limits: CheckpointLimits;
  readonly #stages: Stage[] = [];
  #nextId = 1;
  #clock = 0;

  constructor(replica: Replica, limits: CheckpointLimits) {
    this.#replica = replica;
    this.#limits = limits;
  }

  create(): Checkpoint {
    const last = this.#stages.at(-1);
    if (last?.history.size === 0) return { id: last.id };
    this.#stages.push({ id: this.#nextId, history: new Map(), bytes: 0 });
    this.#trim();
    return { id: this.#nextId++ };
  }

  note(replaced: Replaced, author: string | undefined): void {
    const stage = this.#stages.at(-1);
    if (!stage) return;
    const now = ++this.#clock;
    for (const [ino, before] of replaced) {
      const after = this.#replica.records.get(ino);
      const edits = stage.history.get(ino) ?? [];
      const last = edits.at(-1);
      if (last && last.author === author) {
        last.after = after;
        last.endedAt = now;
      } else {
        edits.push({ author, before, after, startedAt: now, endedAt: now });
        stage.bytes += RECORD_BYTES;
      }
      const cameAndWent = edits.length === 1 && !edits[0].before && !after;
      if (cameAndWent) stage.history.delete(ino);
      else stage.history.set(ino, edits);
      const kept = new Set(after?.chunks);
      for (const chunk of before?.chunks ?? []) if (!kept.has(chunk)) stage.bytes += chunk.bytes.length;
    }
    this.#trim();
  }

  /** What happened from one checkpoint to a later one, or to now. */
  historyBetween(from: Checkpoint, to?: Checkpoint): History {
    const history: History = new Map();
    for (const stage of this.#stages.slice(this.#indexOf(from), to && this.#indexOf(to))) {
      for (const [ino, edits] of stage.history) history.set(ino, history.get(ino)?.concat(edits) ?? edits);
    }
    return history;
  }

  /** How the records at a checkpoint differ from the present ones. */
  recordsAt(checkpoint: Checkpoint): Replaced {
    return new Map([...this.historyBetween(checkpoint)].map(([ino, [{ before }]]) => [ino, before]));
  }

  #indexOf(checkpoint: Checkpoint): number {
    const index = this.#stages.findIndex(({ id }) => id === checkpoint?.id);
    if (index >= 0) return index;
    if (!(checkpoint?.id > 0 && checkpoint.id < this.#nextId))
      throw new TypeError('checkpoint must come from checkpoint() of this sandbox');
    throw new Error(
      `Checkpoint ${checkpoint.id} was dropped to stay within limits.checkpoints and limits.checkpointBytes.`,
    );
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

/** The change set that gives each inode its record, and removes those that have none. */
export const changeSetOf = (records: Replaced): ChangeSet => ({
  changed: [...records.values()].filter((record) => record !== undefined),
  removed: [...records.keys()].filter((ino) => !records.get(ino)),
});
