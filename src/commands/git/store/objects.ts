import { sha1 } from '@noble/hashes/legacy.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { unzlibSync, Zlib, zlibSync } from 'fflate';
import { BLOCK_SIZE, type Process, type Task } from '../../../kernel/index.ts';
import { concatBytes, NO_BYTES } from '../../../text/bytes.ts';
import { decode, encode, toBytes } from '../../../text/codec.ts';
import { fatal } from '../errors.ts';
import type { Folder } from './folder.ts';
import { type GitObject, OBJECT_TYPES, type ObjectType, Pack } from './packs.ts';
import { parseSignature, type Signature } from './signatures.ts';

export const NO_OID = '0'.repeat(40);
export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

export interface Commit {
  readonly oid: string;
  readonly tree: string;
  readonly parents: readonly string[];
  readonly author: Signature;
  readonly committer: Signature;
  readonly message: string;
}

export interface Tag {
  readonly object: string;
  readonly name: string;
  readonly tagger: Signature;
  readonly message: string;
}

const headerOf = (type: ObjectType, body: Uint8Array): Uint8Array => encode(`${type} ${body.length}\0`);
const loosePath = (oid: string): string => `objects/${oid.slice(0, 2)}/${oid.slice(2)}`;

function* byBlock(proc: Process, bytes: Uint8Array, use: (block: Uint8Array) => void): Task {
  for (let at = 0; at < bytes.length; at += BLOCK_SIZE) {
    use(bytes.subarray(at, at + BLOCK_SIZE));
    if (proc.due(1000)) yield;
  }
}

export function* hashObject(proc: Process, type: ObjectType, body: Uint8Array): Task<string> {
  const hash = sha1.create().update(headerOf(type, body));
  yield* byBlock(proc, body, (block) => hash.update(block));
  return bytesToHex(hash.digest());
}

function* compress(proc: Process, header: Uint8Array, body: Uint8Array): Task<Uint8Array> {
  // Setting up the compressor costs more than a short object would gain.
  if (body.length < BLOCK_SIZE)
    return zlibSync(concatBytes([header, body]), { level: body.length < 512 ? 0 : 1, mem: 0 });
  const blocks: Uint8Array[] = [];
  const stream = new Zlib({ level: 1 }, (block) => blocks.push(block));
  stream.push(header);
  yield* byBlock(proc, body, (block) => stream.push(block));
  stream.push(NO_BYTES, true);
  return concatBytes(blocks);
}

function parseFields(body: Uint8Array): { all(name: string): string[]; one(name: string): string; message: string } {
  const text = decode(body);
  const gap = text.indexOf('\n\n');
  const header = (gap < 0 ? text : text.slice(0, gap)).split('\n');
  const all = (name: string): string[] =>
    header.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1));
  return { all, one: (name) => all(name)[0] ?? '', message: gap < 0 ? '' : text.slice(gap + 2) };
}

/** Reads loose and packed objects, and writes loose ones. */
export class ObjectStore {
  readonly proc: Process;
  readonly #folder: Folder;
  readonly #commits = new Map<string, Commit>();
  #packs: Pack[] | undefined;
  #shallow: Set<string> | undefined;

  constructor(proc: Process, folder: Folder) {
    this.proc = proc;
    this.#folder = folder;
  }

  /** Looks again for packs, after one has arrived. */
  rescan(): void {
    this.#packs = undefined;
    this.#shallow = undefined;
    this.#commits.clear();
  }

  has(oid: string): boolean {
    return this.#folder.has(loosePath(oid)) || this.#allPacks().some((pack) => pack.find(oid).length > 0);
  }

