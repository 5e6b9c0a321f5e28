// Which files differ between two snapshots.

import type { Task } from '../../../kernel/index.ts';
import { compareText, sortTexts } from '../../../text/characters.ts';
import type { Hunk } from '../../../text/diff/index.ts';
import { differingPaths, type GitEntry, isSameKind, type PathFilter, type Snapshot } from '../store/entries.ts';
import type { ObjectStore } from '../store/objects.ts';
import { differingFiles } from '../store/trees.ts';

export interface Delta {
  readonly status: 'A' | 'C' | 'D' | 'M' | 'R' | 'T' | 'U';
  readonly path: string;
  readonly oldPath: string;
  readonly before?: GitEntry;
  readonly after?: GitEntry;
  /** For a rename or a copy, in percent. */
  readonly similarity?: number;
}

/** The old and the new content of one file, and how they differ. A binary file has no hunks. */
export interface ContentComparison {
  readonly contents: Uint8Array[];
  readonly binary: boolean;
  readonly hunks: readonly Hunk[];
}

export const byPath = (a: Delta, b: Delta): number => compareText(a.path, b.path);

function statusOf(before: GitEntry | undefined, after: GitEntry | undefined): Delta['status'] {
  if (!before) return 'A';
  if (!after) return 'D';
  return isSameKind(before, after) ? 'M' : 'T';
}

export function deltaOf(
  path: string,
  before: GitEntry | undefined,
  after: GitEntry | undefined,
  oldPath = path,
): Delta {
  return { status: statusOf(before, after), path, oldPath, before, after };
}

export function compare(before: Snapshot, after: Snapshot, matches: (path: string) => boolean = () => true): Delta[] {
  const paths = sortTexts(differingPaths(before, after).filter((path) => matches(path)));
  return paths.map((path) => deltaOf(path, before.get(path), after.get(path)));
}

export function* compareTrees(
  objects: ObjectStore,
  before: string | undefined,
  after: string | undefined,
  matches?: PathFilter,
): Task<Delta[]> {
  return compare(...(yield* differingFiles(objects, before, after, matches)), matches);
}

export const isPair = ({ status }: Delta): boolean => status === 'R' || status === 'C';
