import { SystemError } from '../../../fs/errors.ts';
import { ancestorsOf } from '../../../fs/paths.ts';
import type { OptionValues, Task } from '../../../kernel/index.ts';
import { failure, fatal, GitError } from '../errors.ts';
import { checkExclusive, PATHSPEC_FILE_OPTIONS, pathsGiven } from '../options.ts';
import type { Repository } from '../repository.ts';
import { FILE, GITLINK, isRegular, PROGRAM, sameEntry } from '../store/entries.ts';
import { NO_OID } from '../store/objects.ts';
import { DRY_RUN, defineSubcommand } from '../subcommand.ts';
import { blocksAt, isBeyondLink, keep, nodeAt, possiblyChanged, readWorking, workingSnapshot } from '../work/files.ts';
import { Ignores } from '../work/ignores.ts';
import { checkLineEndsKept } from '../work/line-ends.ts';
import { Pathspec } from '../work/pathspec.ts';
import { findStrays } from '../work/untracked.ts';

const OPTIONS = {
  all: { short: 'A', help: 'without paths, stage everything' },
  update: { short: 'u', help: 'stage tracked files only' },
  ignoreRemoval: { long: ['ignore-removal', 'no-all'], help: 'stage no deletions' },
  force: { short: 'f', help: 'stage ignored files too' },
  intentToAdd: { short: 'N', help: 'track new files without their content' },
  chmod: { value: 'MODE', choices: ['+x', '-x'], help: 'set the mode in the index' },
  renormalize: { help: 'convert the line ends of tracked files anew' },
  refresh: { help: 'stage nothing, and only note which files are unchanged' },
  ignoreErrors: { help: 'go on after a file that cannot be staged' },
  ignoreMissing: { help: 'with -n, check paths that do not exist too' },
  noWarnEmbeddedRepo: { help: 'say nothing about a repository inside this one' },
  ...PATHSPEC_FILE_OPTIONS,
  dryRun: DRY_RUN,
  verbose: { short: 'v', help: 'name each file' },
} as const;

type Options = OptionValues<typeof OPTIONS>;

/** Checks that each pattern names something. Gives the ignored paths that were named. */
function checkPatterns(
  repo: Repository,
  spec: Pathspec,
  known: readonly string[],
  ignores: Ignores,
  options: Options,
): string[] {
  const refused = new Set<string>();
  const unmatched = new Set(spec.unmatchedPatterns(known));
  for (const pattern of spec.included) {
    const { typed, path } = pattern;
    const nested = ancestorsOf(path).find((above) => repo.index.entries.get(above)?.mode === GITLINK);
    if (nested) throw fatal(`Pathspec '${typed}' is in submodule '${nested}'`);
    if (isBeyondLink(repo, path)) throw fatal(`pathspec '${typed}' is beyond a symbolic link`);
    if (path === '' || !unmatched.has(pattern)) continue;
    const node = nodeAt(repo, path);
    if (options.refresh || (!node && !options.ignoreMissing))
      throw fatal(`pathspec '${typed}' did not match any files`);
    const rule = ignores.explain(path, node?.type === 'directory');
    if (rule && !rule.negated && !options.update) refused.add(rule.path);
  }
  return [...refused].sort();
}

function warnOfEmbedded(repo: Repository, path: string): void {
  repo.tell(`warning: adding embedded git repository: ${path}`);
  repo.advise(
    'addEmbeddedRepo',
    `Clones of this repository will not hold its files. To make it a submodule, use:\n\n\tgit submodule add <url> ${path}`,
  );
}

function* stagePath(repo: Repository, path: string, options: Options): Task {
  const { index } = repo;
  const old = index.entries.get(path);
  if (old && options.renormalize) index.delete(path);
  const entry = yield* readWorking(repo, path);
  if (!entry && old && options.ignoreRemoval) return;
  if (entry && entry === index.entries.get(path) && !entry.intended && !options.renormalize) return;
  if (!entry && !old && !index.has(path)) throw failure(`'${path}/' does not have a commit checked out`);
  if (entry?.mode === GITLINK && !old && !options.noWarnEmbeddedRepo) warnOfEmbedded(repo, path);
  if (entry?.blocks && isRegular(entry) && !options.renormalize)
    yield* checkLineEndsKept(repo, path, blocksAt(repo, path), entry.blocks);
  if ((options.verbose || options.dryRun) && !sameEntry(entry, old))
    repo.print(`${entry ? 'add' : 'remove'} '${path}'\n`);
  if (options.dryRun || (options.intentToAdd && entry && old)) return;
  if (!entry) index.delete(path);
  else
    index.set(
      path,
      yield* keep(repo, options.intentToAdd ? { mode: entry.mode, oid: NO_OID, blocks: [], intended: true } : entry),
    );
}

