// What one run of git has parsed, kept for the next: a run mostly needs the same index, trees and commits as the one before.
import type { FileTree } from '../../../fs/tree.ts';
import type { Process } from '../../../kernel/index.ts';
import type { Commit } from './commits.ts';
import type { GitEntry, Snapshot } from './entries.ts';
import type { IndexEntry } from './index-format.ts';

/** About what the cache takes for one entry of a tree, a snapshot or an index. */
const ENTRY_BYTES = 200;
/** The share of the memory limit that each kind of cached value may fill. */
const SHARE = 1 / 32;

/** Values that are dropped oldest first, once they hold too many entries together. */
class BoundedMap<Value> {
  readonly #values = new Map<string, { value: Value; entries: number }>();
  readonly #mostEntries: number;
  readonly #mostValues: number;
  #entries = 0;

  constructor(mostEntries: number, mostValues = Infinity) {
    this.#mostEntries = mostEntries;
    this.#mostValues = mostValues;
  }

  get(key: string): Value | undefined {
    return this.#values.get(key)?.value;
  }

  set(key: string, value: Value, entries: number): void {
    this.#delete(key);
    this.#values.set(key, { value, entries: entries + 1 });
    this.#entries += entries + 1;
    if (this.#entries <= this.#mostEntries && this.#values.size <= this.#mostValues) return;
    // Making room for many values at once keeps this from running at each call.
    for (const oldest of this.#values.keys()) {
      if (this.#entries <= this.#mostEntries * 0.75 && this.#values.size <= this.#mostValues) break;
      this.#delete(oldest);
    }
  }

  #delete(key: string): void {
    this.#entries -= this.#values.get(key)?.entries ?? 0;
    this.#values.delete(key);
  }
}

export interface ParsedTree {
  /** Which version of which file it was read from: see `ObjectStore.versionOf`. */
  readonly version: string;
  readonly entries: ReadonlyMap<string, GitEntry>;
  /** The whole paths of its entries, as they were when it was last part of a snapshot. */
  placed?: { readonly prefix: string; readonly paths: readonly string[] };
}

/** A directory as `writeTree` last wrote it. */
export interface WrittenTree {
  readonly oid: string;
  readonly paths: readonly string[];
  readonly entries: readonly GitEntry[];
}

const caches = new WeakMap<FileTree, WeakRef<ParsedCache>>();

/**
 * A sandbox has one. Only a running git holds it strongly, so the garbage collector can take it at any other time.
 * Nothing in it is trusted until it has been checked against the files that it came from.
 */
export class ParsedCache {
  /** By the tree's id. */
  readonly trees: BoundedMap<ParsedTree>;
  /** By the commit's id. */
  readonly commits: BoundedMap<{ readonly version: string; readonly commit: Commit }>;
  /** By the id of the top tree. */
  readonly snapshots: BoundedMap<{ readonly version: string; readonly files: Snapshot }>;
  /** By the directory's path in its repository. */
  readonly written: BoundedMap<WrittenTree>;
  /** The index file that was last read or written, if it had no conflicts. */
  index:
    | { readonly bytes: Uint8Array; readonly paths: readonly string[]; readonly entries: readonly IndexEntry[] }
    | undefined;

  private constructor(mostEntries: number) {
    this.trees = new BoundedMap(mostEntries);
    this.commits = new BoundedMap(mostEntries);
    this.snapshots = new BoundedMap(2 * mostEntries, 4);
    this.written = new BoundedMap(mostEntries);
  }

  static of({ fs, limits }: Process): ParsedCache {
    const known = caches.get(fs.tree)?.deref();
    if (known) return known;
    const cache = new ParsedCache((limits.memoryBytes * SHARE) / ENTRY_BYTES);
    caches.set(fs.tree, new WeakRef(cache));
    return cache;
  }
}
