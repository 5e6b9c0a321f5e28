import type { Task } from '../../../kernel/index.ts';
import { fatal, GitError } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { sameEntry, snapshotOf } from '../store/trees.ts';
import { DRY_RUN, defineSubcommand, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { workingSnapshot } from '../work/files.ts';
import { Pathspec, pathFromTop } from '../work/pathspec.ts';
import { overwrite, resetIndex } from '../work/update.ts';

function* checkNothingIsLost(repo: Repository, paths: string[], cached: boolean): Task {
  const committed = yield* snapshotOf(repo.objects, repo.head);
  const keepHint = '(use --cached to keep the file, or -f to force removal)';
  const risks: [what: string, advice: string, paths: string[]][] = [
    ['staged content different from both the\nfile and the HEAD', '(use -f to force removal)', []],
    ['changes staged in the index', keepHint, []],
    ['local modifications', keepHint, []],
  ];
  for (const [path, present] of yield* workingSnapshot(repo, paths)) {
    const entry = repo.index.entries.get(path);
    if (!entry || (cached && entry.intended)) continue;
    const [isStaged, isChanged] = [!sameEntry(entry, committed.get(path)), !sameEntry(entry, present)];
    if (isStaged && isChanged) risks[0][2].push(path);
    else if (!cached && (isStaged || isChanged)) risks[isStaged ? 1 : 2][2].push(path);
  }
  const complaints = risks
    .filter((risk) => risk[2].length > 0)
    .map(
      ([what, advice, found]) =>
        `error: the following ${found.length > 1 ? 'files have' : 'file has'} ${what}:\n${lines(found, (path) => `    ${path}`)}${advice}`,
    );
  if (complaints.length > 0) throw new GitError(complaints.join('\n'));
}

export const rm = defineSubcommand({
  name: 'rm',
  summary: 'Remove tracked files.',
  usage: 'PATH...',
  options: {
    cached: { help: 'keep the files in the work tree' },
    recursive: { short: 'r', long: false, help: 'remove directories' },
    force: { short: 'f', help: 'remove changed files too' },
    ignoreUnmatch: { help: 'accept paths that match nothing' },
    dryRun: DRY_RUN,
    quiet: QUIET,
  },
  *run(repo, { cached, recursive, force, ignoreUnmatch, dryRun, quiet }, operands) {
    if (operands.length === 0) throw fatal('No pathspec was given. Which files should I remove?');
    // The name of a tracked file stands for that file alone, whatever wildcards it holds.
    const isFile = (typed: string): boolean => typed[0] !== ':' && repo.index.has(pathFromTop(repo, typed));
    const spec = new Pathspec(
      repo,
      operands.map((typed) => (isFile(typed) ? `:(literal)${typed}` : typed)),
    );
    const paths = repo.index.paths().filter(spec.matches);
    if (!ignoreUnmatch && spec.unmatched(paths))
      throw fatal(`pathspec '${spec.unmatched(paths)}' did not match any files`);
    const directory = spec.included.find(
      ({ path }) => !recursive && paths.some((one) => path === '' || one.startsWith(`${path}/`)),
    );
    if (directory) throw fatal(`not removing '${directory.typed}' recursively without -r`);
    if (!force) yield* checkNothingIsLost(repo, paths, cached);
    if (!quiet) repo.print(lines(paths, (path) => `rm '${path}'`));
    if (dryRun) return;
    if (cached) resetIndex(repo, new Map(), spec.matches);
    else yield* overwrite(repo, paths, new Map());
  },
});
