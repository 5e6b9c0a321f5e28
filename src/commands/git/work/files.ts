// Reads and writes the files of the work tree.

import { SystemError } from '../../../fs/errors.ts';
import type { Inode } from '../../../fs/inode.ts';
import { permits, READ } from '../../../fs/inode.ts';
import { mountOf } from '../../../fs/mount.ts';
import { ancestorsOf, baseName } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { decode, encode } from '../../../text/codec.ts';
import { Repository } from '../repository.ts';
import { FILE, GITLINK, type GitEntry, isRegular, PROGRAM, prefixOf, SYMLINK, sameEntry } from '../store/entries.ts';
import { checkPath, stampOf } from '../store/index-file.ts';
import { ASSUME_UNCHANGED, type IndexEntry, SKIP_WORKTREE } from '../store/index-format.ts';
import type { Blocks } from '../store/memory.ts';
import { hashObject, NO_OID } from '../store/objects.ts';
import { forgetAttributes } from './attributes.ts';
import { toStored, toWorking } from './conversion.ts';

/** The inode at a path in the work tree. Symbolic links on the way are not followed. */
export function nodeAt(repo: Repository, path: string): Inode | undefined {
  let node = repo.rootNode;
  for (let start = 0; node?.type === 'directory'; ) {
    const end = path.indexOf('/', start);
    if (end < 0) return node.entries.get(path.slice(start));
    node = node.entries.get(path.slice(start, end));
    start = end + 1;
  }
  return undefined;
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

const modeOf = (node: Inode): number => {
  if (node.type === 'symlink') return SYMLINK;
  return node.mode & 0o100 ? PROGRAM : FILE;
};

/** The mode that git records for a file, which is not the inode's where modes or links cannot be trusted. */
function recordedMode(repo: Repository, path: string, node: Inode, hidesModes: boolean): number {
  const { index, config } = repo;
  const known = index.entries.get(path);
  const earlier = known ?? index.conflicts.get(path)?.[1];
  const mode = modeOf(node);
  if (mode === SYMLINK) return mode;
  if (earlier?.mode === SYMLINK && !config.flag('core.symlinks', true)) return SYMLINK;
  const ignoresMode = !config.flag('core.fileMode', true);
  if (known) return isRegular(known) && (ignoresMode || hidesModes) ? known.mode : mode;
  if (!ignoresMode) return mode;
  return earlier && isRegular(earlier) ? earlier.mode : FILE;
}

/**
 * The paths, of some or all merged ones, for which the inode alone does not prove that the file is as the index has
 * it. Commands that look at every tracked file start with this, and call `readWorking` only for what is left.
 */
export function* possiblyChanged(repo: Repository, paths: Iterable<string>): Task<string[]> {
  const { index, proc } = repo;
  const doubtful: string[] = [];
  let prefix = '';
  let directory = repo.rootNode;
  for (const path of paths) {
    const start = path.lastIndexOf('/') + 1;
    if (start !== prefix.length || !path.startsWith(prefix)) {
      prefix = path.slice(0, start);
      directory = prefix ? nodeAt(repo, prefix.slice(0, -1)) : repo.rootNode;
    }
    const node = directory?.type === 'directory' ? directory.entries.get(path.slice(start)) : undefined;
    const known = index.entries.get(path);
    const isSame =
      node?.type === 'file' &&
      known?.stamp &&
      !known.intended &&
      known.mode === modeOf(node) &&
      index.isUnchangedSince(known.stamp, node);
    if (!isSame) doubtful.push(path);
    if (proc.due()) yield;
  }
  return doubtful;
}

/**
 * A file as git would store it, or nothing where there is none. Where it is unchanged, or its entry has one of the
 * flags in `blindTo`, the result is the index's own entry.
 */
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
    if (head) return { mode: GITLINK, oid: head };
    return known?.mode === GITLINK ? known : undefined;
  }
  // A browser's folder shows no modes, and leaves links out or shows what they point to.
  const hidesModes = repo.fs.tree.mounts.size > 0 && mountOf(node ?? repo.fs.stat(repo.root))?.isPosix === false;
  if (hidesModes && known?.mode === SYMLINK && (!node || node.isShadow) && node?.type !== 'symlink') return known;
  if (node?.type !== 'file' && node?.type !== 'symlink') return undefined;
  const mode = recordedMode(repo, path, node, hidesModes);
  if (known?.mode === mode && known.stamp && repo.index.isUnchangedSince(known.stamp, node)) return known;
  const stamp = stampOf(node);
  const blocks = node.type === 'symlink' ? [encode(node.target)] : yield* toStored(repo, path, blocksAt(repo, path));
  const entry = { mode, oid: yield* hashObject(repo.proc, 'blob', blocks), blocks, stamp };
  if (!known || known.intended || !sameEntry(known, entry)) return entry;
  return repo.index.restamp(path, known, stamp);
}

