// The staging area.
import type { Files } from '../../../fs/files.ts';
import type { Inode } from '../../../fs/inode.ts';
import { type Mount, mountOf } from '../../../fs/mount.ts';
import { ancestorsOf } from '../../../fs/paths.ts';
import { equalBytes } from '../../../text/bytes.ts';
import { failure, fatal } from '../errors.ts';
import { directoriesOf, type GitEntry, pathsOf, type Snapshot } from './entries.ts';
import { decodeIndex, encodeIndex, type IndexEntry, type IndexRecord, type InodeStamp } from './index-format.ts';
import type { ParsedCache } from './parsed-cache.ts';

/** The common ancestor's, our and their version of a path that is not merged. */
export type Stages = [base?: GitEntry, ours?: GitEntry, theirs?: GitEntry];

const secondsOf = (ms: number): number => Math.floor(ms / 1000) >>> 0;
const nanosecondsOf = (ms: number): number => Math.floor((ms - Math.floor(ms / 1000) * 1000) * 1e6) >>> 0;

/** Every write advances ctime, so an equal stamp proves equal content. */
export const stampOf = ({ ctimeMs, mtimeMs, ino, size }: Inode): InodeStamp => [
  secondsOf(ctimeMs),
  nanosecondsOf(ctimeMs),
  secondsOf(mtimeMs),
  nanosecondsOf(mtimeMs),
  ino >>> 0,
  size,
];

export function checkPath(path: string): void {
  if (/(^|\/)(\.git|\.\.?|)(\/|$)/i.test(path)) throw failure(`invalid path '${path}'`, 128);
}

/**
 * Changes stay in memory until `save`. Entries are shared with other runs of git, so they are replaced, never changed.
 */
export class Index {
  readonly #fs: Files;
  readonly #path: string;
  readonly #cache: ParsedCache;
  readonly #entries = new Map<string, IndexEntry>();
  readonly #conflicts = new Map<string, Stages>();
  /** All paths in order, until one is added or removed. */
  #sortedPaths: readonly string[] | undefined;
  /** Directories that hold an entry or once did. */
  #directories: Set<string> | undefined;
  /** The file's ctime when it was last read or written. None where there is no file. */
  #readAt: number | undefined;
  readonly #writtenAtMs: number;
  #hasChanged = false;
  /** Some entries have newer stamps than the file holds, so saving it would spare the next run from reading them. */
  refreshed = false;

  constructor(fs: Files, path: string, cache: ParsedCache) {
    this.#fs = fs;
    this.#path = path;
    this.#cache = cache;
    const file = fs.find(path);
    this.#readAt = file?.ctimeMs;
    this.#writtenAtMs = file?.mtimeMs ?? 0;
    const bytes = file && fs.readFile(path);
    const known = bytes && cache.index && equalBytes(cache.index.bytes, bytes) ? cache.index : undefined;
    for (let at = 0; known && at < known.paths.length; at++) this.#entries.set(known.paths[at], known.entries[at]);
    this.#sortedPaths = known?.paths;
    if (bytes && !known) this.#read(bytes);
  }

  /** The merged paths. */
  get entries(): ReadonlyMap<string, IndexEntry> {
    return this.#entries;
  }

  get conflicts(): ReadonlyMap<string, Stages> {
    return this.#conflicts;
  }

  /** The merged and the unmerged paths, in git's order. */
  paths(): readonly string[] {
    this.#sortedPaths ??= pathsOf(this.#entries, this.#conflicts);
    return this.#sortedPaths;
  }

  has(path: string): boolean {
    return this.#entries.has(path) || this.#conflicts.has(path);
  }

