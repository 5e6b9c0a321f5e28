import type { Change } from '../../../text/diff/index.ts';

/** A stretch of both files, for the formats that print all lines. */
export interface LineRun extends Change {
  readonly equal: boolean;
}

/** Whether a change has only new lines, only old lines, or both. */
export function kindOfChange({ oldStart, oldEnd, newStart, newEnd }: Change): 'new' | 'old' | 'changed' {
  if (oldStart === oldEnd) return 'new';
  return newStart === newEnd ? 'old' : 'changed';
}

/** The changes, and the equal stretches between them. */
export function listRuns(changes: readonly Change[], oldCount: number, newCount: number): LineRun[] {
  const runs: LineRun[] = [];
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
