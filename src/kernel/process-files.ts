import { Files } from '../fs/files.ts';
import type { DirectoryNode, Inode } from '../fs/inode.ts';
import type { Descriptors } from './descriptors.ts';
import { makeProcFolder } from './proc-folder.ts';
import type { Process } from './process.ts';

/** A process's view of the tree, in which /dev/fd and /proc/self show its own descriptors. */
export class ProcessFiles extends Files {
  readonly #fds: Descriptors;
  readonly #proc: Process | undefined;

  constructor(inherited: Files, fds: Descriptors, proc?: Process) {
    super(inherited.tree, inherited.cwd, inherited.umask);
    this.#fds = fds;
    this.#proc = proc;
  }

  override dynamicEntry(directory: DirectoryNode, name: string): Inode | undefined {
    if (directory === this.root) return name === 'proc' && this.#proc ? makeProcFolder(this.#proc) : undefined;
    return directory.parent.links[0]?.name === 'dev' && directory.links[0]?.name === 'fd' && /^\d+$/.test(name)
      ? this.#fds.find(Number(name))?.inode
      : undefined;
  }
}
