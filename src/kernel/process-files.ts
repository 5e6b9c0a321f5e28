import { Files } from '../fs/files.ts';
import type { DirectoryNode, Inode } from '../fs/inode.ts';
import type { Descriptors } from './descriptors.ts';

/** A process's view of the tree, in which /dev/fd shows its own descriptors. */
export class ProcessFiles extends Files {
  readonly #fds: Descriptors;

  constructor(inherited: Files, fds: Descriptors) {
    super(inherited.tree, inherited.cwd, inherited.umask);
    this.#fds = fds;
  }

  override dynamicEntry(directory: DirectoryNode, name: string): Inode | undefined {
    return directory.links[0]?.name === 'fd' && /^\d+$/.test(name) ? this.#fds.find(Number(name))?.inode : undefined;
  }
}
