import { type DirectoryNode, type FileNode, pathOfLink } from '../../../fs/inode.ts';
import { resolvePath } from '../../../fs/paths.ts';
import { BLOCK_SIZE, type Process, type Task } from '../../../kernel/index.ts';
import { NO_BYTES } from '../../../text/bytes.ts';
import { decode, encode } from '../../../text/codec.ts';
import { splitLines } from '../../../text/lines.ts';
import { fatal } from '../errors.ts';
import { lines } from '../wording.ts';
import { type Commit, parseCommit, parseTag, type Tag } from './commits.ts';
import { Folder, readIfFile } from './folder.ts';
import type { Blocks } from './memory.ts';
import { holding, RecentBodies, Reservation, sizeOf } from './memory.ts';
import type { ObjectType, StoredObject } from './pack-data.ts';
import { OBJECT_TYPES } from './pack-data.ts';
import { Pack, type PackedForm } from './packs.ts';
import { ParsedCache } from './parsed-cache.ts';
import { sha1Of } from './sha1.ts';
import { compress, expand, expandStart } from './zlib.ts';

export const NO_OID = '0'.repeat(40);
export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

export const EMPTY_BLOB = 'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391';

/** The longest header of a loose object. */
const HEADER_BYTES = 32;
/** A loose object whose file is smaller is expanded whole along with its header, which saves a second pass. */
const SMALL_FILE_BYTES = 4096;
const RECENT_BLOB_BYTES = 4 * 2 ** 20;

const withHeader = (type: ObjectType, body: Blocks): Blocks => [encode(`${type} ${sizeOf(body)}\0`), ...body];
const loosePath = (oid: string): string => `${oid.slice(0, 2)}/${oid.slice(2)}`;

export const hashObject = (proc: Process, type: ObjectType, body: Blocks): Task<string> =>
  sha1Of(proc, withHeader(type, body));

/** The first place in a sorted list whose text does not sort before `text`. */
function firstNotBefore(sorted: readonly string[], text: string): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < text) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Reads loose and packed objects, and writes loose ones. */
export class ObjectStore {
  readonly proc: Process;
  /** The contents that are being worked on. */
  readonly inUse: Reservation;
  readonly cache: ParsedCache;
  /** The blobs that were last compared. A walk through history compares each version twice. */
  readonly recentBlobs: RecentBodies<string>;
  readonly #folder: Folder;
  #shortLength: number | undefined;
  readonly #commits = new Map<string, Commit>();
  #packs: Pack[] | undefined;
  #folders: Folder[] | undefined;
  /** By the first two digits of an id: the directories that hold such loose objects, one for each folder. */
  readonly #looseDirectories = new Map<string, DirectoryNode[]>();
  #shallow: Set<string> | undefined;

  constructor(proc: Process, folder: Folder, shortLength: number | undefined) {
    this.#shortLength = shortLength;
    this.proc = proc;
    this.inUse = new Reservation(proc);
    this.cache = ParsedCache.of(proc);
    this.recentBlobs = new RecentBodies(proc, RECENT_BLOB_BYTES);
    this.#folder = folder;
  }

  /** Looks again for packs, after one has arrived. */
  rescan(): void {
    this.#packs = undefined;
    this.#folders = undefined;
    this.#looseDirectories.clear();
  }

  /** The commits whose parents a shallow clone lacks. */
  get shallow(): ReadonlySet<string> {
    this.#shallow ??= new Set(splitLines(this.#folder.read('shallow') ?? ''));
    return this.#shallow;
  }

  setShallow(oids: ReadonlySet<string>): void {
    if (oids.size > 0) this.#folder.write('shallow', lines([...oids].sort()));
    else this.#folder.remove('shallow');
    this.#shallow = undefined;
    this.#commits.clear();
  }

  has(oid: string): boolean {
    return this.#looseFile(oid) !== undefined || this.#allPacks().some((pack) => pack.has(oid));
  }

  /**
   * Names the file that holds an object, as it is now. What was parsed from the object is good while this stays the
   * same.
   */
  versionOf(oid: string): string {
    const file = this.#looseFile(oid) ?? this.#allPacks().find((pack) => pack.has(oid))?.file;
    return file ? `${file.ino} ${file.ctimeMs}` : '';
  }

