// The system calls on processes and signals.
import { SystemError } from '../../fs/errors.ts';
import { baseName } from '../../fs/paths.ts';
import { CommandError } from '../errors.ts';
import { OpenFile } from '../open-file.ts';
import type { Environment, Process } from '../process.ts';
import { ProcessFiles } from '../process-files.ts';
import type { Executable } from '../programs.ts';
import { PARK, type Task } from '../task.ts';
import type { Caller } from './caller.ts';
import { describeOpenFile, install } from './descriptor-calls.ts';
import type { DescriptorFacts } from './descriptor-facts.ts';

export interface ProgramLaunch {
  /** A path, or a name to look for on the PATH of `env`. */
  readonly program: string;
  readonly argv: readonly string[];
  readonly env: Environment;
}

export interface ChildLaunch extends ProgramLaunch {
  readonly cwd?: string;
  readonly umask?: number;
  /** Pairs of a child's descriptor and the parent's descriptor that it copies. The child gets no others. */
  readonly descriptors: readonly (readonly [child: number, parent: number])[];
  /** The process group to join, or 0 for a new group. */
  readonly group?: number;
  /** Signals that the parent ignores and the child should not. */
  readonly defaultSignals?: readonly number[];
}

export interface ChildEnding {
  readonly pid: number;
  readonly status: number;
  /** The signal that ended it, if one did. */
  readonly signal: number | undefined;
}

/** A descriptor that becomes readable when a process ends, so that `poll` can wait for the end. */
class ProcessWatch extends OpenFile {
  readonly #watched: Process;

  constructor(watched: Process) {
    super(undefined, watched.changed);
    this.#watched = watched;
  }

  override get readable(): boolean {
    return this.#watched.status !== undefined;
  }
}

function resolve(proc: Process, { program, argv, env }: ProgramLaunch, fs = proc.fs): Executable {
  const executable = proc.resolve([program, ...argv.slice(1)], env, fs);
  const isScript = baseName(executable.argv[0]) !== executable.title;
  return isScript || argv.length === 0 ? executable : { ...executable, argv };
}

/** Pid 0 is the caller itself. */
function findProcess({ proc, children }: Caller, pid: number): Process {
  const found = pid === 0 ? proc : (children.get(pid) ?? proc.kernel.processes.values().find((one) => one.pid === pid));
  if (!found) throw new SystemError('ESRCH');
  return found;
}

/** Starts a program beside the caller, under the same call and policy, with these descriptors and no others. */
export function startProcess(
  { proc, fds, children }: Caller,
  launch: Omit<ChildLaunch, 'descriptors'>,
  files: readonly (readonly [fd: number, file: OpenFile])[],
): Process {
  const fs = new ProcessFiles(proc.fs, fds);
  if (launch.cwd !== undefined) fs.chdir(launch.cwd);
  const child = proc.startProgram(resolve(proc, launch, fs), { env: launch.env, cwd: launch.cwd });
  child.fds.closeAll();
  for (const [fd, file] of files) child.fds.set(fd, file);
  child.fs.umask = launch.umask ?? child.fs.umask;
  if (launch.group !== undefined) child.pgid = launch.group || child.pid;
  for (const signal of launch.defaultSignals ?? []) child.setDisposition(signal, undefined);
  children.set(child.pid, child);
  return child;
}

export const PROCESS_CALLS = {
  /** Gives the child's process id. */
  spawn(caller: Caller, launch: ChildLaunch): number {
    const files = launch.descriptors.map(([fd, source]) => [fd, caller.fds.get(source)] as const);
    return startProcess(caller, launch, files).pid;
  },

  /** Chooses the program that this process turns into once the caller has made its `exit`. */
  exec(caller: Caller, launch: ProgramLaunch): void {
    caller.nextProgram = resolve(caller.proc, launch);
    caller.proc.env = launch.env;
  },

  /** `waitpid`: -1 means any child, 0 any in the caller's group, and a lower number any in that group. */
  *wait(caller: Caller, pid: number, mayWait: boolean): Task<ChildEnding | undefined> {
    const { children, proc } = caller;
    const isWanted = (child: Process): boolean =>
      pid > 0 ? child.pid === pid : pid === -1 || child.pgid === (-pid || proc.pgid);
    for (;;) {
      const wanted = [...children.values()].filter(isWanted);
      if (wanted.length === 0) throw new SystemError('ECHILD');
      for (const child of wanted) {
        if (child.status !== undefined) {
          children.delete(child.pid);
          return { pid: child.pid, status: child.status, signal: child.endSignal };
        }
        child.changed.add(caller);
      }
      if (!mayWait) return undefined;
      yield PARK;
    }
  },

  /** Opens a descriptor that `poll` finds readable once the process has ended. */
  watchProcess(caller: Caller, fd: number, pid: number): DescriptorFacts {
    const file = new ProcessWatch(findProcess(caller, pid));
    install(caller, fd, file);
    return describeOpenFile(file);
  },

  /** Signals a process, the caller's group for 0, or another group for its negative id. */
  *kill({ proc, children }: Caller, pid: number, signal: number): Task {
    if (!Number.isInteger(signal) || signal < 0 || signal > 64) throw new SystemError('EINVAL');
    if (!proc.kernel.signal(pid || -proc.pgid, signal) && !children.has(pid)) throw new SystemError('ESRCH');
    // A signal for the caller itself takes effect here, before the program can go on.
    yield;
  },

  processIds(caller: Caller, pid: number): { parent: number; group: number } {
    const { ppid, pgid } = findProcess(caller, pid);
    return { parent: ppid, group: pgid };
  },

  /** `setpgid`. Group 0 means a new group that the process leads. */
  setGroup(caller: Caller, pid: number, group: number): void {
    const member = findProcess(caller, pid);
    member.pgid = group || member.pid;
  },

  /** Without a disposition, the signal has its default effect. */
  setSignal: ({ proc }: Caller, signal: number, disposition?: 'catch' | 'ignore'): void =>
    proc.setDisposition(signal, disposition),

  /** Confirms that the program is about to run its handlers, so that it is not ended by force. */
  signalsTaken(caller: Caller): void {
    caller.unansweredSignal = undefined;
  },

  /** Asks for SIGALRM after `ms`, or for none with 0. Gives what was left of the last request, and its interval. */
  setAlarm(caller: Caller, ms: number, intervalMs: number): [leftMs: number, intervalMs: number] {
    const before = caller.alarm;
    caller.alarm = { due: ms > 0 ? performance.now() + ms : Infinity, intervalMs };
    return before.due === Infinity ? [0, 0] : [Math.max(before.due - performance.now(), 0.001), before.intervalMs];
  },

  /** Tells the host that the program fails for lack of something that WebContainer may have. */
  noteUnsupported: ({ proc }: Caller): void => proc.kernel.host.emit('unsupported', { program: proc.name }),

  /** Prints `name: message` on stderr. */
  warn: ({ proc }: Caller, message: string): void => proc.warn(message),

  exit(caller: Caller, status: number): void {
    caller.status = status & 255;
  },

  /** Ends the process with a message. Its worker is not used again. */
  crash(_caller: Caller, cause: string): void {
    throw new CommandError(cause);
  },
};
