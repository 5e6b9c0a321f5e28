// The bytes of the index file. Versions 2 to 4 are read, and 2 or 3 is written.
import { concatBytes, NO_BYTES, viewOf } from '../../../text/bytes.ts';
import { decode, encode } from '../../../text/codec.ts';
import { fatal } from '../errors.ts';
import type { GitEntry } from './entries.ts';
import { OID_BYTES, readOid, writeOid } from './object-ids.ts';
import { sha1AtOnce } from './sha1.ts';

/** What an inode said about its file: ctime and mtime, each in seconds and nanoseconds, its number, and the size. */
export type InodeStamp = readonly number[];

export interface IndexEntry extends GitEntry {
  /** The file's stamp at a time when it had this content. */
  readonly stamp?: InodeStamp;
  /** From `add -N`: tracked, but not part of the next commit. */
  readonly intended?: boolean;
  /** The flags that keep git from looking at the file: ASSUME_UNCHANGED and SKIP_WORKTREE. */
  readonly blind?: number;
}

export interface IndexRecord {
  readonly path: string;
  readonly entry: IndexEntry;
  /** 0 for a merged path. In a conflict, 1 is the common ancestor's version, 2 ours and 3 theirs. */
  readonly stage: number;
}

export const ASSUME_UNCHANGED = 0x8000;
export const SKIP_WORKTREE = 0x4000;
const HAS_MORE_FLAGS = 0x4000;
const INTENT_TO_ADD = 0x2000;
const SIGNATURE = 0x44495243;
const HEADER_BYTES = 12;
/** Where the parts of a record lie. The name follows the flags, or the further flags where there are any. */
const [MODE_AT, OID_AT, FLAGS_AT, MORE_FLAGS_AT] = [24, 40, 60, 62];
const STAMP_OFFSETS = [0, 4, 8, 12, 20, 36];

/** A record ends with one to eight NULs, which make its size a multiple of eight. */
const padded = (size: number): number => (size + 8) & ~7;
const moreFlagsOf = ({ intended, blind = 0 }: IndexEntry): number =>
  (intended ? INTENT_TO_ADD : 0) | (blind & SKIP_WORKTREE);

export function encodeIndex(records: readonly IndexRecord[]): Uint8Array {
  // One call for all names is much faster than one for each.
  const names = encode(`${records.map(({ path }) => path).join('\0')}\0`);
  const bytes = new Uint8Array(HEADER_BYTES + records.length * padded(MORE_FLAGS_AT + 2) + names.length + OID_BYTES);
  const view = viewOf(bytes);
  let version = 2;
  let at = HEADER_BYTES;
  let nameAt = 0;
  for (const { entry, stage } of records) {
    const { mode, oid, stamp, blind = 0 } = entry;
    const moreFlags = moreFlagsOf(entry);
    const start = at + MORE_FLAGS_AT + (moreFlags ? 2 : 0);
    if (moreFlags) {
      version = 3;
      view.setUint16(at + MORE_FLAGS_AT, moreFlags);
    }
    let end = start;
    while (names[nameAt] !== 0) bytes[end++] = names[nameAt++];
    nameAt++;
    for (let i = 0; stamp && i < STAMP_OFFSETS.length; i++) view.setUint32(at + STAMP_OFFSETS[i], stamp[i]);
    view.setUint32(at + MODE_AT, mode);
    writeOid(bytes, at + OID_AT, oid);
    const flags = (blind & ASSUME_UNCHANGED) | (moreFlags ? HAS_MORE_FLAGS : 0) | (stage << 12);
    view.setUint16(at + FLAGS_AT, flags | Math.min(end - start, 0xfff));
    at += padded(end - at);
  }
  view.setUint32(0, SIGNATURE);
  view.setUint32(4, version);
  view.setUint32(8, records.length);
  writeOid(bytes, at, sha1AtOnce(bytes.subarray(0, at)));
  return bytes.slice(0, at + OID_BYTES);
}

const corrupt = (): Error => fatal('index file corrupt');

export function decodeIndex(bytes: Uint8Array): IndexRecord[] {
  const view = viewOf(bytes);
  if (bytes.length < HEADER_BYTES + OID_BYTES || view.getUint32(0) !== SIGNATURE) throw corrupt();
  const version = view.getUint32(4);
  if (version > 4) throw fatal(`index version ${version} is not supported`);
  const records: IndexRecord[] = [];
  let name = NO_BYTES;
  let at = HEADER_BYTES;
  for (let left = view.getUint32(8); left > 0; left--) {
    if (at + MORE_FLAGS_AT + 1 + OID_BYTES > bytes.length) throw corrupt();
    const flags = view.getUint16(at + FLAGS_AT);
    const moreFlags = flags & HAS_MORE_FLAGS ? view.getUint16(at + MORE_FLAGS_AT) : 0;
    let start = at + MORE_FLAGS_AT + (flags & HAS_MORE_FLAGS ? 2 : 0);
    // Version 4 says how much to drop from the end of the previous name, and then what to add.
    let dropped = bytes[start] & 127;
    if (version === 4) while (bytes[start++] & 128) dropped = (dropped + 1) * 128 + (bytes[start] & 127);
    const end = bytes.indexOf(0, start);
    if (end < 0) throw corrupt();
    const written = bytes.subarray(start, end);
    name = version === 4 ? concatBytes([name.subarray(0, name.length - dropped), written]) : written;
    const stamp = new Array<number>(STAMP_OFFSETS.length);
    for (let i = 0; i < stamp.length; i++) stamp[i] = view.getUint32(at + STAMP_OFFSETS[i]);
    const entry = {
      mode: view.getUint32(at + MODE_AT),
      oid: readOid(bytes, at + OID_AT),
      stamp,
      intended: (moreFlags & INTENT_TO_ADD) > 0,
      blind: (flags & ASSUME_UNCHANGED) | (moreFlags & SKIP_WORKTREE),
    };
    records.push({ path: decode(name), entry, stage: (flags >> 12) & 3 });
    at = version === 4 ? end + 1 : at + padded(end - at);
  }
  checkExtensions(bytes, at);
  return records;
}

/** An extension whose name starts in lower case changes what the entries mean. The others can be ignored. */
function checkExtensions(bytes: Uint8Array, start: number): void {
  for (let at = start; at + 8 + OID_BYTES <= bytes.length; at += 8 + viewOf(bytes).getUint32(at + 4)) {
    const name = decode(bytes.subarray(at, at + 4));
    if (/^[a-z]/.test(name)) throw fatal(`index uses ${name} extension, which we do not understand`);
  }
}
