// The three-way merge of snapshots, with renames.

import { ancestorsOf, dirName } from '../../../fs/paths.ts';
import { call, type Task } from '../../../kernel/index.ts';
import { compareText } from '../../../text/characters.ts';
import { compare } from '../diff/deltas.ts';
import { findRenames } from '../diff/renames.ts';
import { independentOf, mergeBases } from '../history/ancestry.ts';
import type { Repository } from '../repository.ts';
import {
  differingPaths,
  directoriesOf,
  GITLINK,
  type GitEntry,
  isRegular,
  isSameKind,
  pathsOf,
  type Snapshot,
  sameEntry,
} from '../store/entries.ts';
import type { Stages } from '../store/index-file.ts';
import { EMPTY_BLOB } from '../store/objects.ts';
import { snapshotOf } from '../store/trees.ts';
import { lines } from '../wording.ts';
import { nestedAt } from '../work/nested.ts';
import { advance } from '../work/update.ts';
import type { MergeStrategy } from './contents.ts';
import { mergeContents } from './contents.ts';
import { movedDirectories } from './directories.ts';

const RENAME_LIMIT = 7000;

const onlyOn = (side: number, entry: GitEntry): Stages =>
  side === 1 ? [undefined, entry] : [undefined, undefined, entry];

function onlyAt(paths: Iterable<string>, files: Snapshot): Map<string, GitEntry> {
  const part = new Map<string, GitEntry>();
  for (const path of paths) {
    const entry = files.get(path);
    if (entry) part.set(path, entry);
  }
  return part;
}

/** Merges two snapshots. The result holds a file with markers wherever its lines conflict. */
export class TreeMerge {
  readonly files = new Map<string, GitEntry>();
  readonly conflicts = new Map<string, Stages>();
  readonly #repo: Repository;
  readonly #style: MergeStrategy;
  readonly #directoryRenames: string | undefined;
  readonly #notes: [path: string, note: string][] = [];

  constructor(repo: Repository, style: MergeStrategy) {
    this.#repo = repo;
    this.#directoryRenames = repo.config.get('merge.directoryRenames');
    this.#style = style;
  }

  /** The lines that git prints about the merge, ordered by path. */
  get report(): string {
    return lines(
      this.#notes.toSorted(([a], [b]) => compareText(a, b)),
      ([, note]) => note,
    );
  }

