// A source of the host's own, which the engine reaches over a port.
import { releaseProxy, wrap } from 'comlink';
import { ancestorsOf } from '../../../fs/paths.ts';
import type { HostServices } from '../../../kernel/host.ts';
import { concatBytes } from '../../../text/bytes.ts';
import { type MountEntry, mountService } from '../protocol.ts';
import {
  DIRECTORY,
  type MountSource,
  nameOf,
  parentOf,
  type SourceEntry,
  type SourceListing,
  type SourceWriter,
} from '../source.ts';

/** A `CustomSource` as the host offers it: with checked entries, each with its size. */
export interface OfferedSource {
  /** With `isKnown`, gives nothing if the source has returned the same frozen list as last time. */
  list(isKnown: boolean): Promise<readonly MountEntry[] | undefined>;
  read(path: string, start: number, end: number): Promise<Uint8Array>;
  write(path: string, bytes: Uint8Array): Promise<void>;
  remove(path: string): Promise<void>;
}

function entryOf({ type = 'file', size = 0, mode, mtimeMs, target }: MountEntry): SourceEntry {
  const stamp = type === 'directory' ? type : `${size} ${mtimeMs} ${target}`;
  const usualMode = { file: 0o644, directory: 0o755, symlink: 0o777 }[type];
  const times = { mtimeMs: mtimeMs ?? 0, ctimeMs: mtimeMs ?? 0 };
  return { type, size, mode: (mode ?? usualMode) & 0o7777, ...times, target, stamp, isUnstable: mtimeMs === undefined };
}

export class CustomSourceClient implements MountSource {
  readonly isPosix = false;
  readonly answersLater = true;
  readonly writer: SourceWriter | undefined;
  readonly #use: <Result>(work: (source: OfferedSource) => Promise<Result>) => Promise<Result>;
  #listings: Map<string, Map<string, SourceEntry>> | Error = new Map();

  constructor(host: HostServices, mountPath: string, canWrite: boolean) {
    // A port that stayed open would keep Node running, so each use connects anew.
    this.#use = async (work) => {
      const { port, close } = await host.connect(mountService(mountPath));
      const source = wrap<OfferedSource>(port);
      try {
        return await work(source);
      } finally {
        source[releaseProxy]();
        close();
      }
    };
    this.writer = canWrite ? this.#createWriter() : undefined;
  }

  async refresh(): Promise<void> {
    try {
      const isKnown = !(this.#listings instanceof Error) && this.#listings.size > 0;
      const entries = await this.#use((source) => source.list(isKnown));
      if (!entries) return;
      const listings = new Map([['', new Map<string, SourceEntry>()]]);
      const put = (path: string, entry: SourceEntry): void => {
        listings.get(parentOf(path))?.set(nameOf(path), entry);
        if (entry.type === 'directory' && !listings.has(path)) listings.set(path, new Map());
      };
      for (const entry of entries) {
        for (const above of ancestorsOf(entry.path)) if (!listings.has(above)) put(above, DIRECTORY);
        put(entry.path, entryOf(entry));
      }
      this.#listings = listings;
    } catch (error) {
      this.#listings = error as Error;
    }
  }

  list(directory: string): SourceListing | undefined {
    if (this.#listings instanceof Error) throw this.#listings;
    return this.#listings.get(directory);
  }

  read(path: string, _entry: SourceEntry, start: number, end: number): Promise<Uint8Array> {
    return this.#use((source) => source.read(path, start, end));
  }

  /** Such a source stores only files. A directory is there for as long as it holds one. */
  #createWriter(): SourceWriter {
    let isListingStale = false;
    const change = async (work: (source: OfferedSource) => Promise<void>): Promise<void> => {
      isListingStale = true;
      await this.#use(work);
    };
    return {
      stat: async (path) => {
        if (isListingStale) await this.refresh();
        isListingStale = false;
        return this.list(parentOf(path))?.get(nameOf(path));
      },
      writeFile: (path, blocks) => change((source) => source.write(path, concatBytes(blocks).slice())),
      makeDirectory: async () => {},
      remove: async (path, type) => {
        if (type === 'directory') return !this.list(path)?.size;
        await change((source) => source.remove(path));
        return true;
      },
    };
  }
}
