// A folder in a browser. Its names can be had only asynchronously, so they are fetched ahead. Each file is a Blob,
// which a worker can read at once.
import { ancestorsOf } from '../../../fs/paths.ts';
import {
  DIRECTORY,
  isTemporaryName,
  type MountSource,
  nameOf,
  Obstructed,
  parentOf,
  pathBelow,
  type SourceEntry,
  type SourceListing,
  type SourceWriter,
  temporaryName,
} from '../source.ts';
import { ReadAhead, readBlobNow } from './read-ahead.ts';

declare const FileSystemObserver: (new (listener: (records: ChangeRecord[]) => void) => Observer) | undefined;

interface Observer {
  observe(handle: FileSystemDirectoryHandle, options: { recursive: boolean }): Promise<void>;
  disconnect(): void;
}

interface ChangeRecord {
  readonly type: string;
  readonly relativePathComponents: readonly string[];
  readonly relativePathMovedFrom?: readonly string[] | null;
}

type MovableFile = FileSystemFileHandle & { move(name: string): Promise<void> };

/** A folder with more entries takes too long to list before each call. The browser's reports of changes are used instead. */
const ALWAYS_LISTED_ENTRIES = 1000;
/** How many directories are listed at one time. */
const LISTINGS_AT_ONCE = 16;

const errorName = (error: unknown): string => (error as DOMException).name;

const entryOf = (file: File): SourceEntry => ({
  type: 'file',
  size: file.size,
  mode: 0o644,
  mtimeMs: file.lastModified,
  ctimeMs: file.lastModified,
  stamp: `${file.size} ${file.lastModified}`,
  blob: file,
});

export class HandleSource implements MountSource, SourceWriter {
  readonly isPosix = false;
  readonly answersLater = !('FileReaderSync' in globalThis);
  readonly writer = this;
  readonly #root: FileSystemDirectoryHandle;
  /** What each directory held, or why it could not be listed. */
  readonly #listings = new Map<string, SourceListing | Error>();
  /** The directories that the next refresh must list again, because something in them has changed. */
  readonly #changed = new Set<string>();
  readonly #readAhead = new ReadAhead();
  #observer: Observer | undefined;

  constructor(root: FileSystemDirectoryHandle) {
    this.#root = root;
  }

