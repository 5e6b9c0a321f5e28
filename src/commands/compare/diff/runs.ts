import type { Change } from '../../../text/diff/index.ts';

/** A stretch of both files, for the formats that print all lines. */
export interface Run extends Change {
  readonly equal: boolean;
}

/** The changes, and the equal stretches between them. */
export function listRuns(changes: readonly Change[], oldCount: number, newCount: number): Run[] {
  const runs: Run[] = [];
  const addEqual = (oldEnd: number, newEnd: number): void => {
    const { oldEnd: oldStart = 0, newEnd: newStart = 0 } = runs.at(-1) ?? {};
    if (oldStart < oldEnd || newStart < newEnd) runs.push({ oldStart, oldEnd, newStart, newEnd, equal: true });
  };
  for (const change of changes) {
    addEqual(change.oldStart, change.newStart);
    runs.push({ ...change, equal: false });
  }
  addEqual(oldCount, newCount);
  return runs;
}
