import { Files } from '../fs/files.ts';
import type { DirectoryNode, InodeType } from '../fs/inode.ts';
import { HOME, WORKSPACE } from '../fs/locations.ts';
import { type FileTree, makeInode, type NodeOf } from '../fs/tree.ts';
import { encode } from '../text/codec.ts';
import { DRIVERS } from './devices.ts';
import { PROGRAM_MARK } from './programs.ts';

const ETC: Record<string, string> = {
  passwd: `root:x:0:0::/root:/bin/bash\nuser:x:1000:1000::${HOME}:/bin/bash\n`,
  group: 'root:x:0:\nuser:x:1000:\n',
  hostname: 'localhost\n',
  hosts: '127.0.0.1\tlocalhost\n',
  'os-release': 'NAME="tabshell"\nPRETTY_NAME="tabshell"\nID=tabshell\n',
};

/** The parts of the tree that belong to root and are made anew at each boot, so saved work gains new commands. */
export class SystemFiles {
  readonly #tree: FileTree;
  readonly #bin: DirectoryNode;

  constructor(tree: FileTree) {
    this.#tree = tree;
    const fs = new Files(tree);
    for (const path of [WORKSPACE, HOME, '/usr/local/bin']) if (!fs.find(path, false)) tryToMake(fs, path);
    if (!fs.find('/tmp', false)) tree.create(tree.root, 'tmp', 'directory', 0o1777);

    const usr = tree.root.entries.get('usr') as DirectoryNode;
    usr.uid = 0;
    usr.gid = 0;
    this.#bin = this.#add(usr, 'bin', 'directory', 0o755);
    this.#add(tree.root, 'bin', 'symlink', 0o777).target = 'usr/bin';

    const etc = this.#add(tree.root, 'etc', 'directory', 0o755);
    for (const [name, text] of Object.entries(ETC)) this.#addFile(etc, name, 0o644, text);

    const dev = this.#add(tree.root, 'dev', 'directory', 0o755);
    for (const name of [...DRIVERS.keys(), 'tty']) this.#add(dev, name, 'device', 0o666);
    this.#add(dev, 'fd', 'directory', 0o555);
    ['stdin', 'stdout', 'stderr'].forEach((name, fd) => {
      this.#add(dev, name, 'symlink', 0o777).target = `/dev/fd/${fd}`;
    });
  }

  addProgram(name: string): void {
    if (!this.#bin.entries.has(name)) this.#addFile(this.#bin, name, 0o755, `${PROGRAM_MARK}${name}\n`);
  }

  removeProgram(name: string): void {
    const inode = this.#bin.entries.get(name);
    if (inode) this.#bin.detach(name, inode);
    this.#tree.note(this.#bin);
  }

  #addFile(directory: DirectoryNode, name: string, mode: number, text: string): void {
    this.#add(directory, name, 'file', mode).content.replace([{ bytes: encode(text) }]);
  }

  #add<Type extends InodeType>(directory: DirectoryNode, name: string, type: Type, mode: number): NodeOf<Type> {
    const inode = makeInode(type, this.#tree.takeIno(), mode, this.#tree.root.birthtimeMs);
    inode.volatile = true;
    inode.uid = 0;
    inode.gid = 0;
    directory.attach(name, inode);
    this.#tree.note(inode);
    return inode;
  }
}

/**
 * Creates a directory, and ignores a failure: saved work may have a file at this path, and the sandbox must still open.
 */
function tryToMake(fs: Files, path: string): void {
  let directory = fs.root;
  for (const name of path.split('/').slice(1)) {
    const inode = directory.entries.get(name) ?? fs.tree.create(directory, name, 'directory', 0o755);
    if (inode.type !== 'directory') return;
    directory = inode;
  }
}
