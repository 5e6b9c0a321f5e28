// Finds which added files are renames or copies of others.
import { baseName, dirName } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { groupBy } from '../../../text/groups.ts';
import { contentOf, isBinary } from '../store/contents.ts';
import { type GitEntry, isRegular } from '../store/entries.ts';
import { Reservation } from '../store/memory.ts';
import type { ObjectStore } from '../store/objects.ts';
import type { Delta } from './deltas.ts';

const RENAME_THRESHOLD = 50;
/** With more added and deleted files than this, only those that are equal or keep their base name are paired. */
const RENAME_LIMIT = 1000;
const PIECE_BYTES = 64;
/** About what a fingerprint takes for one piece. */
const PIECE_MEMORY = 32;

interface Fingerprint {
  readonly size: number;
  /** How many bytes lie in the lines, or pieces of long lines, with each hash. */
  readonly pieces: Map<number, number>;
}

function* fingerprintOf(objects: ObjectStore, entry: GitEntry, memory: Reservation): Task<Fingerprint> {
  const bytes = yield* contentOf(objects, entry);
  const pieces = new Map<number, number>();
  const isText = !isBinary(bytes);
  for (let at = 0, hash = 0, length = 0; at < bytes.length; at++) {
    if (isText && bytes[at] === 13 && bytes[at + 1] === 10) continue;
    hash = Math.imul(hash ^ bytes[at], 0x1000193) + 1;
    length++;
    if (length < PIECE_BYTES && bytes[at] !== 10) continue;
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

export interface RenameSettings {
  /** How alike two files must be, in percent. */
  readonly threshold?: number;
  readonly limit?: number;
  /** Files that are still there, of which additions may be copies. */
  readonly originals?: readonly Delta[];
  /** Called where there are too many files to compare, with the limit that would have been enough. */
  onLimit?(needed: number): void;
}

const nameOf = ({ path }: Delta): string => baseName(path);
const folderNameOf = ({ path }: Delta): string => baseName(dirName(path));

/** Pairs added files, the targets, with the sources that they come from. Its steps go from cheap to costly. */
class RenameSearch {
  readonly #objects: ObjectStore;
  readonly #sources: readonly Delta[];
  readonly #targets: readonly Delta[];
  readonly #threshold: number;
  /** Where copies are looked for, a source can have several targets. */
  readonly #findsCopies: boolean;
  readonly #pairs = new Map<Delta, { source: Delta; similarity: number }>();
  readonly #used = new Set<Delta>();
  readonly #prints = new Map<Delta, Fingerprint>();
  readonly #memory: Reservation;

  constructor(objects: ObjectStore, sources: readonly Delta[], targets: readonly Delta[], pairing: RenameSettings) {
    this.#objects = objects;
    this.#sources = sources;
    this.#targets = targets;
    this.#threshold = pairing.threshold ?? RENAME_THRESHOLD;
    this.#findsCopies = pairing.originals !== undefined;
    this.#memory = new Reservation(objects.proc);
  }

  *run({ limit = RENAME_LIMIT, onLimit }: RenameSettings): Task {
    const allowsChanges = this.#threshold < 100;
    yield* this.#pairEqual();
    if (!this.#findsCopies && this.#threshold !== 100) yield* this.#pairNamesakes();
    const [sources, targets] = [this.#freeSources(), this.#freeTargets()];
    if (limit > 0 && sources.length * targets.length > limit ** 2) onLimit?.(Math.max(sources.length, targets.length));
    else if (allowsChanges) yield* this.#pairSimilar(sources, targets);
    this.#memory.release();
  }

  /** The deltas with each pair as one. Of several targets of one deleted file, the last is its rename. */
  rewrite(deltas: readonly Delta[]): Delta[] {
    const lastTargets = new Map(this.#targets.map((target) => [this.#pairs.get(target)?.source, target]));
    return deltas.flatMap((delta): Delta | [] => {
      const { source, similarity } = this.#pairs.get(delta) ?? {};
      if (!source) return delta.status === 'D' && this.#used.has(delta) ? [] : delta;
      const status = source.status === 'D' && lastTargets.get(source) === delta ? 'R' : 'C';
      return { ...delta, status, oldPath: source.path, before: source.before, similarity };
    });
  }

  *#pairEqual(): Task {
    const contentKey = (entry?: GitEntry): string => `${entry && isRegular(entry)}${entry?.oid}`;
    const byContent = groupBy(this.#sources, ({ before }) => contentKey(before));
    for (const target of this.#targets) {
      const twins = byContent.get(contentKey(target.after)) ?? [];
      const free = twins.filter((source) => !this.#used.has(source));
      if (twins.length > 0)
        this.#join(free.find((source) => nameOf(source) === nameOf(target)) ?? free[0] ?? twins[0], target, 100);
      if (this.#objects.proc.due(1 + twins.length)) yield;
    }
  }

  /** A file that has kept its base name needs no search, if it is clearly alike. */
  *#pairNamesakes(): Task {
    const sourcesByName = groupBy(this.#freeSources(), nameOf);
    for (const [name, namesakes] of groupBy(this.#freeTargets(), nameOf)) {
      const candidates = sourcesByName.get(name) ?? [];
      const byFolder = groupBy(candidates, folderNameOf);
      for (const target of namesakes) {
        const [source, rival] = namesakes.length === 1 ? candidates : (byFolder.get(folderNameOf(target)) ?? []);
        const similarity = source && !rival ? yield* this.#likeness(source, target) : -1;
        if (similarity >= (this.#threshold + 100) / 2) this.#join(source, target, similarity);
      }
    }
  }

  *#pairSimilar(sources: readonly Delta[], targets: readonly Delta[]): Task {
    const candidates: { source: Delta; target: Delta; similarity: number; nameRank: number }[] = [];
    for (const target of targets) {
      for (const source of sources) {
        const similarity = yield* this.#likeness(source, target);
        if (similarity < this.#threshold) continue;
        candidates.push({ source, target, similarity, nameRank: nameOf(source) === nameOf(target) ? 1 : 0 });
      }
    }
    candidates.sort((a, b) => b.similarity - a.similarity || b.nameRank - a.nameRank);
    for (const { source, target, similarity } of candidates) this.#join(source, target, similarity);
  }

  #freeTargets(): Delta[] {
    return this.#targets.filter((target) => !this.#pairs.has(target));
  }

  #freeSources(): Delta[] {
    return this.#sources.filter((source) => this.#findsCopies || !this.#used.has(source));
  }

  #join(source: Delta, target: Delta, similarity: number): void {
    if (this.#pairs.has(target) || (this.#used.has(source) && !this.#findsCopies)) return;
    this.#used.add(source);
    this.#pairs.set(target, { source, similarity: Math.floor(similarity) });
  }

  /** How alike two files are, in percent. It is -1 where their kinds or sizes rule out a match. */
  *#likeness(source: Delta, target: Delta): Task<number> {
    const a = this.#prints.get(source) ?? (yield* this.#takePrint(source, source.before));
    const b = this.#prints.get(target) ?? (yield* this.#takePrint(target, target.after));
    if (this.#objects.proc.due(4)) yield;
    if (!a || !b || Math.min(a.size, b.size) * 100 < Math.max(a.size, b.size) * this.#threshold) return -1;
    return similarityOf(a, b);
  }

  *#takePrint(delta: Delta, entry: GitEntry | undefined): Task<Fingerprint | undefined> {
    if (entry && isRegular(entry)) this.#prints.set(delta, yield* fingerprintOf(this.#objects, entry, this.#memory));
    return this.#prints.get(delta);
  }
}

/** Joins deletions with the additions that are like them. */
export function* findRenames(
  objects: ObjectStore,
  deltas: readonly Delta[],
  pairing: RenameSettings = {},
): Task<Delta[]> {
  const targets = deltas.filter(({ status }) => status === 'A');
  const sources = [...deltas.filter(({ status }) => status === 'D'), ...(pairing.originals ?? [])];
  if (targets.length === 0 || sources.length === 0) return [...deltas];
  const search = new RenameSearch(objects, sources, targets, pairing);
  yield* search.run(pairing);
  return search.rewrite(deltas);
}
