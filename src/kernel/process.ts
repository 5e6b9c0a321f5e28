import { asSystemError, SystemError } from '../fs/errors.ts';
import type { Files, OpenOptions } from '../fs/files.ts';
import { type FileNode, pathOfDirectory } from '../fs/inode.ts';
import { baseName } from '../fs/paths.ts';
import { encode } from '../text/codec.ts';
import type { Call } from './call.ts';
import { withContents } from './contents.ts';
import { Descriptors } from './descriptors.ts';
import { CommandError, describeLoadFailure, describeUnexpected, Termination, WriteError } from './errors.ts';
import { Input } from './input.ts';
import type { Kernel } from './kernel.ts';
import { FOR_READING, FOR_WRITING, openFile } from './open.ts';
import type { OpenFile } from './open-file.ts';
import { Output } from './output.ts';
import { refuseCommand } from './policy.ts';
import { ProcessFiles } from './process-files.ts';
import { type Command, type Executable, resolveExecutable, searchPath } from './programs.ts';
import { defaultAction, SIGCHLD, SIGCONT, SIGKILL, SIGSTOP } from './signals.ts';
import { PARK, settle, type Task, WaitQueue } from './task.ts';
import { Thread } from './thread.ts';

export type Environment = ReadonlyMap<string, string>;

/** What a new process takes from its parent, or from the host where it has none. */
export interface ProcessOrigin {
  readonly kernel: Kernel;
  readonly call: Call;
  readonly fs: Files;
  readonly env: Environment;
  readonly argv: readonly string[];
}

/** How a child differs from its parent. */
export interface SpawnOptions {
  env?: Environment;
  cwd?: string;
  stdin?: OpenFile;
  stdout?: OpenFile;
  stderr?: OpenFile;
  /** Start a process group, so that one signal can reach the child and all below it. */
  newGroup?: boolean;
}

/**
 * One running command or shell. Its code is a `Task`, which the scheduler runs in turn with the others. Methods that
 * touch files throw `SystemError`. Files from `open` and `create`, and memory from `reserve`, are released when the
 * process ends, however it ends.
 */
export class Process extends Thread {
  readonly kernel: Kernel;
  readonly pid: number;
  readonly fs: Files;
  readonly stdout = new Output(this, 1);
  readonly startedAt = Date.now();
  /** Woken when the process ends or stops. */
  readonly changed = new WaitQueue();
  /** Signals that arrived while set to `catch`, for the program to take. Their arrival wakes it. */
  readonly caughtSignals: number[] = [];
  parent: Process | undefined;
  call: Call;
  pgid: number;
  argv: readonly string[];
  /** The name that `ps` shows. */
  title: string;
  /** The name that starts its messages. */
  name: string;
  env: Environment;
  /** Standard input is the output of an earlier stage in a pipeline. */
  pipedInput: OpenFile | undefined;
  /** Set by `fail`. A command that returns no status then ends with its failure status. */
  failed = false;
  /** The exit status once it has ended: 128 and the signal's number where one ended it. */
  status: number | undefined;
  endSignal: number | undefined;
  childrenCpuMs = 0;
  /** True while the code of its command is being downloaded. */
  loading = false;
  /** Runs when the process ends, even if it never got to start. */
  onExit: (() => void) | undefined;
  #dispositions: ReadonlyMap<number, 'ignore' | 'catch'> | undefined;

  constructor(origin: ProcessOrigin | Process) {
    const parent = origin instanceof Process ? origin : undefined;
    super(origin.kernel, new Descriptors(parent?.fds));
    this.kernel = origin.kernel;
    this.parent = parent;
    this.call = origin.call;
    this.pid = origin.kernel.register(this);
    this.pgid = parent?.pgid ?? this.pid;
    this.fs = new ProcessFiles(origin.fs, this.fds, this);
    this.env = origin.env;
    this.argv = origin.argv;
    this.title = parent?.title ?? origin.argv[0];
    this.name = parent?.name ?? origin.argv[0];
    this.pipedInput = parent?.pipedInput;
    if (parent) this.#dispositions = parent.#ignoredSignals();
  }

  get ppid(): number {
    return this.parent && this.parent.state !== 'ended' ? this.parent.pid : 1;
  }

  get stdin(): Input {
    return new Input(this, this.fds.get(0), '-');
  }

  /** Writes to stderr at once, after what is buffered. As in C, a failure to do so goes unnoticed. */
  printError(text: string): void {
    this.flush();
    try {
      const errors = new Output(this, 2);
      errors.printBytes(encode(text));
    } catch (error) {
      if (!(error instanceof WriteError)) throw error;
    }
  }

