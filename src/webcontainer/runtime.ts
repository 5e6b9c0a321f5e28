import type { WebContainer } from '@webcontainer/api';
import { KernelClient } from '../kernel/syscalls/client.ts';
import type { RunStart } from '../kernel/syscalls/protocol.ts';
import { check, checkKeys } from '../sandbox/host/arguments.ts';
import { Emitter } from '../sandbox/host/emitter.ts';
import { type Invocation, RUNTIME_SERVICE } from '../sandbox/protocol.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { bootClient, bootWithin, LateBoot } from './boot.ts';
import type { Container } from './container.ts';

const PROGRAMS = ['node', 'npm', 'npx', 'pnpm', 'yarn'];
/** Less than a call's default time-out of 30 s, so that the call still has time to run locally. */
const BOOT_TIMEOUT_MS = 20_000;

export interface WebContainerOptions {
  /** Boots the container, where the defaults will not do: for an API key, say. It is torn down on `detach`. */
  readonly boot?: () => Promise<WebContainer>;
  readonly bootTimeoutMs?: number;
}

export type WebContainerState = 'idle' | 'booting' | 'ready' | 'unavailable';

export interface WebContainerEvents {
  state: WebContainerState;
  'server-ready': { readonly port: number; readonly url: string };
  /** Also comes for each server when the container ends. */
  'server-closed': { readonly port: number };
}

const attached = new WeakSet<Sandbox>();
/** A page can have one container, so a new one waits for the last to go. */
let lastTeardown: Promise<unknown> = Promise.resolve();

export class WebContainerRuntime {
  readonly #sandbox: Sandbox;
  readonly #options: WebContainerOptions;
  readonly #localPrograms: readonly string[];
  readonly #events = new Emitter();
  readonly #serverPorts = new Set<number>();
  #state: WebContainerState = 'idle';
  #cause: string | undefined;
  /** Why the container is unavailable, until a command has printed that. */
  #unreportedCause: string | undefined;
  #container: Promise<Container | undefined> | undefined;
  #stopWatching: (() => void) | undefined;

  /** @internal */
  constructor(sandbox: Sandbox, options: WebContainerOptions) {
    this.#sandbox = sandbox;
    this.#options = options;
    this.#localPrograms = sandbox.programs;
    this.#stopWatching = sandbox.host.on('dispose', () => this.detach());
    sandbox.host.services.provide(RUNTIME_SERVICE, (port, fail) => this.#serve(port, fail));
    this.#offer(PROGRAMS);
  }

  get state(): WebContainerState {
    return this.#state;
  }

  /** Why it is unavailable. */
  get cause(): string | undefined {
    return this.#cause;
  }

  /** Boots now, not on the first command. It never rejects: `state` tells how it went. */
  async boot(): Promise<void> {
    await this.#started();
  }

  /** Gives the function that stops listening. */
  on<Name extends keyof WebContainerEvents>(
    name: Name,
    listener: (detail: WebContainerEvents[Name]) => void,
  ): () => void {
    check(typeof listener === 'function', 'listener', 'a function');
    return this.#events.on(name, listener);
  }

  /** Ends the container and its programs, and goes back to the local node. */
  detach(): void {
    if (!this.#stopWatching) return;
    this.#stopWatching();
    this.#offer([]);
    this.#stopWatching = undefined;
    attached.delete(this.#sandbox);
    const closing = this.#container?.then((container) => container?.close());
    lastTeardown = Promise.allSettled([lastTeardown, closing]);
    this.#container = Promise.resolve(undefined);
    this.#closeServers();
    this.#cause = undefined;
    this.#state = 'idle';
    this.#emit('state', 'idle');
  }

  #started(): Promise<Container | undefined> {
    this.#container ??= this.#start();
    return this.#container;
  }

  async #start(): Promise<Container | undefined> {
    const { bootTimeoutMs = BOOT_TIMEOUT_MS } = this.#options;
    let opening: Promise<Container> | undefined;
    this.#setState('booting');
    try {
      await lastTeardown;
      const container = await bootWithin(bootTimeoutMs, () => {
        opening = this.#open();
        return opening;
      });
      this.#setState('ready');
      return container;
    } catch (error) {
      const { message } = error instanceof Error ? error : { message: String(error) };
      this.#giveUp(error instanceof LateBoot ? `${message}, and will be used if it still does` : message);
      opening?.then((late) => this.#adoptLateContainer(late)).catch(() => {});
      return undefined;
    }
  }

  async #open(): Promise<Container> {
    const { boot = bootClient } = this.#options;
    const [{ Container }, client] = await Promise.all([import('./container.ts'), boot()]);
    this.#watchServers(client);
    return Container.open(client, this.#sandbox.host, {
      onPrograms: (names) => this.#offerInstalled(names),
      onLost: (cause) => this.#giveUp(cause),
    });
  }

