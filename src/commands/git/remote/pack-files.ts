// Packs as they travel: builds one to send, and makes the index of one that has arrived.

import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';
import type { Process, Task } from '../../../kernel/index.ts';
import { concatBytes, equalBytes, viewOf } from '../../../text/bytes.ts';
import { crc32 } from '../../../text/crc32.ts';
import { addToGroup } from '../../../text/groups.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import type { Blocks } from '../store/memory.ts';
import { byBlock, holding, Reservation, sizeOf } from '../store/memory.ts';
import { hashObject, type ObjectStore } from '../store/objects.ts';
import type { ObjectType } from '../store/pack-data.ts';
import { NAMED_DELTA, OBJECT_TYPES, PackData } from '../store/pack-data.ts';
import { sha1Of } from '../store/sha1.ts';
import { compress, expandStream } from '../store/zlib.ts';
import { lines } from '../wording.ts';

const PACK_SIGNATURE = 0x5041434b;
const INDEX_SIGNATURE = 0xff744f63;
const VERSION = 2;
const HEADER_BYTES = 12;
const HASH_BYTES = 20;
/** About what indexing takes for one object. */
const RECORD_BYTES = 300;

function words(values: readonly number[]): Uint8Array {
  const bytes = new Uint8Array(values.length * 4);
  const view = viewOf(bytes);
  for (const [i, value] of values.entries()) view.setUint32(i * 4, value);
  return bytes;
}

function* checksumOf(proc: Process, blocks: Blocks): Task<Uint8Array> {
  return hexToBytes(yield* sha1Of(proc, blocks));
}

/** The start of an entry: the number of its kind, and the size of its data once that is expanded. */
function entryHeader(kind: number, size: number): Uint8Array {
  const header = [(kind << 4) | (size & 15)];
  for (let rest = size >>> 4; rest > 0; rest >>>= 7) {
    header[header.length - 1] |= 128;
    header.push(rest & 127);
  }
  return Uint8Array.from(header);
}

const kindOf = (type: ObjectType): number => OBJECT_TYPES.indexOf(type) + 1;

/** An entry that is already in a pack is copied, if it is whole or its base goes along. No new deltas are made. */
function* entryFor(objects: ObjectStore, oid: string, included: ReadonlySet<string>): Task<Blocks> {
  const stored = objects.packedForm(oid);
  if (stored?.type) return [entryHeader(kindOf(stored.type), stored.size), stored.compressed];
  if (stored?.base && included.has(stored.base))
    return [entryHeader(NAMED_DELTA, stored.size), hexToBytes(stored.base), stored.compressed];
  const { type, size, read } = objects.open(oid);
  const body = yield* read();
  return [entryHeader(kindOf(type), size), yield* holding(objects.proc, body, compress(objects.proc, [body]))];
}

/** Makes a pack of some objects. Its size is added to `memory`, which the caller releases. */
export function* buildPack(objects: ObjectStore, oids: readonly string[], memory: Reservation): Task<Blocks> {
  const { proc } = objects;
  const included = new Set(oids);
  const blocks = [words([PACK_SIGNATURE, VERSION, oids.length])];
  for (const oid of oids) {
    const entry = yield* entryFor(objects, oid, included);
    memory.add(sizeOf(entry));
    blocks.push(...entry);
    if (proc.due(20)) yield;
  }
  return [...blocks, yield* checksumOf(proc, blocks)];
}

/** Puts a pack into the store, and gives the name that its files have there. */
export function* storePack({ proc, common, objects }: Repository, pack: Uint8Array): Task<string> {
  const { name, index } = yield* indexPack(proc, pack);
  common.write(`objects/pack/pack-${name}.pack`, pack);
  common.write(`objects/pack/pack-${name}.idx`, index);
  objects.rescan();
  return `pack-${name}`;
}

/** Works out the id of every object in a pack that has no index yet. */
class PackScan {
  /** Each object's offset, by its id. */
  readonly offsets = new Map<string, number>();
  /** Each entry's CRC-32, by its offset. */
  readonly checksums = new Map<number, number>();
  readonly #proc: Process;
  readonly #pack: Uint8Array;
  readonly #data: PackData;
  /** The offsets of the deltas that are not resolved yet, by their base's offset or id. */
  readonly #waiting = new Map<number | string | undefined, number[]>();
  /** The objects whose ids are known, and whose deltas have not been looked for yet. */
  readonly #identified: [oid: string, offset: number][] = [];

