// Picks the changes of some authors out of the journal.
import { isByAuthors } from '../protocol.ts';
import type { Checkpoint, Checkpoints } from './checkpoints.ts';
import { compareStates, type RecordChange } from './file-changes.ts';
import type { InodeEdit, JournalEntry } from './journal.ts';
import type { Replaced, Replica } from './replica.ts';

export interface OwnEdit extends InodeEdit, Pick<JournalEntry, 'beganAtMs'> {}

/** By inode number, oldest first. */
export type OwnEdits = Map<number, OwnEdit[]>;

/** What some authors did from one checkpoint to a later one, or to now. */
export function ownEdits(
  checkpoints: Checkpoints,
  authors: readonly string[],
  from: Checkpoint,
  to?: Checkpoint,
): OwnEdits {
  const [first, end] = [checkpoints.idOf(from), to ? checkpoints.idOf(to) : Infinity];
  if (first <= checkpoints.journal.droppedUpTo)
    throw new Error(
      'The changes since that point are no longer kept: they were too many or too large, or another tab took over.',
    );
  const own: OwnEdits = new Map();
  for (const { author, checkpoint, beganAtMs, edits } of checkpoints.journal.entries) {
    if (checkpoint < first || checkpoint >= end || !isByAuthors(author, authors)) continue;
    for (const [ino, more] of edits)
      own.set(ino, [...(own.get(ino) ?? []), ...more.map((edit) => ({ ...edit, beganAtMs }))]);
  }
  for (const edits of own.values()) edits.sort((a, b) => a.startedAt - b.startedAt);
  return own;
}

/** The authors' changes by path, each from before their first edit to after their last. */
export function diffOfAuthors(
  replica: Replica,
  checkpoints: Checkpoints,
  authors: readonly string[],
  from: Checkpoint,
  to?: Checkpoint,
): RecordChange[] {
  const own = ownEdits(checkpoints, authors, from, to);
  const rest: Replaced = to && checkpoints.has(to) ? checkpoints.recordsAt(to) : new Map();
  // A directory that someone else has removed is still needed, to spell the paths that were in it.
  for (const [ino, record] of checkpoints.has(from) ? checkpoints.recordsAt(from) : []) {
    const atEnd = rest.has(ino) ? rest.get(ino) : replica.records.get(ino);
    if (!atEnd && record?.type === 'directory') rest.set(ino, record);
  }
  const [before, after] = [new Map(rest), new Map(rest)];
  for (const [ino, edits] of own) {
    before.set(ino, edits[0].before);
    after.set(ino, edits.at(-1)?.after);
  }
  return compareStates(replica, before, after, own.keys());
}
