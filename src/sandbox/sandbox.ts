import { resolvePath } from '../fs/paths.ts';
import { ChangePacker } from '../fs/wire.ts';
import type { NetworkOptions } from '../kernel/host.ts';
import type { SandboxEvents } from './events.ts';
import { SandboxFiles } from './files.ts';
import { check, checkKeys, checkNetwork, checkPlace, isStrings } from './host/arguments.ts';
import { type Checkpoint, changeSetOf } from './host/checkpoints.ts';
import { checkExec, type ExecOptions, type ExecResult } from './host/exec-options.ts';
import { compareStates, type FileChange, type RecordChange } from './host/file-changes.ts';
import { LastingShell } from './host/lasting-shell.ts';
import { RunningCall, resultOf } from './host/running-call.ts';
import type { SandboxHost, SandboxLimits } from './host/sandbox-host.ts';
import type { UndoOptions, UndoResult } from './host/undo.ts';
import type { MountOptions, WriteBackOptions, WriteBackResult } from './mounts/host.ts';
import { RunningProgram, type SandboxSpawnOptions } from './running-program.ts';
import { Shell, type ShellOptions } from './shell.ts';
import type { SandboxStorage } from './stores/storage.ts';
import { type TerminalOptions, TerminalSession } from './terminal-session.ts';
import { VercelMethods } from './vercel/methods.ts';

const withoutRecords = ({ path, kind, type }: RecordChange): FileChange => ({ path, kind, type });

async function withPatches(changes: readonly RecordChange[]): Promise<FileChange[]> {
  const { patchOf } = await import('./host/patches.ts');
  return changes.map((change) => ({
    ...withoutRecords(change),
    ...(change.type === 'file' && { patch: patchOf(change) }),
  }));
}

export interface DiffOptions {
  readonly patches?: boolean;
  /** Only the changes that carry one of these as their `author`. */
  readonly authors?: readonly string[];
}

export class Sandbox extends VercelMethods {
  readonly fs: SandboxFiles;
  /** The directory in which calls start. */
  readonly cwd: string;
  /** The names of the programs that can run here. */
  programs: readonly string[] = [];
  /** Whether the files are being saved, and a place for the host's own data beside them. */
  readonly storage: SandboxStorage;
  /** @internal */
  readonly host: SandboxHost;
  readonly #createFork: () => Promise<Sandbox>;

  /** @internal */
  constructor(host: SandboxHost, cwd: string, storage: SandboxStorage, createFork: () => Promise<Sandbox>) {
    super();
    this.#createFork = createFork;
    this.host = host;
    this.storage = storage;
    this.cwd = cwd;
    this.fs = new SandboxFiles(host, cwd);
    host.changeListeners.add((_changes, replaced) => {
      const changes = host.hasListeners('change') ? compareStates(host.replica, replaced, new Map()) : [];
      if (changes.length > 0) host.emit('change', changes.map(withoutRecords));
    });
  }

  get limits(): SandboxLimits {
    return { ...this.host.limits };
  }

  /** What commands may fetch; nothing where there is no network. */
  get network(): NetworkOptions | undefined {
    return this.host.network;
  }

  async setNetwork(network: NetworkOptions | undefined): Promise<void> {
    checkNetwork(network);
    await this.host.setNetwork(network);
  }

  /** `fetch` as a program in the sandbox would make it: `localhost` means the sandbox's own servers. */
  async fetch(input: RequestInfo | URL, init?: RequestInit): Promise<Response> {
    return (await import('./host/fetch.ts')).fetchFromSandbox(this.host, input, init);
  }

  /** Like `bash -c`: a fresh shell on the shared files. A failing script never rejects. */
  async exec(script: string, options: ExecOptions = {}): Promise<ExecResult> {
    checkExec(script, options);
    return resultOf(new RunningCall(this.host, { command: script }, options));
  }

  /** Runs one program. No shell reads the arguments. */
  async execFile(program: string, args: readonly string[] = [], options: ExecOptions = {}): Promise<ExecResult> {
    checkExec('', options);
    return this.spawn(program, args, options).result;
  }

  /** Starts one program as `execFile` does, and gives a handle for its input and for signals. */
  spawn(program: string, args: readonly string[] = [], { stdin, ...rest }: SandboxSpawnOptions = {}): RunningProgram {
    check(typeof program === 'string', 'program', 'a string');
    check(isStrings(args), 'args', 'an array of strings');
    const keepsInputOpen = stdin === true;
    const options = { ...rest, stdin: keepsInputOpen ? undefined : stdin };
    checkExec(program, options);
    return new RunningProgram(
      new RunningCall(this.host, { command: [program, ...args] }, { ...options, keepsInputOpen }),
    );
  }

