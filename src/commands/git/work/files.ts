// Reads and writes the files of the work tree.

import { SystemError } from '../../../fs/errors.ts';
import type { Inode } from '../../../fs/inode.ts';
import { permits, READ } from '../../../fs/inode.ts';
import { mountOf } from '../../../fs/mount.ts';
import { ancestorsOf, baseName } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { decode, encode } from '../../../text/codec.ts';
import { Repository } from '../repository.ts';
import { ASSUME_UNCHANGED, checkPath, type IndexEntry, SKIP_WORKTREE, stampOf } from '../store/index-file.ts';
import type { Blocks } from '../store/memory.ts';
import { hashObject } from '../store/objects.ts';
import { type Entry, FILE, GITLINK, isRegular, PROGRAM, SYMLINK, sameEntry } from '../store/trees.ts';
import { forgetAttributes } from './attributes.ts';
import { toStored, toWorking } from './conversion.ts';

/** What is at a path. To git, nothing lies beyond a symbolic link. */
export function nodeAt(repo: Repository, path: string): Inode | undefined {
  let node = repo.fs.find(repo.root);
  for (const name of path.split('/')) node = node?.type === 'directory' ? node.entries.get(name) : undefined;
  return node;
}

export const isBeyondLink = (repo: Repository, path: string): boolean =>
  ancestorsOf(path).some((above) => nodeAt(repo, above)?.type === 'symlink');

/** A regular file's content, without a copy. */
export function blocksAt(repo: Repository, path: string): Blocks {
  const node = nodeAt(repo, path);
  if (node?.type !== 'file') return [];
  if (!permits(node, READ)) throw new SystemError('EACCES', path);
  return node.content.share().map(({ bytes }) => bytes);
}

/** A file as git would store it. Where it is unchanged, or has one of `blindTo`'s marks, that is the index's own entry. */
export function* readWorking(
  repo: Repository,
  path: string,
  blindTo = ASSUME_UNCHANGED | SKIP_WORKTREE,
): Task<IndexEntry | undefined> {
  const known = repo.index.entries.get(path);
  if ((known?.blind ?? 0) & blindTo) return known;
  const node = nodeAt(repo, path);
  if (node?.type === 'directory' && !(known?.mode === SYMLINK && node.mount?.isPosix === false)) {
    const head = node.entries.has('.git') ? Repository.at(repo.proc, repo.absolute(path))?.head : undefined;
    return head ? { mode: GITLINK, oid: head } : known?.mode === GITLINK ? known : undefined;
  }
  // A browser's folder shows no modes, and leaves links out or shows what they point to.
  const hidesModes = repo.fs.tree.mounts.size > 0 && mountOf(node ?? repo.fs.stat(repo.root))?.isPosix === false;
  if (hidesModes && known?.mode === SYMLINK && (!node || node.isShadow) && node?.type !== 'symlink') return known;
  if (node?.type !== 'file' && node?.type !== 'symlink') return undefined;
  const stamp = stampOf(node);
  const ours = repo.index.conflicts.get(path)?.[1];
  let mode = node.type === 'symlink' ? SYMLINK : node.mode & 0o100 ? PROGRAM : FILE;
  if (
    known &&
    mode !== known.mode &&
    mode !== SYMLINK &&
    isRegular(known) &&
    (hidesModes || !repo.config.flag('core.fileMode', true))
  )
    mode = known.mode;
  if (!known && mode !== SYMLINK && !repo.config.flag('core.fileMode', true))
    mode = ours && isRegular(ours) ? ours.mode : FILE;
  if ((known ?? ours)?.mode === SYMLINK && node.type === 'file' && !repo.config.flag('core.symlinks', true))
    mode = SYMLINK;
  if (known?.mode === mode && known.stamp && repo.index.isUnchangedSince(known.stamp, node)) return known;
  const blocks = node.type === 'symlink' ? [encode(node.target)] : yield* toStored(repo, path, blocksAt(repo, path));
  const entry = { mode, oid: yield* hashObject(repo.proc, 'blob', blocks), blocks, stamp };
  if (!known || known.intended || !sameEntry(known, entry)) return entry;
  known.stamp = stamp;
  repo.index.refreshed = true;
  return known;
}

/** The tracked files as they are in the work tree. */
export function* workingSnapshot(
  repo: Repository,
  paths: readonly string[] = repo.index.paths(),
): Task<Map<string, Entry>> {
  const files = new Map<string, Entry>();
  for (const path of paths) {
    const entry = yield* readWorking(repo, path);
    if (entry) files.set(path, entry);
    if (repo.proc.due(4)) yield;
  }
  return files;
}

/** Puts a file's content in the store. */
export function* keep(repo: Repository, entry: IndexEntry): Task<IndexEntry> {
  return entry.blocks ? { ...entry, blocks: undefined, oid: yield* repo.objects.write('blob', entry.blocks) } : entry;
}

/** Makes the index agree with the work tree at a path. */
export function* stage(repo: Repository, path: string): Task {
  const entry = yield* readWorking(repo, path);
  if (entry) repo.index.set(path, yield* keep(repo, entry));
  else repo.index.delete(path);
  if (repo.proc.due(4)) yield;
}

/** Writes a file, whatever is in its way, and gives the entry for the index. */
export function* writeWorking(repo: Repository, path: string, entry: Entry): Task<IndexEntry> {
  return placeWorking(repo, path, entry, yield* toWorking(repo, path, entry));
}

/** As `writeWorking`, but without a pause, given the content from `toWorking`. */
export function placeWorking(repo: Repository, path: string, { mode, oid }: Entry, content: Uint8Array): IndexEntry {
  const { fs } = repo;
  checkPath(path);
  for (const directory of mode === GITLINK ? [...ancestorsOf(path), path] : ancestorsOf(path)) {
    const type = nodeAt(repo, directory)?.type;
    if (type && type !== 'directory') fs.unlink(repo.absolute(directory));
    if (type !== 'directory') fs.mkdir(repo.absolute(directory));
  }
  if (mode === GITLINK) return { mode, oid };
  const target = repo.absolute(path);
  if (nodeAt(repo, path)) fs.removeAll(target);
  if (baseName(path) === '.gitattributes') forgetAttributes(repo);
  if (mode === SYMLINK && repo.config.flag('core.symlinks', true)) fs.symlink(decode(content), target);
  else fs.writeFile(target, content, mode === PROGRAM ? 0o777 : 0o666);
  return { mode, oid, stamp: stampOf(fs.lstat(target)) };
}

/** Removes a file and the directories that this leaves empty, but for the working directory. */
export function removeWorking(repo: Repository, path: string): void {
  const node = nodeAt(repo, path);
  if (node && node.type !== 'directory') repo.fs.unlink(repo.absolute(path));
  for (const directory of [path, ...ancestorsOf(path).reverse()]) {
    const above = nodeAt(repo, directory);
    if (above?.type === 'directory' && above.entries.size === 0 && above !== repo.fs.cwd)
      repo.fs.rmdir(repo.absolute(directory));
  }
}
