// Records what each author did to the files. Changes without an author are not recorded: they show as a gap between one
// edit's `after` and the next edit's `before`, or the present record. If the journal misses a change, undo therefore
// leaves that file alone.
import type { InodeRecord } from '../../fs/change-set.ts';
import { isSameVersion } from './file-changes.ts';
import type { Replaced, Replica } from './replica.ts';

/** One author's changes to an inode, with nobody else's in between. `startedAt` and `endedAt` count change sets. */
export interface InodeEdit {
  readonly before: InodeRecord | undefined;
  readonly startedAt: number;
  after: InodeRecord | undefined;
  endedAt: number;
}

/** What one author did between one checkpoint and the next. */
export interface JournalEntry {
  readonly author: string;
  readonly checkpoint: number;
  /** Whatever has a later change time than this was changed after the entry began. */
  readonly beganAtMs: number;
  /** By inode number, oldest first. */
  readonly edits: Map<number, InodeEdit[]>;
  /** The memory that only the journal keeps in use. */
  bytes: number;
}

export const RECORD_BYTES = 200;
const MAX_ENTRIES = 1000;
/** Two jobs that take turns at one file would add edits without end. */
const MAX_EDITS_OF_INODE = 32;

/** How many bytes of the version `held` a file stopped using when it went from `before` to `after`. */
export function bytesDropped(
  held: InodeRecord | undefined,
  before: InodeRecord | undefined,
  after: InodeRecord | undefined,
): number {
  if (!held?.chunks || !before?.chunks) return 0;
  const heldChunks = new Set(held.chunks);
  const kept = new Set(after?.chunks);
  return before.chunks.reduce((sum, one) => sum + (heldChunks.has(one) && !kept.has(one) ? one.bytes.length : 0), 0);
}

export class Journal {
  /** Oldest first. */
  readonly entries: JournalEntry[] = [];
  /** Entries of this checkpoint and of earlier ones have been dropped. */
  droppedUpTo = 0;
  /** Hears of an entry that has grown. */
  onChange = (_entry: JournalEntry): void => {};
  readonly #replica: Replica;
  readonly #maxBytes: number;
  /**
   * For each record, the entry that has it as an `after`. Once the record is replaced, its bytes count against that
   * entry.
   */
  readonly #holders = new WeakMap<InodeRecord, JournalEntry>();
  #clock = 0;
  #newestCtimeMs = 0;

  constructor(replica: Replica, maxBytes: number) {
    this.#replica = replica;
    this.#maxBytes = maxBytes;
  }

  /** Starts from the entries of an earlier visit. */
  resume(entries: readonly JournalEntry[], droppedUpTo: number): void {
    this.entries.push(...entries);
    this.droppedUpTo = droppedUpTo;
    this.#noteTimes(this.#replica.records.keys());
    for (const [ino, edits] of entries.flatMap((entry) => [...entry.edits])) {
      this.#replica.reserveIno(ino);
      for (const { endedAt } of edits) this.#clock = Math.max(this.#clock, endedAt);
    }
  }

  note(replaced: Replaced, author: string | undefined, checkpoint: number): void {
    const entry = author === undefined ? undefined : this.#entryOf(author, checkpoint);
    this.#clock++;
    this.#noteTimes(replaced.keys());
    for (const [ino, before] of replaced) {
      const after = this.#replica.records.get(ino);
      // A directory gets new times whenever anyone adds a file to it.
      if (before?.type === 'directory' && isSameVersion(before, after)) continue;
      const holder = before && this.#holders.get(before);
      if (holder && !entry) holder.bytes += bytesDropped(before, before, after);
      if (entry) this.#add(entry, ino, before, after);
    }
    this.#trim(checkpoint);
    if (entry) this.onChange(entry);
  }

  #entryOf(author: string, checkpoint: number): JournalEntry {
    let entry = this.entries.findLast((one) => one.checkpoint === checkpoint && one.author === author);
    if (!entry) {
      entry = { author, checkpoint, beganAtMs: this.#newestCtimeMs, edits: new Map(), bytes: 0 };
      this.entries.push(entry);
    }
    return entry;
  }

  #add(entry: JournalEntry, ino: number, before: InodeRecord | undefined, after: InodeRecord | undefined): void {
    const edits = entry.edits.get(ino) ?? [];
    let edit = edits.at(-1);
    // A directory's removal is an edit of its own, so that it can come back for what others had put into it.
    if (!edit || edit.after !== before || (before?.type === 'directory' && !after)) {
      edit = { before, after, startedAt: this.#clock, endedAt: this.#clock };
      edits.push(edit);
      if (edits.length > MAX_EDITS_OF_INODE) edits.splice(1, 1);
      else entry.bytes += RECORD_BYTES;
    }
    edit.after = after;
    edit.endedAt = this.#clock;
    if (edits.length < MAX_EDITS_OF_INODE) entry.bytes += bytesDropped(edit.before, before, after);
    if (after) this.#holders.set(after, entry);
    const cameAndWent = edits.length === 1 && !edit.before && !after;
    if (cameAndWent) {
      entry.edits.delete(ino);
      entry.bytes -= RECORD_BYTES;
    } else entry.edits.set(ino, edits);
  }

  #noteTimes(inos: Iterable<number>): void {
    for (const ino of inos)
      this.#newestCtimeMs = Math.max(this.#newestCtimeMs, this.#replica.records.get(ino)?.ctimeMs ?? 0);
  }

  /** The entries of the newest checkpoint always stay. */
  #trim(newest: number): void {
    const { entries } = this;
    let bytes = entries.reduce((sum, entry) => sum + entry.bytes, 0);
    while ((bytes > this.#maxBytes || entries.length > MAX_ENTRIES) && entries[0].checkpoint < newest) {
      bytes -= entries[0].bytes;
      this.droppedUpTo = Math.max(this.droppedUpTo, entries[0].checkpoint);
      entries.shift();
    }
  }
}
