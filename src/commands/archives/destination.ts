import { SystemError } from '../../fs/errors.ts';
import type { Files } from '../../fs/files.ts';
import { type Inode, pathOfDirectory, USER_ID } from '../../fs/inode.ts';
import { baseName, dirName, isWithin, joinPath } from '../../fs/paths.ts';
import { canonicalize } from '../shared/canonical.ts';

/** The folder that an archive is unpacked into. Whatever their names and links, members stay inside it. */
export class Destination {
  readonly #fs: Files;
  readonly #root: string;
  readonly #directories: { path: string; inode: Inode; mode: number; mtimeMs: number | undefined }[] = [];

  constructor(fs: Files, root: string) {
    this.#fs = fs;
    this.#root = canonicalize(fs, root, 'none');
  }

  /** The absolute path for a member. Only its last name can be a symbolic link, which the caller must not follow. */
  locate(name: string): string {
    const whole = name.startsWith('/') ? name : joinPath(this.#root, name);
    const last = baseName(whole);
    const isPlainName = last !== '.' && last !== '..' && name !== '';
    const path = isPlainName ? joinPath(this.#realDirectory(dirName(whole), name), last) : this.#real(whole, name);
    if (!isWithin(this.#root, path)) throw new SystemError('EACCES', name, 'Path leads outside the target directory');
    return path;
  }

  /** A path without symbolic links. `name` is the member's, for the error. */
  #real(path: string, name: string): string {
    const real = canonicalize(this.#fs, path, 'none');
    // Past its limit on links, `canonicalize` leaves them in the path.
    if (canonicalize(this.#fs, real, 'none') !== real) throw new SystemError('ELOOP', name);
    return real;
  }

  /** As `#real`, and much faster for a directory that exists, which knows its own path. */
  #realDirectory(path: string, name: string): string {
    const node = this.#fs.find(path);
    return node?.type === 'directory' && !node.removed ? pathOfDirectory(node) : this.#real(path, name);
  }

  /** Makes the parents of a located path, and removes what has its name. */
  clear(path: string): void {
    const fs = this.#fs;
    const existing = fs.find(path, false);
    if (!existing) fs.mkdirAll(dirName(path));
    else if (existing.type !== 'directory') fs.unlink(path);
    else if (existing.entries.size > 0 || path === this.#root) throw new SystemError('EEXIST', path);
    else fs.rmdir(path);
  }

  /** Makes a directory. It gets its mode and time from `finish`, once its entries are there. */
  makeDirectory(path: string, mode: number, mtimeMs: number | undefined): void {
    const fs = this.#fs;
    if (fs.find(path, false)?.type !== 'directory') {
      this.clear(path);
      fs.mkdir(path);
    }
    const inode = fs.lstat(path);
    if (inode.uid !== USER_ID) return;
    fs.chmod(path, inode.mode | 0o700);
    this.#directories.push({ path, inode, mode, mtimeMs });
  }

  finish(): void {
    const fs = this.#fs;
    for (const { path, inode, mode, mtimeMs } of this.#directories
      .splice(0)
      .sort((a, b) => b.path.length - a.path.length)) {
      if (fs.find(path, false) !== inode) continue;
      fs.utimes(path, undefined, mtimeMs);
      fs.chmod(path, mode);
    }
  }
}
