import { SystemError } from '../../fs/errors.ts';
import type { DirectoryNode, FileNode, Inode } from '../../fs/inode.ts';
import type { Intent, Mount, MountAccess } from '../../fs/mount.ts';
import { type FileTree, makeInode } from '../../fs/tree.ts';
import type { Claim } from './protocol.ts';
import { BlockCache, type ReadContext, SourceFile } from './reader.ts';
import { type MountSource, pathBelow, type SourceEntry, type SourceListing, sourceFailure } from './source.ts';

/**
 * A file is read before it is replaced or removed, so that diffs and undo have its content. These limit that, for one
 * file and for one call.
 */
const EARLIER_VERSIONS = { fileBytes: 2 ** 20, bytesPerCall: 16 * 2 ** 20 };

/** Hears what the host must know about a mount, apart from the changes that authors make. */
export interface MountListener {
  /** A shadow has become an ordinary inode, and is about to change. */
  onAdopted(inode: Inode): void;
  /** An ordinary inode without changes has gone, because the source has replaced or removed its file. */
  onDropped(inode: Inode): void;
  onClaim(path: string, claim: Claim | undefined): void;
}

/** Keeps a part of the tree in line with a source, except where the sandbox has changed it. */
export class MountedFolder implements Mount, ReadContext {
  readonly root: DirectoryNode;
  readonly access: MountAccess;
  readonly source: MountSource;
  readonly cache: BlockCache;
  /** The paths at which the sandbox has changed or removed what the source had. Its version wins there. */
  readonly claims: Map<string, Claim>;
  generation = 0;
  readonly #tree: FileTree;
  readonly #listener: MountListener;
  /** The source's entry for each shadow. */
  readonly #entries = new WeakMap<Inode, SourceEntry>();
  #earlierVersionBytes = 0;

  constructor(
    tree: FileTree,
    root: DirectoryNode,
    { source, access, claims }: Pick<MountedFolder, 'source' | 'access' | 'claims'>,
    listener: MountListener,
  ) {
    this.#tree = tree;
    this.root = root;
    this.source = source;
    this.access = access;
    this.claims = claims;
    this.cache = new BlockCache(source);
    this.#listener = listener;
    root.setMount(this);
  }

  get isPosix(): boolean {
    return this.source.isPosix;
  }

  /** Makes each directory be listed again when it is next used. */
  expire(): void {
    this.generation++;
    this.#earlierVersionBytes = 0;
    this.#tree.revision++;
  }

  onFailure(): void {
    this.expire();
  }

  /** An inode's path below the mount. */
  pathOf(inode: Inode): string {
    if (inode === this.root) return '';
    const [{ directory, name }] = inode.links;
    return pathBelow(this.pathOf(directory), name);
  }

