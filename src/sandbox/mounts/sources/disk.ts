// A folder on the host's disk, under Node. The engine's own thread reads it, so nothing has to be listed ahead.
import type { PathLike, Stats } from 'node:fs';
import { SystemError } from '../../../fs/errors.ts';
import { isWithin, joinPath } from '../../../fs/paths.ts';
import { decode, encode } from '../../../text/codec.ts';
import {
  isTemporaryName,
  type MountSource,
  Obstructed,
  parentOf,
  pathBelow,
  type SourceEntry,
  type SourceListing,
  type SourceWriter,
  temporaryName,
} from '../source.ts';

type NodeFs = typeof import('node:fs');

/** The sandbox's set-id bits never reach the disk. */
const WRITTEN_MODE_BITS = 0o777;

const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;
const isMissing = (error: unknown): boolean => codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
const stampOf = ({ ino, size, mtimeMs, ctimeMs }: Stats): string => `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
const asSandboxError = (error: unknown): unknown => (codeOf(error) === 'EACCES' ? new SystemError('EACCES') : error);

function typeOf(stats: Stats): SourceEntry['type'] | undefined {
  if (stats.isFile()) return 'file';
  if (stats.isDirectory()) return 'directory';
  return stats.isSymbolicLink() ? 'symlink' : undefined;
}

export class DiskSource implements MountSource, SourceWriter {
  readonly isPosix = true;
  readonly answersLater = false;
  readonly writer = this;
  // A plain import would reach the bundlers of pages, which have no such module.
  readonly #fs = process.getBuiltinModule('node:fs') as NodeFs;
  /** The folder's real path, and the path by which the host named it. */
  readonly #root: string;
  readonly #namedRoot: string;
  readonly #mountPath: string;

  constructor(path: string, mountPath: string) {
    this.#namedRoot = path;
    this.#root = this.#fs.realpathSync.native(path);
    this.#mountPath = mountPath;
    if (!this.#fs.statSync(this.#root).isDirectory()) throw new Error(`${path} is not a folder`);
  }

  list(directory: string): SourceListing | undefined {
    const listing = new Map<string, SourceEntry>();
    try {
      if (!this.#isRealDirectory(directory)) return undefined;
      for (const name of this.#names(directory)) {
        const entry = isTemporaryName(name) ? undefined : this.#describe(pathBelow(directory, name));
        if (entry) listing.set(name, entry);
      }
    } catch (error) {
      if (isMissing(error) && directory !== '') return undefined;
      throw asSandboxError(error);
    }
    return listing;
  }

  read(path: string, entry: SourceEntry, start: number, end: number): Uint8Array {
    const fs = this.#fs;
    const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
    let fd: number | undefined;
    try {
      fd = fs.openSync(this.#diskPath(path), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
      const stats = fs.fstatSync(fd);
      // The stamp holds the inode's number, so this also refuses a file that was reached through a new link.
      const isGrowingLog = start > 0 && entry.stamp.startsWith(`${stats.ino} `) && stats.size > entry.size;
      if (stampOf(stats) !== entry.stamp && !isGrowingLog)
        throw new Error('it has just been changed outside: try again');
      const bytes = new Uint8Array(Buffer.allocUnsafeSlow(end - start).buffer);
      for (let filled = 0; filled < bytes.length; ) {
        const count = fs.readSync(fd, bytes, filled, Math.min(bytes.length - filled, 2 ** 30), start + filled);
        if (count === 0) throw new Error('it has just been shortened outside: try again');
        filled += count;
      }
      return bytes;
    } catch (error) {
      throw asSandboxError(error);
    } finally {
      if (fd !== undefined) fs.closeSync(fd);
    }
  }

  async stat(path: string): Promise<SourceEntry | undefined> {
    for (let above = parentOf(path); above !== ''; above = parentOf(above)) {
      const stats = this.#fs.lstatSync(this.#diskPath(above), { throwIfNoEntry: false });
      if (stats && !stats.isDirectory()) throw new Obstructed();
    }
    const entry = this.#describe(path);
    // A socket or a device is in no listing, and must not be taken for a free name.
    if (!entry && this.#fs.lstatSync(this.#diskPath(path), { throwIfNoEntry: false })) throw new Obstructed();
    return entry;
  }

  writeFile(
    path: string,
    blocks: readonly Uint8Array[],
    { mode, mtimeMs }: { mode: number; mtimeMs: number },
  ): Promise<void> {
    return this.#replace(path, async (temporary) => {
      const file = await this.#fs.promises.open(temporary, 'wx', 0o600);
      try {
        await file.writeFile(blocks as unknown as Uint8Array);
        await file.chmod(mode & WRITTEN_MODE_BITS);
        await file.utimes(Date.now() / 1000, mtimeMs / 1000);
        // Without this, a power cut could leave an empty file in the place of the old one.
        if (this.#describe(path)) await file.datasync();
      } finally {
        await file.close();
      }
    });
  }

  makeLink(path: string, target: string): Promise<void> {
    const outside = isWithin(this.#mountPath, target) ? this.#root + target.slice(this.#mountPath.length) : target;
    return this.#replace(path, (temporary) => this.#fs.promises.symlink(Buffer.from(encode(outside)), temporary));
  }

  async makeDirectory(path: string, mode: number): Promise<void> {
    this.#fs.mkdirSync(this.#checkedDiskPath(path), mode & WRITTEN_MODE_BITS);
  }

  async setMode(path: string, mode: number): Promise<void> {
    const fs = this.#fs;
    const fd = fs.openSync(this.#checkedDiskPath(path), fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW);
    try {
      fs.fchmodSync(fd, mode & WRITTEN_MODE_BITS);
    } finally {
      fs.closeSync(fd);
    }
  }

  async remove(path: string, type: SourceEntry['type']): Promise<boolean> {
    try {
      this.#fs[type === 'directory' ? 'rmdirSync' : 'unlinkSync'](this.#checkedDiskPath(path));
      return true;
    } catch (error) {
      if (codeOf(error) === 'ENOTEMPTY') return false;
      throw error;
    }
  }

  /** Makes the new entry under another name, and then renames it over the old one. */
  async #replace(path: string, make: (temporary: PathLike) => Promise<void>): Promise<void> {
    const temporary = this.#checkedDiskPath(pathBelow(parentOf(path), temporaryName()));
    const before = this.#describe(path)?.stamp;
    try {
      await make(temporary);
      if (this.#describe(path)?.stamp !== before) throw new Obstructed();
      this.#fs.renameSync(temporary, this.#checkedDiskPath(path));
    } catch (error) {
      this.#fs.rmSync(temporary, { force: true });
      throw error;
    }
  }

  /** Names come faster as text. Node spoils one that is not UTF-8, so such a directory is read again as bytes. */
  #names(directory: string): string[] {
    const names = this.#fs.readdirSync(this.#diskPath(directory));
    if (!names.some((name) => name.includes('\ufffd'))) return names;
    return this.#fs.readdirSync(this.#diskPath(directory), 'buffer').map(decode);
  }

  #describe(path: string): SourceEntry | undefined {
    const stats = this.#fs.lstatSync(this.#diskPath(path), { throwIfNoEntry: false });
    const type = stats && typeOf(stats);
    if (!stats || !type) return undefined;
    const { size, mode, mtimeMs, ctimeMs } = stats;
    const target = type === 'symlink' ? this.#targetOf(path) : undefined;
    return {
      type,
      size,
      mode: mode & 0o7777,
      mtimeMs,
      ctimeMs,
      target,
      stamp: type === 'directory' ? type : stampOf(stats),
    };
  }

  /** A link is followed inside the sandbox, so an absolute one into the folder must name the mount instead. */
  #targetOf(path: string): string {
    const target = decode(this.#fs.readlinkSync(this.#diskPath(path), 'buffer'));
    const root = [this.#root, this.#namedRoot].find((one) => isWithin(one, target));
    return root === undefined ? target : this.#mountPath + target.slice(root.length);
  }

  #isRealDirectory(directory: string): boolean {
    const real = decode(this.#fs.realpathSync.native(this.#diskPath(directory), 'buffer'));
    return real.replaceAll('\\', '/') === this.#diskPathText(directory).replaceAll('\\', '/');
  }

  /** The path for a change. Throws `Obstructed` if a directory above it is a link. */
  #checkedDiskPath(path: string): PathLike {
    if (!this.#isRealDirectory(parentOf(path))) throw new Obstructed();
    // On Windows these would name another folder or a stream of a file.
    if (process.platform === 'win32' && /[\\:]/.test(path)) throw new Error('Windows does not allow this name');
    return this.#diskPath(path);
  }

  #diskPathText(path: string): string {
    return path === '' ? this.#root : joinPath(this.#root, path);
  }

  /** The path as Node's functions take it: as bytes if it is not valid UTF-8. */
  #diskPath(path: string): PathLike {
    const text = this.#diskPathText(path);
    return text.isWellFormed() ? text : Buffer.from(encode(text));
  }
}