  /** Prints `name: message` on stderr. */
  warn(message: string): void {
    this.printError(`${this.name}: ${message}\n`);
  }

  /** Warns and goes on, but the command will end with its failure status. */
  fail(message: string): void {
    this.warn(message);
    this.failed = true;
  }

  /** Opens a file to read; `-` is standard input. */
  *open(path: string): Task<Input> {
    if (path === '-') return this.stdin;
    return new Input(this, this.adopt(yield* settle(openFile(this, path, FOR_READING))), path);
  }

  /** Opens a file to write. */
  *create(path: string, options: OpenOptions = FOR_WRITING): Task<Output> {
    return new Output(this, this.adopt(yield* settle(openFile(this, path, options))));
  }

  /**
   * Starts a child that runs `main`, with copies of this process's descriptors, directory and environment. The child
   * first runs when this process pauses. Passing the limit on processes ends the whole call.
   */
  fork(main: (child: Process) => Task<number>, options: SpawnOptions = {}): Process {
    this.flush();
    const cwd = options.cwd === undefined ? undefined : this.fs.stat(`${options.cwd}/.`);
    this.#checkProcessLimit();
    const child = new Process(this);
    if (cwd?.type === 'directory') child.fs.cwd = cwd;
    if (options.env) child.env = options.env;
    if (options.stdin) child.fds.set(0, options.stdin);
    if (options.stdout) child.fds.set(1, options.stdout);
    if (options.stderr) child.fds.set(2, options.stderr);
    if (options.newGroup) child.pgid = child.pid;
    child.start(main(child));
    return child;
  }

  /** Starts a program. Throws `SystemError` where it is missing (ENOENT) or cannot be run. */
  spawn(argv: readonly string[], options: SpawnOptions = {}): Process {
    const fs = options.cwd === undefined ? this.fs : new ProcessFiles(this.fs, this.fds);
    if (options.cwd !== undefined) fs.chdir(options.cwd);
    return this.startProgram(this.resolve(argv, options.env, fs), options);
  }

  /** Starts a program that `resolve` has found. */
  startProgram(executable: Executable, options?: SpawnOptions): Process {
    const child = this.fork((started) => started.become(executable), options);
    child.#rename(executable);
    return child;
  }

  /** Starts a program and waits for its status. */
  run(argv: readonly string[], options?: SpawnOptions): Task<number> {
    return this.wait(this.spawn(argv, options));
  }

  *wait(child: Process): Task<number> {
    while (child.status === undefined) {
      child.changed.add(this);
      yield PARK;
    }
    return child.status;
  }

  /** Finds a program as `execvp` does. */
  resolve(argv: readonly string[], env = this.env, fs = this.fs): Executable {
    const [name] = argv;
    const path = name.includes('/') ? name : name && searchPath(fs, name, env.get('PATH'));
    if (!path) {
      this.call.missingPrograms.add(name);
      throw new SystemError('ENOENT', name);
    }
    return resolveExecutable(fs, path, argv);
  }

  /** Runs a program in this process, as `exec` does. End with the status that it gives. */
  *become(executable: Executable): Task<number> {
    this.flush();
    if (executable.unread) return yield* this.#becomeAfterLoading(executable, executable.unread);
    this.#rename(executable);
    this.#dispositions = this.#ignoredSignals();
    this.failed = false;
    // Input piped into a script is its data, not code for its interpreter.
    const isScript = baseName(executable.argv[0]) !== executable.title;
    if (this.refuses([executable.command, ...executable.argv.slice(1)], !isScript)) return 126;
    try {
      const command = this.kernel.programs.loaded(executable.command) ?? (yield* this.#load(executable.command));
      return (yield command.main(this)) as number;
    } catch (error) {
      // An `exec` replaces the caller, so the caller's `catch` blocks must not see the program's errors.
      if (error instanceof Termination) throw error;
      return this.#statusOfError(error);
    }
  }

  *#becomeAfterLoading({ path, argv }: Executable, file: FileNode): Task<number> {
    let executable: Executable;
    try {
      yield* withContents(this, () => this.fs.tree.load(file));
      executable = resolveExecutable(this.fs, path, argv);
    } catch (error) {
      this.warn(`${path}: ${asSystemError(error).message}`);
      return 126;
    }
    return yield* this.become(executable);
  }