  /** The ids that start with at least two hexadecimal digits. */
  find(prefix: string): string[] {
    const start = prefix.slice(0, 2);
    const loose = this.#folder
      .list(`objects/${start}`)
      .map((name) => start + name)
      .filter((oid) => oid.startsWith(prefix));
    return [...new Set([...loose, ...this.#allPacks().flatMap((pack) => pack.find(prefix))])];
  }

  /** The shortest start of an id, of at least `length` digits, that no other object shares. */
  abbreviate(oid: string, length = 7): string {
    const rivals = this.find(oid.slice(0, Math.max(4, length))).filter((other) => other !== oid);
    let end = Math.max(4, length);
    while (rivals.some((other) => other.startsWith(oid.slice(0, end)))) end++;
    return oid.slice(0, end);
  }

  read(oid: string): GitObject {
    const file = this.proc.fs.find(this.#folder.pathOf(loosePath(oid)));
    if (file?.type === 'file') return this.#unwrap(oid, file.content.bytes());
    for (const pack of this.#allPacks()) {
      const object = pack.read(oid);
      if (object) return object;
    }
    if (oid === EMPTY_TREE) return { type: 'tree', body: NO_BYTES };
    throw fatal(`bad object ${oid}`);
  }

  body(oid: string, type: ObjectType): Uint8Array {
    const object = this.read(oid);
    if (object.type !== type) throw fatal(`object ${oid} is a ${object.type}, not a ${type}`);
    return object.body;
  }

  *write(type: ObjectType, data: string | Uint8Array): Task<string> {
    const body = toBytes(data);
    const oid = yield* hashObject(this.proc, type, body);
    if (this.has(oid)) return oid;
    const bytes = yield* compress(this.proc, headerOf(type, body), body);
    if (this.has(oid)) return oid;
    try {
      this.#folder.write(loosePath(oid), bytes, 0o444);
    } catch (error) {
      // An empty file would pass for the object from now on.
      this.#folder.remove(loosePath(oid));
      throw error;
    }
    return oid;
  }

  commit(oid: string): Commit {
    let commit = this.#commits.get(oid);
    if (!commit) {
      const { all, one, message } = parseFields(this.body(oid, 'commit'));
      this.#shallow ??= new Set(this.#folder.read('shallow')?.split('\n'));
      const parents = this.#shallow.has(oid) ? [] : all('parent');
      commit = {
        oid,
        tree: one('tree'),
        parents,
        author: parseSignature(one('author')),
        committer: parseSignature(one('committer')),
        message,
      };
      this.#commits.set(oid, commit);
    }
    return commit;
  }

  tag(oid: string): Tag {
    const { one, message } = parseFields(this.body(oid, 'tag'));
    return { object: one('object'), name: one('tag'), tagger: parseSignature(one('tagger')), message };
  }

  /** Follows tags, and a commit to its tree, until an object has the type; without one, until it is no tag. */
  peel(oid: string, wanted?: string): string | undefined {
    const type = this.#commits.has(oid) ? 'commit' : this.read(oid).type;
    if (type === wanted || (!wanted && type !== 'tag')) return oid;
    if (type === 'tag') return this.peel(this.tag(oid).object, wanted);
    return type === 'commit' && wanted === 'tree' ? this.commit(oid).tree : undefined;
  }

  #allPacks(): Pack[] {
    this.#packs ??= this.#folder
      .list('objects/pack')
      .filter((name) => name.endsWith('.idx'))
      .map((name) => new Pack(this.proc, this.#folder.pathOf(`objects/pack/${name.slice(0, -4)}`)));
    return this.#packs;
  }

  #unwrap(oid: string, compressed: Uint8Array): GitObject {
    let bytes = NO_BYTES;
    try {
      bytes = unzlibSync(compressed);
    } catch {
      // Reported below, as an object without a header.
    }
    const start = bytes.indexOf(0) + 1;
    const header = decode(bytes.subarray(0, start));
    const type = OBJECT_TYPES.find((one) => header === `${one} ${bytes.length - start}\0`);
    if (!type) throw fatal(`loose object ${oid} (stored in ${this.#folder.pathOf(loosePath(oid))}) is corrupt`);
    return { type, body: bytes.subarray(start) };
  }
}