  /** The ids that start with at least two hexadecimal digits. */
  find(prefix: string): string[] {
    const start = prefix.slice(0, 2);
    const rest = prefix.slice(2);
    const found = new Set<string>();
    for (const directory of this.#directoriesFor(start)) {
      const names = directory.names();
      for (let at = firstNotBefore(names, rest); names[at]?.startsWith(rest); at++)
        if (names[at].length === 38) found.add(start + names[at]);
    }
    for (const pack of this.#allPacks()) for (const oid of pack.find(prefix)) found.add(oid);
    return [...found];
  }

  /** The ids of our own objects that are in no pack. */
  loose(): string[] {
    const starts = this.#folder.list('objects').filter((name) => /^[\da-f]{2}$/.test(name));
    return starts
      .flatMap((start) => this.#folder.list(`objects/${start}`).map((name) => start + name))
      .filter((oid) => /^[\da-f]{40}$/.test(oid));
  }

  packed(): string[] {
    return [...new Set(this.#allPacks().flatMap((pack) => pack.find('')))];
  }

  /** How many digits of an id are shown at least. Unless it is configured, it grows with the packs, as in git. */
  get shortLength(): number {
    if (this.#shortLength === undefined) {
      const bits = 32 - Math.clz32(this.#allPacks().reduce((sum, pack) => sum + pack.count, 0));
      this.#shortLength = Math.max(7, Math.ceil(bits / 2));
    }
    return this.#shortLength;
  }

  /** The shortest start of an id, of at least `length` digits, that no other object shares. */
  abbreviate(oid: string, length = this.shortLength): string {
    if (length >= 40) return oid;
    let end = Math.max(4, length);
    if (oid === NO_OID) return oid.slice(0, end);
    const rivals = this.find(oid.slice(0, end)).filter((other) => other !== oid);
    while (rivals.some((other) => other.startsWith(oid.slice(0, end)))) end++;
    return oid.slice(0, end);
  }

  /** Finds an object's type and size, which costs little even for a large one. Throws where it is missing. */
  open(oid: string): StoredObject {
    const file = this.#looseFile(oid);
    if (file) return this.#openLoose(oid, file.content.bytes());
    for (const pack of this.#allPacks()) {
      const object = pack.open(oid);
      if (object) return object;
    }
    if (oid !== EMPTY_TREE) throw fatal(`bad object ${oid}`);
    return {
      type: 'tree',
      size: 0,
      *read() {
        return NO_BYTES;
      },
    };
  }

  typeOf(oid: string): ObjectType {
    if (this.#commits.has(oid)) return 'commit';
    const tree = this.cache.trees.get(oid);
    return tree && tree.version === this.versionOf(oid) ? 'tree' : this.open(oid).type;
  }

  body(oid: string, type: ObjectType): Task<Uint8Array> {
    const object = this.open(oid);
    if (object.type !== type) throw fatal(`object ${oid} is a ${object.type}, not a ${type}`);
    return object.read();
  }

  /** As `body`, but without pausing. Use it for short objects such as commits and trees, and pause between them. */
  bodyAtOnce(oid: string, type: ObjectType): Uint8Array {
    const task = this.body(oid, type);
    for (;;) {
      const step = task.next();
      if (step.done) return step.value;
    }
  }

  /** Stores an object, and returns its id. A caller that has already hashed this very data passes `knownOid`. */
  *write(type: ObjectType, data: string | Blocks, knownOid?: string): Task<string> {
    const body = typeof data === 'string' ? [encode(data)] : data;
    const oid = knownOid ?? (yield* hashObject(this.proc, type, body));
    if (this.has(oid)) return oid;
    const bytes = yield* compress(this.proc, withHeader(type, body));
    this.#writeLoose(oid, bytes);
    return oid;
  }

  /** Takes an object over from another store. Its content is checked, and a loose one is not compressed again. */
  *copyFrom(other: ObjectStore, oid: string): Task {
    const { type, read } = other.open(oid);
    const body = yield* read();
    const actual = yield* holding(this.proc, body, hashObject(this.proc, type, [body]));
    if (actual !== oid) throw fatal(`object ${oid} is corrupt: its content has the id ${actual}`);
    const file = other.#looseFile(oid);
    if (file) this.#writeLoose(oid, file.content.bytes());
    else yield* holding(this.proc, body, this.write(type, [body], oid));
  }

  /** Takes over all objects of another store, packs and all. Until it ends, objects may lack those that they name. */
  *copyAllFrom(other: ObjectStore): Task {
    const { fs } = this.proc;
    for (const folder of other.#allFolders()) {
      for (const directory of folder.list('.').filter((name) => /^([\da-f]{2}|pack)$/.test(name))) {
        const target = this.#folder.pathOf(`objects/${directory}`);
        fs.mkdirAll(target);
        for (const name of folder.list(directory).filter((one) => /^[\da-f]{38}$|\.(pack|idx)$/.test(one))) {
          const file = fs.stat(folder.pathOf(`${directory}/${name}`));
          if (file.type === 'file' && !fs.find(`${target}/${name}`)) fs.copyFile(file, `${target}/${name}`, 0o444);
          if (this.proc.due(4)) yield;
        }
      }
    }
    this.rescan();
  }

  /** An object as one of the packs holds it, for copying into another pack. Nothing for a loose object. */
  packedForm(oid: string): PackedForm | undefined {
    return this.#looseFile(oid)
      ? undefined
      : this.#allPacks()
          .find((pack) => pack.has(oid))
          ?.packedForm(oid);
  }

  #writeLoose(oid: string, bytes: Uint8Array): void {
    if (this.has(oid)) return;
    try {
      this.#folder.write(`objects/${loosePath(oid)}`, bytes, 0o444);
    } catch (error) {
      // A failed write leaves an empty file, which would be taken for the object from now on.
      this.#folder.remove(`objects/${loosePath(oid)}`);
      throw error;
    }
  }

  commit(oid: string): Commit {
    let commit = this.#commits.get(oid);
    if (!commit) {
      commit = this.#parsedCommit(oid);
      if (this.shallow.has(oid)) commit = { ...commit, parents: [] };
      this.#commits.set(oid, commit);
    }
    return commit;
  }

  #parsedCommit(oid: string): Commit {
    const version = this.versionOf(oid);
    const known = this.cache.commits.get(oid);
    if (known?.version === version) return known.commit;
    const body = this.bodyAtOnce(oid, 'commit');
    const commit = parseCommit(oid, body);
    this.cache.commits.set(oid, { version, commit }, 2 + (body.length >> 7));
    return commit;
  }

  tag(oid: string): Tag {
    return parseTag(this.bodyAtOnce(oid, 'tag'));
  }

  /** Follows tags, and a commit to its tree, until an object has the type; without one, until it is no tag. */
  peel(oid: string, wanted?: string): string | undefined {
    const type = this.typeOf(oid);
    if (type === wanted || (!wanted && type !== 'tag')) return oid;
    if (type === 'tag') return this.peel(this.tag(oid).object, wanted);
    return type === 'commit' && wanted === 'tree' ? this.commit(oid).tree : undefined;
  }

  #looseFile(oid: string): FileNode | undefined {
    const name = oid.slice(2);
    for (const directory of this.#directoriesFor(oid.slice(0, 2))) {
      const node = directory.entries.get(name);
      const file = node?.type === 'symlink' ? this.proc.fs.find(pathOfLink({ directory, name })) : node;
      if (file?.type === 'file') return file;
    }
    return undefined;
  }

  #directoriesFor(start: string): DirectoryNode[] {
    const folders = this.#allFolders();
    const known = this.#looseDirectories.get(start);
    // A directory that was missing may have been made since, and one that was there may have been pruned.
    if (known?.length === folders.length && !known.some(({ removed }) => removed)) return known;
    const found = folders.map(({ path }) => this.proc.fs.find(`${path}/${start}`));
    const directories = found.filter((node) => node?.type === 'directory');
    this.#looseDirectories.set(start, directories);
    return directories;
  }

  #allPacks(): Pack[] {
    this.#packs ??= this.#allFolders().flatMap((folder) =>
      folder
        .list('pack')
        .filter((name) => name.endsWith('.idx'))
        .map((name) => new Pack(this.proc, folder.pathOf(`pack/${name.slice(0, -4)}`))),
    );
    return this.#packs;
  }

