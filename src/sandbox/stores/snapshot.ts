// A snapshot is "TABSHELL", three little-endian 32-bit numbers (format version, checksum of all that follows them,
// size of the index), the index as JSON, and the chunks of content one after another.
import type { ChangeSet, InodeRecord } from '../../fs/change-set.ts';
import { ChangePacker, ChangeUnpacker } from '../../fs/wire.ts';
import { concatBytes } from '../../text/bytes.ts';
import { decode, encode } from '../../text/codec.ts';
import { crc32 } from '../../text/crc32.ts';
import type { SavedClaims } from '../host/mount-registry.ts';
import { checkTree, checkVersion, damaged, UnreadableData } from './validate.ts';

const MAGIC = 'TABSHELL';
const FORMAT_VERSION = 1;
const HEADER_SIZE = 20;
const WHAT = 'The snapshot';

interface Index {
  readonly inodes: readonly InodeRecord<number>[];
  /** The id and size of each chunk, in order. */
  readonly chunks: readonly (readonly [number, number])[];
  /** What the changes below each mount were made on. */
  readonly mounts?: SavedClaims;
}

export function writeSnapshot(files: ChangeSet, claims: SavedClaims = []): Uint8Array {
  const { changed, newChunks } = new ChangePacker().pack(files);
  const index = encode(
    JSON.stringify({
      inodes: changed,
      chunks: newChunks.map(([id, { length }]) => [id, length]),
      mounts: claims.length > 0 ? claims : undefined,
    } satisfies Index),
  );
  const bytes = concatBytes([encode(MAGIC.padEnd(HEADER_SIZE)), index, ...newChunks.map(([, content]) => content)]);
  const view = new DataView(bytes.buffer);
  view.setUint32(8, FORMAT_VERSION, true);
  view.setUint32(12, crc32(bytes.subarray(HEADER_SIZE)), true);
  view.setUint32(16, index.length, true);
  return bytes;
}

export function readSnapshot(bytes: Uint8Array): ChangeSet & { readonly claims: SavedClaims } {
  if (bytes.length < HEADER_SIZE || decode(bytes.subarray(0, MAGIC.length)) !== MAGIC)
    throw new UnreadableData('snapshot is not a tabshell snapshot.');
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  checkVersion(WHAT, view.getUint32(8, true), FORMAT_VERSION);
  if (view.getUint32(12, true) !== crc32(bytes.subarray(HEADER_SIZE))) throw damaged(WHAT, 'its checksum is wrong');
  let offset = HEADER_SIZE + view.getUint32(16, true);
  const chunks = new Map<number, Uint8Array>();
  let index: Index;
  try {
    index = JSON.parse(decode(bytes.subarray(HEADER_SIZE, offset)));
    for (const [id, size] of index.chunks) {
      chunks.set(id, new Uint8Array(bytes.subarray(offset, offset + size)));
      offset += size;
    }
  } catch {
    throw damaged(WHAT, 'its index cannot be read');
  }
  if (offset !== bytes.length) throw damaged(WHAT, 'its size is wrong');
  const packed = { changed: index.inodes, removed: [], newChunks: [...chunks] };
  checkTree(WHAT, packed, (id) => chunks.has(id));
  return { ...new ChangeUnpacker().unpack(packed), claims: index.mounts ?? [] };
}
