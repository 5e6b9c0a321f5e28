import { contentOf, type InodeRecord, sizeOf } from '../../fs/change-set.ts';
import { ROOT_INO } from '../../fs/inode.ts';
import { equalBytes } from '../../text/bytes.ts';
import type { Replaced, Replica } from './replica.ts';

export interface FileChange {
  readonly path: string;
  readonly kind: 'added' | 'modified' | 'removed';
  readonly type: InodeRecord['type'];
  /** A unified diff, or one line that says why there is none. Only for regular files. */
  readonly patch?: string;
}

export interface RecordChange extends FileChange {
  readonly before: InodeRecord | undefined;
  readonly after: InodeRecord | undefined;
}

/** The files at one time: the replica, with some records as they were then. */
class TreeState {
  readonly #replica: Replica;
  readonly #overlay: Replaced;

  constructor(replica: Replica, overlay: Replaced) {
    this.#replica = replica;
    this.#overlay = overlay;
  }

  record(ino: number): InodeRecord | undefined {
    return this.#overlay.has(ino) ? this.#overlay.get(ino) : this.#replica.records.get(ino);
  }

  paths(ino: number, below: readonly number[] = []): string[] {
    const spell = (parent: number): string => {
      if (parent === ROOT_INO) return '';
      // A state made of one author's changes can have two directories that hold each other, or lack a directory.
      if (below.includes(parent)) return '…';
      return this.paths(parent, [...below, ino])[0] ?? '…';
    };
    return (this.record(ino)?.links ?? []).map(([parent, name]) => `${spell(parent)}/${name}`);
  }

  byPath(inos: Iterable<number>): Map<string, InodeRecord | undefined> {
    return new Map([...inos].flatMap((ino) => this.paths(ino).map((path) => [path, this.record(ino)] as const)));
  }
}

function kindOfChange(before: object | undefined, after: object | undefined): FileChange['kind'] {
  if (!after) return 'removed';
  return before ? 'modified' : 'added';
}

/** A file from the journal of an earlier visit may lack its content. */
export const lacksContent = (record: InodeRecord | undefined): boolean => record?.type === 'file' && !record.chunks;

/** Whether two records of one inode differ in nothing but their times. */
export function isSameVersion(a: InodeRecord | undefined, b: InodeRecord | undefined): boolean {
  if (!a || !b) return a === b;
  if (a.mode !== b.mode || String(a.links.toSorted()) !== String(b.links.toSorted())) return false;
  return a.ctimeMs === b.ctimeMs || isSameFile(a, b);
}

/** Whether two records have the same kind, mode and content. */
function isSameFile(a: InodeRecord, b: InodeRecord): boolean {
  if (a === b) return true;
  if (lacksContent(a) || lacksContent(b)) return false;
  if (a.unreadSize !== b.unreadSize) return a.ctimeMs === b.ctimeMs && a.ino === b.ino;
  if (a.type !== b.type || a.mode !== b.mode || a.target !== b.target || sizeOf(a) !== sizeOf(b)) return false;
  return (a.chunks ?? []).every((chunk, i) => chunk === b.chunks?.[i]) || equalBytes(contentOf(a), contentOf(b));
}

/** The paths that differ between two states, each given by how it differs from the replica. */
export function compareStates(
  replica: Replica,
  from: Replaced,
  to: Replaced,
  changed: Iterable<number> = [...from.keys(), ...to.keys()],
): RecordChange[] {
  const states = [new TreeState(replica, from), new TreeState(replica, to)];
  const inos = new Set(changed);
  const hasMoved = (ino: number): boolean =>
    states.every((state) => state.record(ino)?.type === 'directory') &&
    states[0].paths(ino)[0] !== states[1].paths(ino)[0];
  // What lies in a moved directory has a new path without a new record.
  if ([...inos].some(hasMoved)) for (const ino of replica.records.keys()) inos.add(ino);
  const [old, current] = states.map((state) => state.byPath(inos));
  return [...new Set([...old.keys(), ...current.keys()])].sort().flatMap((path): RecordChange[] => {
    const before = old.get(path);
    const after = current.get(path);
    if (before && after && isSameFile(before, after)) return [];
    return [{ path, kind: kindOfChange(before, after), type: (after ?? before)?.type ?? 'file', before, after }];
  });
}
