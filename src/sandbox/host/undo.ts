import { ChangePacker } from '../../fs/wire.ts';
import { type Checkpoint, changeSetOf } from './checkpoints.ts';
import type { Core } from './core.ts';
import { compareStates, type RecordChange } from './file-changes.ts';
import { planUndo } from './own-changes.ts';

export interface UndoOptions {
  /** Whose changes to take back: values of the `author` option. */
  readonly authors: readonly string[];
  /** The author of the undoing itself, so that it can be undone in turn. */
  readonly author?: string;
  /** Only say what would change. */
  readonly dryRun?: boolean;
}

export interface UndoResult<Change> {
  readonly changes: readonly Change[];
  /** The paths that were left alone, because someone else has changed them since. */
  readonly kept: readonly string[];
}

/** Ends the authors' processes and takes back their changes since a checkpoint. */
export async function undo(core: Core, from: Checkpoint, options: UndoOptions): Promise<UndoResult<RecordChange>> {
  const { authors, author, dryRun } = options;
  const { replica, checkpoints } = core;
  await (dryRun ? core.ask('sync') : core.ask('endProcessesOf', authors));
  // The engine refuses a plan if one of its files was written while the plan was on its way.
  for (;;) {
    const { records, kept } = planUndo(replica, checkpoints.historyBetween(from), authors);
    const changes = compareStates(replica, new Map(), records);
    const expected = [...records.keys()].map((ino) => [ino, replica.records.get(ino)?.ctimeMs] as const);
    const packed = new ChangePacker().pack(changeSetOf(records));
    if (dryRun || (await core.ask('applyIfUnchanged', packed, new Map(expected), author))) return { changes, kept };
  }
}
