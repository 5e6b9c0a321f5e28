import { FAMILIES } from '../../commands/catalog.ts';
import { applyChanges } from '../../fs/change-set.ts';
import type { AgreedStamps, ExchangeResult, PathEdit } from '../../fs/exchange.ts';
import { ContentPending } from '../../fs/mount.ts';
import { ChangeUnpacker, type PackedChanges } from '../../fs/wire.ts';
import { GUEST_FAMILIES } from '../../guests/catalog.ts';
import { DEFAULT_ENV, Kernel } from '../../kernel/kernel.ts';
import { parseSignal, SIGTERM } from '../../kernel/signals.ts';
import type { Completions } from '../../shell/line-completion.ts';
import { SHELL_FAMILY } from '../../shell/programs.ts';
import { isIncomplete } from '../../shell/syntax/fragments.ts';
import type { MountTable } from '../mounts/mount-table.ts';
import type { ConflictChoice, MountRequest, PendingChange, WriteBackReport } from '../mounts/protocol.ts';
import {
  COMMAND_SERVICE,
  type EngineBootRequest,
  type EngineEvent,
  type FileReply,
  type RunReply,
  type RunRequest,
  type ShellEnvironment,
  type TerminalSize,
} from '../protocol.ts';
import { CallRunner } from './call-runner.ts';
import { ChangeSender } from './change-sender.ts';
import { Connections } from './connections.ts';
import { type EngineContext, withVariables } from './context.ts';
import { changesFiles, type FileOperation, pathsOf, performFileOperation } from './file-operations.ts';
import { hostFamily } from './host-family.ts';
import { LastingShells } from './lasting-shells.ts';
import { RuntimePrograms } from './runtime/programs.ts';
import type { HostStreams } from './streams.ts';

/**
 * The worker's side of a sandbox. Its methods are the requests that the host can make.
 *
 * Requests start in the order sent. Their arguments and results must be cloneable, and what one throws reaches the
 * host as an error with only its message. A request that changes files sends the change set before its answer.
 * The host chooses the ids of calls and shells. A request about a call that has ended does nothing.
 */
export class Engine {
  readonly #connections: Connections;
  readonly #kernel: Kernel;
  readonly #runtimePrograms: RuntimePrograms;
  readonly #changes: ChangeSender;
  readonly #calls: CallRunner;
  readonly #shells: LastingShells;
  readonly #streams = new Map<number, HostStreams>();
  /** Loaded with the first mount. */
  #mounts: MountTable | undefined;

  constructor({ limits, network, env, cwd, commands, saved }: EngineBootRequest, emit: (event: EngineEvent) => void) {
    this.#connections = new Connections(emit);
    const common = saved && { packed: saved.files, set: new ChangeUnpacker().unpack(saved.files) };
    const families = [...FAMILIES, ...GUEST_FAMILIES, SHELL_FAMILY, hostFamily(COMMAND_SERVICE, commands)];
    const kernel = new Kernel({
      families,
      host: this.#connections,
      limits,
      network,
      saved: saved && common && { files: common.set, lastIno: saved.lastIno },
    });
    const context: EngineContext = {
      kernel,
      env: withVariables(DEFAULT_ENV, env),
      cwd,
      streams: this.#streams,
      emit,
      refreshMounts: () => this.#mounts?.refresh(),
    };
    this.#kernel = kernel;
    this.#runtimePrograms = new RuntimePrograms(kernel, families);
    this.#changes = new ChangeSender(kernel, common, emit, () => this.#mounts?.takeNews());
    this.#calls = new CallRunner(context);
    this.#shells = new LastingShells(context);
  }

  /** Sends the host what has changed in the files. Once this is answered, the replica is up to date. */
  sync(): void {
    this.#changes.send();
  }

  setNetwork(network: EngineBootRequest['network']): void {
    this.#kernel.network = network;
  }

  /** Applies a set that brings all of its chunks along, whatever has changed meanwhile. */
  applyChanges(changes: PackedChanges, author?: string): void {
    this.#kernel.actAs(author);
    applyChanges(this.#kernel.tree, new ChangeUnpacker().unpack(changes));
    void this.#mounts?.refresh([]);
    this.#shells.recheckDirectories();
    this.sync();
  }

  /**
   * Applies a set unless one of its inodes no longer has the expected change time, or one of its names is taken. Tells
   * whether it did. An expected time of `undefined` means that the inode must not exist.
   */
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
    this.#calls.endCallsSince(checkpoint, authors);
    this.sync();
  }

