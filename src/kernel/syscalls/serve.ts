// Serves a program's system calls on its process, until it exits.
import { asSystemError, SystemError } from '../../fs/errors.ts';
import { withContents } from '../contents.ts';
import { CommandError } from '../errors.ts';
import type { Process } from '../process.ts';
import type { Executable } from '../programs.ts';
import { SIGALRM, SIGHUP, SIGINT, SIGNAL_NAMES, SIGPIPE, SIGQUIT, SIGTERM } from '../signals.ts';
import { isTask, PARK, type Task } from '../task.ts';
import { checkArguments } from './arguments.ts';
import { Caller } from './caller.ts';
import type { ProgramChannel } from './channel.ts';
import { describeOpenFile, type OpenRequest } from './descriptor-calls.ts';
import { BY_MAILBOX, type CallAnswer, type CallMessage, NO_ANSWER } from './protocol.ts';
import { SYSTEM_CALLS } from './table.ts';
import { updateView, type ViewUpdate } from './view-calls.ts';

/** A program that catches one of these and has not taken it after the grace time is ended by force. */
const ENDING_SIGNALS = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];
const SIGNAL_GRACE_MS = 3000;
/** A program that writes this much more to a broken pipe is taken to be ignoring the error, and gets SIGPIPE. */
const MAX_DROPPED_BYTES = 2 ** 20;

type Handler = (caller: Caller, ...args: unknown[]) => unknown;
const HANDLERS: ReadonlyMap<string, Handler> = new Map(Object.entries(SYSTEM_CALLS) as [string, Handler][]);

export interface ProgramEnding {
  readonly status: number;
  /** Set if the program called `exec`. The caller of `serveProgram` must then turn the process into this program. */
  readonly nextProgram: Executable | undefined;
}

/**
 * Serves the calls of one run.
 *
 * A posted call has no answer to carry its error. A failed write is kept for the next call on its descriptor, or else
 * changes the exit status. Any other failure that matters ends the program with a message.
 */
class CallServer {
  readonly #caller: Caller;
  readonly #proc: Process;
  readonly #channel: ProgramChannel;
  /** The calls that wait, by id. A program with an event loop has many at once. */
  readonly #pending = new Map<number, Task<unknown>>();
  /** The tree's revision after the program's last call. Any other value means that someone else has changed files. */
  #revision: number;
  #filesChanged = false;
  /** How many bytes were posted to a pipe since it became full. They count against the memory limit. */
  #overflow = 0;
  /** How many bytes of posted writes have failed. */
  #dropped = 0;

  constructor(proc: Process, channel: ProgramChannel) {
    this.#caller = new Caller(proc, channel);
    this.#proc = proc;
    this.#channel = channel;
    this.#revision = proc.fs.tree.revision;
  }

  *run(): Task<ProgramEnding> {
    const caller = this.#caller;
    const proc = this.#proc;
    try {
      for (;;) {
        this.#watchClock();
        // A signal interrupts every call that waits, since any of them may be that of the thread that handles it.
        const interrupts = proc.caughtSignals.length > 0;
        for (const [id, task] of this.#pending) yield* this.#resume(id, task, interrupts);
        const calls = this.#channel.takeCalls();
        if (calls.length > 0) proc.kernel.scheduler.expectMessages();
        for (const message of calls) {
          if (message[0] === NO_ANSWER) this.#serveUnanswered(message);
          else yield* this.#resume(message[0], this.#serve(message));
          if (caller.status !== undefined) return this.#ending(caller.status);
          if (proc.due()) yield;
        }
        if (calls.length > 0) continue;
        this.#channel.changed.add(proc);
        const deadline = Math.min(caller.alarm.due, caller.unansweredSignal?.due ?? Infinity);
        if (deadline === Infinity) yield PARK;
        else yield* proc.parkUntil(deadline);
      }
    } finally {
      for (const task of this.#pending.values()) task.return(undefined);
      caller.releaseAll();
    }
  }

  /** Raises SIGALRM when it is due, and ends a program that has not taken an ending signal in time. */
  #watchClock(): void {
    const caller = this.#caller;
    const now = performance.now();
    if (now >= caller.alarm.due) {
      caller.alarm.due = now + (caller.alarm.intervalMs || Infinity);
      this.#proc.raise(SIGALRM);
    }
    this.#noteEndingSignal();
    if (!caller.unansweredSignal || now < caller.unansweredSignal.due) return;
    const { signal } = caller.unansweredSignal;
    this.#proc.setDisposition(signal, undefined);
    this.#proc.raise(signal);
  }

  #noteEndingSignal(): void {
    const signal = this.#proc.caughtSignals.find((caught) => ENDING_SIGNALS.includes(caught));
    if (signal) this.#caller.unansweredSignal ??= { signal, due: performance.now() + SIGNAL_GRACE_MS };
  }

