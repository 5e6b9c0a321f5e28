import { byPath } from '../diff/deltas.ts';
import { fatal, GitError } from '../errors.ts';
import { oneline } from '../history/pretty.ts';
import { endOperation } from '../history/record.ts';
import { findObject, requireObject } from '../history/revisions.ts';
import { snapshotOf } from '../store/trees.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { Pathspec } from '../work/pathspec.ts';
import { unmergedDeltas, unstagedChanges } from '../work/status.ts';
import { advance, resetHard, resetIndex, resetMerge, WorkAtRisk } from '../work/update.ts';

export const reset = defineSubcommand({
  name: 'reset',
  summary: 'Move the branch, or unstage files.',
  usage: '[COMMIT] [--] [PATH]...',
  options: {
    soft: { group: 'mode', help: 'move only the branch' },
    mixed: { group: 'mode', help: 'reset the index too' },
    hard: { group: 'mode', help: 'reset the index and the work tree' },
    merge: { group: 'mode', help: 'as --hard, but keep unstaged changes' },
    keep: { group: 'mode', help: 'as --hard, but keep local changes or stop' },
    quiet: QUIET,
  },
  missing: ['-p', '-N'],
  *run(repo, options, operands, { dashes }) {
    const { objects, refs, head } = repo;
    const mode = (['soft', 'hard', 'merge', 'keep'] as const).find((name) => options[name]);
    const named =
      operands.length > 0 &&
      dashes !== 0 &&
      (dashes || (yield* findObject(repo, operands[0])) || !repo.fs.find(operands[0], false));
    const [name, paths] = named ? [operands[0], operands.slice(1)] : ['HEAD', operands];
    const oid =
      named && (head || name !== 'HEAD' || paths.length === 0)
        ? yield* requireObject(repo, name, paths.length > 0 ? 'tree' : 'commit')
        : head;
    const files = yield* snapshotOf(objects, oid);
    if (mode && paths.length > 0) throw fatal(`Cannot do ${mode} reset with paths.`);
    if (mode === 'soft' && (repo.own.has('MERGE_HEAD') || repo.index.conflicts.size > 0))
      throw fatal('Cannot do a soft reset in the middle of a merge.');
    if (mode === 'hard') yield* resetHard(repo, files);
    else if (mode === 'merge') yield* resetMerge(repo, files);
    else if (mode === 'keep') {
      try {
        yield* advance(repo, yield* snapshotOf(objects, head), files, 'merge');
      } catch (error) {
        if (!(error instanceof WorkAtRisk)) throw error;
        throw new GitError(`${error.message}\nfatal: Could not reset index file to revision '${name}'.`, 128);
      }
    }
    if (!mode || mode === 'keep') resetIndex(repo, files, new Pathspec(repo, paths).matches);
    if (paths.length === 0) {
      if (head) refs.point('ORIG_HEAD', head);
      if (oid) refs.update('HEAD', oid, `reset: moving to ${name}`);
      endOperation(repo);
    }
    if (options.quiet) return;
    if (mode === 'hard' && oid) repo.print(`HEAD is now at ${oneline(repo, oid)}\n`);
    const left = mode ? [] : [...unmergedDeltas(repo), ...(yield* unstagedChanges(repo))].sort(byPath);
    if (left.length > 0)
      repo.print(`Unstaged changes after reset:\n${lines(left, ({ status, path }) => `${status}\t${path}`)}`);
  },
});