  /** Takes a container that has started after its deadline. A cold start can take that long. */
  async #adoptLateContainer(container: Container): Promise<void> {
    if (!this.#stopWatching) return container.close();
    this.#container = Promise.resolve(container);
    this.#cause = undefined;
    this.#unreportedCause = undefined;
    this.#offer(PROGRAMS);
    this.#setState('ready');
  }

  #watchServers(client: WebContainer): void {
    client.on('server-ready', (port, url) => {
      this.#serverPorts.add(port);
      this.#emit('server-ready', { port, url });
    });
    client.on('port', (port, type) => type === 'close' && this.#closeServers([port]));
  }

  #closeServers(ports: Iterable<number> = this.#serverPorts): void {
    for (const port of ports) if (this.#serverPorts.delete(port)) this.#emit('server-closed', { port });
  }

  #giveUp(cause: string): void {
    if (!this.#stopWatching || this.#state === 'unavailable') return;
    this.#cause = cause;
    this.#unreportedCause = cause;
    // The commands stay until one of them has told the cause.
    this.#sandbox.programs = this.#localPrograms;
    this.#closeServers();
    this.#setState('unavailable');
  }

  #serve(port: MessagePort, fail: (cause: string) => void): () => void {
    const ended = new AbortController();
    const kernel: KernelClient = new KernelClient(
      port,
      async ({ request: invocation, descriptors }: RunStart<Invocation>) => {
        const container = await this.#started();
        // A container that has died in silence is found out here, in time to run the command locally.
        if (this.#state === 'ready') await container?.checkAlive();
        if (ended.signal.aborted) return;
        const standIn = { kernel, readsTerminal: descriptors.get(0)?.isTerminal === true };
        const run =
          container && this.#state === 'ready'
            ? container.run(invocation, standIn, ended.signal)
            : this.#runLocally(kernel, invocation);
        await run.catch((error: Error) => fail(error.message));
      },
    );
    return () => ended.abort();
  }

  /** Puts the local commands back, and turns the process into the one of that name. */
  async #runLocally(kernel: KernelClient, { name, args, env }: Invocation): Promise<void> {
    const cause = this.#unreportedCause;
    const reason = `WebContainer is unavailable${cause ? `: ${cause}` : ''}`;
    const isLocal = this.#localPrograms.includes(name);
    this.#unreportedCause = undefined;
    this.#offer([]);
    if (!isLocal) kernel.post('warn', `${reason}; ${name} cannot run without it`);
    else {
      if (cause) kernel.post('warn', `${reason}; node and npm run locally instead`);
      await this.#sandbox.host.ask('sync');
      kernel.post('exec', { program: `/usr/bin/${name}`, argv: [name, ...args], env: new Map(Object.entries(env)) });
    }
    kernel.post('exit', 127);
  }

  /** A package's program never takes the place of one of the sandbox's own. */
  #offerInstalled(names: readonly string[]): void {
    const isFree = (name: string): boolean => !this.#localPrograms.includes(name) && !PROGRAMS.includes(name);
    if (this.#state !== 'unavailable') this.#offer([...PROGRAMS, ...names.filter(isFree)]);
  }

  #offer(names: readonly string[]): void {
    if (!this.#stopWatching) return;
    this.#sandbox.host.setRuntimePrograms(names);
    this.#sandbox.programs = [...new Set([...this.#localPrograms, ...names])].sort();
  }

  #setState(state: WebContainerState): void {
    if (!this.#stopWatching) return;
    this.#state = state;
    this.#emit('state', state);
  }

  #emit<Name extends keyof WebContainerEvents>(name: Name, detail: WebContainerEvents[Name]): void {
    this.#events.emit(name, detail);
  }
}

/** Makes node, npm, npx, pnpm, yarn and installed programs run in WebContainer, which boots when first needed. */
export function attachWebContainer(sandbox: Sandbox, options: WebContainerOptions = {}): WebContainerRuntime {
  check(typeof sandbox?.host === 'object', 'sandbox', 'a sandbox from createSandbox');
  check(!attached.has(sandbox), 'sandbox', 'one with no WebContainer attached');
  checkKeys(options, 'options', ['boot', 'bootTimeoutMs']);
  const { boot, bootTimeoutMs = BOOT_TIMEOUT_MS } = options;
  check(boot === undefined || typeof boot === 'function', 'boot', 'a function');
  check(bootTimeoutMs > 0 && bootTimeoutMs < 2 ** 31, 'bootTimeoutMs', 'a number above 0 and below 2 ** 31');
  attached.add(sandbox);
  return new WebContainerRuntime(sandbox, options);
}
