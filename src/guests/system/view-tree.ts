import { applyChanges } from '../../fs/change-set.ts';
import { FileTree } from '../../fs/tree.ts';
import { ChangeUnpacker } from '../../fs/wire.ts';
import type { ViewUpdate } from '../../kernel/syscalls/view-calls.ts';
import { SystemFiles } from '../../kernel/system-files.ts';

/** The kernel's own numbers stay below this. What is made in a view gets the kernel's number with the next update. */
const FIRST_LOCAL_INO = 3 * 2 ** 30;

/** A worker's copy of the files. It lasts from run to run, so only changes travel after the first. */
export class ViewTree {
  #tree: FileTree | undefined;
  #system: SystemFiles | undefined;
  readonly #unpacker = new ChangeUnpacker();
  readonly #changed = new Set<number>();

  /** The inodes that the program has changed here. The kernel's version replaces them in the next update. */
  get changed(): number[] {
    return [...this.#changed];
  }

  update({ changes, quota, programs }: ViewUpdate): FileTree {
    const tree = this.#tree ?? new FileTree(quota, FIRST_LOCAL_INO);
    const { changed, removed } = this.#unpacker.unpack(changes);
    const resent = new Set(changed.map(({ ino }) => ino));
    applyChanges(tree, { changed, removed: [...removed, ...this.changed.filter((ino) => !resent.has(ino))] });
    if (!this.#tree) tree.observers.add(({ ino }) => this.#changed.add(ino));
    this.#tree = tree;
    this.#system ??= new SystemFiles(tree);
    for (const name of programs) this.#system.addProgram(name);
    this.#changed.clear();
    tree.startEpoch();
    return tree;
  }
}