  /** Whether a new path would need a file to be a directory, or the other way round. */
  clashesWith(path: string): boolean {
    this.#directories ??= directoriesOf(this.#entries.keys());
    if (ancestorsOf(path).some((above) => this.#entries.has(above))) return true;
    return this.#directories.has(path) && this.paths().some((other) => other.startsWith(`${path}/`));
  }

  /** Whether any entry comes from `add -N`. */
  get hasIntended(): boolean {
    for (const entry of this.#entries.values()) if (entry.intended) return true;
    return false;
  }

  /** What a commit would hold. It does not follow later changes. */
  staged(): Snapshot {
    const files = new Map<string, GitEntry>();
    this.#entries.forEach((entry, path) => {
      if (!entry.intended) files.set(path, entry);
    });
    return files;
  }

  /** Also drops a file in the place of one of the path's directories, and a directory in its own place. */
  set(path: string, { mode, oid, stamp, intended, blind }: IndexEntry): void {
    if (!this.#entries.has(path)) this.#makeRoomFor(path);
    this.#conflicts.delete(path);
    this.#entries.set(path, { mode, oid, stamp, intended, blind });
    this.#hasChanged = true;
  }

  /** Notes that a file still has its entry's content under a new stamp, and returns the new entry. */
  restamp(path: string, entry: IndexEntry, stamp: InodeStamp): IndexEntry {
    this.set(path, { ...entry, stamp });
    this.refreshed = true;
    return this.#entries.get(path) as IndexEntry;
  }

  setConflict(path: string, stages: Stages): void {
    this.delete(path);
    this.#conflicts.set(path, stages);
  }

  delete(path: string): void {
    this.#entries.delete(path);
    this.#conflicts.delete(path);
    this.#sortedPaths = undefined;
    this.#hasChanged = true;
  }

  /** Whether a file is known to be as it was when a stamp was taken. */
  isUnchangedSince(stamp: InodeStamp, inode: Inode): boolean {
    if (!inode.isShadow) {
      const present = stampOf(inode);
      for (let i = 0; i < present.length; i++) if (present[i] !== stamp[i]) return false;
      return true;
    }
    // The stamp may be the real git's, which has other inode numbers and finer times than a mount's source gives.
    const { isPosix } = mountOf(inode) as Mount;
    const isNear = (ms: number, at: number): boolean =>
      Math.abs(stamp[at] * 1000 + stamp[at + 1] / 1e6 - ms) < (isPosix ? 0.002 : 1);
    // A file that is as new as the index may have been written again within the same tick of the clock.
    const isSettled = inode.mtimeMs < this.#writtenAtMs;
    return (
      isSettled && stamp[5] === inode.size >>> 0 && isNear(inode.mtimeMs, 2) && (!isPosix || isNear(inode.ctimeMs, 0))
    );
  }

  /** Whether another git holds the index, or has written it since it was read. */
  get isContested(): boolean {
    return !!this.#fs.find(`${this.#path}.lock`) || this.#fs.find(this.#path)?.ctimeMs !== this.#readAt;
  }

  checkUncontested(): void {
    if (this.isContested)
      throw fatal(
        `Unable to create '${this.#path}.lock': File exists.\n\nAnother git process seems to be running in this repository, e.g.\nan editor opened by 'git commit'. Please make sure all processes\nare terminated then try again. If it still fails, a git process\nmay have crashed in this repository earlier:\nremove the file manually to continue.`,
      );
  }

  /** Writes the file, unless it already holds these entries. Throws where another git has got in between. */
  save(): void {
    this.checkUncontested();
    if (!this.#hasChanged && this.#readAt !== undefined) return;
    const records: IndexRecord[] = [];
    for (const path of this.paths()) {
      const merged = this.#entries.get(path);
      if (merged) records.push({ path, entry: merged, stage: 0 });
      if (this.#conflicts.size === 0) continue;
      for (const [at, entry] of this.#conflicts.get(path)?.entries() ?? [])
        if (entry) records.push({ path, entry, stage: at + 1 });
    }
    const bytes = encodeIndex(records);
    this.#fs.writeFile(this.#path, bytes);
    this.#readAt = this.#fs.stat(this.#path).ctimeMs;
    this.#hasChanged = false;
    this.#offerToCache(bytes);
  }

  #read(bytes: Uint8Array): void {
    for (const { path, entry, stage } of decodeIndex(bytes)) {
      if (stage === 0) this.#entries.set(path, entry);
      else {
        const stages = this.#conflicts.get(path) ?? [undefined, undefined, undefined];
        stages[stage - 1] = entry;
        this.#conflicts.set(path, stages);
      }
    }
    this.#offerToCache(bytes);
  }

  #offerToCache(bytes: Uint8Array): void {
    if (this.#conflicts.size > 0) return;
    const paths = this.paths();
    this.#cache.index = { bytes, paths, entries: paths.map((path) => this.#entries.get(path) as IndexEntry) };
  }

  #makeRoomFor(path: string): void {
    checkPath(path);
    this.#sortedPaths = undefined;
    this.#directories ??= directoriesOf(this.#entries.keys());
    for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) {
      const directory = path.slice(0, end);
      this.#entries.delete(directory);
      this.#directories.add(directory);
    }
    if (this.#directories.delete(path)) {
      for (const other of this.paths()) if (other.startsWith(`${path}/`)) this.delete(other);
      this.#sortedPaths = undefined;
    }
  }
}