  async shell(options: ShellOptions = {}): Promise<Shell> {
    checkKeys(options, 'options', ['cwd', 'env']);
    checkPlace(options);
    const cwd = resolvePath(this.cwd, options.cwd ?? '.');
    if (options.cwd !== undefined) check((await this.fs.stat(cwd)).isDirectory(), 'cwd', 'a directory');
    return new Shell(new LastingShell(this.host, { cwd, env: options.env }));
  }

  terminal(options: TerminalOptions): TerminalSession {
    checkPlace(options);
    return new TerminalSession(this.host, options);
  }

  /** Marks the present state of the files. It copies nothing. */
  async checkpoint(): Promise<Checkpoint> {
    await this.host.ask('sync');
    return this.host.checkpoints.create();
  }

  /** Puts all files back, and ends what later calls started. Later checkpoints stay valid, so this can be undone too. */
  async restore(checkpoint: Checkpoint): Promise<void> {
    const { host } = this;
    // This throws for a checkpoint that was dropped, before any process is ended.
    host.checkpoints.recordsAt(checkpoint);
    await host.ask('endCallsSince', checkpoint.id);
    await host.ask('applyChanges', new ChangePacker().pack(changeSetOf(host.checkpoints.recordsAt(checkpoint))));
  }

  /** Takes back only what some authors have changed since a checkpoint, and ends their processes. */
  async undo(from: Checkpoint, options: UndoOptions): Promise<UndoResult<FileChange>> {
    checkKeys(options, 'options', ['authors', 'author', 'dryRun']);
    check(isStrings(options.authors), 'authors', 'an array of strings');
    check(typeof (options.author ?? '') === 'string', 'author', 'a string');
    const { undo } = await import('./host/undo.ts');
    const { changes, kept } = await undo(this.host, from, options);
    await this.host.saved;
    return { changes: await withPatches(changes), kept };
  }

  /** What changed from one checkpoint to another, or to now. */
  async diff(from: Checkpoint, to?: Checkpoint, { patches = true, authors }: DiffOptions = {}): Promise<FileChange[]> {
    const { checkpoints, replica } = this.host;
    check(authors === undefined || isStrings(authors), 'authors', 'an array of strings');
    const [ownChanges] = await Promise.all([authors && import('./host/own-changes.ts'), to || this.host.ask('sync')]);
    const changes =
      ownChanges && authors
        ? ownChanges.diffOfAuthors(replica, checkpoints, authors, from, to)
        : compareStates(replica, checkpoints.recordsAt(from), to ? checkpoints.recordsAt(to) : new Map());
    return patches ? withPatches(changes) : changes.map(withoutRecords);
  }

  /** Shows a folder from outside at `path`. Changes to it stay in memory until `writeBack`. */
  async mount(path: string, options: MountOptions): Promise<void> {
    await (await import('./mounts/host.ts')).mount(this.host, path, options);
  }

  /** The paths at which something is mounted. */
  get mounts(): string[] {
    return [...this.host.mounts.active.values()].filter(({ access }) => access !== 'delete').map(({ path }) => path);
  }

  /** Rejects if changes are pending, unless they may be discarded. */
  async unmount(path: string, options: { readonly discard?: boolean } = {}): Promise<void> {
    await (await import('./mounts/host.ts')).unmount(this.host, path, options);
  }

  /** What `writeBack` would write. */
  async pendingChanges(path: string, { patches = true }: Pick<DiffOptions, 'patches'> = {}): Promise<FileChange[]> {
    return (await import('./mounts/host.ts')).pendingChanges(this.host, path, patches);
  }

  /** Writes a mount's pending changes into its source. A path that was changed there meanwhile is a conflict. */
  async writeBack(path: string, options: WriteBackOptions = {}): Promise<WriteBackResult> {
    return (await import('./mounts/host.ts')).writeBack(this.host, path, options);
  }

  /** A sandbox with the same files, mounts and options, but without processes, checkpoints or `persist`. */
  fork(): Promise<Sandbox> {
    return this.#createFork();
  }

  /** All files that are in memory, as bytes that `createSandbox({ snapshot })` opens. */
  async snapshot(): Promise<Uint8Array> {
    const [{ writeSnapshot }] = await Promise.all([import('./stores/snapshot.ts'), this.host.ask('sync')]);
    return writeSnapshot(this.host.replica.whole, this.host.mounts.saved);
  }

  /** Adds a listener, and gives the function that removes it. */
  on<Name extends keyof SandboxEvents>(name: Name, listener: (detail: SandboxEvents[Name]) => void): () => void {
    check(typeof listener === 'function', 'listener', 'a function');
    return this.host.on(name, listener);
  }

  /** Ends all processes and frees the workers. */
  async dispose(): Promise<void> {
    await this.host.dispose();
    await this.storage.close();
  }
}
