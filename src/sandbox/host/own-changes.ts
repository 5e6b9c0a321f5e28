// Picks the changes of some authors out of the history, to show them or to take them back.
import type { InodeRecord } from '../../fs/change-set.ts';
import { ROOT_INO } from '../../fs/inode.ts';
import type { Edit, History } from './checkpoints.ts';
import { compareStates, isSameFile, type RecordChange } from './file-changes.ts';
import type { Replaced, Replica } from './replica.ts';

/** What the chosen authors did to one inode, from their first edit to their last. */
interface OwnChange extends Pick<Edit, 'before' | 'after' | 'startedAt'> {
  /** Someone else has changed the inode since their first edit. */
  readonly isShared: boolean;
}

export interface UndoPlan {
  /** The record that each inode goes back to; nothing for one that is removed. */
  readonly records: Replaced;
  /** The paths that stay as they are, because someone else has changed them since. */
  readonly kept: readonly string[];
}

const linkKeys = (record: InodeRecord | undefined): string[] => record?.links.map((link) => link.join('/')) ?? [];

/** New times alone are no change: a directory gets them whenever anyone adds a file to it. */
const changesSomething = ({ before, after }: Pick<Edit, 'before' | 'after'>): boolean =>
  before && after ? !isSameFile(before, after) || String(before.links) !== String(after.links) : before !== after;

function ownChanges(history: History, authors: readonly string[]): Map<number, OwnChange> {
  const isOwn = ({ author }: Edit): boolean => author !== undefined && authors.includes(author);
  const changes = new Map<number, OwnChange>();
  for (const [ino, allEdits] of history) {
    const edits = allEdits.filter(changesSomething);
    const first = edits.findIndex(isOwn);
    if (first < 0) continue;
    const { before, startedAt } = edits[first];
    const { after } = edits.findLast(isOwn) as Edit;
    const change = { before, after, startedAt, isShared: !edits.slice(first).every(isOwn) };
    if (changesSomething(change)) changes.set(ino, change);
  }
  return changes;
}

/** The authors' changes by path. `end` says how the records at the end of the history differ from the replica's. */
export function diffOfAuthors(
  replica: Replica,
  history: History,
  end: Replaced,
  authors: readonly string[],
): RecordChange[] {
  return describe(replica, history, end, ownChanges(history, authors));
}

function describe(replica: Replica, history: History, end: Replaced, own: Map<number, OwnChange>): RecordChange[] {
  // A directory that someone else has removed is still needed, to spell the paths that were in it.
  const others: Replaced = new Map(end);
  for (const [ino, edits] of history) {
    const { before, after } = edits.at(-1) as Edit;
    if (!after && before?.type === 'directory') others.set(ino, before);
  }
  const side = (field: 'before' | 'after'): Replaced =>
    new Map([...others, ...[...own].map(([ino, change]) => [ino, change[field]] as const)]);
  return compareStates(replica, side('before'), side('after'), own.keys());
}

/** When each name in a directory was last touched by someone else. */
function namesOfOthers(history: History, authors: readonly string[]): Map<string, number> {
  const touched = new Map<string, number>();
  for (const edit of [...history.values()].flat()) {
    if ((edit.author !== undefined && authors.includes(edit.author)) || !changesSomething(edit)) continue;
    for (const key of [...linkKeys(edit.before), ...linkKeys(edit.after)])
      touched.set(key, Math.max(touched.get(key) ?? 0, edit.endedAt));
  }
  return touched;
}

/** Works out how to take back the authors' changes without losing anything that others did. */
export function planUndo(replica: Replica, history: History, authors: readonly string[]): UndoPlan {
  const undone = ownChanges(history, authors);
  const kept = new Map<number, OwnChange>();
  const touched = namesOfOthers(history, authors);
  const recordAfterUndo = (ino: number): InodeRecord | undefined =>
    undone.has(ino) ? undone.get(ino)?.before : replica.records.get(ino);

  function leadsToRoot(ino: number): boolean {
    const seen = new Set<number>();
    let at: number | undefined = ino;
    for (; at !== undefined && at !== ROOT_INO && !seen.has(at); at = recordAfterUndo(at)?.links[0]?.[0]) seen.add(at);
    return at === ROOT_INO;
  }

  // Keeping one file can force another to stay, such as its directory, so this repeats until nothing more does.
  for (let keptCount = -1; keptCount < kept.size; ) {
    keptCount = kept.size;
    const staying = [...replica.records.values()].filter(({ ino }) => !undone.has(ino));
    const parentsInUse = new Set(staying.flatMap(({ links }) => links.map(([parent]) => parent)));
    for (const [ino, change] of undone) {
      const { before, after, startedAt, isShared } = change;
      const keys = [...linkKeys(before), ...linkKeys(after)];
      const mustStay =
        isShared ||
        keys.some((key) => (touched.get(key) ?? 0) > startedAt) ||
        (before ? !before.links.every(([parent]) => leadsToRoot(parent)) : parentsInUse.has(ino));
      if (!mustStay) continue;
      undone.delete(ino);
      kept.set(ino, change);
      for (const key of keys) touched.set(key, Infinity);
    }
  }
  return {
    records: new Map([...undone].map(([ino, { before }]) => [ino, before])),
    kept: describe(replica, history, new Map(), kept).map(({ path }) => path),
  };
}
