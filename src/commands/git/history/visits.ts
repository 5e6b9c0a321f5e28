import type { Commit } from '../store/commits.ts';
import type { PathFilter } from '../store/entries.ts';
import type { ReflogEntry } from '../store/refs.ts';

/** A commit, with what a walk through history has found out about it. */
export interface CommitVisit {
  readonly commit: Commit;
  /** Its nearest ancestors among the commits that the walk shows. */
  parents: readonly string[];
  readonly left?: boolean;
  /** `-` for a commit just outside the range, and `=` for one whose change is on both sides. */
  readonly mark?: '-' | '=';
  /** The name from which the walk reached it. */
  readonly source?: string;
  readonly reflog?: ReflogEntry & { readonly ref: string; readonly position: number; readonly byDate?: boolean };
}

/** A commit as `walk` lists it. */
export interface WalkedCommit extends CommitVisit {
  /** Tells which paths the commit's diff is limited to. */
  readonly matches: PathFilter;
  /** For `log -L`: the patch of the lines that are followed. */
  readonly lineChanges?: string;
}
