// Each node_modules of the container shows in the sandbox as a mount, from which files can be read and removed.
import type { WebContainer } from '@webcontainer/api';
import type { PathEdit } from '../fs/exchange.ts';
import type { SandboxHost } from '../sandbox/host/sandbox-host.ts';
import { mount, unmount } from '../sandbox/mounts/host.ts';
import type { CustomSource, MountEntry } from '../sandbox/mounts/protocol.ts';
import { parentOf } from '../sandbox/mounts/source.ts';
import { ROOT } from './wire.ts';

export class PackageMounts {
  readonly #client: WebContainer;
  readonly #host: SandboxHost;
  readonly #listings = new Map<string, readonly MountEntry[]>();

  constructor(client: WebContainer, host: SandboxHost) {
    this.#client = client;
    this.#host = host;
  }

  /** Mounts, updates and unmounts as the container's edits say. Gives those edits without the listings. */
  async follow(edits: readonly PathEdit[]): Promise<PathEdit[]> {
    for (const { path, entry } of edits) {
      if (entry?.type !== 'remote') await this.#unmount(path);
      else {
        this.#listings.set(path, Object.freeze(entry.entries));
        // Where the sandbox has files of its own at that path, the exchange reports the clash.
        if (!this.#host.mounts.active.has(path))
          await mount(this.#host, path, { source: this.#sourceAt(path) }, 'delete').catch(() => {});
      }
    }
    return edits.map(({ path, entry }) => ({
      path,
      entry: entry?.type === 'remote' ? { ...entry, entries: [] } : entry,
    }));
  }

  /** Removes in the container what has been removed from inside a mount. The exchange sees to a whole node_modules. */
  async passOnRemovals(): Promise<void> {
    for (const path of this.#listings.keys()) {
      const removed = new Set(this.#host.mounts.claimsAt(path)?.map(([below]) => below));
      if (removed.size === 0) continue;
      for (const below of removed)
        if (!removed.has(parentOf(below)))
          await this.#client.fs.rm(`${ROOT}${path}/${below}`, { recursive: true, force: true });
      this.#listings.set(
        path,
        Object.freeze(this.#listings.get(path)?.filter((entry) => !removed.has(entry.path)) ?? []),
      );
      // The engine finds that its source agrees now, and forgets the removals.
      await this.#host.link.request('pendingChanges', path, false);
    }
  }

  /** Call this when the container ends, since its packages can no longer be read. */
  async unmountAll(): Promise<void> {
    // This fails only if the sandbox has been disposed of.
    await Promise.allSettled([...this.#listings.keys()].map((path) => this.#unmount(path)));
  }

  async #unmount(path: string): Promise<void> {
    if (this.#listings.delete(path) && this.#host.mounts.active.has(path))
      await unmount(this.#host, path, { discard: true });
  }

  #sourceAt(top: string): CustomSource {
    const { fs } = this.#client;
    return {
      list: async () => this.#listings.get(top) ?? [],
      read: (path) => fs.readFile(`${ROOT}${top}/${path}`),
    };
  }
}
