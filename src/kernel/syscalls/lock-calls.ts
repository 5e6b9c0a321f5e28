import { SystemError } from '../../fs/errors.ts';
import { fileLocksOn, type LockKind, type LockRange, recordLocksOn, tryFileLock } from '../locks.ts';
import { RegularFile } from '../open-file.ts';
import { PARK, type Task } from '../task.ts';
import type { Caller } from './caller.ts';

/** Takes or gives up a lock of `fcntl`, and says whether it could. */
export function tryRecordLock({ fds, proc, lockedInodes }: Caller, fd: number, range: LockRange): boolean {
  const file = fds.get(fd);
  const neededRight = range.kind === 'shared' ? 'read' : 'write';
  if (file instanceof RegularFile && range.kind !== 'none' && !file.options[neededRight])
    throw new SystemError('EBADF');
  lockedInodes.add(file.inode);
  return recordLocksOn(file.inode).set(proc.pid, range);
}

/** The calls on locks. Without `mayWait`, they throw EAGAIN if another process holds the lock. */
export const LOCK_CALLS = {
  /** `flock`, which the command of that name shares. */
  *lockFile(caller: Caller, fd: number, kind: LockKind, mayWait: boolean): Task {
    const file = caller.fds.get(fd);
    while (!tryFileLock(file, kind)) {
      if (!mayWait) throw new SystemError('EAGAIN');
      fileLocksOn(file.inode).released.add(caller);
      yield PARK;
    }
  },

  /** `fcntl`'s F_SETLK and F_SETLKW. */
  *lockRange(caller: Caller, fd: number, range: LockRange, mayWait: boolean): Task {
    while (!tryRecordLock(caller, fd, range)) {
      if (!mayWait) throw new SystemError('EAGAIN');
      recordLocksOn(caller.fds.get(fd).inode).released.add(caller);
      yield PARK;
    }
  },

  /** `fcntl`'s F_GETLK: a lock that would be in the way, with the id of the process that holds it. */
  findLock: ({ fds, proc }: Caller, fd: number, range: LockRange): (LockRange & { owner: number }) | undefined =>
    recordLocksOn(fds.get(fd).inode).conflict(proc.pid, range),
};