  /** The engine's half of a round of file exchange with an attached runtime. */
  async exchangeFiles(
    agreed: AgreedStamps,
    edits: readonly PathEdit[],
    author?: string,
  ): Promise<ExchangeResult & { agreed: AgreedStamps }> {
    const [{ exchange }, { SandboxSide }] = await Promise.all([
      import('../../fs/exchange.ts'),
      import('./runtime/sandbox-side.ts'),
    ]);
    this.#kernel.actAs(author);
    const exchanged = exchange(new SandboxSide(this.#kernel.files()), agreed, edits);
    this.sync();
    return { ...exchanged, agreed };
  }

  /** Puts back the mounts of an earlier engine. A source that cannot be opened makes its folder fail with EIO. */
  async resumeMounts(requests: readonly MountRequest[]): Promise<void> {
    for (const request of requests) (await this.#mountTable()).resume(request);
  }

  /** Rejects if the source cannot be listed, or if the place is not an empty or missing folder. */
  mount(request: MountRequest): Promise<void> {
    return this.#withMounts((mounts) => mounts.mount(request));
  }

  /** Rejects if changes are pending, unless `discards` is set. */
  unmount(path: string, discards: boolean): Promise<void> {
    return this.#withMounts((mounts) => mounts.unmount(path, discards));
  }

  pendingChanges(path: string, withContents: boolean): Promise<PendingChange[]> {
    return this.#withMounts((mounts) => mounts.pendingChanges(path, withContents));
  }

  /** A path that cannot be written is in the report's `failures`. Only a failure of the whole mount rejects. */
  writeBack(path: string, choice: ConflictChoice): Promise<WriteBackReport> {
    return this.#withMounts((mounts) => mounts.writeBack(path, choice));
  }

  /** The contents that the host knows, by their ids, for a fork in the same worker. */
  contents(): Map<number, Uint8Array> {
    return this.#changes.packer.bytesById();
  }

  /** Makes these names run in the attached runtime. Names from an earlier request go back to their local commands. */
  setRuntimePrograms(names: readonly string[]): void {
    this.#runtimePrograms.set(names);
  }

  /** One operation of `sandbox.fs`. An error of the file system comes back as a value. */
  fileOperation(
    name: FileOperation,
    args: readonly unknown[],
    author?: string,
  ): FileReply<unknown> | Promise<FileReply<unknown>> {
    const attempt = (): FileReply<unknown> | Promise<FileReply<unknown>> => {
      this.#kernel.actAs(author);
      const reply = performFileOperation(this.#kernel.files(), name, args);
      if (changesFiles(name)) this.sync();
      return reply instanceof ContentPending ? reply.arrival.then(attempt) : reply;
    };
    const refreshing = this.#mounts?.refresh(pathsOf(name, args));
    return refreshing ? refreshing.then(attempt) : attempt();
  }

  /** Answers when the script has ended, after its output and its changes. A script that fails does not reject. */
  async run(request: RunRequest): Promise<RunReply> {
    const shell = request.shell === undefined ? undefined : this.#shells.get(request.shell);
    const reply = await this.#calls.run(request, shell);
    this.sync();
    return reply;
  }

  /** Ends a call with this status. It answers first, which tells the host's watchdog that the worker is alive. */
  abort(id: number, status: number): void {
    setTimeout(() => this.#calls.running.get(id)?.abort(status));
  }

  /** Signals a call's processes. An unknown name counts as SIGTERM. */
  signal(id: number, name: string): void {
    this.#calls.running.get(id)?.signal(parseSignal(name) ?? SIGTERM);
  }

  /** Gives input to a call or a terminal; `null` ends the input. It answers when the reader has room for more. */
  async writeInput(stream: number, bytes: Uint8Array | null): Promise<void> {
    this.#streams.get(stream)?.feed(bytes);
    await this.#streams.get(stream)?.inputDrained();
  }

  /** Says that the host has used so many bytes of output. Without this, the writer stops at `OUTPUT_WINDOW`. */
  acknowledge(stream: number, bytes: number): void {
    this.#streams.get(stream)?.acknowledge(bytes);
  }

  /** Opens a lasting shell, on a terminal if `size` is given. The host must close it. */
  openShell(id: number, state: ShellEnvironment, size?: TerminalSize): void {
    this.#shells.open(id, state, size);
  }

  /** Hangs up on the shell's jobs. Other requests about the shell throw from now on. */
  closeShell(id: number): void {
    this.#shells.close(id);
  }

  resize(shell: number, size: TerminalSize): void {
    Object.assign(this.#shells.get(shell).terminal?.terminal ?? {}, size);
  }

  /** Reports jobs that have ended, and gives PS1. It takes a turn, so the shell must not be running a call. */
  prompt(shell: number): Promise<string> {
    return this.#shells.prompt(shell);
  }

  async complete(shell: number, line: string): Promise<Completions> {
    const { completeLine } = await import('../../shell/line-completion.ts');
    return completeLine(this.#shells.get(shell).session.shell, line);
  }

  isIncomplete(shell: number, source: string): boolean {
    return isIncomplete(source, this.#shells.get(shell).session.shell);
  }

  /** Serves one request of `sandbox.fetch` over a port. */
  async fetch(port: MessagePort, maxRedirects: number | undefined): Promise<void> {
    const [{ follow }, { serveRequest }] = await Promise.all([
      import('../../kernel/net/client.ts'),
      import('../../kernel/net/messages.ts'),
    ]);
    serveRequest(port, (request, signal) => follow(this.#kernel, { ...request, maxRedirects }, signal));
  }

  /** Answers a `connect` event. The engine closes the port, and then sends `disconnect`. */
  acceptConnection(id: number, port: MessagePort): void {
    this.#connections.accept(id, port);
  }

  /** Refuses a `connect` event, or says that an accepted service has died. */
  failConnection(id: number, cause: string): void {
    this.#connections.fail(id, cause);
  }

  /** Ends all processes and sends the last changes. No request may follow. */
  dispose(): void {
    this.#kernel.dispose();
    this.#mounts?.dispose();
    this.#connections.closeAll();
    for (const streams of this.#streams.values()) streams.close();
    this.sync();
  }

  async #mountTable(): Promise<MountTable> {
    const { MountTable } = await import('../mounts/mount-table.ts');
    this.#mounts ??= new MountTable(this.#kernel, this.#changes.tracker);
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
}