  *run(base: Snapshot, ours: Snapshot, theirs: Snapshot): Task {
    // Only the paths that one side changed are merged. The others stay as we have them.
    const changed = new Set([...differingPaths(base, ours), ...differingPaths(base, theirs)]);
    const versions = [base, ours, theirs].map((files) => onlyAt(changed, files));
    ours.forEach((entry, path) => {
      if (!changed.has(path)) this.files.set(path, entry);
    });
    const origins = yield* this.#followRenames(versions);
    for (const path of pathsOf(...versions)) {
      const [ancestor, mine, other] = versions.map((files) => files.get(path));
      const entry = yield* this.#mergePath(path, [ancestor, mine, other], origins.get(path));
      if (entry) this.files.set(path, entry);
      if (this.#repo.proc.due(4)) yield;
    }
    for (const path of directoriesOf(this.files.keys())) this.#makeWayForDirectory(path, ours.has(path) ? 1 : 2);
  }

  /** Brings the result into the index and the work tree, which hold `ours`. */
  *apply(ours: Snapshot): Task {
    const { index } = this.#repo;
    yield* advance(this.#repo, ours, this.files, 'merge');
    for (const [path, stages] of this.conflicts) index.setConflict(path, stages);
    index.save();
  }

  #conflict(path: string, stages: Stages, kind: string, note: string): void {
    this.conflicts.set(path, stages);
    this.#notes.push([path, `CONFLICT (${kind}): ${note}`]);
  }

  /** Moves the versions of a renamed file to its new path, and tells where they were. */
  *#followRenames(versions: Map<string, GitEntry>[]): Task<Map<string, string[]>> {
    const { labels } = this.#style;
    const renames = [new Map<string, string>()];
    for (const side of [1, 2]) {
      const { config, objects } = this.#repo;
      const deltas = this.#style.noRenames
        ? []
        : yield* findRenames(
            objects,
            compare(versions[0], versions[side]).filter(({ before, after }) => (before ?? after)?.oid !== EMPTY_BLOB),
            {
              threshold: this.#style.renameThreshold,
              limit: config.number('merge.renameLimit') ?? config.number('diff.renameLimit') ?? RENAME_LIMIT,
              onLimit: (needed) =>
                this.#repo.tell(
                  `warning: exhaustive rename detection was skipped due to too many files: set merge.renameLimit to at least ${needed}.`,
                ),
            },
          );
      renames.push(new Map(deltas.filter(({ status }) => status === 'R').map(({ oldPath, path }) => [oldPath, path])));
    }
    const origins = new Map<string, string[]>();
    for (const side of [1, 2]) this.#followDirectories(versions, renames[side], 3 - side, renames[3 - side]);
    for (const from of pathsOf(...renames)) {
      const names = renames.map((moved) => moved.get(from) ?? from);
      const stages = versions.map((files, i) => files.get(names[i]));
      const side = names[1] === from ? 2 : 1;
      const [to, other] = [names[side], 3 - side];
      const [, mine, others] = stages;
      if (mine && others && names[other] !== from && names[other] !== to) {
        const { entry: merged } = yield* this.#mergeFiles(from, stages[0], mine, others, names);
        for (const i of [1, 2]) {
          versions[i].set(names[i], merged);
          this.conflicts.set(names[i], onlyOn(i, merged));
        }
        this.#conflict(
          from,
          [stages[0]],
          'rename/rename',
          `${from} renamed to ${names[1]} in ${labels[1]} and to ${names[2]} in ${labels[2]}.`,
        );
      } else if (names[other] === to || !versions[other].has(to)) {
        for (const [i, entry] of stages.entries()) if (entry) versions[i].set(to, entry);
        for (const i of [0, other]) if (names[i] !== to) versions[i].delete(from);
        origins.set(to, names);
        if (stages[other]) continue;
        this.#conflict(
          to,
          [stages[0], stages[1], stages[2]],
          'rename/delete',
          `${from} renamed to ${to} in ${labels[side]}, but deleted in ${labels[other]}.`,
        );
        if (stages[0]?.oid === stages[side]?.oid) versions[0].delete(to);
      } else if (mine && others) {
        // The other side added a file under the new name. The renamed file is merged first, and then conflicts with
        // that one.
        versions[side].set(to, (yield* this.#mergeFiles(from, stages[0], mine, others, names)).entry);
        for (const files of versions) files.delete(from);
      }
    }
    return origins;
  }

  /**
   * Where one side renamed a directory, moves the files that the other side added there too. By default each is a
   * conflict.
   */
  #followDirectories(
    versions: Map<string, GitEntry>[],
    renames: Map<string, string>,
    adder: number,
    ownRenames: Map<string, string>,
  ): void {
    if (this.#directoryRenames === 'false') return;
    const { labels } = this.#style;
    const mover = 3 - adder;
    // At this point `files` holds just the paths that neither side changed.
    const moves = movedDirectories(renames, [this.files, versions[mover]]);
    const sources = new Map([...ownRenames].map(([source, path]) => [path, source]));
    const added = moves.size > 0 ? [...versions[adder]].filter(([path]) => !versions[0].has(path)) : [];
    // Git looks for the move of a directory only where a file was added right in it.
    const filled = new Set(added.map(([path]) => dirName(path)));
    for (const [path, entry] of added) {
      const from = ancestorsOf(path).findLast((directory) => moves.has(directory));
      if (!from || ![from, ...ancestorsOf(from)].some((directory) => filled.has(directory))) continue;
      const to = (moves.get(from) + path.slice(from.length)).replace(/^\//, '');
      if (this.files.has(to) || versions[0].has(to) || versions[adder].has(to)) continue;
      versions[adder].set(to, entry).delete(path);
      const source = sources.get(path);
      if (source) ownRenames.set(source, to);
      const what = `${path} added in ${labels[adder]} inside a directory that was renamed in ${labels[mover]}`;
      if (this.#directoryRenames === 'true') this.#notes.push([to, `Path updated: ${what}; moving it to ${to}.`]);
      else
        this.#conflict(
          to,
          [undefined, versions[1].get(to), versions[2].get(to)],
          'file location',
          `${what}, suggesting it should perhaps be moved to ${to}.`,
        );
    }
  }

  /**
   * Where the sides have different kinds of file at a path, keeps both, and renames one: the regular file, if there is
   * one.
   */
  #keepBoth(path: string, [base]: Stages, sides: readonly GitEntry[]): GitEntry {
    const moved = isRegular(sides[0]) ? 1 : 2;
    const aside = this.#asideOf(path, moved);
    const stagesOf = (side: number): Stages => {
      const stages = onlyOn(side, sides[side - 1]);
      if (base && isSameKind(base, sides[side - 1])) stages[0] = base;
      return stages;
    };
    this.files.set(aside, sides[moved - 1]);
    this.conflicts.set(aside, stagesOf(moved));
    const note = `${path} had different types on each side; renamed one of them so each can be recorded somewhere.`;
    this.#conflict(path, stagesOf(3 - moved), 'distinct types', note);
    return sides[2 - moved];
  }

  #asideOf(path: string, side: number): string {
    return `${path}~${this.#style.labels[side].replaceAll('/', '_')}`;
  }

  *#mergePath(path: string, stages: Stages, names: string[] = []): Task<GitEntry | undefined> {
    const [base, ours, theirs] = stages;
    const { labels } = this.#style;
    if (sameEntry(ours, theirs) || sameEntry(base, theirs)) return ours;
    if (sameEntry(base, ours)) return theirs;
    if (!ours || !theirs) {
      const [deleter, keeper] = ours ? [labels[2], labels[1]] : [labels[1], labels[2]];
      this.#conflict(
        path,
        stages,
        'modify/delete',
        `${path} deleted in ${deleter} and modified in ${keeper}.  Version ${keeper} of ${path} left in tree.`,
      );
      return ours ?? theirs;
    }
    if (!isSameKind(ours, theirs)) return this.#keepBoth(path, stages, [ours, theirs]);
    const { entry, clean } = yield* this.#mergeFiles(path, base, ours, theirs, names);
    const fileConflict = base ? 'content' : 'add/add';
    if (!clean)
      this.#conflict(path, stages, ours.mode === GITLINK ? 'submodule' : fileConflict, `Merge conflict in ${path}`);
    return entry;
  }

  /** Merges modes and contents. `names` are the file's paths in the three snapshots, where it was renamed. */
  *#mergeFiles(
    path: string,
    base: GitEntry | undefined,
    ours: GitEntry,
    theirs: GitEntry,
    names: string[],
  ): Task<{ entry: GitEntry; clean: boolean }> {
    const { labels } = this.#style;
    const mode = ours.mode === base?.mode ? theirs.mode : ours.mode;

    let clean = ours.mode === theirs.mode || !!base;
    let { oid } = ours.oid === base?.oid && clean ? theirs : ours;
    if (new Set([base?.oid, ours.oid, theirs.oid]).size === 3) {
      const label = (i: number): string => (names[1] === names[2] ? labels[i] : `${labels[i]}:${names[i]}`);
      const forward = ours.mode === GITLINK && (yield* this.#laterCommit(path, ours.oid, theirs.oid));
      const merged = forward
        ? { oid: forward, clean: true, isBinary: false }
        : yield* mergeContents(this.#repo, path, [base, ours, theirs], {
            ...this.#style,
            labels: [label(0), label(1), label(2)],
          });
      if (merged.isBinary)
        this.#notes.push([path, `warning: Cannot merge binary files: ${path} (${labels[1]} vs. ${labels[2]})`]);
      oid = merged.oid;
      clean &&= merged.clean;
      if (isRegular(ours)) this.#notes.push([path, `Auto-merging ${path}`]);
    }
    return { entry: { mode, oid }, clean };
  }

  /** Of two commits of a submodule, the one that descends from the other, if either does. */
  *#laterCommit(path: string, ours: string, theirs: string): Task<string | undefined> {
    const objects = nestedAt(this.#repo, path)?.objects;
    const heads = objects?.has(ours) && objects.has(theirs) ? yield* independentOf(objects, [ours, theirs]) : [];
    return heads.length === 1 ? heads[0] : undefined;
  }

  #makeWayForDirectory(path: string, side: number): void {
    const entry = this.files.get(path);
    if (!entry) return;
    const label = this.#style.labels[side];
    const aside = this.#asideOf(path, side);
    const stages = this.conflicts.get(path) ?? onlyOn(side, entry);
    this.conflicts.delete(path);
    this.files.set(aside, entry).delete(path);
    this.#conflict(
      aside,
      stages,
      'file/directory',
      `directory in the way of ${path} from ${label}; moving it to ${aside} instead.`,
    );
  }
}

/** The files of the common ancestor. Where there are several, those of their merge. */
export function* ancestorSnapshot(repo: Repository, bases: readonly string[]): Task<Snapshot> {
  const [first, ...others] = bases.toReversed();
  let files: Snapshot = yield* snapshotOf(repo.objects, first);
  for (const [i, other] of others.entries()) {
    const deeper = yield* call(
      ancestorSnapshot(repo, yield* mergeBases(repo.objects, [first, ...others.slice(0, i)], [other])),
    );
    const merge = new TreeMerge(repo, {
      labels: ['merged common ancestors', 'Temporary merge branch 1', 'Temporary merge branch 2'],
      markerSize: 2,
    });
    yield* merge.run(deeper, files, yield* snapshotOf(repo.objects, other));
    files = merge.files;
  }
  return files;
}