  *#serve([, name, ...args]: CallMessage): Task<unknown> {
    checkArguments(name, args);
    const handler = HANDLERS.get(name) as Handler;
    const caller = this.#caller;
    const step = caller.fs.tree.waitsForContents
      ? yield* withContents(caller, () => handler(caller, ...args))
      : handler(caller, ...args);
    return isTask(step) ? yield* step : step;
  }

  /**
   * Runs a call until it ends, and then answers it, or until it has to wait. A caught signal ends the wait with EINTR.
   */
  *#resume(id: number, task: Task<unknown>, interrupts = false): Task {
    this.#pending.set(id, task);
    try {
      let step = this.#asOwnWork(() => task.next());
      while (!step.done) {
        if (step.value !== PARK) yield;
        else if (!interrupts && this.#proc.caughtSignals.length === 0) return;
        step = this.#asOwnWork(() => (step.value === PARK ? task.throw(new SystemError('EINTR')) : task.next()));
      }
      this.#answer({ id, value: step.value });
    } catch (error) {
      const { code, path, message } = asSystemError(error);
      if (code === 'EPIPE') this.#proc.raise(SIGPIPE);
      this.#answer({ id, failure: [code, path, message] });
    }
  }

  /** Runs a step of a call, and keeps its changes to files apart from those that other processes made before it. */
  #asOwnWork<Result>(work: () => Result): Result {
    const { tree } = this.#proc.fs;
    const channel = this.#channel;
    if (tree.revision !== this.#revision) {
      this.#filesChanged = true;
      channel.viewFeed?.noteOthersWork();
    }
    try {
      return work();
    } finally {
      this.#revision = tree.revision;
      channel.viewFeed?.noteOwnWork();
    }
  }

  #answer(outcome: Pick<CallAnswer, 'id' | 'value' | 'failure'>): void {
    const { quota, usedBytes } = this.#proc.fs.tree;
    this.#noteEndingSignal();
    this.#pending.delete(outcome.id);
    this.#channel.send({
      ...outcome,
      filesChanged: this.#filesChanged,
      freeBytes: quota.fileBytes - usedBytes,
      signals: this.#proc.caughtSignals.splice(0),
      view: outcome.id === BY_MAILBOX ? this.#viewByMailbox() : undefined,
    });
    this.#filesChanged = false;
  }

  #viewByMailbox(): ViewUpdate {
    const { viewState } = this.#channel;
    checkArguments('updateView', [viewState]);
    return updateView(this.#caller, viewState, false);
  }

  /**
   * Serves a posted call. The program has gone on as if it had worked, so a failure must be reported or end the run.
   */
  #serveUnanswered(message: CallMessage): void {
    const { fds, failedWrites } = this.#caller;
    const [, name, fd, bytes] = message as [number, string, number, Uint8Array];
    const isWrite = name === 'write' || name === 'writeAt';
    try {
      // The only waiting that such a call can do is a write's, after its bytes are in the pipe.
      const { done } = this.#asOwnWork(() => this.#serve(message).next());
      if (!done && name === 'writeFitting') throw new SystemError('EAGAIN');
      if (!isWrite) return;
      this.#overflow = fds.get(fd).congested ? this.#overflow + bytes.length : 0;
      this.#proc.checkRoom(this.#overflow);
    } catch (thrown) {
      const error = asSystemError(thrown);
      if (isWrite) {
        failedWrites.set(fd, error);
        this.#dropped += bytes.length;
        if (error.code === 'EPIPE' && this.#dropped > MAX_DROPPED_BYTES) this.#proc.setDisposition(SIGPIPE, undefined);
        if (error.code === 'EPIPE') this.#proc.raise(SIGPIPE);
        else if (this.#channel.viewFeed) throw new CommandError(`write error: ${error.message}`);
      } else if (!isHarmlessFailure(message, error)) {
        const subject = error.path === undefined ? '' : `${error.path}: `;
        throw new CommandError(`${subject}${error.message}; stopped, because it could not wait to learn that in time`);
      }
    }
  }

  #ending(status: number): ProgramEnding {
    const { failedWrites, nextProgram } = this.#caller;
    const unheard = [...failedWrites.values()].find(({ code }) => code !== 'EPIPE');
    if (unheard) this.#proc.warn(`write error: ${unheard.message}`);
    return { status: unheard ? status || 1 : status, nextProgram };
  }
}

/**
 * Whether a posted call may fail unreported: a file that was only read in a view is gone, or a descriptor or pipe is
 * closed.
 */
function isHarmlessFailure([, name, , , request]: CallMessage, { code }: SystemError): boolean {
  if (name === 'open') return !(request as OpenRequest).write && !(request as OpenRequest).create;
  return code === 'EBADF' || code === 'EPIPE';
}

/**
 * Starts the program at the other end of `channel` as this process, and serves its calls until it exits. `request` must
 * be cloneable.
 *
 * Throws `CommandError` if the program crashes, its worker dies or a posted call fails. Locks and lent files are
 * released however the run ends. The channel stays the caller's: it may serve another run only if this function has
 * returned and the worker is not single-use. Otherwise the caller must close it, which stops the program.
 */
export function* serveProgram(proc: Process, channel: ProgramChannel, request: unknown): Task<ProgramEnding> {
  const { name, env, pid, fs, fds, call } = proc;
  const descriptors = new Map(fds.entries().map(([fd, file]) => [fd, describeOpenFile(file)]));
  const ignoredSignals = [...SIGNAL_NAMES.keys()].filter((signal) => proc.disposition(signal) === 'ignore');
  const terminal = call.terminal?.terminal;
  const modes = terminal && { echo: terminal.echo, byLine: terminal.byLine };
  proc.flush();
  channel.send({ start: { request, name, env, pid, umask: fs.umask, descriptors, ignoredSignals } });
  try {
    return yield* new CallServer(proc, channel).run();
  } finally {
    // A program that is killed at a password prompt must not leave the terminal without its echo.
    if (terminal) Object.assign(terminal, modes);
  }
}
