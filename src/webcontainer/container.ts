import type { WebContainer } from '@webcontainer/api';
import { SHARED_ROOTS } from '../fs/exchange.ts';
import { isWithin } from '../fs/paths.ts';
import type { SandboxHost } from '../sandbox/host/sandbox-host.ts';
import { FileSync, type SyncListeners } from './file-sync.ts';
import launcher from './inside/launcher.ts?script';
import preload from './inside/preload.ts?script';
import sync from './inside/sync.ts?script';
import { ContainerProgram, type StandIn } from './program.ts';
import { HELPERS, type LaunchRequest, ROOT } from './wire.ts';

/** A booted container with our helpers in it. */
export class Container {
  readonly #client: WebContainer;
  readonly #files: FileSync;
  readonly #closed = new AbortController();
  readonly #running = new Map<Promise<unknown>, AbortSignal>();
  #nextId = 1;

  private constructor(client: WebContainer, files: FileSync) {
    this.#client = client;
    this.#files = files;
  }

  static async open(client: WebContainer, host: SandboxHost, listeners: SyncListeners): Promise<Container> {
    try {
      await Promise.all([HELPERS, ROOT].map((path) => client.fs.mkdir(path, { recursive: true })));
      const scripts = Object.entries({ launcher, preload, sync });
      await Promise.all(scripts.map(([name, source]) => client.fs.writeFile(`${HELPERS}/${name}.cjs`, source)));
      const files = new FileSync(client, host, listeners);
      client.on('error', ({ message }) => files.giveUp(`it has failed (${message})`));
      await files.start();
      return new Container(client, files);
    } catch (error) {
      client.teardown();
      throw error;
    }
  }

  /** Settles once the container has answered, or has been given up. */
  async checkAlive(): Promise<void> {
    await this.#files.sync().catch(() => {});
  }

  /** Runs a program for a process of the sandbox. `killed` tells that this process is gone. */
  async run(
    { author, ...request }: LaunchRequest & { author?: string },
    standIn: StandIn,
    killed: AbortSignal,
  ): Promise<void> {
    if (!SHARED_ROOTS.some((root) => isWithin(root, request.cwd))) {
      throw new Error(
        `WebContainer sees only ${SHARED_ROOTS.join(' and ')}, not ${request.cwd}: change directory first`,
      );
    }
    // A server that was just killed may still hold its port.
    await Promise.allSettled([...this.#running].filter(([, signal]) => signal.aborted).map(([run]) => run));
    const signal = AbortSignal.any([killed, this.#closed.signal]);
    const folder = `${HELPERS}/${this.#nextId++}`;
    const stopAttributing = this.#files.attributeEditsTo(author);
    const program = { client: this.#client, files: this.#files, folder, request, ...standIn, signal };
    const run = Promise.race([new ContainerProgram(program).run(), this.#files.lost]);
    this.#running.set(run, signal);
    await run.finally(() => {
      this.#running.delete(run);
      stopAttributing();
    });
    if (this.#closed.signal.aborted) throw new Error('WebContainer was detached');
  }

  /** Ends the programs, takes what they wrote, and tears the container down. */
  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.allSettled(this.#running.keys());
    this.#client.teardown();
    await this.#files.packages.unmountAll();
  }
}
