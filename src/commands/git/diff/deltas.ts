// Which files differ between two snapshots, and which of them were renamed.

import { baseName } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { compareText } from '../../../text/characters.ts';
import { contentOf, isBinary } from '../store/contents.ts';
import { Reservation } from '../store/memory.ts';
import type { ObjectStore } from '../store/objects.ts';
import { differingFiles, type Entry, isRegular, isSameKind, type Snapshot, sameEntry } from '../store/trees.ts';

export interface Delta {
  readonly status: 'A' | 'D' | 'M' | 'R' | 'T' | 'U';
  readonly path: string;
  readonly oldPath: string;
  readonly before?: Entry;
  readonly after?: Entry;
  /** For a rename, in percent. */
  readonly similarity?: number;
}

const RENAME_THRESHOLD = 50;
/** Beyond this many pairs of files, only exact renames are found. */
const MAX_PAIRS = 1000 ** 2;
const PIECE_BYTES = 64;
/** About what a fingerprint takes for one piece. */
const PIECE_MEMORY = 32;

export const byPath = (a: Delta, b: Delta): number => compareText(a.path, b.path);

export function deltaOf(path: string, before: Entry | undefined, after: Entry | undefined, oldPath = path): Delta {
  const status = !before ? 'A' : !after ? 'D' : isSameKind(before, after) ? 'M' : 'T';
  return { status, path, oldPath, before, after };
}

export function compare(before: Snapshot, after: Snapshot, matches: (path: string) => boolean = () => true): Delta[] {
  const deltas: Delta[] = [];
  for (const [path, entry] of before)
    if (!sameEntry(entry, after.get(path)) && matches(path)) deltas.push(deltaOf(path, entry, after.get(path)));
  for (const [path, entry] of after)
    if (!before.has(path) && matches(path)) deltas.push(deltaOf(path, undefined, entry));
  return deltas.sort(byPath);
}

export function* compareTrees(
  objects: ObjectStore,
  before: string | undefined,
  after: string | undefined,
  matches?: (path: string) => boolean,
): Task<Delta[]> {
  return compare(...(yield* differingFiles(objects, before, after)), matches);
}

interface Fingerprint {
  readonly size: number;
  /** How many bytes lie in the lines, or pieces of long lines, with each hash. */
  readonly pieces: Map<number, number>;
}

function* fingerprintOf(objects: ObjectStore, entry: Entry, memory: Reservation): Task<Fingerprint> {
  const bytes = yield* contentOf(objects, entry);
  const pieces = new Map<number, number>();
  const isText = !isBinary(bytes);
  for (let at = 0, hash = 0, length = 0; at < bytes.length; at++) {
    if (isText && bytes[at] === 13 && bytes[at + 1] === 10) continue;
    hash = Math.imul(hash ^ bytes[at], 0x1000193) + 1;
    if (++length < PIECE_BYTES && bytes[at] !== 10) continue;
    if (!pieces.has(hash)) memory.add(PIECE_MEMORY);
    pieces.set(hash, (pieces.get(hash) ?? 0) + length);
    hash = 0;
    length = 0;
    if (objects.proc.due()) yield;
  }
  return { size: bytes.length, pieces };
}

function similarityOf(a: Fingerprint, b: Fingerprint): number {
  let shared = 0;
  for (const [hash, count] of a.pieces) shared += Math.min(count, b.pieces.get(hash) ?? 0);
  return (shared * 100) / Math.max(a.size, b.size, 1);
}

/** Joins deletions with the additions that are at least `threshold` percent like them. */
export function* findRenames(
  objects: ObjectStore,
  deltas: readonly Delta[],
  threshold = RENAME_THRESHOLD,
): Task<Delta[]> {
  const rest = new Set(deltas);
  const renames: Delta[] = [];
  const join = (source: Delta, target: Delta, similarity: number): void => {
    if (!rest.has(source) || !rest.has(target)) return;
    rest.delete(source);
    rest.delete(target);
    renames.push({
      ...target,
      status: 'R',
      oldPath: source.path,
      before: source.before,
      similarity: Math.floor(similarity),
    });
  };
  const left = (status: string): Delta[] => [...rest].filter((delta) => delta.status === status);
  const sameName = (a: Delta, b: Delta): boolean => baseName(a.path) === baseName(b.path);
  const contentKey = (entry?: Entry): string => `${entry && isRegular(entry)}${entry?.oid}`;
  const sourcesByContent = new Map<string, Set<Delta>>();
  for (const source of left('D'))
    sourcesByContent.set(
      contentKey(source.before),
      (sourcesByContent.get(contentKey(source.before)) ?? new Set<Delta>()).add(source),
    );
  for (const target of left('A')) {
    const twins = [...(sourcesByContent.get(contentKey(target.after)) ?? [])].filter((source) => rest.has(source));
    if (twins.length > 0) join(twins.find((source) => sameName(source, target)) ?? twins[0], target, 100);
    if (objects.proc.due(1 + twins.length)) yield;
  }
  const [sources, targets] = [left('D'), left('A')];
  const pairs = sources.length * targets.length;
  if (pairs > 0 && pairs <= MAX_PAIRS && threshold < 100) {
    const memory = new Reservation(objects.proc);
    const prints = new Map<Delta, Fingerprint>();
    for (const delta of [...sources, ...targets]) {
      const entry = delta.before ?? delta.after;
      if (entry && isRegular(entry)) prints.set(delta, yield* fingerprintOf(objects, entry, memory));
      if (objects.proc.due(200)) yield;
    }
    const candidates: [Delta, Delta, number][] = [];
    for (const target of targets) {
      for (const source of sources) {
        const [a, b] = [prints.get(source), prints.get(target)];
        const similarity = a && b ? similarityOf(a, b) : -1;
        if (similarity >= threshold) candidates.push([source, target, similarity]);
        if (objects.proc.due(20)) yield;
      }
    }
    memory.release();
    candidates.sort((a, b) => b[2] - a[2] || Number(sameName(b[0], b[1])) - Number(sameName(a[0], a[1])));
    for (const candidate of candidates) join(...candidate);
  }
  return [...rest, ...renames].sort(byPath);
}
