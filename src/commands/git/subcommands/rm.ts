import { isWithin } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { fatal, GitError } from '../errors.ts';
import { PATHSPEC_FILE_OPTIONS, pathsGiven } from '../options.ts';
import type { Repository } from '../repository.ts';
import { directoriesOf, GITLINK, sameEntry } from '../store/entries.ts';
import { snapshotOf } from '../store/trees.ts';
import { DRY_RUN, defineSubcommand, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { nodeAt, stage, workingSnapshot } from '../work/files.ts';
import { absorb, modulesFile, nestedAt, submodulesOf } from '../work/nested.ts';
import { Pathspec, pathFromTop } from '../work/pathspec.ts';
import { checkModulesStaged, withDirt } from '../work/status.ts';
import { overwrite, resetIndex } from '../work/update.ts';

function* checkNothingIsLost(repo: Repository, paths: string[], cached: boolean): Task {
  const committed = yield* snapshotOf(repo.objects, repo.head);
  const keepHint = '(use --cached to keep the file, or -f to force removal)';
  const risks: [what: string, advice: string, paths: string[]][] = [
    ['staged content different from both the\nfile and the HEAD', '(use -f to force removal)', []],
    ['changes staged in the index', keepHint, []],
    ['local modifications', keepHint, []],
  ];
  for (const [path, present] of yield* withDirt(repo, yield* workingSnapshot(repo, paths), 'none')) {
    const ours = repo.index.conflicts.get(path)?.[1];
    const entry = repo.index.entries.get(path) ?? (ours?.mode === GITLINK ? { ...ours, intended: false } : undefined);
    if (entry?.mode === GITLINK && !nestedAt(repo, path)) continue;
    if (!entry || (cached && entry.intended)) continue;
    const [isStaged, isChanged] = [!sameEntry(entry, committed.get(path)), !sameEntry(entry, present)];
    if (isStaged && isChanged) risks[0][2].push(path);
    else if (!cached && (isStaged || isChanged)) risks[isStaged ? 1 : 2][2].push(path);
  }
  const complaints = risks
    .filter((risk) => risk[2].length > 0)
    .map(
      ([what, advice, found]) =>
        `error: the following ${found.length > 1 ? 'files have' : 'file has'} ${what}:\n${found.map((path) => `    ${path}`).join('\n')}${repo.advises('rmHints') ? `\n${advice}` : ''}`,
    );
  if (complaints.length > 0) throw new GitError(complaints.join('\n'));
}

/** Removes the folders of submodules, and their entries in `.gitmodules`. Their repositories stay below `.git`. */
function* removeSubmodules(repo: Repository, paths: readonly string[]): Task {
  const known = submodulesOf(repo);
  for (const path of paths) {
    const [submodule, nested] = [known.get(path), nestedAt(repo, path)];
    if (nested && !submodule && isWithin(nested.root, nested.own.path))
      throw fatal(`could not lookup name for submodule '${path}'`);
    if (nested && submodule) absorb(repo, submodule, nested);
    if (nested) repo.fs.removeAll(nested.root);
    if (submodule && modulesFile(repo).moveSection(`submodule.${submodule.name}`)) yield* stage(repo, '.gitmodules');
    else if (known.size > 0 || nodeAt(repo, '.gitmodules'))
      repo.tell(`warning: Could not find section in .gitmodules where path=${path}`);
  }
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
    ...PATHSPEC_FILE_OPTIONS,
    dryRun: DRY_RUN,
    quiet: QUIET,
  },
  *run(repo, options, named) {
    const { cached, recursive, force, ignoreUnmatch, dryRun, quiet } = options;
    const operands = yield* pathsGiven(repo, options, named);
    if (operands.length === 0) throw fatal('No pathspec was given. Which files should I remove?');
    // The name of a tracked file stands for that file alone, whatever wildcards it holds.
    const isFile = (typed: string): boolean =>
      /[*?[\\]/.test(typed) && typed[0] !== ':' && repo.index.has(pathFromTop(repo, typed));
    const spec = new Pathspec(
      repo,
      operands.map((typed) => (isFile(typed) ? `:(literal)${typed}` : typed)),
    );
    const paths = repo.index.paths().filter(spec.matches);
    const unmatched = new Set(ignoreUnmatch ? [] : spec.unmatchedPatterns(paths));
    const directories = directoriesOf(paths);
    for (const pattern of spec.included) {
      if (unmatched.has(pattern)) throw fatal(`pathspec '${pattern.typed}' did not match any files`);
      if (!recursive && (pattern.path === '' ? paths.length > 0 : directories.has(pattern.path)))
        throw fatal(`not removing '${pattern.typed}' recursively without -r`);
    }
    const nested = paths.filter(
      (path) => (repo.index.entries.get(path) ?? repo.index.conflicts.get(path)?.[1])?.mode === GITLINK,
    );
    if (nested.length > 0) yield* checkModulesStaged(repo);
    if (!force) yield* checkNothingIsLost(repo, paths, cached);
    const blocked = cached
      ? undefined
      : paths.find((path) => !nested.includes(path) && nodeAt(repo, path)?.type === 'directory');
    if (blocked) throw fatal(`git rm: '${blocked}': Is a directory`);
    if (!quiet) repo.print(lines(paths, (path) => `rm '${path}'`));
    if (dryRun) return;
    if (cached) return resetIndex(repo, new Map(), spec.matches);
    repo.index.checkUncontested();
    yield* removeSubmodules(repo, nested);
    yield* overwrite(repo, paths, new Map());
  },
});