/** Stages some paths, and tells whether all could be staged. */
function* stagePaths(repo: Repository, paths: readonly string[], options: Options): Task<boolean> {
  let isComplete = true;
  for (const path of paths) {
    try {
      yield* stagePath(repo, path, options);
    } catch (error) {
      const reason =
        error instanceof SystemError
          ? failure(`open("${path}"): ${error.message}\nerror: unable to index file '${path}'`)
          : error;
      if (!(reason instanceof GitError) || reason.status === 128) throw reason;
      repo.tell(reason.message);
      if (!options.ignoreErrors) throw fatal('adding files failed');
      isComplete = false;
    }
    if (repo.proc.due(4)) yield;
  }
  return isComplete;
}

/** Carries out `--chmod`, and tells whether each path could take the mode. */
function setModes(repo: Repository, spec: Pathspec, chmod: '+x' | '-x'): boolean {
  const chosen = [...repo.index.entries].filter(([path]) => spec.matches(path));
  for (const [path, entry] of chosen) {
    if (isRegular(entry)) repo.index.set(path, { ...entry, mode: chmod === '+x' ? PROGRAM : FILE });
    else repo.tell(`error: cannot chmod ${chmod} '${path}'`);
  }
  return chosen.every(([, entry]) => isRegular(entry));
}

function reportIgnored(repo: Repository, paths: readonly string[]): void {
  repo.tell(`The following paths are ignored by one of your .gitignore files:\n${paths.join('\n')}`);
  repo.advise(
    'addIgnoredFile',
    'Use -f if you really want to add them.\nTurn this message off by running\n"git config advice.addIgnoredFile false"',
  );
}

/** The tracked and the new paths that the patterns name, and whether a pattern named an ignored path. */
function* choosePaths(
  repo: Repository,
  spec: Pathspec,
  options: Options,
): Task<{ tracked: string[]; fresh: string[]; namesIgnored: boolean }> {
  const ignores = new Ignores(repo, [], !options.force);
  const onlyTracked = options.update || options.renormalize || options.refresh;
  const untracked = onlyTracked ? [] : (yield* findStrays(repo, spec, { ignores })).untracked;
  const fresh = untracked.map((path) => path.replace(/\/$/, ''));
  const ignored = checkPatterns(repo, spec, [...repo.index.paths(), ...fresh], ignores, options);
  if (ignored.length > 0) reportIgnored(repo, ignored);
  return {
    tracked: repo.index.paths().filter(spec.matches),
    fresh: fresh.filter(spec.matches),
    namesIgnored: ignored.length > 0,
  };
}

/** Changes the index in memory, and tells whether all that was asked for could be done. */
function* updateIndex(repo: Repository, operands: readonly string[], options: Options): Task<boolean> {
  const spec = new Pathspec(repo, operands);
  const { tracked, fresh, namesIgnored } = yield* choosePaths(repo, spec, options);
  const changed = options.renormalize ? tracked : yield* possiblyChanged(repo, tracked);
  let isComplete = true;
  if (options.refresh) yield* workingSnapshot(repo, changed);
  else isComplete = yield* stagePaths(repo, [...changed, ...fresh], options);
  if (options.chmod && operands.length > 0 && !setModes(repo, spec, options.chmod)) isComplete = false;
  return isComplete && !namesIgnored;
}

const DEFINITION = {
  summary: 'Stage changes for the next commit.',
  usage: '[PATH]...',
  options: OPTIONS,
  defaults: { ignoreErrors: ['add.ignoreErrors', 'add.ignore-errors'] },
  missing: ['-p', '-i', '-e', '--sparse'],
  *run(repo: Repository, options: Options, typed: string[]): Task<number> {
    const { all, update, dryRun } = options;
    const operands = yield* pathsGiven(repo, options, typed);
    checkExclusive({ '-A': all, '-u': update });
    if (options.ignoreMissing && !dryRun) throw fatal("the option '--ignore-missing' requires '--dry-run'");
    if (operands.length === 0 && !all && !update) {
      repo.tell('Nothing specified, nothing added.');
      repo.advise('addEmptyPathspec', "Maybe you wanted to say 'git add .'?");
      return 0;
    }
    const isComplete = yield* updateIndex(repo, operands, options);
    if (!dryRun) repo.index.save();
    return isComplete ? 0 : 1;
  },
} as const;

export const add = defineSubcommand({ name: 'add', ...DEFINITION });
export const stageAsAdd = defineSubcommand({ name: 'stage', ...DEFINITION, summary: 'The same as add.' });