/** The tracked files as they are in the work tree. */
export function* workingSnapshot(
  repo: Repository,
  paths: readonly string[] = repo.index.paths(),
): Task<Map<string, GitEntry>> {
  const files = new Map<string, GitEntry>();
  const doubtful = new Set(yield* possiblyChanged(repo, paths));
  for (const path of paths) {
    const entry = doubtful.has(path) ? yield* readWorking(repo, path) : repo.index.entries.get(path);
    if (entry) files.set(path, entry);
    if (repo.proc.due()) yield;
  }
  return files;
}

/** Puts a file's content in the store, and returns its entry without the content. */
export function* keep(repo: Repository, entry: IndexEntry): Task<IndexEntry> {
  if (!entry.blocks) return entry;
  const oid = yield* repo.objects.write('blob', entry.blocks, entry.oid === NO_OID ? undefined : entry.oid);
  const { mode, stamp, intended, blind, dirt } = entry;
  return { mode, oid, stamp, intended, blind, dirt };
}

/** Makes the index agree with the work tree at a path. */
export function* stage(repo: Repository, path: string): Task {
  const entry = yield* readWorking(repo, path);
  if (!entry) repo.index.delete(path);
  else if (entry !== repo.index.entries.get(path)) repo.index.set(path, yield* keep(repo, entry));
  if (repo.proc.due(4)) yield;
}

/** Writes a file, whatever is in its way, and gives the entry for the index. */
export function* writeWorking(repo: Repository, path: string, entry: GitEntry): Task<IndexEntry> {
  return placeWorking(repo, path, entry, yield* toWorking(repo, path, entry));
}

/** Makes a directory and those above it, and removes any file that is in their way. */
function makeDirectory(repo: Repository, path: string): void {
  if (path === '' || nodeAt(repo, path)?.type === 'directory') return;
  for (const directory of [...ancestorsOf(path), path]) {
    const type = nodeAt(repo, directory)?.type;
    if (type && type !== 'directory') repo.fs.unlink(repo.absolute(directory));
    if (type !== 'directory') repo.fs.mkdir(repo.absolute(directory));
  }
}

/** As `writeWorking`, but without a pause, given the content from `toWorking`. */
export function placeWorking(repo: Repository, path: string, { mode, oid }: GitEntry, content: Uint8Array): IndexEntry {
  const { fs } = repo;
  checkPath(path);
  makeDirectory(repo, mode === GITLINK ? path : prefixOf(path).slice(0, -1));
  if (mode === GITLINK) return { mode, oid };
  const target = repo.absolute(path);
  if (nodeAt(repo, path)) fs.removeAll(target);
  if (baseName(path) === '.gitattributes') forgetAttributes(repo);
  if (mode === SYMLINK && repo.config.flag('core.symlinks', true)) fs.symlink(decode(content), target);
  else fs.writeFile(target, content, mode === PROGRAM ? 0o777 : 0o666);
  return { mode, oid, stamp: stampOf(nodeAt(repo, path) ?? fs.lstat(target)) };
}

/** Removes a file and the directories that this leaves empty, but for the working directory. */
export function removeWorking(repo: Repository, path: string): void {
  const node = nodeAt(repo, path);
  if (node && node.type !== 'directory') repo.fs.unlink(repo.absolute(path));
  for (let directory = path; directory !== ''; directory = prefixOf(directory).slice(0, -1)) {
    const above = nodeAt(repo, directory);
    if (above?.type !== 'directory') continue;
    if (above.entries.size > 0 || above === repo.fs.cwd) return;
    repo.fs.rmdir(repo.absolute(directory));
  }
}
