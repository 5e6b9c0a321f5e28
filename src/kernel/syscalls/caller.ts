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

/** All that the calls on paths and descriptors need, so that a worker can also serve them on files of its own. */
export interface FileCaller extends Opener {
  readonly fs: Files;
  readonly fds: Descriptors;
  /** The block that each descriptor gave last, for `unread`. */
  readonly lastReads: Map<number, Uint8Array>;
  /** Why a write that did not wait has failed, by descriptor. The next call on it that does wait throws this. */
  readonly failedWrites: Map<number, SystemError>;
  /** Files whose contents were sent ahead, by inode number. They stay open so that `openLent` always finds them. */
  readonly lentFiles: Map<number, RegularFile>;
  /** Sleeps until woken, but no later than `deadline` on the clock of `performance.now`. */
  parkUntil(deadline: number): Task;
  beforeClose(file: OpenFile): void;
}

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
  /** What each `startChild` so far has started. */
  readonly startedChildren: (number | undefined)[] = [];
  /** The files on which it may hold locks of `fcntl`. */
  readonly lockedInodes = new Set<Inode>();
  /** Its next SIGALRM, on the clock of `performance.now`. */
  alarm = { due: Infinity, intervalMs: 0 };
  /** A signal that should end it, and when it is ended by force unless it has taken that signal. */
  unansweredSignal: { readonly signal: number; readonly due: number } | undefined;
  /** Set when the program has ended. */
  status: number | undefined;
  /** What the process turns into then. */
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

  /** Sets the signals that have come aside, for a call that they must not interrupt. */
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
