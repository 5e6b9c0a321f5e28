// Waiting for the contents of files in a mount whose source answers later. A stream from `open` waits by itself.
import { SystemError } from '../fs/errors.ts';
import type { Files } from '../fs/files.ts';
import type { Inode } from '../fs/inode.ts';
import { ContentPending } from '../fs/mount.ts';
import { PARK, type Sleeper, type Task } from './task.ts';

export function* waitForContent(sleeper: Sleeper, { arrival }: ContentPending): Task {
  let hasArrived = false;
  void arrival.then(() => {
    hasArrived = true;
    sleeper.wake();
  });
  while (!hasArrived) yield PARK;
}

/**
 * Runs `work`, and where it throws `ContentPending`, waits for that file and runs it again from the start. So `work`
 * must do all of its reading before it changes anything.
 */
export function* withContents<Result>(sleeper: Sleeper, work: () => Result): Task<Result> {
  for (;;) {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof ContentPending)) throw error;
      yield* waitForContent(sleeper, error);
    }
  }
}

/**
 * Fetches a mounted file's content now, so that a later read of it need not wait. Failures are ignored here: the read
 * reports them.
 */
export function* loadFile(proc: Sleeper & { readonly fs: Files }, path: string): Task {
  const { tree } = proc.fs;
  const file = tree.waitsForContents ? proc.fs.find(path) : undefined;
  if (file?.type !== 'file' || !file.content.unread?.mayWait) return;
  try {
    yield* withContents(proc, () => tree.load(file));
  } catch (error) {
    if (!(error instanceof SystemError)) throw error;
  }
}

/**
 * Brings into memory each file at or below a path whose reading could have to wait, so that code which cannot wait may
 * use it. Directories for which `skips` holds are left out.
 */
export function* loadContents(
  proc: Sleeper & { readonly fs: Files },
  path: string,
  skips: (name: string) => boolean = () => false,
): Task {
  const { tree } = proc.fs;
  const start = tree.waitsForContents ? proc.fs.find(path) : undefined;
  const inodes: Inode[] = start ? [start] : [];
  for (const inode of inodes) {
    if (inode.type === 'file' && inode.content.unread?.mayWait) yield* withContents(proc, () => tree.load(inode));
    if (inode.type !== 'directory' || inode.fault) continue;
    for (const [name, entry] of inode.entries) if (!skips(name)) inodes.push(entry);
  }
}
