import { ChangePacker } from '../../fs/wire.ts';
import { type Checkpoint, changeSetOf } from './checkpoints.ts';
import type { Core } from './core.ts';
import { compareStates, type RecordChange } from './file-changes.ts';
import { ownEdits } from './own-changes.ts';
import { planUndo } from './undo-plan.ts';

const MAX_ATTEMPTS = 50;

export interface UndoOptions {
  /** Whose changes to take back: values of the `author` option. `a` also covers `a/b`. */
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
  // An undo that cannot be done must end no process.
  ownEdits(checkpoints, [], from);
  await (dryRun ? core.ask('sync') : core.ask('endCallsSince', from.id, authors));
  // The engine refuses a plan if one of its files was written while the plan was on its way.
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const { records, kept } = planUndo(replica, ownEdits(checkpoints, authors, from));
    const changes = compareStates(replica, new Map(), records);
    if (dryRun) return { changes, kept };
    const expected = new Map([...records.keys()].map((ino) => [ino, replica.records.get(ino)?.ctimeMs]));
    const packed = new ChangePacker().pack(changeSetOf(records));
    if (await core.ask('applyIfUnchanged', packed, expected, author)) return { changes, kept };
  }
  throw new Error('Nothing was undone, because another process keeps changing the same files. End it and try again.');
}
