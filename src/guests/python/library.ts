import { inflateSync } from 'fflate';
import { Files, type OpenOptions } from '../../fs/files.ts';
import type { Inode } from '../../fs/inode.ts';
import { dirName } from '../../fs/paths.ts';
import { FileTree } from '../../fs/tree.ts';
import { type PackedLibraryFile, readArchive } from './archive.ts';
import { writeFileWithParents } from './environment.ts';
import { PRIVATE_ROOT, STANDARD_LIBRARY } from './layout.ts';
import { zoneFile } from './zone-files.ts';

const ZONES = `${PRIVATE_ROOT}/zoneinfo/`;
const QUOTA = { fileBytes: 128 * 2 ** 20, fileCount: 10_000 };

/** The files that a worker keeps for Python. Each is unpacked when it is first opened. */
export class PythonLibraryFiles extends Files {
  readonly #packed = new Map<Inode, PackedLibraryFile>();

  constructor(archives: readonly Uint8Array[]) {
    super(new FileTree(QUOTA));
    let folder = '';
    for (const member of archives.flatMap(readArchive)) {
      const path = `${PRIVATE_ROOT}/${member.path}`;
      if (folder !== dirName(path)) this.mkdirAll(dirName(path));
      folder = dirName(path);
      this.#packed.set(super.openInode(path, { create: true, mode: 0o444 }), member);
    }
    this.mkdir(`${STANDARD_LIBRARY}/lib-dynload`);
  }

  override stat(path: string, follow?: boolean): Inode {
    const zone = path.startsWith(ZONES) && !this.find(path) && zoneFile(path.slice(ZONES.length));
    if (zone) writeFileWithParents(this, path, zone);
    const inode = super.stat(path, follow);
    const member = this.#packed.get(inode);
    // An import asks for the status of the source, and then reads only the bytecode. Zeros give it the right size.
    if (member && inode.type === 'file' && inode.size === 0)
      this.tree.replaceContent(inode, [{ bytes: new Uint8Array(member.size) }]);
    return inode;
  }

  override openInode(path: string, options: OpenOptions): Inode {
    return this.#unpacked(super.openInode(path, options));
  }

  #unpacked(inode: Inode): Inode {
    const deflated = this.#packed.get(inode)?.deflated;
    if (!deflated || inode.type !== 'file') return inode;
    this.#packed.delete(inode);
    this.tree.replaceContent(inode, [{ bytes: inflateSync(deflated) }]);
    return inode;
  }
}
