// What the host and the engine say to each other about mounts.
import type { InodeType } from '../../fs/inode.ts';
import type { MountAccess } from '../../fs/mount.ts';

/** One entry of a host's own source. Folders that only hold other entries need none. */
export interface MountEntry {
  /** Relative to the source, with `/` between names. */
  readonly path: string;
  readonly type?: 'file' | 'directory' | 'symlink';
  /** In bytes. A file without it is read at once, to find out. */
  readonly size?: number;
  readonly mode?: number;
  /** With it, a file's content is kept between calls, and write-back notices outside changes that keep the size. */
  readonly mtimeMs?: number;
  /** A link's target. */
  readonly target?: string;
}

/** Storage of the host's own. Without `write` and `remove`, changes stay in memory. */
export interface CustomSource {
  /** All entries. It is called before each call of the sandbox's. A string is a file's path. */
  list(): Promise<Iterable<MountEntry | string>>;
  /** Gives the whole file, or only the bytes in `range`. */
  read(path: string, range: { readonly start: number; readonly end: number }): Promise<Uint8Array | string>;
  /** Must replace the file whole or not at all. */
  write?(path: string, bytes: Uint8Array): Promise<unknown>;
  remove?(path: string): Promise<unknown>;
}

/** What the source had at a path when the sandbox first changed it, or last wrote it back. */
export interface Claim {
  readonly type: InodeType;
  /** The `stamp` of the source's entry at that time. */
  readonly stamp: string;
  readonly mode: number;
  /** The sandbox's inode for that entry, and the inode's change time when the two were last known to be equal. */
  readonly ino: number;
  readonly ctimeMs: number;
}

export interface MountRequest {
  /** Where it shows: an absolute path. */
  readonly path: string;
  readonly source:
    | { readonly kind: 'disk'; readonly path: string }
    | { readonly kind: 'handle'; readonly handle: FileSystemDirectoryHandle }
    | { readonly kind: 'custom'; readonly canWrite: boolean };
  readonly access: MountAccess;
  /**
   * The claims of an earlier engine or visit, by path below the mount. Without them the mount is new, and its place
   * must be empty.
   */
  readonly claims?: readonly (readonly [string, Claim])[];
}

/** A new claim, or without `claim` a released one. Without `below`, the whole mount is gone. */
export type ClaimChange = readonly [mount: string, below?: string, claim?: Claim];

export interface PendingChange {
  readonly path: string;
  readonly kind: 'added' | 'modified' | 'removed';
  readonly type: InodeType;
  /** The source's content and the sandbox's, where a patch was asked for and each is small enough. */
  readonly contents?: readonly [before: Uint8Array | undefined, after: Uint8Array | undefined];
  readonly modes: readonly [before: number | undefined, after: number | undefined];
}

/** What becomes of a file that was changed on both sides. */
export type ConflictChoice = 'leave' | 'overwrite' | 'setAside';

export interface WriteBackReport {
  readonly written: string[];
  readonly conflicts: string[];
  readonly failures: [path: string, cause: string][];
}

/** The service through which the engine uses the custom source of one mount. */
export const mountService = (path: string): string => `mount:${path}`;
