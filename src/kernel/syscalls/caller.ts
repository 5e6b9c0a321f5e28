// What the kernel remembers of a program between its system calls.
import type { SystemError } from '../../fs/errors.ts';
import type { Files } from '../../fs/files.ts';
import type { Inode } from '../../fs/inode.ts';
import type { Descriptors } from '../descriptors.ts';
import { recordLocksOn } from '../locks.ts';
import type { Opener } from '../open.ts';
import type { OpenFile, RegularFile } from '../open-file.ts';
import type { Process } from '../process.ts';
import type { Executable } from '../programs.ts';
import type { Task } from '../task.ts';
import type { ViewFeedOwner } from './view-feed.ts';

/**
 * What the handlers for paths and descriptors need from their caller. The kernel's `Caller` implements this, and so
 * does a guest's `LocalFiles`, which runs the same handlers on a tree in its own worker.
 */
export interface FileCaller extends Opener {
  readonly fs: Files;
  readonly fds: Descriptors;
  /** The block that each descriptor gave last, for `unread`. */
  readonly lastReads: Map<number, Uint8Array>;
  /** The error of a posted write, by descriptor. The next `write`, `writeAt`, `confirmWrites` or `close` throws it. */
  readonly failedWrites: Map<number, SystemError>;
  /** Files whose contents were sent ahead, by inode number. They stay open so that `openLent` always finds them. */
  readonly lentFiles: Map<number, RegularFile>;
  /** Sleeps until woken, but no later than `deadline` on the clock of `performance.now`. */
  parkUntil(deadline: number): Task;
  /** Called before a descriptor of `file` is closed or replaced. */
  beforeClose(file: OpenFile): void;
}

/** The kernel's state for one run of a program. `releaseAll` must be called when the run ends. */
export class Caller implements FileCaller {
  readonly proc: Process;
  readonly views: ViewFeedOwner;
  readonly fs: Files;
  readonly fds: Descriptors;
  readonly lastReads = new Map<number, Uint8Array>();
  readonly failedWrites = new Map<number, SystemError>();
  readonly lentFiles = new Map<number, RegularFile>();
  /** The children whose status the program has not taken yet. */
  readonly children = new Map<number, Process>();
  /** The process id from each `startChild` call so far, or `undefined` where that call failed. */
  readonly startedChildren: (number | undefined)[] = [];
  /** The files on which the program may hold `fcntl` locks. */
  readonly lockedInodes = new Set<Inode>();
  /** When the next SIGALRM is due, on the clock of `performance.now`. */
  alarm = { due: Infinity, intervalMs: 0 };
  /** A caught signal that normally ends a program. If the program has not taken it by `due`, it is ended by force. */
  unansweredSignal: { readonly signal: number; readonly due: number } | undefined;
  /** The exit status, once the program has called `exit`. */
  status: number | undefined;
  /** The program that `exec` has chosen. The process becomes that program after `exit`. */
  nextProgram: Executable | undefined;
  #postponedSignals: number[] = [];

  constructor(proc: Process, views: ViewFeedOwner) {
    this.proc = proc;
    this.views = views;
    this.fs = proc.fs;
    this.fds = proc.fds;
  }

  get call(): Opener['call'] {
    return this.proc.call;
  }

  wake(): void {
    this.proc.wake();
  }

  parkUntil(deadline: number): Task {
    return this.proc.parkUntil(deadline);
  }

  /** Keeps the pending signals from interrupting the current call. Call `resumeSignals` when that call is done. */
  postponeSignals(): void {
    this.#postponedSignals.push(...this.proc.caughtSignals.splice(0));
  }

  resumeSignals(): void {
    this.proc.caughtSignals.push(...new Set(this.#postponedSignals.splice(0)));
  }

  /** As POSIX has it, closing any descriptor of a file ends all of the process's `fcntl` locks on that file. */
  beforeClose({ inode }: OpenFile): void {
    if (this.lockedInodes.delete(inode)) recordLocksOn(inode).releaseAll(this.proc.pid);
  }

  releaseAll(): void {
    for (const inode of this.lockedInodes) recordLocksOn(inode).releaseAll(this.proc.pid);
    for (const file of this.lentFiles.values()) file.release();
  }
}