  *#load(name: string): Task<Command> {
    this.loading = true;
    try {
      return yield* this.await(this.kernel.programs.load(name));
    } catch (error) {
      throw error instanceof Error
        ? new CommandError(`cannot load the program: ${describeLoadFailure(error)}`, 126)
        : error;
    } finally {
      this.loading = false;
    }
  }

  /** Asks the call's policy about a command, and says so on stderr where it refuses. */
  refuses(argv: readonly string[], mayBePiped = true): boolean {
    const { policy, refusals } = this.call;
    if (policy.length === 0) return false;
    const piped = mayBePiped && this.pipedInput !== undefined && this.pipedInput === this.fds.find(0);
    const reason = refuseCommand(policy, argv, pathOfDirectory(this.fs.cwd), piped);
    if (reason === undefined) return false;
    refusals.add(reason);
    this.printError(`${argv[0]}: refused: ${reason}\n`);
    return true;
  }

  disposition(signal: number): 'ignore' | 'catch' | undefined {
    return this.#dispositions?.get(signal);
  }

  /** Without a disposition, the signal has its default effect. Children inherit `ignore`. */
  setDisposition(signal: number, disposition: 'ignore' | 'catch' | undefined): void {
    if (signal === SIGKILL || signal === SIGSTOP) return;
    const dispositions = new Map(this.#dispositions);
    if (disposition) dispositions.set(signal, disposition);
    else dispositions.delete(signal);
    this.#dispositions = dispositions;
  }

  /** Sends this process a signal. One that it sends itself takes effect at its next `yield`. */
  kill(signal: number): void {
    if (this.state === 'ended') return;
    if (signal === SIGCONT && this.stopped) {
      this.stopped = false;
      this.wake();
    }
    const action = this.disposition(signal) ?? defaultAction(signal);
    if (action === 'catch') {
      if (!this.caughtSignals.includes(signal)) this.caughtSignals.push(signal);
      this.wake();
    } else if (action === 'stop') {
      this.stopped = true;
      this.changed.wakeAll();
    } else if (action === 'end') {
      if (this.state === 'running') this.interrupt(new Termination(signal));
      else {
        // Files that its clean-up changes are recorded under its own author, not that of the process which killed it.
        const { author } = this.kernel;
        this.kernel.actAs(this.call.author);
        this.finish({ error: new Termination(signal) });
        this.kernel.actAs(author);
      }
    }
  }

  override resume(): void {
    this.kernel.actAs(this.call.author);
    super.resume();
  }

  raise(signal: number): void {
    if (!this.disposition(signal)) throw new Termination(signal);
    this.kill(signal);
  }

  protected finish(outcome: { status: number } | { error: unknown }): void {
    // From here on a signal must not end the process a second time.
    this.state = 'running';
    this.unwind();
    const status = 'error' in outcome ? this.#statusOfError(outcome.error) : this.#flushAtExit(outcome.status);
    this.status = status & 255;
    this.releaseAll();
    this.kernel.unregister(this);
    this.onExit?.();
    this.onExit = undefined;
    this.changed.wakeAll();
    if (this.parent) this.parent.childrenCpuMs += this.cpuMs + this.childrenCpuMs;
    if (this.parent?.disposition(SIGCHLD)) this.parent.kill(SIGCHLD);
    this.parent = undefined;
  }

  #flushAtExit(status: number): number {
    try {
      this.flush();
      return status;
    } catch (error) {
      return this.#statusOfError(error);
    }
  }

  #statusOfError(error: unknown): number {
    if (error instanceof Termination) {
      this.endSignal = error.signal;
      return 128 + error.signal;
    }
    try {
      this.warn(
        error instanceof CommandError || error instanceof SystemError ? error.message : describeUnexpected(error),
      );
    } catch (another) {
      return this.#statusOfError(another);
    }
    return (error instanceof CommandError && error.status) || 1;
  }

  #rename({ argv, title, command }: Executable): void {
    this.argv = argv;
    this.title = title;
    this.name = command;
  }

  #ignoredSignals(): ReadonlyMap<number, 'ignore' | 'catch'> | undefined {
    return this.#dispositions && new Map([...this.#dispositions].filter(([, action]) => action === 'ignore'));
  }

  #checkProcessLimit(): void {
    if (this.call.processes.size < this.limits.processes) return;
    const message = `fork: Resource temporarily unavailable (limit processes = ${this.limits.processes})`;
    this.call.errors?.write(encode(`${this.name}: ${message}\n`));
    this.call.onRunaway();
    throw new Termination(SIGKILL);
  }
}
