import { sha1 } from '@noble/hashes/legacy.js';
import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';
import type { Files } from '../../../fs/files.ts';
import type { Inode } from '../../../fs/inode.ts';
import { type Mount, mountOf } from '../../../fs/mount.ts';
import { ancestorsOf } from '../../../fs/paths.ts';
import { concatBytes, NO_BYTES, viewOf } from '../../../text/bytes.ts';
import { decode, encode } from '../../../text/codec.ts';
import { failure, fatal } from '../errors.ts';
import { type Entry, pathsOf, type Snapshot } from './trees.ts';

export interface IndexEntry extends Entry {
  /** What the file's inode said when it had this content, in the index's layout. */
  stamp?: readonly number[];
  /** From `add -N`: tracked, but not part of the next commit. */
  readonly intended?: boolean;
  /** ASSUME_UNCHANGED and SKIP_WORKTREE. */
  readonly blind?: number;
}

/** The common ancestor's, our and their version of a path that is not merged. */
export type Stages = [base?: Entry, ours?: Entry, theirs?: Entry];

export const ASSUME_UNCHANGED = 0x8000;
export const SKIP_WORKTREE = 0x4000;
const EXTENDED = 0x4000;
const INTENT_TO_ADD = 0x2000;
const SIGNATURE = 0x44495243;
/** Where a stamp's numbers lie: ctime and mtime in two parts each, the inode's number and the size. */
const STAMP_OFFSETS = [0, 4, 8, 12, 20, 36];

const splitTime = (ms: number): number[] => [Math.floor(ms / 1000) >>> 0, Math.floor((ms % 1000) * 1e6) >>> 0];

/** Every write advances ctime, so an equal stamp proves equal content. */
export const stampOf = ({ ctimeMs, mtimeMs, ino, size }: Inode): number[] => [
  ...splitTime(ctimeMs),
  ...splitTime(mtimeMs),
  ino >>> 0,
  size,
];

export function checkPath(path: string): void {
  if (/(^|\/)(\.git|\.\.?|)(\/|$)/i.test(path)) throw failure(`invalid path '${path}'`, 128);
}

function encodeEntry(
  path: string,
  { mode, oid, stamp = [], intended, blind = 0 }: IndexEntry,
  stage: number,
): Uint8Array {
  const name = encode(path);
  const extended = (intended ? INTENT_TO_ADD : 0) | (blind & SKIP_WORKTREE);
  const start = extended ? 64 : 62;
  const bytes = new Uint8Array((start + name.length + 8) & ~7);
  const view = viewOf(bytes);
  for (const [i, value] of stamp.entries()) view.setUint32(STAMP_OFFSETS[i], value);
  view.setUint32(24, mode);
  bytes.set(hexToBytes(oid), 40);
  view.setUint16(
    60,
    (blind & ASSUME_UNCHANGED) | (extended && EXTENDED) | (stage << 12) | Math.min(name.length, 0xfff),
  );
  view.setUint16(62, extended);
  bytes.set(name, start);
  return bytes;
}

/** The staging area. It reads versions 2 to 4 of git's format, and writes 2 or 3. */
export class Index {
  readonly #fs: Files;
  readonly #path: string;
  readonly #entries = new Map<string, IndexEntry>();
  readonly #conflicts = new Map<string, Stages>();
  /** Directories that hold an entry or once did. */
  #directories: Set<string> | undefined;
  #readAt: number | undefined;
  readonly #writtenAtMs: number;
  /** Some stamps are newer than the file's. */
  refreshed = false;

