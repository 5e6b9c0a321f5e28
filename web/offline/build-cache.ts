// The service worker's store. Each build has a cache of its own, which is complete before that build takes over.
import type { Build, LargeGuestName, OfflineReport } from './protocol.ts';

/** Version 0.1.0 kept the guests in this cache, where these files show which were saved. */
const FIRST_GUEST_CACHE = 'tabshell-runtimes';
const FIRST_BINARIES: Partial<Record<LargeGuestName, string>> = {
  python: '/runtime-pyodide.asm-',
  sqlite: '/runtime-sqlite3-',
  node: '/runtime-emscripten-module-',
};

/** An entry of this name says that all of a guest's files are in the cache. */
const markerOf = (name: LargeGuestName): string => `saved/${name}`;

/** Some hosts answer a request for a missing file with index.html. */
export const isAsset = ({ ok, headers }: Response): boolean =>
  ok && !headers.get('content-type')?.includes('text/html');

export class BuildCache {
  readonly #build: Build;
  readonly #scope: string;
  readonly #name: string;

  constructor(build: Build, scope: string) {
    this.#build = build;
    this.#scope = scope;
    this.#name = `tabshell-${build.id}-${scope}`;
  }

  /** Saves the site, and each guest that an earlier build had saved. */
  async fill(): Promise<void> {
    const { pages, assets, guests } = this.#build;
    await Promise.all([...pages.map((page) => this.#savePage(page)), ...assets.map((file) => this.#saveAsset(file))]);
    for (const { name } of guests) if (await this.#wasSaved(name)) await this.saveGuest(name);
  }

  async saveGuest(wanted: string): Promise<void> {
    for (const { name, files } of this.#build.guests.filter((guest) => guest.name === wanted)) {
      await Promise.all(files.map((file) => this.#saveAsset(file)));
      await this.put(markerOf(name), new Response());
    }
  }

  async report(): Promise<OfflineReport['runtimes']> {
    return Promise.all(
      this.#build.guests.map(async ({ name, bytes }) => ({
        name,
        bytes,
        isSaved: (await this.match(markerOf(name))) !== undefined,
      })),
    );
  }

  match(path: string): Promise<Response | undefined> {
    return caches.match(path, { cacheName: this.#name, ignoreVary: true });
  }

  async put(path: string, response: Response): Promise<void> {
    await (await caches.open(this.#name)).put(path, response);
  }

  /** Deletes what other builds of this site have saved, unless `isBusy` says that one is being installed. */
  async dropOthers(isBusy: () => boolean): Promise<void> {
    const names = await caches.keys();
    if (isBusy()) return;
    for (const name of names) {
      if (name !== this.#name && /^(tabshell|workbox-precache)-/.test(name) && name.endsWith(`-${this.#scope}`))
        await caches.delete(name);
    }
    for (const url of await this.#firstGuestFiles()) await (await caches.open(FIRST_GUEST_CACHE)).delete(url);
  }

  async #firstGuestFiles(): Promise<string[]> {
    if (!(await caches.has(FIRST_GUEST_CACHE))) return [];
    const requests = await (await caches.open(FIRST_GUEST_CACHE)).keys();
    return requests.map(({ url }) => url).filter((url) => url.startsWith(`${this.#scope}assets/`));
  }

  async #wasSaved(name: LargeGuestName): Promise<boolean> {
    const binary = FIRST_BINARIES[name];
    if (binary && (await this.#firstGuestFiles()).some((url) => url.includes(binary))) return true;
    return (await caches.match(markerOf(name))) !== undefined;
  }

  async #savePage(path: string): Promise<void> {
    const response = await fetch(path, { cache: 'no-cache' });
    if (!response.ok) throw new Error(`${path} gave HTTP status ${response.status}`);
    const text = await response.text();
    if (path.endsWith('.html') && !text.includes(this.#build.entry)) throw new Error(`${path} is of another build`);
    // A copy, because a navigation may not be answered with a response that was redirected.
    await this.put(path, new Response(text, { headers: response.headers }));
  }

  /** An asset's name has a hash of its content, so another build's copy will do. */
  async #saveAsset(path: string): Promise<void> {
    if (await this.match(path)) return;
    const response = (await caches.match(path, { ignoreVary: true })) ?? (await fetch(path));
    if (!isAsset(response)) throw new Error(`${path} is not on the server (HTTP status ${response.status})`);
    await this.put(path, response);
  }
}
