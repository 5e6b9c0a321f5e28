import type { ChangeSet, InodeRecord } from '../../fs/change-set.ts';
import { ChangePacker, ChangeUnpacker } from '../../fs/wire.ts';
import { FETCH_SERVICE, type NetworkOptions, type NetworkRules } from '../../kernel/host.ts';
import { DEFAULT_LIMITS, type Limits } from '../../kernel/limits.ts';
import type { Engine } from '../engine/engine.ts';
import type { Method } from '../engine/server.ts';
import {
  type ChangeNotes,
  type EngineBootRequest,
  type EngineEvent,
  OUTPUT_WINDOW,
  type StreamName,
} from '../protocol.ts';
import { type CheckpointLimits, Checkpoints } from './checkpoints.ts';
import { Emitter } from './emitter.ts';
import { EngineLink } from './engine-link.ts';
import { MountRegistry } from './mount-registry.ts';
import { type Replaced, Replica } from './replica.ts';
import { Services } from './services.ts';

export type SandboxLimits = Limits & CheckpointLimits;

export const SANDBOX_LIMITS: SandboxLimits = { ...DEFAULT_LIMITS, checkpoints: 200, checkpointBytes: 256 * 2 ** 20 };

/** How long a request that should take no time may go unanswered, as when a background job has hung the worker. */
const UNANSWERED_MS = 30_000;

type EngineSettings = Omit<EngineBootRequest, 'saved' | 'mounts'>;

export interface StreamListener {
  /** Until a promise that it gives has settled, the bytes count as unread and can hold up the writer. */
  output(stream: StreamName, bytes: Uint8Array): unknown;
  reading?(mode: { echo: boolean; byLine: boolean }): void;
}

/** Leaves out what stays on the host: the secret headers, and the host's own `fetch`. */
const rulesOf = (network: NetworkOptions | undefined): NetworkRules | undefined =>
  network && { allow: network.allow, methods: network.methods };

/**
 * The host's side of a sandbox, below the public API. It keeps the replica and the checkpoints, and starts an engine on
 * the replica whenever none is running.
 */
export class SandboxHost extends Emitter {
  readonly limits: SandboxLimits;
  readonly replica = new Replica();
  readonly checkpoints: Checkpoints;
  readonly services = new Services();
  readonly mounts = new MountRegistry();
  /** These are called with each change set, after the replica has taken it. */
  readonly changeListeners = new Set<(changes: ChangeSet, replaced: Replaced) => void>();
  /** Settles once the store, if there is one, holds all changes so far. A call is not finished before that. */
  saved: Promise<void> | undefined;
  #boot: EngineSettings;
  #network: NetworkOptions | undefined;
  readonly #useWorker: boolean;
  readonly #streams = new Map<number, { listener: StreamListener; unacknowledged: number }>();
  readonly #openPorts = new Set<number>();
  #link: EngineLink | undefined;
  #unpacker = new ChangeUnpacker();
  #runtimePrograms: readonly string[] = [];
  #disposed = false;
  #nextId = 1;

