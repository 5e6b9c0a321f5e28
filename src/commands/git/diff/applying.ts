// Applies patches, all or none, for `apply` and `am`.

import { joinPath } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { encode } from '../../../text/codec.ts';
import { formatUnifiedHunk, type Hunk, oldSide } from '../../../text/diff/index.ts';
import { type FilePatch, parsePatch, reversePatch } from '../../../text/patch/index.ts';
import { plural } from '../../../text/sizes.ts';
import { failure, GitError } from '../errors.ts';
import { mergeLines } from '../merge/text.ts';
import type { Repository } from '../repository.ts';
import { linesOf } from '../store/contents.ts';
import { FILE, type GitEntry, sameEntry } from '../store/entries.ts';
import { checkPath, type Stages } from '../store/index-file.ts';
import { Reservation, sizeOf } from '../store/memory.ts';
import { hashObject } from '../store/objects.ts';
import { lines } from '../wording.ts';
import { toWorking } from '../work/conversion.ts';
import { isBeyondLink, keep, nodeAt, placeWorking, readWorking, removeWorking } from '../work/files.ts';
import { decodeLiteral } from './binary.ts';
import { placeHunks } from './hunk-placing.ts';
import { normalizerOf } from './options.ts';

export interface FileEdit extends FilePatch {
  readonly oldPath: string;
  readonly path: string;
  readonly isReversed: boolean;
  /** The abbreviated id of the content that the patch was made from. */
  readonly baseId?: string;
}

export interface ApplySettings {
  readonly cached?: boolean;
  readonly index?: boolean;
  readonly check?: boolean;
  readonly verbose?: boolean;
  readonly reject?: boolean;
  readonly threeWay?: boolean;
  /** The names of our side and theirs in conflict markers. */
  readonly labels?: readonly [string, string];
  readonly unidiffZero?: boolean;
  readonly ignoreWhitespace?: boolean;
}

interface Reading {
  readonly strip?: number;
  readonly reverse?: boolean;
  readonly directory?: string;
  readonly recount?: boolean;
}

export function* parseEdits(
  repo: Repository,
  text: string,
  { strip = 1, reverse = false, directory, recount }: Reading = {},
): Task<FileEdit[]> {
  return (yield* parsePatch(text, true, recount)).map((parsed) => {
    if (parsed.fault) throw failure(`corrupt patch at line ${parsed.fault.line}`, 128);
    const patch = reverse ? reversePatch(parsed) : parsed;
    const place = (name = ''): string =>
      (patch.isGit ? '' : repo.prefix) +
      (directory ? joinPath(directory, '') : '') +
      (name.split('/').slice(strip).join('/') || name);
    const [oldPath, path] = [
      place(patch.before.name ?? patch.after.name),
      place(patch.after.name ?? patch.before.name),
    ];
    const source = patch.move || repo.fs.find(repo.absolute(path)) === undefined ? oldPath : path;
    return {
      ...patch,
      oldPath: source,
      path: patch.move || patch.before.absent ? path : source,
      isReversed: reverse,
      baseId: /^index (\w+)\.\.(\w+)/m.exec(patch.preamble.findLast((line) => line.startsWith('index ')) ?? '')?.[
        reverse ? 2 : 1
      ],
    };
  });
}

function* applyHunks(
  repo: Repository,
  file: GitEntry | undefined,
  hunks: readonly Hunk[],
  { unidiffZero, ignoreWhitespace }: ApplySettings,
): Task<{ text: string; rejected: Hunk[] }> {
  const [oldLines] = yield* linesOf(repo.objects, [file]);
  const normalize = normalizerOf({ ignoreSpaceChange: ignoreWhitespace });
  return yield* placeHunks(repo.proc, oldLines, hunks, { unidiffZero, normalize });
}

/** Writes all results without a pause. A renamed file may hold uncommitted work, which a kill halfway would lose. */
function* writeResults(repo: Repository, results: ReadonlyMap<string, GitEntry | undefined>): Task {
  const steps: (() => void)[] = [];
  for (const [path, entry] of results) {
    const content = entry && (yield* toWorking(repo, path, entry));
    steps.push(() => (entry && content ? placeWorking(repo, path, entry, content) : removeWorking(repo, path)));
  }
  for (const step of steps) step();
}

/** Works out what some patches make of the files, and only then writes it. */
class Application {
  /** The new entry at each path that a patch touches, or undefined where the file goes. */
  readonly #results = new Map<string, GitEntry | undefined>();
  readonly #conflicts = new Map<string, Stages>();
  readonly #rejects = new Map<string, Hunk[]>();
  readonly #repo: Repository;
  readonly #settings: ApplySettings;
  readonly #usesIndex: boolean;
  readonly #memory: Reservation;

  constructor(repo: Repository, settings: ApplySettings, memory: Reservation) {
    this.#repo = repo;
    this.#settings = settings;
    this.#usesIndex = Boolean(settings.cached || settings.index || settings.threeWay);
    this.#memory = memory;
  }

