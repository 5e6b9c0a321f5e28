// Applies patches, all or none, for `apply` and `am`.

import { ancestorsOf, joinPath } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { encode } from '../../../text/codec.ts';
import { formatUnifiedHunk, type Hunk, oldSide } from '../../../text/diff/index.ts';
import { type FilePatch, parsePatch, reversePatch } from '../../../text/patch/index.ts';
import { plural } from '../../../text/sizes.ts';
import { failure, GitError } from '../errors.ts';
import { mergeLines } from '../merge/text.ts';
import type { Repository } from '../repository.ts';
import { linesOf } from '../store/contents.ts';
import { type Entry, FILE, sameEntry } from '../store/entries.ts';
import { checkPath, type Stages } from '../store/index-file.ts';
import { Reservation, sizeOf } from '../store/memory.ts';
import { hashObject } from '../store/objects.ts';
import { lines } from '../wording.ts';
import { toWorking } from '../work/conversion.ts';
import { keep, nodeAt, placeWorking, readWorking, removeWorking } from '../work/files.ts';
import { decodeLiteral } from './binary.ts';
import { placeHunks } from './hunk-placing.ts';
import { normalizerOf } from './options.ts';

export interface Edit extends FilePatch {
  readonly oldPath: string;
  readonly path: string;
  readonly isReversed: boolean;
  /** The start of the id of the content that it was made from. */
  readonly baseId?: string;
}

export interface Applying {
  readonly cached?: boolean;
  readonly index?: boolean;
  readonly check?: boolean;
  readonly verbose?: boolean;
  readonly reject?: boolean;
  readonly threeWay?: boolean;
  /** What conflicts call our side and theirs. */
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
): Task<Edit[]> {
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
  file: Entry | undefined,
  hunks: readonly Hunk[],
  { unidiffZero, ignoreWhitespace }: Applying,
): Task<{ text: string; rejected: Hunk[] }> {
  const [oldLines] = yield* linesOf(repo.objects, [file]);
  const normalize = normalizerOf({ ignoreSpaceChange: ignoreWhitespace });
  return yield* placeHunks(repo.proc, oldLines, hunks, { unidiffZero, normalize });
}

/** A renamed file may hold uncommitted work, so there is no pause between removing it and writing it anew. */
function* writeResults(repo: Repository, results: ReadonlyMap<string, Entry | undefined>): Task {
  const steps: (() => void)[] = [];
  for (const [path, entry] of results) {
    const content = entry && (yield* toWorking(repo, path, entry));
    steps.push(() => (entry && content ? placeWorking(repo, path, entry, content) : removeWorking(repo, path)));
  }
  for (const step of steps) step();
}

/** Tells whether it went without conflicts or rejected hunks, which only `threeWay` and `reject` leave. */
export function* applyEdits(repo: Repository, edits: readonly Edit[], settings: Applying): Task<boolean> {
  const { objects, index } = repo;
  const { cached, threeWay, verbose } = settings;
  const usesIndex = cached || settings.index || threeWay;
  const results = new Map<string, Entry | undefined>();
  const memory = new Reservation(repo.proc);
  const conflicts = new Map<string, Stages>();
  const rejects = new Map<string, Hunk[]>();
  function* current(path: string): Task<Entry | undefined> {
    checkPath(path);
    if (results.has(path)) return results.get(path);
    if (ancestorsOf(path).some((above) => nodeAt(repo, above)?.type === 'symlink'))
      throw failure(`affected file '${path}' is beyond a symbolic link`);
    const entry = cached ? index.entries.get(path) : yield* readWorking(repo, path);
    if (usesIndex && !sameEntry(entry, index.entries.get(path))) throw failure(`${path}: does not match index`);
    return entry;
  }
  function* prepare({
    oldPath,
    path,
    before,
    after,
    hunks,
    move,
    isBinary: binary,
    preamble,
    isReversed,
    baseId,
  }: Edit): Task {
    if (verbose) repo.tell(`Checking patch ${path}...`);
    const old = before.absent ? undefined : yield* current(oldPath);
    const creates = before.absent || (!old && hunks.length === 1 && oldSide(hunks[0]).length === 0);
    if (!old && !creates)
      throw failure(`${oldPath}: ${usesIndex ? 'does not exist in index' : 'No such file or directory'}`);
    if ((creates || move) && ((yield* current(path)) || nodeAt(repo, path)?.type === 'directory'))
      throw failure(`${path}: already exists in ${cached ? 'index' : 'working directory'}`);
    const literal = binary ? yield* decodeLiteral(repo.proc, preamble, isReversed) : undefined;
    if (binary && (!literal || (old && old.oid !== baseId)))
      throw failure(`cannot apply binary patch to '${path}'\nerror: ${path}: patch does not apply`);
    let { text, rejected } = yield* applyHunks(repo, literal ? undefined : old, hunks, settings);
    const [base] =
      threeWay && baseId && old && rejected.length > 0
        ? objects.find(baseId).map((oid) => ({ mode: old.mode, oid }))
        : [];
    const theirs = base && (yield* applyHunks(repo, base, hunks, settings));
    if (theirs?.rejected.length === 0) {
      const stages: Stages = [base, old, { ...base, oid: yield* objects.write('blob', theirs.text) }];
      const merged = yield* mergeLines(yield* linesOf(objects, stages), {
        labels: ['base', ...(settings.labels ?? ['ours', 'theirs'])],
        conflictStyle: repo.config.get('merge.conflictStyle'),
      });
      if (merged.conflicts > 0) conflicts.set(path, stages);
      [text, rejected] = [merged.text, []];
    }
    if (rejected.length > 0 && !settings.reject)
      throw failure(`patch failed: ${oldPath}:${rejected[0].oldStart + 1}\nerror: ${oldPath}: patch does not apply`);
    if (rejected.length > 0) rejects.set(path, rejected);
    const blocks = [literal ?? encode(text)];
    if (after.absent && sizeOf(blocks) > 0) throw failure(`${path}: removal patch leaves file contents`);
    memory.add(sizeOf(blocks));
    if (move === 'rename') results.set(oldPath, undefined);
    results.set(
      path,
      after.absent
        ? undefined
        : { mode: after.mode ?? old?.mode ?? FILE, oid: yield* hashObject(repo.proc, 'blob', blocks), blocks },
    );
  }
  const faults: string[] = [];
  for (const one of edits) {
    try {
      yield* prepare(one);
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      faults.push(error.message);
    }
  }
  if (faults.length > 0) throw new GitError(faults.join('\n'));
  if (settings.check) return true;
  if (!cached) yield* writeResults(repo, results);
  for (const [path, entry] of results) {
    if (usesIndex) entry ? index.set(path, yield* keep(repo, entry)) : index.delete(path);
    if (conflicts.has(path)) repo.tell(`Applied patch to '${path}' with conflicts.\nU ${path}`);
    else if (rejects.has(path))
      repo.tell(`Applying patch ${path} with ${plural(rejects.get(path)?.length ?? 0, 'reject')}...`);
    else if (verbose || threeWay) repo.tell(`Applied patch ${threeWay ? `to '${path}'` : path} cleanly.`);
  }
  for (const [path, hunks] of rejects)
    repo.fs.writeFile(
      repo.absolute(`${path}.rej`),
      `diff a/${path} b/${path}\t(rejected hunks)\n${lines(hunks, (hunk) => formatUnifiedHunk(hunk), '')}`,
    );
  for (const [path, stages] of conflicts) index.setConflict(path, stages);
  if (usesIndex) index.save();
  memory.release();
  return conflicts.size + rejects.size === 0;
}