  constructor(boot: EngineSettings & { limits: Partial<SandboxLimits> }, useWorker: boolean) {
    super();
    this.limits = { ...SANDBOX_LIMITS, ...boot.limits };
    this.checkpoints = new Checkpoints(this.replica, this.limits);
    this.#network = boot.network;
    this.#boot = { ...boot, network: rulesOf(boot.network) };
    this.services.provide(FETCH_SERVICE, async (port) => (await import('./outside.ts')).serveOutside(this, port));
    this.on('listen', ({ port, open }: { port: number; open: boolean }) => {
      if (open) this.#openPorts.add(port);
      else this.#openPorts.delete(port);
    });
    this.on('restart', () => this.#closePorts());
    this.#useWorker = useWorker;
  }

  /** The running engine. Where there is none, a new one starts on the replica's files. */
  get link(): EngineLink {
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

  /** Makes a request that should take no time. If the engine does not answer, the watchdog replaces its worker. */
  ask<Name extends Method>(
    method: Name,
    ...args: Parameters<Engine[Name]>
  ): Promise<Awaited<ReturnType<Engine[Name]>>> {
    const { link } = this;
    const answer = link.request(method, ...args);
    // With mounts, a request may rightly wait for a slow source, so the watchdog watches a `sync` instead.
    link.watch(this.mounts.active.size > 0 && method !== 'sync' ? link.request('sync') : answer, UNANSWERED_MS);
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

  /**
   * Copies the parent's replica and mounts, and starts an engine in the parent's worker, where the two share file
   * contents.
   */
  async startAsForkOf(parent: SandboxHost): Promise<void> {
    await parent.ask('sync');
    this.replica.apply(parent.replica.whole);
    this.replica.reserveIno(parent.replica.lastIno);
    this.mounts.load(parent.mounts.saved);
    for (const request of parent.mounts.active.values()) if (request.access !== 'delete') this.mounts.add(request);
    if (!this.#useWorker) return;
    this.#link = this.#start(parent);
    // If the parent's files change at this very moment, the fork gets a worker and a copy of its own.
    await this.#link.request('sync').catch(() => this.#link?.end('it could not share its contents'));
  }

  #start(parent?: SandboxHost): EngineLink {
    const { replica } = this;
    const set = replica.whole;
    const packed = new ChangePacker().pack(set);
    const parentIds = parent ? parent.#unpacker.idsByBytes() : undefined;
    const sharedChunks = parentIds && packed.newChunks.map(([id, bytes]) => [id, parentIds.get(bytes) ?? 0] as const);
    const files = sharedChunks ? { ...packed, newChunks: [] } : packed;
    const saved = set.changed.length > 0 ? { files, lastIno: replica.lastIno } : undefined;
    const boot = { ...this.#boot, saved, sharedChunks, mounts: this.mounts.requests };
    const unpacker = new ChangeUnpacker({ set, packed });
    this.#unpacker = unpacker;
    const onEvent = (event: EngineEvent): void => {
      if (event.type === 'changes') this.takeChanges(unpacker.unpack(event.changes), event);
      else this.#handle(link, event);
    };
    const link: EngineLink = new EngineLink(parent?.link ?? this.#useWorker, boot, onEvent, (cause) => {
      this.#link = undefined;
      this.services.disconnectAll();
      if (!this.#disposed) this.emit('restart', { cause });
    });
    if (this.#runtimePrograms.length > 0) link.notify('setRuntimePrograms', this.#runtimePrograms);
    return link;
  }

  /** Reports the servers of a lost engine as stopped. */
  #closePorts(): void {
    for (const port of this.#openPorts) this.emit('listen', { port, open: false });
  }

  /** Applies a change set to the replica, and tells the checkpoints and the listeners. */
  takeChanges(changes: ChangeSet, { author, baseline, claims }: ChangeNotes = {}): void {
    let authored = changes;
    if (baseline) {
      // The first part comes from the mounts' sources. It must not show in diffs, so the checkpoints do not hear of it.
      const [changed, removed] = baseline;
      this.replica.apply({ changed: changes.changed.slice(0, changed), removed: changes.removed.slice(0, removed) });
      authored = { changed: changes.changed.slice(changed), removed: changes.removed.slice(removed) };
    }
    const replaced = this.replica.apply(authored);
    this.checkpoints.note(replaced, author);
    // An inode can be in both parts, and the listeners get only its last record.
    const isLatest = (record: InodeRecord): boolean => this.replica.records.get(record.ino) === record;
    const latest = baseline ? { changed: changes.changed.filter(isLatest), removed: changes.removed } : changes;
    for (const listener of this.changeListeners) listener(latest, replaced);
    if (claims?.length) this.mounts.take(claims);
  }

  #handle(link: EngineLink, event: Exclude<EngineEvent, { type: 'changes' }>): void {
    if (event.type === 'connect') this.services.connect(link, event.connection, event.service);
    else if (event.type === 'disconnect') this.services.disconnect(event.connection);
    else if (event.type === 'notice') this.emit(event.name, event.detail);
    else if (event.type === 'reading') this.#streams.get(event.stream)?.listener.reading?.(event);
    else for (const [name, bytes] of event.pieces) this.#deliver(link, event.stream, name, bytes);
  }

  #deliver(link: EngineLink, id: number, name: StreamName, bytes: Uint8Array): void {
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