  /** Adds one file's patch to the results. Throws `GitError` where it does not apply. */
  *prepare(edit: FileEdit): Task {
    const { oldPath, path, after, move } = edit;
    if (this.#settings.verbose) this.#repo.tell(`Checking patch ${path}...`);
    const old = yield* this.#findOld(edit);
    const blocks = [edit.isBinary ? yield* this.#binaryResult(edit, old) : encode(yield* this.#textResult(edit, old))];
    if (after.absent && sizeOf(blocks) > 0) throw failure(`${path}: removal patch leaves file contents`);
    this.#memory.add(sizeOf(blocks));
    if (move === 'rename') this.#results.set(oldPath, undefined);
    const mode = after.mode ?? old?.mode ?? FILE;
    const result = after.absent ? undefined : { mode, oid: yield* hashObject(this.#repo.proc, 'blob', blocks), blocks };
    this.#results.set(path, result);
  }

  /** Writes the results, and tells whether there were neither conflicts nor rejected hunks. */
  *write(): Task<boolean> {
    const repo = this.#repo;
    const { index } = repo;
    if (!this.#settings.cached) yield* writeResults(repo, this.#results);
    for (const [path, entry] of this.#results) {
      if (this.#usesIndex && entry) index.set(path, yield* keep(repo, entry));
      else if (this.#usesIndex) index.delete(path);
      this.#announce(path);
    }
    for (const [path, hunks] of this.#rejects)
      repo.fs.writeFile(
        repo.absolute(`${path}.rej`),
        `diff a/${path} b/${path}\t(rejected hunks)\n${lines(hunks, (hunk) => formatUnifiedHunk(hunk), '')}`,
      );
    for (const [path, stages] of this.#conflicts) index.setConflict(path, stages);
    if (this.#usesIndex) index.save();
    return this.#conflicts.size === 0 && this.#rejects.size === 0;
  }

  /** What is at a path once the earlier patches are applied. */
  *#current(path: string): Task<GitEntry | undefined> {
    const repo = this.#repo;
    checkPath(path);
    if (this.#results.has(path)) return this.#results.get(path);
    if (isBeyondLink(repo, path)) throw failure(`affected file '${path}' is beyond a symbolic link`);
    const entry = this.#settings.cached ? repo.index.entries.get(path) : yield* readWorking(repo, path);
    if (this.#usesIndex && !sameEntry(entry, repo.index.entries.get(path)))
      throw failure(`${path}: does not match index`);
    return entry;
  }

  /** The file that a patch changes, or nothing where it creates one. Checks that a new name is free. */
  *#findOld({ oldPath, path, before, hunks, move }: FileEdit): Task<GitEntry | undefined> {
    const old = before.absent ? undefined : yield* this.#current(oldPath);
    const creates = before.absent || (!old && hunks.length === 1 && oldSide(hunks[0]).length === 0);
    if (!old && !creates)
      throw failure(`${oldPath}: ${this.#usesIndex ? 'does not exist in index' : 'No such file or directory'}`);
    if ((creates || move) && ((yield* this.#current(path)) || nodeAt(this.#repo, path)?.type === 'directory'))
      throw failure(`${path}: already exists in ${this.#settings.cached ? 'index' : 'working directory'}`);
    return old;
  }

  *#binaryResult({ path, preamble, isReversed, baseId }: FileEdit, old: GitEntry | undefined): Task<Uint8Array> {
    const literal = yield* decodeLiteral(this.#repo.proc, preamble, isReversed);
    if (literal && (!old || old.oid === baseId)) return literal;
    throw failure(`cannot apply binary patch to '${path}'\nerror: ${path}: patch does not apply`);
  }

  *#textResult(edit: FileEdit, old: GitEntry | undefined): Task<string> {
    const { oldPath, path, hunks } = edit;
    const { text, rejected } = yield* applyHunks(this.#repo, old, hunks, this.#settings);
    if (rejected.length === 0) return text;
    const merged = this.#settings.threeWay && old ? yield* this.#mergeThreeWays(edit, old) : undefined;
    if (merged !== undefined) return merged;
    if (!this.#settings.reject)
      throw failure(`patch failed: ${oldPath}:${rejected[0].oldStart + 1}\nerror: ${oldPath}: patch does not apply`);
    this.#rejects.set(path, rejected);
    return text;
  }

  /** Applies a patch to the content that it was made from, and merges that. Returns nothing where we lack it. */
  *#mergeThreeWays({ path, hunks, baseId }: FileEdit, old: GitEntry): Task<string | undefined> {
    const { objects, config } = this.#repo;
    const [oid] = baseId ? objects.find(baseId) : [];
    if (!oid) return undefined;
    const base = { mode: old.mode, oid };
    const theirs = yield* applyHunks(this.#repo, base, hunks, this.#settings);
    if (theirs.rejected.length > 0) return undefined;
    const stages: Stages = [base, old, { mode: old.mode, oid: yield* objects.write('blob', theirs.text) }];
    const merged = yield* mergeLines(yield* linesOf(objects, stages), {
      labels: ['base', ...(this.#settings.labels ?? ['ours', 'theirs'])],
      conflictStyle: config.get('merge.conflictStyle'),
    });
    if (merged.conflicts > 0) this.#conflicts.set(path, stages);
    return merged.text;
  }

  #announce(path: string): void {
    const repo = this.#repo;
    const rejected = this.#rejects.get(path);
    if (this.#conflicts.has(path)) repo.tell(`Applied patch to '${path}' with conflicts.\nU ${path}`);
    else if (rejected) repo.tell(`Applying patch ${path} with ${plural(rejected.length, 'reject')}...`);
    else if (this.#settings.threeWay) repo.tell(`Applied patch to '${path}' cleanly.`);
    else if (this.#settings.verbose) repo.tell(`Applied patch ${path} cleanly.`);
  }
}

/** Applies all patches or none. Returns false where `threeWay` has left conflicts, or `reject` has left out hunks. */
export function* applyEdits(repo: Repository, edits: readonly FileEdit[], settings: ApplySettings): Task<boolean> {
  const memory = new Reservation(repo.proc);
  const application = new Application(repo, settings, memory);
  const faults: string[] = [];
  for (const edit of edits) {
    try {
      yield* application.prepare(edit);
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      faults.push(error.message);
    }
  }
  if (faults.length > 0) throw new GitError(faults.join('\n'));
  const isClean = settings.check || (yield* application.write());
  memory.release();
  return isClean;
}
