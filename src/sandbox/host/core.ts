import type { ChangeSet } from '../../fs/change-set.ts';
import { ChangePacker, ChangeUnpacker } from '../../fs/wire.ts';
import { FETCH_SERVICE, type NetworkOptions, type NetworkRules } from '../../kernel/host.ts';
import { DEFAULT_LIMITS, type Limits } from '../../kernel/limits.ts';
import type { Engine } from '../engine/engine.ts';
import type { Method } from '../engine/server.ts';
import { type BootRequest, type EngineEvent, OUTPUT_WINDOW, type StreamName } from '../protocol.ts';
import { type CheckpointLimits, Checkpoints } from './checkpoints.ts';
import { Emitter } from './emitter.ts';
import { Link } from './link.ts';
import { type Replaced, Replica } from './replica.ts';
import { Services } from './services.ts';

export type SandboxLimits = Limits & CheckpointLimits;

export const SANDBOX_LIMITS: SandboxLimits = { ...DEFAULT_LIMITS, checkpoints: 200, checkpointBytes: 256 * 2 ** 20 };

/** How long a request that should take no time may go unanswered, as when a background job has hung the worker. */
const UNANSWERED_MS = 30_000;

export interface StreamListener {
  /** Until a promise that it gives has settled, the bytes count as unread and can hold up the writer. */
  output(stream: StreamName, bytes: Uint8Array): unknown;
  reading?(mode: { echo: boolean; byLine: boolean }): void;
}

/** Leaves out what stays on the host: the secret headers, and the host's own `fetch`. */
const rulesOf = (network: NetworkOptions | undefined): NetworkRules | undefined =>
  network && { allow: network.allow, methods: network.methods };

/** The host's side of a sandbox, below the public API: it keeps the files, and an engine running on them. */
export class Core extends Emitter {
  readonly limits: SandboxLimits;
  readonly replica = new Replica();
  readonly checkpoints: Checkpoints;
  readonly services = new Services();
  /** Hear of each change set, after the replica has taken it. */
  readonly changeListeners = new Set<(changes: ChangeSet, replaced: Replaced) => void>();
  /** Settles once the store, if there is one, holds all changes so far. A call is not finished before that. */
  saved: Promise<void> | undefined;
  #boot: Omit<BootRequest, 'saved'>;
  #network: NetworkOptions | undefined;
  readonly #useWorker: boolean;
  readonly #streams = new Map<number, { listener: StreamListener; unacknowledged: number }>();
  readonly #openPorts = new Set<number>();
  #link: Link | undefined;
  #runtimePrograms: readonly string[] = [];
  #disposed = false;
  #nextId = 1;

  constructor(boot: Omit<BootRequest, 'saved'> & { limits: Partial<SandboxLimits> }, useWorker: boolean) {
    super();
    this.limits = { ...SANDBOX_LIMITS, ...boot.limits };
    this.checkpoints = new Checkpoints(this.replica, this.limits);
    this.#network = boot.network;
    this.#boot = { ...boot, network: rulesOf(boot.network) };
    this.services.provide(FETCH_SERVICE, async (port) => (await import('./outside.ts')).serveOutside(this, port));
    this.on('listen', ({ port, open }: { port: number; open: boolean }) =>
      this.#openPorts[open ? 'add' : 'delete'](port),
    );
    this.on('restart', () => this.#closePorts());
    this.#useWorker = useWorker;
  }

  /** The running engine. Where there is none, a new one starts on the replica's files. */
  get link(): Link {
    if (this.#disposed) throw new Error('The sandbox has been disposed.');
    this.#link ??= this.#start();
    return this.#link;
  }

  get network(): NetworkOptions | undefined {
    return this.#network;
  }

  async setNetwork(network: NetworkOptions | undefined): Promise<void> {
    this.#network = network;
    this.#boot = { ...this.#boot, network: rulesOf(network) };
    await this.ask('setNetwork', this.#boot.network);
  }

  takeId(): number {
    return this.#nextId++;
  }

  /** A request that the engine answers at once. */
  ask<Name extends Method>(
    method: Name,
    ...args: Parameters<Engine[Name]>
  ): Promise<Awaited<ReturnType<Engine[Name]>>> {
    const { link } = this;
    const answer = link.request(method, ...args);
    link.watch(answer, UNANSWERED_MS);
    return answer;
  }

  /** Names the programs that an attached runtime runs, for this engine and any that replaces it. */
  setRuntimePrograms(names: readonly string[]): void {
    this.#runtimePrograms = names;
    this.#link?.notify('setRuntimePrograms', names);
  }

  /** Gives the function that stops listening. */
  listenToStream(id: number, listener: StreamListener): () => void {
    this.#streams.set(id, { listener, unacknowledged: 0 });
    return () => this.#streams.delete(id);
  }

  async dispose(): Promise<void> {
    const link = this.#link;
    if (this.#disposed) return;
    this.#disposed = true;
    this.emit('dispose', undefined);
    if (!link) return;
    const done = link.request('dispose');
    link.watch(done, 1000);
    await done.catch(() => {});
    link.end('the sandbox was disposed');
  }

  #start(): Link {
    const { replica } = this;
    const set = replica.whole;
    const packed = new ChangePacker().pack(set);
    const saved = set.changed.length > 0 ? { files: packed, lastIno: replica.lastIno } : undefined;
    const unpacker = new ChangeUnpacker({ set, packed });
    const onEvent = (event: EngineEvent): void => {
      if (event.type === 'changes') this.takeChanges(unpacker.unpack(event.changes), event.author);
      else this.#handle(link, event);
    };
    const link: Link = new Link(this.#useWorker, { ...this.#boot, saved }, onEvent, (cause) => {
      this.#link = undefined;
      this.services.disconnectAll();
      if (!this.#disposed) this.emit('restart', { cause });
    });
    if (this.#runtimePrograms.length > 0) link.notify('setRuntimePrograms', this.#runtimePrograms);
    return link;
  }

  /** The servers of an engine that is gone cannot say themselves that they have stopped. */
  #closePorts(): void {
    for (const port of this.#openPorts) this.emit('listen', { port, open: false });
  }

  takeChanges(changes: ChangeSet, author?: string): void {
    const replaced = this.replica.apply(changes);
    this.checkpoints.note(replaced, author);
    for (const listener of this.changeListeners) listener(changes, replaced);
  }

  #handle(link: Link, event: Exclude<EngineEvent, { type: 'changes' }>): void {
    if (event.type === 'connect') this.services.connect(link, event.connection, event.service);
    else if (event.type === 'disconnect') this.services.disconnect(event.connection);
    else if (event.type === 'notice') this.emit(event.name, event.detail);
    else if (event.type === 'reading') this.#streams.get(event.stream)?.listener.reading?.(event);
    else for (const [name, bytes] of event.pieces) this.#deliver(link, event.stream, name, bytes);
  }

  #deliver(link: Link, id: number, name: StreamName, bytes: Uint8Array): void {
    const stream = this.#streams.get(id);
    if (!stream) return;
    const acknowledge = (): void => {
      stream.unacknowledged += bytes.length;
      if (stream.unacknowledged < OUTPUT_WINDOW / 4) return;
      link.notify('acknowledge', id, stream.unacknowledged);
      stream.unacknowledged = 0;
    };
    // Without a worker this runs inside the writing process, which a listener must neither break nor re-enter.
    void Promise.resolve()
      .then(() => stream.listener.output(name, bytes))
      .finally(acknowledge);
  }
}
