import { applyChanges, ChangeTracker, isEmptyChangeSet } from '../../fs/change-set.ts';
import { Files, type OpenOptions } from '../../fs/files.ts';
import type { Inode } from '../../fs/inode.ts';
import { FileTree, makeInode } from '../../fs/tree.ts';
import { ChangePacker, ChangeUnpacker, type PackedChanges } from '../../fs/wire.ts';
import { SystemFiles } from '../../kernel/system-files.ts';
import type { GuestChanges, MirrorSetup } from '../protocol.ts';

/** The guest's copy of the sandbox's files. */
export class MirroredFiles extends Files {
  readonly #tracker: ChangeTracker;
  readonly #packer = new ChangePacker();
  readonly #unpacker = new ChangeUnpacker();
  /** For each file that this run has opened to write: whether only to append. */
  readonly #onlyAppends = new Map<number, boolean>();

  constructor({ quota, firstIno, programs }: MirrorSetup, changes: PackedChanges) {
    super(new FileTree(quota, firstIno));
    applyChanges(this.tree, this.#unpacker.unpack(changes));
    const system = new SystemFiles(this.tree);
    for (const name of programs) system.addProgram(name);
    this.#tracker = new ChangeTracker(this.tree);
    this.#tracker.take();
  }

  override openInode(path: string, options: OpenOptions): Inode {
    const inode = super.openInode(path, options);
    const appends = options.append === true && !options.truncate && this.#onlyAppends.get(inode.ino) !== false;
    if (options.write) this.#onlyAppends.set(inode.ino, appends);
    return inode;
  }

  startRun(cwd: string, umask: number): void {
    const directory = this.find(cwd);
    this.cwd = directory?.type === 'directory' ? directory : makeInode('directory', 0, 0o755, 0);
    this.umask = umask;
    this.#onlyAppends.clear();
  }

  /** Takes in the engine's changes. Send `takeChanges` first: what is not sent by now never will be. */
  receive(changes: PackedChanges): void {
    applyChanges(this.tree, this.#unpacker.unpack(changes));
    this.#tracker.take();
  }

  takeChanges(): GuestChanges | undefined {
    const set = this.#tracker.take();
    if (isEmptyChangeSet(set)) return undefined;
    const appended = set.changed.map(({ ino }) => ino).filter((ino) => this.#onlyAppends.get(ino));
    return { changes: this.#packer.pack(set), appended };
  }
}