  constructor(fs: Files, path: string) {
    this.#fs = fs;
    this.#path = path;
    this.#readAt = fs.find(path)?.ctimeMs;
    this.#writtenAtMs = fs.find(path)?.mtimeMs ?? 0;
    if (this.#readAt !== undefined) this.#parse(fs.readFile(path));
  }

  /** The merged paths. */
  get entries(): ReadonlyMap<string, IndexEntry> {
    return this.#entries;
  }

  get conflicts(): ReadonlyMap<string, Stages> {
    return this.#conflicts;
  }

  paths(): string[] {
    return pathsOf(this.#entries, this.#conflicts);
  }

  has(path: string): boolean {
    return this.#entries.has(path) || this.#conflicts.has(path);
  }

  /** Whether a new path would need a file to be a directory, or the other way round. */
  clashesWith(path: string): boolean {
    this.#directories ??= new Set([...this.#entries.keys()].flatMap(ancestorsOf));
    if (ancestorsOf(path).some((above) => this.#entries.has(above))) return true;
    return this.#directories.has(path) && this.paths().some((other) => other.startsWith(`${path}/`));
  }

  /** What a commit would hold. */
  staged(): Snapshot {
    return new Map([...this.#entries].filter(([, entry]) => !entry.intended));
  }

  /** Also drops a file in the place of one of the path's directories, and a directory in its own place. */
  set(path: string, { mode, oid, stamp, intended, blind }: IndexEntry): void {
    if (!this.#entries.has(path)) {
      checkPath(path);
      this.#directories ??= new Set([...this.#entries.keys()].flatMap(ancestorsOf));
      for (const directory of ancestorsOf(path)) {
        this.#entries.delete(directory);
        this.#directories.add(directory);
      }
      if (this.#directories.delete(path))
        for (const other of this.paths()) if (other.startsWith(`${path}/`)) this.delete(other);
    }
    this.#conflicts.delete(path);
    this.#entries.set(path, { mode, oid, stamp, intended, blind });
  }

  setConflict(path: string, stages: Stages): void {
    this.#entries.delete(path);
    this.#conflicts.set(path, stages);
  }

  delete(path: string): void {
    this.#entries.delete(path);
    this.#conflicts.delete(path);
  }

  /** Whether a file is known to be as it was when a stamp was taken. */
  isUnchangedSince(stamp: readonly number[], inode: Inode): boolean {
    if (!inode.isShadow) return stampOf(inode).every((value, i) => value === stamp[i]);
    // The stamp may be the real git's, which has other inode numbers and finer times than a mount's source gives.
    const { isPosix } = mountOf(inode) as Mount;
    const isNear = (ms: number, at: number): boolean =>
      Math.abs(stamp[at] * 1000 + stamp[at + 1] / 1e6 - ms) < (isPosix ? 0.002 : 1);
    // A file that is as new as the index may have been written again within the same tick of the clock.
    const isSettled = inode.mtimeMs < this.#writtenAtMs;
    return (
      isSettled && stamp[5] === inode.size >>> 0 && isNear(inode.mtimeMs, 2) && (!isPosix || isNear(inode.ctimeMs, 0))
    );
  }

  /** Whether another git holds the index, or has written it since it was read. */
  get isContested(): boolean {
    return !!this.#fs.find(`${this.#path}.lock`) || this.#fs.find(this.#path)?.ctimeMs !== this.#readAt;
  }

  checkUncontested(): void {
    if (this.isContested)
      throw fatal(
        `Unable to create '${this.#path}.lock': File exists.\n\nAnother git process seems to be running in this repository, e.g.\nan editor opened by 'git commit'. Please make sure all processes\nare terminated then try again. If it still fails, a git process\nmay have crashed in this repository earlier:\nremove the file manually to continue.`,
      );
  }

  save(): void {
    this.checkUncontested();
    const records = this.paths().flatMap((path) => {
      const versions = [this.#entries.get(path), ...(this.#conflicts.get(path) ?? [])];
      return versions.flatMap((entry, stage) => (entry ? [encodeEntry(path, entry, stage)] : []));
    });
    const header = new Uint8Array(12);
    const version = records.some((record) => (record[60] << 8) & EXTENDED) ? 3 : 2;
    for (const [i, value] of [SIGNATURE, version, records.length].entries()) viewOf(header).setUint32(i * 4, value);
    const body = concatBytes([header, ...records]);
    this.#fs.writeFile(this.#path, concatBytes([body, sha1(body)]));
    this.#readAt = this.#fs.stat(this.#path).ctimeMs;
  }

  #parse(bytes: Uint8Array): void {
    const view = viewOf(bytes);
    if (bytes.length < 32 || view.getUint32(0) !== SIGNATURE) throw fatal('index file corrupt');
    if (view.getUint32(4) > 4) throw fatal(`index version ${view.getUint32(4)} is not supported`);
    const hasSharedNames = view.getUint32(4) === 4;
    let name = NO_BYTES;
    let at = 12;
    for (let left = view.getUint32(8); left > 0; left--) {
      if (at + 83 > bytes.length) throw fatal('index file corrupt');
      const flags = view.getUint16(at + 60);
      const extended = flags & EXTENDED ? view.getUint16(at + 62) : 0;
      let start = at + (flags & EXTENDED ? 64 : 62);
      // Version 4 says how much to drop from the end of the previous name, and what to add.
      let dropped = hasSharedNames ? bytes[start] & 127 : name.length;
      if (hasSharedNames) while (bytes[start++] & 128) dropped = (dropped + 1) * 128 + (bytes[start] & 127);
      const end = bytes.indexOf(0, start);
      if (end < 0) throw fatal('index file corrupt');
      name = hasSharedNames
        ? concatBytes([name.subarray(0, name.length - dropped), bytes.subarray(start, end)])
        : bytes.subarray(start, end);
      const path = decode(name);
      const entry = {
        mode: view.getUint32(at + 24),
        oid: bytesToHex(bytes.subarray(at + 40, at + 60)),
        stamp: STAMP_OFFSETS.map((offset) => view.getUint32(at + offset)),
        intended: (extended & INTENT_TO_ADD) > 0,
        blind: (flags & ASSUME_UNCHANGED) | (extended & SKIP_WORKTREE),
      };
      const stage = (flags >> 12) & 3;
      if (stage === 0) this.#entries.set(path, entry);
      else {
        const stages = this.#conflicts.get(path) ?? [undefined, undefined, undefined];
        stages[stage - 1] = entry;
        this.#conflicts.set(path, stages);
      }
      at = hasSharedNames ? end + 1 : at + ((end - at + 8) & ~7);
    }
    // An extension whose name starts in lower case changes what the entries mean.
    for (; at + 28 <= bytes.length; at += 8 + view.getUint32(at + 4)) {
      const extension = decode(bytes.subarray(at, at + 4));
      if (/^[a-z]/.test(extension)) throw fatal(`index uses ${extension} extension, which we do not understand`);
    }
  }
}
