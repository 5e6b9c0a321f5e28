import { FAMILIES } from '../../commands/catalog.ts';
import { applyChanges, ChangeTracker, isEmptyChangeSet } from '../../fs/change-set.ts';
import { asSystemError } from '../../fs/errors.ts';
import type { Agreed, Edit, Exchanged } from '../../fs/exchange.ts';
import type { Files } from '../../fs/files.ts';
import { ContentPending } from '../../fs/mount.ts';
import { resolvePath } from '../../fs/paths.ts';
import { ChangePacker, ChangeUnpacker, type PackedChanges } from '../../fs/wire.ts';
import { GUEST_FAMILIES } from '../../guests/catalog.ts';
import { Call } from '../../kernel/call.ts';
import { openNull } from '../../kernel/devices.ts';
import type { Environment, Process, Task } from '../../kernel/index.ts';
import { DEFAULT_ENV, Kernel } from '../../kernel/kernel.ts';
import { parseSignal, SIGKILL, SIGTERM } from '../../kernel/signals.ts';
import { andThen } from '../../kernel/task.ts';
import { signalTree } from '../../shell/builtins/jobs.ts';
import type { Completions } from '../../shell/line-completion.ts';
import { SHELL_FAMILY } from '../../shell/programs.ts';
import { Session } from '../../shell/session.ts';
import { isIncomplete } from '../../shell/syntax/fragments.ts';
import { preparePrompt } from '../../shell/terminal-support.ts';
import type { MountTable } from '../mounts/mount-table.ts';
import type { ConflictChoice, MountRequest, PendingChange, WriteBackReport } from '../mounts/protocol.ts';
import {
  type BootRequest,
  COMMAND_SERVICE,
  type EngineEvent,
  type FileReply,
  isByAuthors,
  type RunReply,
  type RunRequest,
  type ShellState,
  type TerminalSize,
  type Variables,
} from '../protocol.ts';
import { Connections } from './connections.ts';
import { DirectoryTrail } from './directory-trail.ts';
import { FILE_OPERATIONS, type FileOperation } from './file-operations.ts';
import { hostFamily } from './host-family.ts';
import { linger, runFresh, runTurn } from './runs.ts';
import { RuntimePrograms } from './runtime/programs.ts';
import { HostStreams } from './streams.ts';

/** How soon the host hears of a change, whatever is running. A call's end sends the rest at once. */
const SYNC_DELAY_MS = 200;

type Outcome = Pick<RunReply, 'exitCode' | 'pid'>;

interface Running {
  abort(status: number): void;
  signal(signal: number): void;
}

interface LastingShell {
  session: Session;
  readonly terminal: HostStreams | undefined;
  readonly trail: DirectoryTrail;
  reported?: Session['state'];
}

/** All of a sandbox that runs in the worker. Its methods are the requests that the host can make. */
export class Engine {
  readonly #emit: (event: EngineEvent) => void;
  readonly #connections: Connections;
  readonly #kernel: Kernel;
  readonly #runtimePrograms: RuntimePrograms;
  readonly #tracker: ChangeTracker;
  readonly #packer: ChangePacker;
  readonly #env: Environment;
  readonly #cwd: string;
  readonly #running = new Map<number, Running>();
  readonly #requests = new WeakMap<Call, Pick<RunRequest, 'id' | 'checkpoint'>>();
  readonly #streams = new Map<number, HostStreams>();
  readonly #shells = new Map<number, LastingShell>();
  /** Loaded with the first mount. */
  #mounts: MountTable | undefined;
  #syncTimer: ReturnType<typeof setTimeout> | undefined;

