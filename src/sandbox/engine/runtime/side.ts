import type { Entry, Outline, Side, Stamp } from '../../../fs/exchange.ts';
import type { Files } from '../../../fs/files.ts';
import { type DirectoryNode, isRemote, REMOTE_MODES } from '../../../fs/inode.ts';
import { baseName, dirName } from '../../../fs/paths.ts';
import { compactBytes } from '../../../text/bytes.ts';
import { encode } from '../../../text/codec.ts';

/** The runtime runs the real file of this path. Only the local node ever gets to the second line. */
const PROGRAM_STUB = `#!/usr/bin/node
throw new Error('This file stands for a program in WebContainer, where node_modules stays.');
`;

/** The sandbox's files in an exchange with an attached runtime. */
export class SandboxSide implements Side {
  readonly isSandbox = true;
  readonly #fs: Files;

  constructor(fs: Files) {
    this.#fs = fs;
  }

  stamp(path: string): Stamp | undefined {
    const inode = this.#fs.find(path, false);
    if (inode?.type === 'directory') return isRemote(inode) ? `remote ${inode.ino}` : 'directory';
    if (inode?.type === 'symlink') return `symlink ${inode.target}`;
    return inode?.type === 'file' ? `file ${inode.ino} ${inode.ctimeMs}` : undefined;
  }

  names(directory: string): readonly string[] {
    const inode = this.#fs.lstat(directory);
    // Entries that cannot be reached must not be taken for removed.
    this.#fs.stat(`${directory}/.`);
    return inode.type === 'directory' ? inode.names() : [];
  }

  read(path: string): Entry {
    const inode = this.#fs.lstat(path);
    if (inode.type === 'file') return { type: 'file', mode: inode.mode, bytes: compactBytes(inode.content.bytes()) };
    if (inode.type === 'symlink') return { type: 'symlink', target: inode.target };
    return isRemote(inode) ? { type: 'remote', outline: { isListed: false, entries: [] } } : { type: 'directory' };
  }

  write(path: string, entry: Entry): void {
    const fs = this.#fs;
    fs.mkdirAll(entry.type === 'directory' ? path : dirName(path));
    if (entry.type === 'directory') return;
    const existing = fs.find(path, false);
    if (entry.type === 'file') {
      if (existing) fs.chmod(path, 0o600);
      fs.writeFile(path, entry.bytes);
      fs.chmod(path, entry.mode);
      return;
    }
    if (existing) this.remove(path);
    if (entry.type === 'symlink') fs.symlink(entry.target, path);
    else this.#outline(fs.stat(dirName(path)) as DirectoryNode, baseName(path), entry.outline);
  }

  remove(path: string): void {
    if (this.stamp(path) === 'directory') this.#fs.rmdir(path);
    else this.#fs.removeAll(path);
  }

  rename(from: string, to: string): void {
    this.#fs.rename(from, to);
  }

  #outline(parent: DirectoryNode, name: string, { isListed, entries }: Outline): void {
    const { tree } = this.#fs;
    const directory = tree.create(parent, name, 'directory', REMOTE_MODES[isListed ? 'listed' : 'partial']);
    for (const [inner, content] of entries) {
      if (content && typeof content === 'object') this.#outline(directory, inner, content);
      else {
        const file = tree.create(directory, inner, 'file', content === null ? 0o555 : 0o444);
        tree.replaceContent(file, [{ bytes: encode(content ?? PROGRAM_STUB) }]);
      }
    }
  }
}