  constructor(proc: Process, pack: Uint8Array) {
    this.#proc = proc;
    this.#pack = pack;
    this.#data = new PackData(proc, 'from the server', pack, (oid) => this.offsets.get(oid));
  }

  /** Throws where the pack is damaged. What it keeps for each object is added to `memory`. */
  *run(memory: Reservation): Task {
    const pack = this.#pack;
    const isIntact =
      pack.length >= HEADER_BYTES + HASH_BYTES &&
      viewOf(pack).getUint32(0) === PACK_SIGNATURE &&
      equalBytes(pack.subarray(-HASH_BYTES), yield* checksumOf(this.#proc, [pack.subarray(0, -HASH_BYTES)]));
    if (!isIntact) throw this.#data.damage();
    for (let left = viewOf(pack).getUint32(8), offset = HEADER_BYTES; left > 0; left--) {
      memory.add(RECORD_BYTES);
      offset = yield* this.#readEntry(offset);
    }
    yield* this.#resolveDeltas();
    this.#data.forget();
  }

  /** Identifies a whole object, or notes a delta for later. Returns the offset of the next entry. */
  *#readEntry(offset: number): Task<number> {
    const { type, base, size, start } = this.#data.entryAt(offset);
    const stream = yield* expandStream(this.#proc, this.#pack.subarray(start, -HASH_BYTES), size);
    if (!stream) throw this.#data.damage();
    if (type) yield* this.#identify(offset, type, stream.bytes);
    else addToGroup(this.#waiting, base, offset);
    let crc = 0;
    yield* byBlock(this.#proc, [this.#pack.subarray(offset, start + stream.end)], (block) => {
      crc = crc32(block, crc);
    });
    this.checksums.set(offset, crc);
    return start + stream.end;
  }

  /** Goes depth first, so that a delta's base is still in the cache. */
  *#resolveDeltas(): Task {
    const pending: number[] = [];
    while (this.#identified.length > 0 || pending.length > 0) {
      for (const base of this.#identified.pop() ?? []) {
        for (const offset of this.#waiting.get(base) ?? []) pending.push(offset);
        this.#waiting.delete(base);
      }
      const offset = pending.pop();
      if (offset === undefined) continue;
      const { type, read } = this.#data.open(offset);
      yield* this.#identify(offset, type, yield* read());
    }
    if (this.#waiting.size > 0) throw fatal('the pack is thin or corrupt: it has deltas against objects that it lacks');
  }

  *#identify(offset: number, type: ObjectType, body: Uint8Array): Task {
    const oid = yield* holding(this.#proc, body, hashObject(this.#proc, type, [body]));
    this.offsets.set(oid, offset);
    this.#identified.push([oid, offset]);
  }
}

/** Checks a pack, and returns its index of version 2 with the name that both files take. */
function* indexPack(proc: Process, pack: Uint8Array): Task<{ name: string; index: Uint8Array }> {
  const memory = new Reservation(proc);
  const scan = new PackScan(proc, pack);
  yield* scan.run(memory);
  const sorted = [...scan.offsets].sort(([a], [b]) => (a < b ? -1 : 1));
  // For each first byte of an id, how many objects have that one or a lower one.
  const counts = new Array<number>(256).fill(0);
  for (const [oid] of sorted) counts[Number.parseInt(oid.slice(0, 2), 16)]++;
  for (let byte = 1; byte < counts.length; byte++) counts[byte] += counts[byte - 1];
  const checksum = pack.subarray(-HASH_BYTES);
  const blocks = [
    words([INDEX_SIGNATURE, VERSION, ...counts]),
    hexToBytes(lines(sorted, ([oid]) => oid, '')),
    words(sorted.map(([, offset]) => scan.checksums.get(offset) ?? 0)),
    words(sorted.map(([, offset]) => offset)),
    checksum,
  ];
  memory.release();
  return { name: bytesToHex(checksum), index: concatBytes([...blocks, yield* checksumOf(proc, blocks)]) };
}
