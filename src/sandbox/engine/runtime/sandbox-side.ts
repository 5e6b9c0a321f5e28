import type { ExchangeSide, SharedEntry, Stamp } from '../../../fs/exchange.ts';
import type { Files } from '../../../fs/files.ts';
import type { Inode } from '../../../fs/inode.ts';
import { dirName } from '../../../fs/paths.ts';
import { compactBytes } from '../../../text/bytes.ts';

/** Whether this is a node_modules that stays in the runtime. No other mount has the access `delete`. */
const isRemote = (inode: Inode): boolean => inode.type === 'directory' && inode.mount?.access === 'delete';

/** The sandbox's files in an exchange with an attached runtime. */
export class SandboxSide implements ExchangeSide {
  readonly isSandbox = true;
  readonly #fs: Files;

  constructor(fs: Files) {
    this.#fs = fs;
  }

  stamp(path: string): Stamp | undefined {
    const inode = this.#fs.find(path, false);
    if (inode?.type === 'directory') return isRemote(inode) ? 'remote mounted' : 'directory';
    if (inode?.type === 'symlink') return `symlink ${inode.target}`;
    return inode?.type === 'file' ? `file ${inode.ino} ${inode.ctimeMs}` : undefined;
  }

  names(directory: string): readonly string[] {
    const inode = this.#fs.lstat(directory);
    // Entries that cannot be reached must not be taken for removed.
    this.#fs.stat(`${directory}/.`);
    return inode.type === 'directory' ? inode.names() : [];
  }

  read(path: string): SharedEntry {
    const inode = this.#fs.lstat(path);
    if (inode.type === 'file') return { type: 'file', mode: inode.mode, bytes: compactBytes(inode.content.bytes()) };
    if (inode.type === 'symlink') return { type: 'symlink', target: inode.target };
    return isRemote(inode) ? { type: 'remote', entries: [] } : { type: 'directory' };
  }

  write(path: string, entry: SharedEntry): void {
    const fs = this.#fs;
    fs.mkdirAll(entry.type === 'directory' ? path : dirName(path));
    if (entry.type === 'directory' || entry.type === 'remote') return;
    const existing = fs.find(path, false);
    if (entry.type === 'file') {
      if (existing) fs.chmod(path, 0o600);
      fs.writeFile(path, entry.bytes);
      fs.chmod(path, entry.mode);
      return;
    }
    if (existing) this.remove(path);
    fs.symlink(entry.target, path);
  }

  remove(path: string): void {
    if (this.stamp(path) === 'directory') this.#fs.rmdir(path);
    else this.#fs.removeAll(path);
  }

  rename(from: string, to: string): void {
    this.#fs.rename(from, to);
  }
}