  async refresh(paths?: readonly string[]): Promise<void> {
    this.#readAhead.reset();
    const isFirst = this.#listings.size === 0;
    if (isFirst) await this.#observe();
    const size = [...this.#listings.values()].reduce((sum, one) => sum + (one instanceof Error ? 0 : one.size), 0);
    const listsAll = isFirst || (!paths && (!this.#observer || size <= ALWAYS_LISTED_ENTRIES));
    const onTheWay = (paths ?? []).flatMap((path) => [...ancestorsOf(path), path]);
    // Listing the top first gives reports that are on their way the time to arrive.
    await this.#listAll([''], listsAll);
    const others = [...this.#changed, ...onTheWay].filter((path) => path !== '' && this.#listings.has(path));
    this.#changed.clear();
    if (!listsAll) await this.#listAll([...new Set(others)], false);
  }

  list(directory: string): SourceListing | undefined {
    const listing = this.#listings.get(directory);
    if (listing instanceof Error) throw listing;
    return listing;
  }

  read(path: string, entry: SourceEntry, start: number, end: number): Uint8Array | Promise<Uint8Array> {
    const file = entry.blob as Blob;
    const isWhole = end - start === file.size;
    const part = isWhole ? file : file.slice(start, end);
    const fail = (error: unknown): never => {
      this.#changed.add(parentOf(path));
      throw error;
    };
    if (this.answersLater) return part.arrayBuffer().then((buffer) => new Uint8Array(buffer), fail);
    try {
      return this.#takeReadAhead(path, entry) ?? readBlobNow(part);
    } catch (error) {
      return fail(error);
    }
  }

  async stat(path: string): Promise<SourceEntry | undefined> {
    const directory = await this.#directory(parentOf(path)).catch((error) => {
      if (errorName(error) === 'TypeMismatchError') throw new Obstructed();
      if (errorName(error) !== 'NotFoundError') throw error;
    });
    try {
      return directory ? entryOf(await (await directory.getFileHandle(nameOf(path))).getFile()) : undefined;
    } catch (error) {
      if (errorName(error) === 'NotFoundError') return undefined;
      if (errorName(error) === 'TypeMismatchError') return DIRECTORY;
      throw error;
    }
  }

  /** The browser replaces an existing file whole. A new one would be empty meanwhile, so it gets its name last. */
  async writeFile(path: string, blocks: readonly Uint8Array[]): Promise<void> {
    const directory = await this.#parentToChange(path);
    const isNew = !(await this.stat(path));
    const name = isNew ? temporaryName() : nameOf(path);
    const file = await directory.getFileHandle(name, { create: isNew });
    try {
      await new Blob([...blocks] as BlobPart[]).stream().pipeTo(await file.createWritable());
      if (isNew) await (file as MovableFile).move(nameOf(path));
    } catch (error) {
      if (isNew) await directory.removeEntry(name);
      throw error;
    }
  }

  async makeDirectory(path: string): Promise<void> {
    await (await this.#parentToChange(path)).getDirectoryHandle(nameOf(path), { create: true });
  }

  async remove(path: string): Promise<boolean> {
    try {
      await (await this.#parentToChange(path)).removeEntry(nameOf(path));
      return true;
    } catch (error) {
      if (errorName(error) === 'InvalidModificationError') return false;
      throw error;
    }
  }

  close(): void {
    this.#observer?.disconnect();
    this.#observer = undefined;
  }

  /** Gives the whole file if it is small, is still listed as `entry`, and was read along with its neighbours. */
  #takeReadAhead(path: string, entry: SourceEntry): Uint8Array | undefined {
    const listing = this.#listings.get(parentOf(path));
    if (!listing || listing instanceof Error) return undefined;
    const listed = listing.get(nameOf(path));
    return listed?.stamp === entry.stamp ? this.#readAhead.take(listed, listing) : undefined;
  }

  async #observe(): Promise<void> {
    if (typeof FileSystemObserver === 'undefined') return;
    this.#observer = new FileSystemObserver((records) => {
      for (const { type, relativePathComponents: names, relativePathMovedFrom: from } of records) {
        if (type === 'errored') this.close();
        else if (type === 'unknown') for (const directory of this.#listings.keys()) this.#changed.add(directory);
        else
          for (const changed of from ? [names, from] : [names])
            this.#noteChange(changed.join('/'), type !== 'modified');
      }
    });
    await this.#observer.observe(this.#root, { recursive: true }).catch(() => this.close());
  }

  /**
   * Marks the parent as changed. A directory that was added, removed or moved may be a new one, so all below it is
   * marked too.
   */
  #noteChange(path: string, isReplaced: boolean): void {
    this.#changed.add(parentOf(path));
    if (!isReplaced || !this.#listings.has(path)) return;
    for (const known of this.#listings.keys()) if (`${known}/`.startsWith(`${path}/`)) this.#changed.add(known);
  }

  /** Lists these directories, and the new directories below them. With `deeply`, it lists all below them. */
  async #listAll(paths: readonly string[], deeply: boolean): Promise<void> {
    const waiting = paths.map((path): [string, FileSystemDirectoryHandle?] => [path]);
    const running = new Set<Promise<unknown>>();
    while (waiting.length + running.size > 0) {
      const next = running.size < LISTINGS_AT_ONCE ? waiting.pop() : undefined;
      if (!next) await Promise.race(running);
      else {
        const listed = this.#listOne(...next).then((below) => {
          waiting.push(...below.filter(([path]) => deeply || !this.#listings.has(path)));
          running.delete(listed);
        });
        running.add(listed);
      }
    }
  }

  /** Lists one directory, and gives its subdirectories. */
  async #listOne(path: string, known?: FileSystemDirectoryHandle): Promise<[string, FileSystemDirectoryHandle][]> {
    const listing = new Map<string, SourceEntry>();
    const below: [string, FileSystemDirectoryHandle][] = [];
    const files: Promise<unknown>[] = [];
    const unlessGone = (error: unknown): void => {
      if (errorName(error) !== 'NotFoundError') throw error;
    };
    try {
      for await (const [name, handle] of known ?? (await this.#directory(path))) {
        if (handle.kind === 'directory') {
          listing.set(name, DIRECTORY);
          below.push([pathBelow(path, name), handle as FileSystemDirectoryHandle]);
        } else if (!isTemporaryName(name))
          files.push(
            (handle as FileSystemFileHandle).getFile().then((file) => listing.set(name, entryOf(file)), unlessGone),
          );
      }
      await Promise.all(files);
    } catch (error) {
      const isGone = path !== '' && ['NotFoundError', 'TypeMismatchError'].includes(errorName(error));
      if (isGone) this.#listings.delete(path);
      else {
        this.#listings.set(path, error as Error);
        this.#changed.add(path);
      }
      return [];
    }
    const before = this.#listings.get(path);
    for (const [name, { type }] of before instanceof Error ? [] : (before ?? []))
      if (type === 'directory' && listing.get(name)?.type !== type) this.#forget(pathBelow(path, name));
    this.#listings.set(path, listing);
    return below;
  }

  #forget(directory: string): void {
    for (const path of this.#listings.keys()) if (`${path}/`.startsWith(`${directory}/`)) this.#listings.delete(path);
  }

  async #directory(path: string): Promise<FileSystemDirectoryHandle> {
    let directory = this.#root;
    for (const name of path ? path.split('/') : []) directory = await directory.getDirectoryHandle(name);
    return directory;
  }

  #parentToChange(path: string): Promise<FileSystemDirectoryHandle> {
    this.#changed.add(parentOf(path));
    return this.#directory(parentOf(path));
  }
}
