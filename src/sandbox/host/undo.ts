import { ChangePacker } from '../../fs/wire.ts';
import { type Checkpoint, changeSetOf } from './checkpoints.ts';
import { compareStates, type RecordChange } from './file-changes.ts';
import { ownEdits } from './own-changes.ts';
import type { SandboxHost } from './sandbox-host.ts';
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
export async function undo(
  host: SandboxHost,
  from: Checkpoint,
  options: UndoOptions,
): Promise<UndoResult<RecordChange>> {
  const { authors, author, dryRun } = options;
  const { replica, checkpoints } = host;
  // This throws if the journal no longer reaches back that far, before any process is ended.
  ownEdits(checkpoints, [], from);
  await (dryRun ? host.ask('sync') : host.ask('endCallsSince', from.id, authors));
  // The engine refuses a plan if one of its files was written while the plan was on its way.
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const { records, kept } = planUndo(replica, ownEdits(checkpoints, authors, from));
    const changes = compareStates(replica, new Map(), records);
    if (dryRun) return { changes, kept };
    const expected = new Map([...records.keys()].map((ino) => [ino, replica.records.get(ino)?.ctimeMs]));
    const packed = new ChangePacker().pack(changeSetOf(records));
    if (await host.ask('applyIfUnchanged', packed, expected, author)) return { changes, kept };
  }
  throw new Error('Nothing was undone, because another process keeps changing the same files. End it and try again.');
}
