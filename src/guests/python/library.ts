import { unzipSync } from 'fflate';
import { Files, type OpenOptions } from '../../fs/files.ts';
import type { Inode } from '../../fs/inode.ts';
import { dirName } from '../../fs/paths.ts';
import { FileTree } from '../../fs/tree.ts';
import { concatBytes, NO_BYTES } from '../../text/bytes.ts';
import { encode } from '../../text/codec.ts';
import { writeFileWithParents } from './environment.ts';
import { STANDARD_LIBRARY } from './layout.ts';
import { zoneFile } from './zone-files.ts';

/** Each is added to the end of the module with its name, or is a new module. */
const PATCHES = import.meta.glob<string>('./patches/**/*.py', { query: '?raw', import: 'default', eager: true });

/** What needs Pyodide's JavaScript, which is not loaded. */
const LEFT_OUT = /^(_?pyodide\/|ctypes\/|site-packages\/)|\/$/;

const ZONES = '/usr/lib/zoneinfo/';
const QUOTA = { fileBytes: 128 * 2 ** 20, fileCount: 10_000 };

/** The standard library. A module is unpacked when it is first used, and its bytecode stays for later runs. */
export class Library extends Files {
  readonly #zip: Uint8Array;
  readonly #packed = new Map<Inode, string>();

  constructor(zip: Uint8Array) {
    super(new FileTree(QUOTA));
    this.#zip = zip;
    const names = Object.keys(PATCHES).map((path) => path.replace('./patches/', ''));
    unzipSync(zip, {
      filter({ name }) {
        names.push(name);
        return false;
      },
    });
    for (const name of new Set(names)) {
      if (LEFT_OUT.test(name)) continue;
      const path = `${STANDARD_LIBRARY}/${name}`;
      this.mkdirAll(dirName(path));
      this.#packed.set(this.openInode(path, { create: true, mode: 0o644 }), name);
    }
    this.mkdir(`${STANDARD_LIBRARY}/lib-dynload`);
  }

  override stat(path: string, follow?: boolean): Inode {
    const zone = path.startsWith(ZONES) && !this.find(path) && zoneFile(path.slice(ZONES.length));
    if (zone) writeFileWithParents(this, path, zone);
    return this.#unpacked(super.stat(path, follow));
  }

  override openInode(path: string, options: OpenOptions): Inode {
    return this.#unpacked(super.openInode(path, options));
  }

  #unpacked(inode: Inode): Inode {
    const name = this.#packed.get(inode);
    if (name === undefined || inode.type !== 'file') return inode;
    this.#packed.delete(inode);
    const original = unzipSync(this.#zip, { filter: (entry) => entry.name === name })[name] ?? NO_BYTES;
    const patch = encode(`\n${PATCHES[`./patches/${name}`] ?? ''}`);
    this.tree.replaceContent(inode, [{ bytes: patch.length > 1 ? concatBytes([original, patch]) : original }]);
    inode.mode = 0o444;
    return inode;
  }
}
