import { Call } from '../kernel/call.ts';
import { describeUnexpected, Termination } from '../kernel/errors.ts';
import { type Environment, type OpenFile, PARK, type Process, type Task } from '../kernel/index.ts';
import { SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGTSTP } from '../kernel/signals.ts';
import { signalTree } from './builtins/jobs.ts';
import { isScriptError } from './exec/failures.ts';
import { runSource } from './exec/script.ts';
import { forkShell } from './exec/subshells.ts';
import { runExitTrap } from './exec/traps.ts';
import { createShell } from './startup.ts';
import { ShellExit } from './state/errors.ts';
import { environmentOf } from './state/read.ts';
import { NO_JUMP, type ShellState } from './state/shell.ts';
import { EXPORTED } from './state/variables.ts';
import { setFlags } from './state/write.ts';

/** Thrown to end the command that a session is running, without ending the session. */
class Interruption {
  readonly status: number;

  constructor(status: number) {
    this.status = status;
  }
}

export interface Turn {
  readonly call: Call;
  /** Standard input, output and error. */
  readonly streams: readonly OpenFile[];
  /** Variables for this turn alone. */
  readonly env?: Environment;
  work(sh: ShellState): Task<number>;
  done(status: number): void;
}

/**
 * A shell whose state lasts between commands. It runs one script, a turn, at a time, and survives `exit`, errors and
 * interruptions.
 */
export class Session {
  readonly shell: ShellState;
  readonly #idle = new Call();
  #streams: readonly OpenFile[] = [];
  #turn: Turn | undefined;

  constructor(proc: Process) {
    this.shell = createShell(proc);
    this.shell.interactive = true;
    this.shell.options = { ...this.shell.options, expand_aliases: true };
    // The shell's own process is taken out of the call, so that ending the call does not end the shell.
    proc.call.processes.delete(proc);
    for (const signal of [SIGINT, SIGQUIT, SIGTSTP]) proc.setDisposition(signal, 'catch');
    proc.onExit = () => this.#finish(proc.status ?? 1);
    proc.start(this.#serve());
  }

  get alive(): boolean {
    return this.shell.proc.status === undefined;
  }

  /** What a new session needs in order to go on from here. */
  get state(): { cwd: string; env: Environment } {
    return { cwd: this.shell.directory, env: environmentOf(this.shell) };
  }

  take(turn: Turn): void {
    const { proc } = this.shell;
    this.#turn = turn;
    proc.call = turn.call;
    turn.call.onRunaway = () => this.abort(128 + SIGKILL);
    // Point each descriptor at the new turn's stream, unless a script has redirected it with `exec`.
    turn.streams.forEach((stream, fd) => {
      if (this.#streams[fd]) proc.fds.replace(this.#streams[fd], stream);
      if (!proc.fds.find(fd)) proc.fds.set(fd, stream);
    });
    this.#streams = turn.streams;
    this.shell.startingInput = turn.streams[0];
    proc.wake();
  }

  /** Ends the turn and all of its processes. */
  abort(status: number): void {
    if (!this.#turn) return;
    signalTree(this.shell.foreground, SIGKILL);
    this.#turn.call.killAll();
    this.shell.proc.interrupt(new Interruption(status));
  }

  /** Ctrl-C or Ctrl-Z. A program that handles the signal goes on, and so does the line that started it. */
  signalForeground(signal: number): void {
    const { foreground } = this.shell;
    const turn = this.#turn;
    signalTree(foreground, signal);
    if (!turn || signal !== SIGINT) return;
    const survivors = foreground.filter(({ status }) => status === undefined);
    if (survivors.length === 0) this.#interruptLine(turn);
    // A program that handles the signal, such as Python, may clean up first and end by it later.
    for (const survivor of survivors) {
      const wake = (): void => {
        if (survivor.status === undefined) survivor.changed.add({ wake });
        else if (survivor.endSignal === SIGINT && this.#turn === turn) this.#interruptLine(turn);
      };
      wake();
    }
  }

  #interruptLine({ call }: Turn): void {
    const { proc, traps } = this.shell;
    for (const member of call.processes.values()) member.kill(SIGINT);
    if (traps.has('INT')) proc.kill(SIGINT);
    else proc.interrupt(new Interruption(128 + SIGINT));
  }

  close(): void {
    for (const { processes } of this.shell.jobs.list) signalTree(processes, SIGHUP);
    this.abort(128 + SIGTERM);
    this.shell.proc.kill(SIGKILL);
  }

  *#serve(): Task<number> {
    for (;;) {
      try {
        while (!this.#turn) yield PARK;
        this.#finish(yield* this.#run(this.#turn));
      } catch (error) {
        if (error instanceof Termination) throw error;
        if (!(error instanceof Interruption)) this.shell.report(describeUnexpected(error));
        this.#finish(error instanceof Interruption ? error.status : 1);
      }
    }
  }

  *#run({ work, env }: Turn): Task<number> {
    const sh = this.shell;
    sh.proc.caughtSignals.length = 0;
    sh.variables.openScope();
    for (const [name, value] of env ?? []) {
      const variable = sh.variables.declare(name, sh.variables.depth);
      variable.value = value;
      setFlags(sh, variable, EXPORTED);
    }
    try {
      return yield* work(sh);
    } catch (error) {
      if (isScriptError(error)) sh.reportOnce(error);
      else if (!(error instanceof ShellExit)) throw error;
      // `set -e` would have ended a real shell here, so the next turn starts with the option off.
      sh.options = { ...sh.options, errexit: false };
      return yield* runExitTrap(sh, error instanceof ShellExit ? error.status : 1);
    } finally {
      sh.variables.closeScope();
    }
  }

  #finish(status: number): void {
    const turn = this.#turn;
    this.#turn = undefined;
    this.shell.status = status;
    this.shell.jump = NO_JUMP;
    this.shell.proc.call = this.#idle;
    turn?.done(status);
  }
}

export const runInSession = (sh: ShellState, script: string): Task<number> => runSource(sh, script, { label: '' });

/** Starts a script as a job. Unlike with `&`, killing its process also ends all that it started. */
export function startJob(sh: ShellState, script: string, input: OpenFile, log: OpenFile): Process {
  const options = { stdin: input, stdout: log, stderr: log, newGroup: true };
  const child = forkShell(sh, (inner) => runSource(inner, script, { label: '', endsProcess: true }), options);
  const { call, onExit } = child;
  child.argv = ['bash', '-c', script];
  child.onExit = () => {
    onExit?.();
    if (child.endSignal) call.killAll();
  };
  sh.jobs.add([child], () => script, false);
  sh.lastBackgroundPid = child.pid;
  return child;
}
