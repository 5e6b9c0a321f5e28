import { messageOf, State } from '../common/state.ts';
import type { Workspace } from '../common/workspace.ts';
import type { OfflineReport, OfflineRequest } from './protocol.ts';
import { entryUrl, watchForUpdates } from './updates.ts';

const CHECK_EVERY_MS = 30 * 60_000;

/** The page's side of the service worker: what is saved for offline use, and news of a deploy. */
export class OfflineCopy {
  /** A text says why nothing is saved. */
  readonly status = new State<OfflineReport | string>('Saving the site for offline use…');
  /** How many of the person's requests to save are under way. */
  readonly pending = new State(0);
  /** The guests that were used or asked for in this page. A service worker that comes later is told of them too. */
  readonly #wanted = new Set<string>();

  constructor(workspace: Workspace) {
    if (!import.meta.env.PROD) this.status.set('The dev server saves nothing for offline use.');
    else this.#start(workspace).catch((error) => this.#fail(messageOf(error)));
  }

  async save(names: readonly string[]): Promise<void> {
    for (const name of names) this.#wanted.add(name);
    this.pending.set(this.pending.value + 1);
    await this.refresh();
    this.pending.set(this.pending.value - 1);
  }

  async refresh(): Promise<void> {
    const worker = (await navigator.serviceWorker?.getRegistration().catch(() => undefined))?.active;
    if (!worker) return;
    const { port1, port2 } = new MessageChannel();
    worker.postMessage({ entry: entryUrl(), save: [...this.#wanted] } satisfies OfflineRequest, [port2]);
    await new Promise<void>((resolve) => {
      worker.addEventListener('statechange', () => worker.state === 'redundant' && resolve());
      port1.onmessage = ({ data }: MessageEvent<OfflineReport>) => {
        this.status.set(data);
        resolve();
      };
    });
  }

  #fail(cause: string): void {
    if (typeof this.status.value === 'string') this.status.set(`Nothing is saved for offline use: ${cause}`);
  }

  async #start(workspace: Workspace): Promise<void> {
    const check = watchForUpdates(workspace, {
      text: 'There is a new version of tabshell. A reload keeps what is saved, and ends what is running.',
      choices: [{ label: 'Reload', choose: () => location.reload() }],
    });
    const { serviceWorker } = navigator;
    if (!serviceWorker) throw new Error('this page has no service workers, which need https or localhost.');
    workspace.sandbox.on('runtime', ({ name, state }) => {
      if (state === 'ready' && !this.#wanted.has(name)) void this.save([name]);
    });
    serviceWorker.addEventListener('controllerchange', () => Promise.all([this.refresh(), check()]));
    const registration = await serviceWorker.register('sw.js');
    if (!registration) throw new Error('the browser has blocked the service worker.');
    const { installing } = registration;
    installing?.addEventListener('statechange', () => {
      if (installing.state === 'redundant' && !registration.active)
        this.#fail('the download failed. Reload to try again.');
    });
    setInterval(() => registration.update().catch(() => {}), CHECK_EVERY_MS);
    // The address without its last slash lies outside the worker's scope. This puts the host's redirect in the HTTP cache.
    const bare = registration.scope.slice(0, -1);
    if (bare !== origin) void fetch(bare).catch(() => {});
    await this.refresh();
  }
}
