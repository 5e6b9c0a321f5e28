// The seam between the tree and a mounted folder. `sandbox/mounts/` has the other side.
import { SystemError } from './errors.ts';
import type { DirectoryNode, Inode } from './inode.ts';

/** `delete` lets entries be removed, and nothing else be changed. */
export type MountAccess = 'read' | 'delete' | 'write';

/** What is about to happen to an inode. `edit` keeps some of a file's content, and `replace` none. */
export type Intent = 'metadata' | 'edit' | 'replace' | 'remove';

/**
 * A folder from outside that shows in the tree. Its inodes start as _shadows_, which follow the source and are neither
 * counted nor saved. The first change makes one an ordinary inode, which the source no longer decides.
 */
export interface Mount {
  readonly root: DirectoryNode;
  readonly access: MountAccess;
  /** Whether the source has modes, links and change times. A browser's folder has none of them. */
  readonly isPosix: boolean;
  /** A directory that was listed in an earlier generation is listed again when it is next used. */
  readonly generation: number;
  /**
   * Brings a directory's entries in line with the source. It never waits or throws: a failure is stored in the
   * directory's `listingFault`.
   */
  list(directory: DirectoryNode): void;
  /**
   * The tree must call this before it changes an inode of the mount, and change nothing if this throws. For `edit` it
   * loads the file's content, so it may throw `SystemError` or `ContentPending`. The tree checks `access` itself.
   */
  beforeChange(inode: Inode, intent: Intent): void;
  /**
   * The tree must call this before it gives an inode another path, because unread content is found by its path. It
   * loads all content at or below the inode, and throws as `beforeChange` does.
   */
  beforeMove(inode: Inode): void;
}

/**
 * The content of a file that is still only in the source. Both methods throw `SystemError` if the source fails, and
 * `ContentPending` if the caller must wait. The caller must not change the bytes that they give.
 */
export interface UnreadContent {
  /** Whether a read may throw `ContentPending`, because the source answers later. */
  readonly mayWait: boolean;
  /** The content, where the source has it as a Blob. Another thread can read that without waiting. */
  readonly blob?: Blob;
  /** Gives at least one byte and at most `max`. `position` must be before the end of the file. */
  read(position: number, max: number): Uint8Array;
  readAll(): Uint8Array;
}

/** Content was needed at once from a source that answers later. Code that can wait tries again after `arrival`. */
export class ContentPending extends SystemError {
  /** Never rejects: the next attempt throws the failure. */
  readonly arrival: Promise<void>;

  constructor(path: string, arrival: Promise<void>) {
    super('EIO', path, 'its content has not arrived from the mounted source, and this command cannot wait: try again');
    this.arrival = arrival;
  }
}

function gone(): never {
  throw new SystemError('EIO', undefined, 'its content is in a mounted folder that no longer has it');
}

/** Stands in for the content of a saved or restored file, until its mount lists it. */
export const UNREACHABLE_CONTENT: UnreadContent = { mayWait: false, read: gone, readAll: gone };

export const mountOf = (inode: Inode): Mount | undefined =>
  inode.type === 'directory' ? inode.mount : inode.links[0]?.directory.mount;