  constructor({ limits, network, env, cwd, commands, saved }: BootRequest, emit: (event: EngineEvent) => void) {
    this.#emit = emit;
    this.#connections = new Connections(emit);
    const common = saved && { packed: saved.files, set: new ChangeUnpacker().unpack(saved.files) };
    this.#packer = new ChangePacker(common);
    const families = [...FAMILIES, ...GUEST_FAMILIES, SHELL_FAMILY, hostFamily(COMMAND_SERVICE, commands)];
    this.#kernel = new Kernel({
      families,
      host: this.#connections,
      limits,
      network,
      saved: saved && common && { files: common.set, lastIno: saved.lastIno },
    });
    this.#runtimePrograms = new RuntimePrograms(this.#kernel, families);
    this.#env = withVariables(DEFAULT_ENV, env);
    this.#cwd = cwd;
    this.#tracker = new ChangeTracker(this.#kernel.tree, common?.set.changed, true);
    this.#kernel.tree.observers.add(() => {
      this.#syncTimer ??= setTimeout(() => this.sync(), SYNC_DELAY_MS);
    });
    this.#kernel.beforeAuthorChange = () => this.sync();
  }

  /** Sends the host what has changed in the files. */
  sync(): void {
    clearTimeout(this.#syncTimer);
    this.#syncTimer = undefined;
    const news = this.#mounts?.takeNews();
    if (this.#tracker.size === 0 && !news) return;
    const own = this.#tracker.take();
    const { author } = this.#kernel;
    if (news) {
      // They go as one set, so that a store never holds one without the other.
      const { changed, removed } = news.baseline;
      const changes = this.#packer.pack({
        changed: [...changed, ...own.changed],
        removed: [...removed, ...own.removed],
      });
      this.#emit({ type: 'changes', changes, author, baseline: [changed.length, removed.length], claims: news.claims });
    } else if (!isEmptyChangeSet(own)) this.#emit({ type: 'changes', changes: this.#packer.pack(own), author });
  }

  setNetwork(network: BootRequest['network']): void {
    this.#kernel.network = network;
  }

  applyChanges(changes: PackedChanges, author?: string): void {
    this.#kernel.actAs(author);
    applyChanges(this.#kernel.tree, new ChangeUnpacker().unpack(changes));
    void this.#mounts?.refresh([]);
    for (const { trail } of this.#shells.values()) trail.needsCheck = true;
    this.sync();
  }

  /** Applies a set unless one of its inodes no longer has the expected change time, or one of its names is taken. */
  applyIfUnchanged(
    changes: PackedChanges,
    expected: ReadonlyMap<number, number | undefined>,
    author?: string,
  ): boolean {
    const { inodes } = this.#kernel.tree;
    const isFree = ([parent, name]: readonly [number, string]): boolean => {
      const directory = inodes.get(parent);
      if (directory?.type !== 'directory') return expected.has(parent);
      const occupant = directory.knownEntries.get(name);
      return !occupant || expected.has(occupant.ino);
    };
    const isUnchanged =
      [...expected].every(([ino, ctimeMs]) => inodes.get(ino)?.ctimeMs === ctimeMs) &&
      changes.changed.every(({ links }) => links.every(isFree));
    if (isUnchanged) this.applyChanges(changes, author);
    else this.sync();
    return isUnchanged;
  }

  /** Ends the calls made since a checkpoint, with their jobs: all of them, or those of some authors. */
  endCallsSince(checkpoint: number, authors?: readonly string[]): void {
    for (const call of new Set(this.#kernel.processes.values().map((proc) => proc.call))) {
      const request = this.#requests.get(call);
      if (!request || (request.checkpoint ?? 0) < checkpoint || (authors && !isByAuthors(call.author, authors)))
        continue;
      this.#running.get(request.id)?.abort(128 + SIGKILL);
      call.killAll();
    }
    this.sync();
  }

  /** The engine's half of a round of file exchange with an attached runtime. */
  async exchangeFiles(
    agreed: Agreed,
    edits: readonly Edit[],
    author?: string,
  ): Promise<Exchanged & { agreed: Agreed }> {
    const [{ exchange }, { SandboxSide }] = await Promise.all([
      import('../../fs/exchange.ts'),
      import('./runtime/side.ts'),
    ]);
    this.#kernel.actAs(author);
    const exchanged = exchange(new SandboxSide(this.#kernel.files()), agreed, edits);
    this.sync();
    return { ...exchanged, agreed };
  }

  async resumeMounts(requests: readonly MountRequest[]): Promise<void> {
    for (const request of requests) (await this.#mountTable()).resume(request);
  }

  mount(request: MountRequest): Promise<void> {
    return this.#withMounts((mounts) => mounts.mount(request));
  }

  unmount(path: string, discards: boolean): Promise<void> {
    return this.#withMounts((mounts) => mounts.unmount(path, discards));
  }

  pendingChanges(path: string, withContents: boolean): Promise<PendingChange[]> {
    return this.#withMounts((mounts) => mounts.pendingChanges(path, withContents));
  }

  writeBack(path: string, choice: ConflictChoice): Promise<WriteBackReport> {
    return this.#withMounts((mounts) => mounts.writeBack(path, choice));
  }

  /** The contents that the host knows, by their ids, for a fork in the same worker. */
  contents(): Map<number, Uint8Array> {
    return this.#packer.bytesById();
  }

  setRuntimePrograms(names: readonly string[]): void {
    this.#runtimePrograms.set(names);
  }

  fileOperation(
    name: FileOperation,
    args: readonly unknown[],
    author?: string,
  ): FileReply<unknown> | Promise<FileReply<unknown>> {
    const attempt = (): FileReply<unknown> | Promise<FileReply<unknown>> => {
      this.#kernel.actAs(author);
      try {
        const operation = FILE_OPERATIONS[name] as (fs: Files, ...args: readonly unknown[]) => unknown;
        return { value: operation(this.#kernel.files(), ...args) };
      } catch (error) {
        if (error instanceof ContentPending) return error.arrival.then(attempt);
        const { code, message, path } = asSystemError(error);
        return { code, message, path };
      } finally {
        if (!/^(read|stat|real)/.test(name)) this.sync();
      }
    };
    const paths = args.slice(0, /^(rename|copyFile)$/.test(name) ? 2 : 1).filter((arg) => typeof arg === 'string');
    return this.#mounts?.refresh(paths.map((path) => resolvePath('/', path)))?.then(attempt) ?? attempt();
  }

  async run(request: RunRequest): Promise<RunReply> {
    const { id, stdin } = request;
    const shell = request.shell === undefined ? undefined : this.#shell(request.shell);
    // Given no input, a call reads /dev/null: rg, for one, would search an empty pipe instead of the files.
    const nothing = stdin === undefined ? openNull(this.#kernel.files()) : undefined;
    const streams = shell?.terminal ?? new HostStreams(id, this.#emit, undefined, nothing);
    const call = this.#createCall(streams, request.policy);
    call.author = request.author;
    this.#requests.set(call, { id, checkpoint: request.checkpoint });
    if (!streams.terminal) {
      this.#streams.set(id, streams);
      if (stdin instanceof Uint8Array) streams.feed(stdin);
      if (stdin !== 'open') streams.feed(null);
    } else streams.forgetReader();
    const { exitCode, pid } = await (shell
      ? this.#runInShell(shell, request, call, streams)
      : this.#runFresh(request, call, streams));
    if (call.processes.size > 0) await linger(call);
    this.#running.delete(id);
    if (this.#streams.delete(id)) streams.close();
    else streams.flush();
    this.sync();
    return {
      exitCode,
      pid,
      refusals: [...call.refusals],
      missingPrograms: [...call.missingPrograms],
      state: shell && changedState(shell),
    };
  }

  /** Ends a run, just after answering: the answer tells the watchdog that the worker is alive. */
  abort(id: number, status: number): void {
    setTimeout(() => this.#running.get(id)?.abort(status));
  }

  signal(id: number, name: string): void {
    this.#running.get(id)?.signal(parseSignal(name) ?? SIGTERM);
  }

  /** Settles when the reader has room for more. */
  async writeInput(stream: number, bytes: Uint8Array | null): Promise<void> {
    this.#streams.get(stream)?.feed(bytes);
    await this.#streams.get(stream)?.inputDrained();
  }

  acknowledge(stream: number, bytes: number): void {
    this.#streams.get(stream)?.acknowledge(bytes);
  }

  openShell(id: number, state: ShellState, size?: TerminalSize): void {
    const terminal = size && new HostStreams(id, this.#emit, size);
    if (terminal) this.#streams.set(id, terminal);
    const session = this.#createSession(state.cwd, withVariables(this.#env, state.env));
    this.#shells.set(id, { session, terminal, trail: new DirectoryTrail() });
  }

  closeShell(id: number): void {
    this.#shells.get(id)?.session.close();
    this.#shells.delete(id);
    this.#streams.get(id)?.close();
    this.#streams.delete(id);
  }

  resize(shell: number, size: TerminalSize): void {
    Object.assign(this.#shell(shell).terminal?.terminal ?? {}, size);
  }

  prompt(id: number): Promise<string> {
    const { session, trail, terminal = new HostStreams(id, () => {}) } = this.#shell(id);
    const { status } = session.shell;
    let prompt = '$ ';
    return new Promise((resolve) => {
      session.take({
        call: this.#createCall(terminal),
        streams: terminal.files,
        *work(sh) {
          trail.settle(sh);
          prompt = yield* preparePrompt(sh);
          return status;
        },
        done() {
          terminal.flush();
          resolve(prompt);
        },
      });
    });
  }

  async complete(shell: number, line: string): Promise<Completions> {
    const { completeLine } = await import('../../shell/line-completion.ts');
    return completeLine(this.#shell(shell).session.shell, line);
  }

  isIncomplete(shell: number, source: string): boolean {
    return isIncomplete(source, this.#shell(shell).session.shell);
  }

  /** Serves one request of `sandbox.fetch` over a port. */
  async fetch(port: MessagePort, maxRedirects: number | undefined): Promise<void> {
    const [{ follow }, { serveRequest }] = await Promise.all([
      import('../../kernel/net/client.ts'),
      import('../../kernel/net/messages.ts'),
    ]);
    serveRequest(port, (request, signal) => follow(this.#kernel, { ...request, maxRedirects }, signal));
  }

  acceptConnection(id: number, port: MessagePort): void {
    this.#connections.accept(id, port);
  }

  failConnection(id: number, cause: string): void {
    this.#connections.fail(id, cause);
  }

  dispose(): void {
    this.#kernel.dispose();
    this.#mounts?.dispose();
    this.#connections.closeAll();
    for (const streams of this.#streams.values()) streams.close();
    this.sync();
  }

  /** Each call sees what has changed in the mounts' sources. The wait for that counts against its time. */
  #afterRefresh(proc: Process, work: Task<number>): Task<number> {
    const refreshing = this.#mounts?.refresh();
    return refreshing ? (andThen(proc.await(refreshing), () => work) as Task<number>) : work;
  }

  async #mountTable(): Promise<MountTable> {
    const { MountTable } = await import('../mounts/mount-table.ts');
    this.#mounts ??= new MountTable(this.#kernel, this.#tracker);
    return this.#mounts;
  }

  /** Does some work on the mounts, and then tells the host what that has changed. */
  async #withMounts<Result>(work: (mounts: MountTable) => Promise<Result>): Promise<Result> {
    try {
      return await work(await this.#mountTable());
    } finally {
      this.sync();
    }
  }

  #createCall({ files, terminal }: HostStreams, policy?: RunRequest['policy']): Call {
    const call = new Call(policy);
    call.errors = files[2];
    if (terminal) call.terminal = files[0];
    return call;
  }

  #createSession(cwd: string | undefined, env: Environment): Session {
    const directory = resolvePath(this.#cwd, cwd ?? '.');
    const proc = this.#kernel.createProcess(new Call(), ['bash'], withVariables(env, { PWD: directory }));
    const inode = proc.fs.find(directory);
    if (inode?.type === 'directory') proc.fs.cwd = inode;
    return new Session(proc);
  }

  /** A shell that a script has killed comes back with its directory and exported variables. */
  #shell(id: number): LastingShell {
    const shell = this.#shells.get(id);
    if (!shell) throw new Error('The shell is closed.');
    if (!shell.session.alive) shell.session = this.#createSession(shell.session.state.cwd, shell.session.state.env);
    return shell;
  }

  #runFresh({ id, command, cwd = '.', env }: RunRequest, call: Call, streams: HostStreams): Promise<Outcome> {
    const proc: Process = this.#kernel.createProcess(call, ['bash'], withVariables(this.#env, env));
    for (const [fd, file] of streams.files.entries()) proc.fds.set(fd, file);
    let aborted: number | undefined;
    this.#running.set(id, {
      abort(status) {
        aborted = status;
        call.killAll();
      },
      signal: (signal) => signalTree([proc], signal),
    });
    return new Promise((resolve) => {
      proc.onExit = () => resolve({ exitCode: aborted ?? proc.status ?? 1 });
      proc.start(this.#afterRefresh(proc, runFresh(proc, command, resolvePath(this.#cwd, cwd))));
    });
  }

  #runInShell(
    { session, trail }: LastingShell,
    request: RunRequest,
    call: Call,
    { files }: HostStreams,
  ): Promise<Outcome> {
    this.#running.set(request.id, {
      abort: (status) => session.abort(status),
      signal: (signal) => session.signalForeground(signal),
    });
    let pid: number | undefined;
    const notePid = (started: number): void => {
      pid = started;
    };
    return new Promise((resolve) => {
      session.take({
        call,
        streams: files,
        env: withVariables(new Map(), request.env),
        work: (sh) => this.#afterRefresh(sh.proc, runTurn(sh, request, trail, notePid)),
        done: (exitCode) => resolve({ exitCode, pid }),
      });
    });
  }
}

const withVariables = (env: Environment, more: Variables | undefined): Environment =>
  more ? new Map([...env, ...Object.entries(more)]) : env;

function changedState(shell: LastingShell): ShellState | undefined {
  const { state } = shell.session;
  const isSame = state.cwd === shell.reported?.cwd && state.env === shell.reported.env;
  shell.reported = state;
  return isSame ? undefined : { cwd: state.cwd, env: Object.fromEntries(state.env) };
}