  list(directory: DirectoryNode): void {
    if (directory.removed) return;
    const path = this.pathOf(directory);
    let listing: SourceListing;
    try {
      listing = this.source.list(path) ?? new Map();
    } catch (error) {
      directory.listingFault = sourceFailure(error);
      return;
    }
    for (const [name, inode] of directory.knownEntries) {
      if (inode.volatile || (inode.type === 'directory' && inode.mount !== this)) continue;
      const entry = listing.get(name);
      const stays = inode.isShadow
        ? inode.type === entry?.type
        : this.#keepsOwnInode(inode, pathBelow(path, name), entry);
      if (!stays) this.drop(inode);
      else if (inode.isShadow && entry) this.#updateShadow(inode, pathBelow(path, name), entry);
    }
    for (const [name, entry] of listing) {
      if (directory.knownEntries.has(name)) continue;
      const below = pathBelow(path, name);
      if (this.claims.size > 0 && this.claims.has(below)) continue;
      const inode = makeInode(entry.type, this.#tree.takeIno(), entry.mode, entry.mtimeMs);
      this.#tree.addShadow(directory, name, inode);
      this.#updateShadow(inode, below, entry);
    }
  }

  beforeChange(inode: Inode, intent: Intent): void {
    if (inode.type === 'file' && inode.content.unread) {
      if (intent === 'edit') this.#tree.load(inode);
      else if (intent !== 'metadata') this.#keepEarlierVersion(inode);
    }
    if (!inode.isShadow || inode.links.length === 0) return;
    const entry = this.#entries.get(inode);
    // A mount that allows only removals has no undo, so it needs only the claims of removed paths.
    if (entry && (this.access === 'write' || intent === 'remove')) this.claim(this.pathOf(inode), inode, entry);
    if (this.access !== 'write') return;
    const parent = inode.links[0].directory;
    parent.mount?.beforeChange(parent, 'metadata');
    this.#tree.adopt(inode);
    this.#listener.onAdopted(inode);
  }

  beforeMove(inode: Inode): void {
    const all = [inode];
    for (const one of all) {
      if (one.type === 'directory') all.push(...one.entries.values());
      else if (one.type === 'file') this.#tree.load(one);
    }
    for (const one of all) this.beforeChange(one, 'metadata');
  }

  /** Notes that an inode is now equal to an entry of the source. */
  claim(path: string, { type, ino, ctimeMs }: Inode, { stamp, mode }: SourceEntry): void {
    const claim: Claim = { type, stamp, mode, ino, ctimeMs };
    this.claims.set(path, claim);
    this.#listener.onClaim(path, claim);
  }

  release(path: string): void {
    if (this.claims.delete(path)) this.#listener.onClaim(path, undefined);
  }

  /** Whether the sandbox has left a file or link as it was when it was claimed. */
  isUnchanged(inode: Inode, claim: Claim | undefined): boolean {
    if (claim?.type !== inode.type || claim.ino !== inode.ino) return false;
    const isUnread = inode.type === 'file' && inode.content.unread !== undefined;
    return inode.ctimeMs === claim.ctimeMs || (isUnread && (inode.mode === claim.mode || !this.isPosix));
  }

  /** Takes an inode and all below it out of the tree, as if it had never been there. */
  drop(inode: Inode): void {
    if (inode.type === 'directory') for (const entry of [...inode.knownEntries.values()]) this.drop(entry);
    const link = inode.links.find(({ directory }) => directory.mount === this) ?? inode.links[0];
    link.directory.detach(link.name, inode);
    if (inode.links.length > 0) this.#tree.note(inode);
    else {
      if (!inode.isShadow) this.#listener.onDropped(inode);
      this.#tree.forget(inode);
    }
  }

  /** Whether an inode that is no shadow stays. It is dropped if the sandbox has not changed it and the source has. */
  #keepsOwnInode(inode: Inode, path: string, entry: SourceEntry | undefined): boolean {
    const claim = this.claims.get(path);
    const isCurrent = claim !== undefined && claim.stamp === entry?.stamp;
    if (inode.type === 'directory') {
      if (isCurrent || claim?.type !== 'directory') return true;
      this.release(path);
      return inode.entries.size > 0;
    }
    if (inode.type === 'file' && inode.content.unread && entry && isCurrent) this.#attachContent(inode, path, entry);
    const isUnread = inode.type === 'file' && inode.content.unread !== undefined;
    if (isCurrent || !(this.isUnchanged(inode, claim) || (isUnread && !claim))) return true;
    this.release(path);
    return false;
  }

  /** Updates a shadow from its entry in the source. */
  #updateShadow(inode: Inode, path: string, entry: SourceEntry): void {
    const before = this.#entries.get(inode);
    this.#entries.set(inode, entry);
    if (
      before?.stamp === entry.stamp &&
      before.mode === entry.mode &&
      before.mtimeMs === entry.mtimeMs &&
      !entry.isUnstable
    )
      return;
    inode.mode = entry.mode;
    inode.mtimeMs = entry.mtimeMs;
    inode.ctimeMs = entry.ctimeMs;
    if (inode.type === 'symlink') inode.target = entry.target ?? '';
    if (inode.type === 'file') this.#attachContent(inode, path, entry);
    this.#tree.note(inode);
  }

  #attachContent(file: FileNode, path: string, entry: SourceEntry): void {
    this.#tree.usedBytes -= file.heldBytes;
    file.content.leaveUnread(new SourceFile(this, path, entry), entry.size);
  }

  #keepEarlierVersion(file: FileNode): void {
    const { unread } = file.content;
    const fits = file.size <= EARLIER_VERSIONS.fileBytes && this.#earlierVersionBytes < EARLIER_VERSIONS.bytesPerCall;
    if (this.access !== 'write' || !fits || !(unread instanceof SourceFile) || !unread.isAtHand) return;
    this.#earlierVersionBytes += file.size;
    try {
      this.#tree.load(file);
    } catch (error) {
      // A file that cannot be read can still be replaced or removed.
      if (!(error instanceof SystemError)) throw error;
    }
  }
}
