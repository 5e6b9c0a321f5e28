// Finds how the sandbox's version of a mounted folder differs from its source.
import type { DirectoryNode, FileNode, Inode } from '../../fs/inode.ts';
import { equalBytes } from '../../text/bytes.ts';
import type { MountedFolder } from './mounted-folder.ts';
import type { Claim, PendingChange } from './protocol.ts';
import { nameOf, parentOf, pathBelow, type SourceEntry } from './source.ts';

/** A larger file gets no patch. */
const PATCH_BYTES = 2 ** 20;

export interface Difference {
  /** Below the mount. */
  readonly path: string;
  /** The sandbox's version; nothing where it has removed the path. */
  readonly inode: Inode | undefined;
  /** What the sandbox believes the source to have; nothing for a new path. */
  readonly claim: Claim | undefined;
  /** What the source has. */
  readonly entry: SourceEntry | undefined;
}

const readEntry = async ({ source }: MountedFolder, path: string, entry: SourceEntry): Promise<Uint8Array> =>
  source.read(path, entry, 0, entry.size);

/** The inodes below a directory that are no shadows, parents first. */
function* ownInodes(mount: MountedFolder, directory: DirectoryNode, path: string): Generator<[string, Inode]> {
  for (const [name, inode] of directory.entries) {
    if (inode.volatile || (inode.type === 'directory' && inode.mount !== mount)) continue;
    if (inode.isShadow) continue;
    yield [pathBelow(path, name), inode];
    if (inode.type === 'directory') yield* ownInodes(mount, inode, pathBelow(path, name));
  }
}

async function hasSameContent(
  mount: MountedFolder,
  path: string,
  file: FileNode,
  entry: SourceEntry,
): Promise<boolean> {
  if (file.content.unread) return mount.claims.get(path)?.stamp === entry.stamp;
  if (file.size !== entry.size) return false;
  const ours = file.content.bytes();
  return readEntry(mount, path, entry).then(
    (theirs) => equalBytes(ours, theirs),
    () => false,
  );
}

async function isEqual(
  mount: MountedFolder,
  path: string,
  inode: Inode,
  entry: SourceEntry | undefined,
): Promise<boolean> {
  if (entry?.type !== inode.type) return false;
  if (inode.type === 'symlink') return inode.target === entry.target;
  const known = mount.claims.get(path)?.mode ?? (inode.type === 'directory' ? inode.mode : entry.mode);
  const hasNewMode = mount.isPosix && ((inode.mode ^ entry.mode) & 0o777) !== 0 && inode.mode !== known;
  return !hasNewMode && (inode.type !== 'file' || hasSameContent(mount, path, inode, entry));
}

/**
 * Gives removals first, each directory after its entries. A path that turns out to equal the source gets a new claim
 * instead.
 */
export async function findDifferences(mount: MountedFolder): Promise<Difference[]> {
  const { claims, source } = mount;
  const listings = new Map<string, ReturnType<typeof source.list>>();
  const entryAt = (path: string): SourceEntry | undefined => {
    const directory = parentOf(path);
    if (!listings.has(directory)) listings.set(directory, source.list(directory));
    return listings.get(directory)?.get(nameOf(path));
  };
  const own = new Map(ownInodes(mount, mount.root, ''));
  const removals: Difference[] = [];
  for (const [path, claim] of claims) {
    if (own.get(path)?.type === claim.type) continue;
    if (entryAt(path)) removals.push({ path, inode: undefined, claim, entry: entryAt(path) });
    else mount.release(path);
  }
  const changes: Difference[] = [];
  for (const [path, inode] of own) {
    const claim = claims.get(path)?.type === inode.type ? claims.get(path) : undefined;
    if (inode.type === 'fifo' || (inode.type !== 'directory' && mount.isUnchanged(inode, claim))) continue;
    const entry = entryAt(path);
    // A job may write to the file while it is being compared.
    const { ctimeMs } = inode;
    const isSame = await isEqual(mount, path, inode, entry);
    if (!isSame || !entry || inode.ctimeMs !== ctimeMs) changes.push({ path, inode, claim, entry });
    else if (inode.type !== 'directory' || !claim) mount.claim(path, inode, entry);
  }
  return [...removals.sort((a, b) => (a.path < b.path ? 1 : -1)), ...changes];
}

/** What a difference looks like to the host. `mountPath` is where the mount shows. */
export async function describeDifference(
  mount: MountedFolder,
  mountPath: string,
  { path, inode, claim, entry }: Difference,
  withContents: boolean,
): Promise<PendingChange> {
  const before = entry?.type === (inode ?? claim)?.type ? entry : undefined;
  const kindOfWrite = claim ? 'modified' : 'added';
  const change: PendingChange = {
    path: `${mountPath}/${path}`,
    kind: inode ? kindOfWrite : 'removed',
    type: (inode ?? (claim as Claim)).type,
    modes: [before?.mode, inode?.mode],
  };
  if (!withContents || change.type !== 'file' || Math.max(before?.size ?? 0, inode?.size ?? 0) > PATCH_BYTES)
    return change;
  const theirs = before && (await readEntry(mount, path, before));
  if (inode?.type !== 'file') return { ...change, contents: [theirs, undefined] };
  const ours = inode.content.unread ? theirs : inode.content.bytes().slice();
  return { ...change, contents: [theirs, ours] };
}
