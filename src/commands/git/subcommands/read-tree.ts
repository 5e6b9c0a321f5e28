import { joinPath } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { compare } from '../diff/deltas.ts';
import { failure, fatal } from '../errors.ts';
import { requireObject } from '../history/revisions.ts';
import { checkExclusive, PROGRESS } from '../options.ts';
import type { Repository } from '../repository.ts';
import type { GitEntry, Snapshot } from '../store/entries.ts';
import { pathsOf, sameEntry } from '../store/entries.ts';
import type { Stages } from '../store/index-file.ts';
import { snapshotOf } from '../store/trees.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { readWorking } from '../work/files.ts';
import { advance, resetHard, resetIndex } from '../work/update.ts';

/** Settles the paths that need no merge of lines, and gives the stages of the others. */
function mergeTrivially(
  [base, ours, theirs]: Snapshot[],
  isAggressive: boolean,
): [Map<string, GitEntry>, Map<string, Stages>] {
  const [files, conflicts] = [new Map<string, GitEntry>(), new Map<string, Stages>()];
  for (const path of pathsOf(base, ours, theirs)) {
    const stages: Stages = [base.get(path), ours.get(path), theirs.get(path)];
    let winner = 0;
    if (sameEntry(stages[1], stages[2]) || sameEntry(stages[0], stages[2])) winner = 1;
    else if (sameEntry(stages[0], stages[1])) winner = 2;
    const isSettled = winner > 0 && (stages[winner] || isAggressive);
    const entry = stages[isSettled ? winner : 1];
    if (entry) files.set(path, entry);
    if (!isSettled) conflicts.set(path, stages);
  }
  return [files, conflicts];
}

/** As `advance`, but only in the index. */
function* advanceIndex(repo: Repository, from: Snapshot, to: Snapshot, looksAtFiles: boolean): Task {
  const changed = new Set(compare(from, to).map(({ path }) => path));
  for (const path of changed) {
    const staged = repo.index.entries.get(path);
    if (sameEntry(staged, to.get(path))) continue;
    if (!sameEntry(staged, from.get(path)))
      throw failure(`Entry '${path}' would be overwritten by merge. Cannot merge.`, 128);
    const present = staged && looksAtFiles && (yield* readWorking(repo, path));
    if (present && !sameEntry(present, staged)) throw failure(`Entry '${path}' not uptodate. Cannot merge.`, 128);
  }
  resetIndex(repo, to, (path) => changed.has(path));
}

export const readTrees = defineSubcommand({
  name: 'read-tree',
  summary: 'Put a tree into the index, or merge up to three.',
  usage: '[TREE]...',
  needs: 'repository',
  operands: [0, 3],
  options: {
    merge: { short: 'm', long: false, help: 'merge, and stop where local changes are in the way' },
    reset: { help: 'as -m, but discard conflicts and local changes' },
    update: { short: 'u', long: false, help: 'change the work tree too' },
    indexOnly: { short: 'i', long: false, help: 'do not look at the work tree' },
    prefix: { value: 'DIR', help: 'add the tree below DIR' },
    empty: { help: 'empty the index' },
    aggressive: { help: 'settle removals too' },
    verbose: { short: 'v', help: PROGRESS.help },
    quiet: QUIET,
  },
  missing: ['-n', '--trivial', '--index-output'],
  *run(repo, { merge, reset, update, indexOnly, prefix, empty, aggressive }, names) {
    checkExclusive({ '-m': merge, '--reset': reset, '--prefix': prefix });
    checkExclusive({ '-u': update, '-i': indexOnly });
    const merges = merge || reset || prefix !== undefined;
    if (empty && names.length > 0) throw fatal('passing trees as arguments contradicts --empty');
    if (!merges && (update || indexOnly))
      throw fatal(`${update ? '-u' : '-i'} is meaningless without -m, --reset, or --prefix`);
    if (merges && names.length === 0) throw fatal('you must specify at least one tree to merge');
    if (merges && !reset && repo.index.conflicts.size > 0) throw fatal('You need to resolve your current index first');
    const trees: Snapshot[] = [];
    for (const name of names)
      trees.push(
        yield* snapshotOf(
          repo.objects,
          yield* requireObject(repo, name, 'tree', fatal(`Not a valid object name ${name}`)),
        ),
      );
    if (!merges) return resetIndex(repo, new Map(trees.flatMap((tree) => [...tree])));
    const staged = repo.index.staged();
    let [to, conflicts] =
      trees.length === 3 ? mergeTrivially(trees, aggressive) : [trees[trees.length - 1], new Map<string, Stages>()];
    if (prefix !== undefined) {
      const added = [...to].map(([path, entry]) => [prefix ? joinPath(prefix, path) : path, entry] as const);
      const clash = added.find(([path]) => staged.has(path))?.[0];
      if (clash) throw failure(`Entry '${clash}' overlaps with '${clash}'.  Cannot bind.`, 128);
      to = new Map([...staged, ...added]);
    }
    const from = trees.at(-2) ?? staged;
    const [dirty] =
      trees.length === 3 && !reset
        ? compare(from, staged, (path) => staged.has(path) && !sameEntry(staged.get(path), to.get(path)))
        : [];
    if (dirty) throw failure(`Entry '${dirty.path}' would be overwritten by merge. Cannot merge.`, 128);
    if (reset) update ? yield* resetHard(repo, to) : resetIndex(repo, to);
    else yield* update ? advance(repo, from, to, 'merge') : advanceIndex(repo, from, to, !indexOnly && !repo.isBare);
    for (const [path, stages] of conflicts) repo.index.setConflict(path, stages);
    repo.index.save();
  },
});