  /** Our own folder of objects, and then those that it borrows from. */
  #allFolders(): Folder[] {
    if (this.#folders) return this.#folders;
    const paths = new Set([this.#folder.pathOf('objects')]);
    for (const path of paths)
      for (const line of splitLines(readIfFile(this.proc.fs, `${path}/info/alternates`) ?? ''))
        if (/^[^#]/.test(line)) paths.add(resolvePath(path, line));
    this.#folders = [...paths].map((path) => new Folder(this.proc.fs, path));
    return this.#folders;
  }

  #openLoose(oid: string, packed: Uint8Array): StoredObject {
    const { proc } = this;
    const damage = (): Error =>
      fatal(`loose object ${oid} (stored in ${this.#folder.pathOf(`objects/${loosePath(oid)}`)}) is corrupt`);
    const start = expandStart(packed, packed.length < SMALL_FILE_BYTES ? BLOCK_SIZE : HEADER_BYTES);
    const [header, name, digits] = /^(\w+) (\d+)\0/.exec(decode(start.subarray(0, start.indexOf(0) + 1))) ?? [''];
    const type = OBJECT_TYPES.find((one) => one === name);
    if (!type) throw damage();
    const size = Number(digits);
    return {
      type,
      size,
      *read() {
        const total = header.length + size;
        const bytes = start.length === total ? start : yield* expand(proc, packed, total);
        if (!bytes) throw damage();
        return bytes.subarray(header.length);
      },
    };
  }
}
