import { sha1 } from '@noble/hashes/legacy.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { resolvePath } from '../../../fs/paths.ts';
import type { Process, Task } from '../../../kernel/index.ts';
import { NO_BYTES } from '../../../text/bytes.ts';
import { decode, encode } from '../../../text/codec.ts';
import { splitLines } from '../../../text/lines.ts';
import { fatal } from '../errors.ts';
import { lines } from '../wording.ts';
import { recode } from './encodings.ts';
import type {} from './folder.ts';
import { Folder, readIfFile } from './folder.ts';
import type { Blocks } from './memory.ts';
import { byBlock, Reservation, sizeOf } from './memory.ts';
import type { ObjectType, StoredObject } from './pack-data.ts';
import { OBJECT_TYPES } from './pack-data.ts';
import { Pack } from './packs.ts';
import { parseSignature, type Signature } from './signatures.ts';
import { compress, expand, expandStart } from './zlib.ts';

export const NO_OID = '0'.repeat(40);
export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

export const EMPTY_BLOB = 'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391';

export interface Commit {
  readonly oid: string;
  readonly tree: string;
  readonly parents: readonly string[];
  readonly author: Signature;
  readonly committer: Signature;
  /** In UTF-8, whatever `encoding` says. */
  readonly message: string;
  readonly encoding?: string;
}

interface Tag {
  readonly type: string;
  readonly object: string;
  readonly name: string;
  readonly tagger: Signature;
  readonly message: string;
}

/** The longest header of a loose object. */
const HEADER_BYTES = 32;

const withHeader = (type: ObjectType, body: Blocks): Blocks => [encode(`${type} ${sizeOf(body)}\0`), ...body];
const loosePath = (oid: string): string => `${oid.slice(0, 2)}/${oid.slice(2)}`;

export function* hashObject(proc: Process, type: ObjectType, body: Blocks): Task<string> {
  const hash = sha1.create();
  yield* byBlock(proc, withHeader(type, body), (block) => hash.update(block));
  return bytesToHex(hash.digest());
}

function parseFields(body: Uint8Array): { all(name: string): string[]; one(name: string): string; message: string } {
  const raw = decode(body);
  const encoding = /^encoding (.*)/m.exec(raw.slice(0, raw.indexOf('\n\n')))?.[1];
  const text = encoding ? decode(recode(body, encoding, 'UTF-8') ?? body) : raw;
  const gap = text.indexOf('\n\n');
  const header = (gap < 0 ? text : text.slice(0, gap)).split('\n');
  const all = (name: string): string[] =>
    header.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1));
  return { all, one: (name) => all(name)[0] ?? '', message: gap < 0 ? '' : text.slice(gap + 2) };
}

/** Reads loose and packed objects, and writes loose ones. */
export class ObjectStore {
  readonly proc: Process;
  /** The contents that are being worked on. */
  readonly inUse: Reservation;
  readonly #folder: Folder;
  readonly #shortLength: number;
  readonly #commits = new Map<string, Commit>();
  #packs: Pack[] | undefined;
  #folders: Folder[] | undefined;
  #shallow: Set<string> | undefined;

  constructor(proc: Process, folder: Folder, shortLength: number) {
    this.#shortLength = shortLength;
    this.proc = proc;
    this.inUse = new Reservation(proc);
    this.#folder = folder;
  }

  /** Looks again for packs, after one has arrived. */
  rescan(): void {
    this.#packs = undefined;
    this.#folders = undefined;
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
    return (
      this.#allFolders().some((folder) => folder.has(loosePath(oid))) ||
      this.#allPacks().some((pack) => pack.find(oid).length > 0)
    );
  }

  /** The ids that start with at least two hexadecimal digits. */
  find(prefix: string): string[] {
    const start = prefix.slice(0, 2);
    const loose = this.#allFolders()
      .flatMap((folder) => folder.list(start))
      .map((name) => start + name)
      .filter((oid) => oid.length === 40 && oid.startsWith(prefix));
    return [...new Set([...loose, ...this.#allPacks().flatMap((pack) => pack.find(prefix))])];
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

  /** The shortest start of an id, of at least `length` digits, that no other object shares. */
  abbreviate(oid: string, length = this.#shortLength): string {
    if (length >= 40) return oid;
    const rivals = this.find(oid.slice(0, Math.max(4, length))).filter((other) => other !== oid);
    let end = Math.max(4, length);
    while (rivals.some((other) => other.startsWith(oid.slice(0, end)))) end++;
    return oid.slice(0, end);
  }

  /** Tells an object's type and size without expanding it. */
  open(oid: string): StoredObject {
    for (const folder of this.#allFolders()) {
      const file = this.proc.fs.find(folder.pathOf(loosePath(oid)));
      if (file?.type === 'file') return this.#openLoose(oid, file.content.bytes());
    }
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
    return this.#commits.has(oid) ? 'commit' : this.open(oid).type;
  }

  body(oid: string, type: ObjectType): Task<Uint8Array> {
    const object = this.open(oid);
    if (object.type !== type) throw fatal(`object ${oid} is a ${object.type}, not a ${type}`);
    return object.read();
  }

  /** Without a pause, for what is short, such as commits and trees. Their readers pause between them. */
  bodyAtOnce(oid: string, type: ObjectType): Uint8Array {
    const task = this.body(oid, type);
    for (;;) {
      const step = task.next();
      if (step.done) return step.value;
    }
  }

  *write(type: ObjectType, data: string | Blocks): Task<string> {
    const body = typeof data === 'string' ? [encode(data)] : data;
    const oid = yield* hashObject(this.proc, type, body);
    if (this.has(oid)) return oid;
    const bytes = yield* compress(this.proc, withHeader(type, body));
    if (this.has(oid)) return oid;
    try {
      this.#folder.write(`objects/${loosePath(oid)}`, bytes, 0o444);
    } catch (error) {
      // An empty file would pass for the object from now on.
      this.#folder.remove(`objects/${loosePath(oid)}`);
      throw error;
    }
    return oid;
  }

  commit(oid: string): Commit {
    let commit = this.#commits.get(oid);
    if (!commit) {
      const { all, one, message } = parseFields(this.bodyAtOnce(oid, 'commit'));
      const parents = this.shallow.has(oid) ? [] : all('parent');
      commit = {
        oid,
        tree: one('tree'),
        parents,
        author: parseSignature(one('author')),
        committer: parseSignature(one('committer')),
        message,
        encoding: all('encoding')[0],
      };
      this.#commits.set(oid, commit);
    }
    return commit;
  }

  tag(oid: string): Tag {
    const { one, message } = parseFields(this.bodyAtOnce(oid, 'tag'));
    return {
      object: one('object'),
      type: one('type'),
      name: one('tag'),
      tagger: parseSignature(one('tagger')),
      message,
    };
  }

  /** Follows tags, and a commit to its tree, until an object has the type; without one, until it is no tag. */
  peel(oid: string, wanted?: string): string | undefined {
    const type = this.typeOf(oid);
    if (type === wanted || (!wanted && type !== 'tag')) return oid;
    if (type === 'tag') return this.peel(this.tag(oid).object, wanted);
    return type === 'commit' && wanted === 'tree' ? this.commit(oid).tree : undefined;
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
    const start = expandStart(packed, HEADER_BYTES);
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
