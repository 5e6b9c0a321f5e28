// Which files differ between two snapshots, and which of them were renamed.

import { baseName, dirName } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { compareText, sortTexts } from '../../../text/characters.ts';
import { contentOf, isBinary } from '../store/contents.ts';
import { differingPaths, type Entry, isRegular, isSameKind, type PathFilter, type Snapshot } from '../store/entries.ts';
import { Reservation } from '../store/memory.ts';
import type { ObjectStore } from '../store/objects.ts';
import { differingFiles } from '../store/trees.ts';

export interface Delta {
  readonly status: 'A' | 'C' | 'D' | 'M' | 'R' | 'T' | 'U';
  readonly path: string;
  readonly oldPath: string;
  readonly before?: Entry;
  readonly after?: Entry;
  /** For a rename or a copy, in percent. */
  readonly similarity?: number;
}

const RENAME_THRESHOLD = 50;
/** With more files than this on both sides, only files that are equal or keep their name are paired. */
const RENAME_LIMIT = 1000;
const PIECE_BYTES = 64;
/** About what a fingerprint takes for one piece. */
const PIECE_MEMORY = 32;

export const byPath = (a: Delta, b: Delta): number => compareText(a.path, b.path);

export function deltaOf(path: string, before: Entry | undefined, after: Entry | undefined, oldPath = path): Delta {
  const status = !before ? 'A' : !after ? 'D' : isSameKind(before, after) ? 'M' : 'T';
  return { status, path, oldPath, before, after };
}

export function compare(before: Snapshot, after: Snapshot, matches: (path: string) => boolean = () => true): Delta[] {
  const paths = sortTexts(differingPaths(before, after).filter((path) => matches(path)));
  return paths.map((path) => deltaOf(path, before.get(path), after.get(path)));
}

export function* compareTrees(
  objects: ObjectStore,
  before: string | undefined,
  after: string | undefined,
  matches?: PathFilter,
): Task<Delta[]> {
  return compare(...(yield* differingFiles(objects, before, after, matches)), matches);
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

export interface Pairing {
  /** How alike two files must be, in percent. */
  readonly threshold?: number;
  readonly limit?: number;
  /** Files that are still there, of which additions may be copies. */
  readonly originals?: readonly Delta[];
  /** Hears how high the limit would have had to be. */
  onLimit?(needed: number): void;
}

export const isPair = ({ status }: Delta): boolean => status === 'R' || status === 'C';

function groupBy(deltas: readonly Delta[], keyOf: (delta: Delta) => string): Map<string, Delta[]> {
  const groups = new Map<string, Delta[]>();
  for (const delta of deltas) if (!groups.get(keyOf(delta))?.push(delta)) groups.set(keyOf(delta), [delta]);
  return groups;
}

/** Joins deletions with the additions that are like them. */
export function* findRenames(objects: ObjectStore, deltas: readonly Delta[], pairing: Pairing = {}): Task<Delta[]> {
  const { threshold = RENAME_THRESHOLD, limit = RENAME_LIMIT, originals } = pairing;
  const allTargets = deltas.filter(({ status }) => status === 'A');
  const allSources = [...deltas.filter(({ status }) => status === 'D'), ...(originals ?? [])];
  if (allTargets.length === 0 || allSources.length === 0) return [...deltas];
  const pairs = new Map<Delta, { source: Delta; similarity: number }>();
  const used = new Set<Delta>();
  const targets = (): Delta[] => allTargets.filter((target) => !pairs.has(target));
  const sources = (): Delta[] => allSources.filter((source) => originals || !used.has(source));
  const join = (source: Delta, target: Delta, similarity: number): void => {
    if (pairs.has(target) || (used.has(source) && !originals)) return;
    used.add(source);
    pairs.set(target, { source, similarity: Math.floor(similarity) });
  };
  const nameOf = ({ path }: Delta): string => baseName(path);
  const memory = new Reservation(objects.proc);
  const prints = new Map<Delta, Fingerprint>();
  function* likeness(source: Delta, target: Delta): Task<number> {
    for (const [delta, entry] of [
      [source, source.before],
      [target, target.after],
    ] as const)
      if (!prints.has(delta) && entry && isRegular(entry))
        prints.set(delta, yield* fingerprintOf(objects, entry, memory));
    const [a, b] = [prints.get(source), prints.get(target)];
    if (objects.proc.due(20)) yield;
    return a && b && Math.min(a.size, b.size) * 100 >= Math.max(a.size, b.size) * threshold ? similarityOf(a, b) : -1;
  }

  const contentKey = (entry?: Entry): string => `${entry && isRegular(entry)}${entry?.oid}`;
  const byContent = groupBy(allSources, ({ before }) => contentKey(before));
  for (const target of allTargets) {
    const twins = byContent.get(contentKey(target.after)) ?? [];
    const free = twins.filter((source) => !used.has(source));
    if (twins.length > 0)
      join(free.find((source) => nameOf(source) === nameOf(target)) ?? free[0] ?? twins[0], target, 100);
    if (objects.proc.due(1 + twins.length)) yield;
  }

  // A file that has moved under its own name needs no search, if it is clearly alike.
  const sourcesByName = groupBy(originals || threshold === 100 ? [] : sources(), nameOf);
  for (const [name, namesakes] of groupBy(targets(), nameOf)) {
    const candidates = sourcesByName.get(name) ?? [];
    const byFolder = groupBy(candidates, ({ path }) => baseName(dirName(path)));
    for (const target of namesakes) {
      const [source, rival] =
        namesakes.length === 1 ? candidates : (byFolder.get(baseName(dirName(target.path))) ?? []);
      const similarity = source && !rival ? yield* likeness(source, target) : -1;
      if (similarity >= (threshold + 100) / 2) join(source, target, similarity);
    }
  }

  const [restSources, restTargets] = [sources(), targets()];
  if (limit > 0 && restSources.length * restTargets.length > limit ** 2)
    pairing.onLimit?.(Math.max(restSources.length, restTargets.length));
  else if (threshold < 100) {
    const candidates: [Delta, Delta, number][] = [];
    for (const target of restTargets) {
      for (const source of restSources) {
        const similarity = yield* likeness(source, target);
        if (similarity >= threshold) candidates.push([source, target, similarity]);
      }
    }
    const keepsName = ([source, target]: [Delta, Delta, number]): number => Number(nameOf(source) === nameOf(target));
    for (const candidate of candidates.sort((a, b) => b[2] - a[2] || keepsName(b) - keepsName(a))) join(...candidate);
  }
  memory.release();

  // Of the files that come from one deleted file, the last is its rename.
  const heirs = new Map(allTargets.map((target) => [pairs.get(target)?.source, target]));
  return deltas.flatMap((delta): Delta | [] => {
    const { source, similarity } = pairs.get(delta) ?? {};
    if (!source) return delta.status === 'D' && used.has(delta) ? [] : delta;
    const status = source.status === 'D' && heirs.get(source) === delta ? 'R' : 'C';
    return { ...delta, status, oldPath: source.path, before: source.before, similarity };
  });
}
