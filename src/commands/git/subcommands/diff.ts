import { baseName, isWithin, joinPath, resolvePath } from '../../../fs/paths.ts';
import type { OptionValues } from '../../../kernel/index.ts';
import { call, type Task, UsageError } from '../../../kernel/index.ts';
import { sortTexts } from '../../../text/characters.ts';
import { formatCombined } from '../diff/combined.ts';
import { byPath, compare, compareTrees, type Delta, deltaOf } from '../diff/deltas.ts';
import type { DiffSettings } from '../diff/options.ts';
import { DIFF_DEFAULTS, DIFF_OPTIONS, normalizerOf, wantsOutput, wantsPatch, withLinePrefix } from '../diff/options.ts';
import { formatDeltas, refine } from '../diff/report.ts';
import { failure, fatal } from '../errors.ts';
import { findRange, requireObject, splitOperands, type Tip } from '../history/revisions.ts';
import type { Repository } from '../repository.ts';
import { FILE, type GitEntry, PROGRAM, sameEntry } from '../store/entries.ts';
import { hashObject } from '../store/objects.ts';
import { snapshotOf } from '../store/trees.ts';
import { defineSubcommand } from '../subcommand.ts';
import { readWorking, workingSnapshot } from '../work/files.ts';
import { Pathspec } from '../work/pathspec.ts';
import { stagedChanges, unmergedDeltas, unstagedChanges, withDirt } from '../work/status.ts';

function* readOutside(repo: Repository, path: string): Task<GitEntry> {
  const blocks = [yield* (yield* repo.proc.open(path)).readAll()];
  return {
    mode: (repo.fs.find(path)?.mode ?? 0) & 0o100 ? PROGRAM : FILE,
    oid: yield* hashObject(repo.proc, 'blob', blocks),
    blocks,
  };
}

/** Compares two files or directories, whether or not git knows them. */
function* compareOutside(repo: Repository, a: string | undefined, b: string | undefined): Task<Delta[]> {
  const { fs } = repo;
  const [left, right] = [a, b].map((path) => (path === '/dev/null' ? undefined : path));
  const [leftNames, rightNames] = [left, right].map((path) =>
    path && fs.isDirectory(path) ? fs.readdir(path) : undefined,
  );
  if (leftNames || rightNames) {
    if (left && right && !(leftNames && rightNames))
      return yield* call(
        leftNames
          ? compareOutside(repo, joinPath(left, baseName(right)), right)
          : compareOutside(repo, left, joinPath(right, baseName(left))),
      );
    const deltas: Delta[] = [];
    for (const name of sortTexts([...new Set([...(leftNames ?? []), ...(rightNames ?? [])])])) {
      const [x, y] = [left, right].map((path) =>
        path && fs.find(joinPath(path, name)) ? joinPath(path, name) : undefined,
      );
      deltas.push(...(yield* call(compareOutside(repo, x, y))));
    }
    return deltas;
  }
  const [before, after] = [
    left ? yield* readOutside(repo, left) : undefined,
    right ? yield* readOutside(repo, right) : undefined,
  ];
  return sameEntry(before, after) ? [] : [deltaOf(right ?? left ?? '', before, after, left ?? right)];
}

function* compareRevisions(
  repo: Repository,
  tips: Tip[],
  cached: boolean,
  { matches, included }: Pathspec,
  ignoreSubmodules: string | undefined,
): Task<Delta[]> {
  const { objects, index } = repo;
  if (tips.length > 1) {
    const ends = [tips[0], tips[tips.length - 1]];
    if (tips[0].left) throw fatal(`${tips[0].name}...${ends[1].name}: no merge base`);
    if (ends[1].excluded) ends.reverse();
    if (ends.every(({ oid }) => objects.peel(oid, 'tree')))
      return yield* compareTrees(objects, ends[0].oid, ends[1].oid, matches);
    const [oldPath, path] = ends.map(({ name }) => name.replace(/^.*?:(\d:)?/, ''));
    return ends[0].oid === ends[1].oid
      ? []
      : [deltaOf(path, { mode: FILE, oid: ends[0].oid }, { mode: FILE, oid: ends[1].oid }, oldPath)];
  }
  if (repo.isBare) throw fatal('this operation must be run in a work tree');
  if (tips[0] && objects.typeOf(tips[0].oid) === 'blob' && included.length === 1) {
    const [{ path }] = included;
    const present = yield* readWorking(repo, path);
    const old = { mode: present?.mode ?? FILE, oid: tips[0].oid };
    return sameEntry(old, present) ? [] : [deltaOf(path, old, present, tips[0].name.replace(/^.*?:(\d:)?/, ''))];
  }
  const tree = tips[0] && (yield* requireObject(repo, tips[0].oid, 'tree'));
  if (tree && !cached)
    return compare(
      yield* snapshotOf(objects, tree),
      yield* withDirt(repo, yield* workingSnapshot(repo, index.paths().filter(matches)), ignoreSubmodules),
      matches,
    );
  const unmerged = unmergedDeltas(repo).filter(({ path }) => matches(path));
  return [
    ...unmerged,
    ...(cached ? yield* stagedChanges(repo, tree, matches) : yield* unstagedChanges(repo, matches, ignoreSubmodules)),
  ].sort(byPath);
}

/** Prints the conflicts that have two sides as combined patches, or sets the work tree against one stage. */
function* expandConflicts(repo: Repository, deltas: Delta[], combines: boolean, stage: number): Task<Delta[]> {
  const rest: Delta[] = [];
  for (const delta of deltas) {
    const stages = repo.index.conflicts.get(delta.path) ?? [];
    const [old, [, ours, theirs]] = [stages[stage], stages];
    const present = old && (yield* readWorking(repo, delta.path));
    if (ours && theirs && combines) repo.print(yield* formatCombined(repo, delta.path, [ours, theirs], present));
    else rest.push(delta, ...(sameEntry(old, present) ? [] : [deltaOf(delta.path, old, present)]));
  }
  return rest;
}

const OPTIONS = {
  cached: { long: ['cached', 'staged'], help: 'compare the index with a commit' },
  output: { value: 'FILE', help: 'write to FILE' },
  base: { short: '1', group: 'stage', help: "compare conflicts with the ancestor's version" },
  ours: { short: '2', group: 'stage', help: 'compare conflicts with our version' },
  theirs: { short: '3', group: 'stage', help: 'compare conflicts with their version' },
  mergeBase: { help: 'start from the common ancestor' },
  noIndex: { help: 'compare two paths outside of git' },
  exitCode: { help: 'end with 1 where there are changes' },
  quiet: { help: 'as --exit-code, and print nothing' },
  ...DIFF_OPTIONS,
} as const;

export function* runDiff(
  repo: Repository,
  options: DiffSettings & Partial<OptionValues<typeof OPTIONS>>,
  operands: string[],
  dashes: number | undefined,
): Task<number> {
  const leaves =
    operands.length === 2 &&
    operands.some((path) => repo.fs.find(path) && !isWithin(repo.root, resolvePath(repo.fs.getcwd(), path)));
  const outside = options.noIndex || !repo.exists || leaves;
  const settings = {
    ...options,
    patch: options.patch || !wantsOutput(options),
    noPatch: options.noPatch || !!options.quiet,
  };
  let deltas: Delta[];
  let oldTree: string | undefined;
  if (outside) {
    if (operands.length !== 2)
      throw new UsageError(
        `${repo.exists ? '' : 'Not a git repository. '}Use --no-index with two paths to compare them`,
      );
    const absent = operands.find((path) => path !== '-' && !repo.fs.find(path));
    if (absent) throw failure(`Could not access '${absent}'`);
    deltas = yield* compareOutside(repo, operands[0], operands[1]);
  } else {
    const { groups, paths } = yield* splitOperands(repo, operands, dashes);
    const tips = groups.flat();
    if (groups.length > 2) throw new UsageError('too many revisions');
    if (options.mergeBase)
      tips.splice(0, 1, ...((yield* findRange(repo, `${tips[0]?.oid}...${tips[1]?.oid ?? ''}`)) ?? []).slice(0, 1));
    deltas = yield* compareRevisions(repo, tips, !!options.cached, new Pathspec(repo, paths), options.ignoreSubmodules);
    if (tips[0]) oldTree = repo.objects.peel(tips[0].oid, 'tree');
    else if (options.cached) oldTree = repo.head;
    const letters = tips.length > 1 ? '' : (tips[0] || options.cached ? 'c' : 'i') + (options.cached ? 'i' : 'w');
    if (letters && repo.config.flag('diff.mnemonicPrefix'))
      Object.assign(settings, {
        srcPrefix: settings.srcPrefix ?? `${letters[0]}/`,
        dstPrefix: settings.dstPrefix ?? `${letters[1]}/`,
      });
    const stage = [options.base, options.ours, options.theirs].indexOf(true);
    const combines = stage < 0 && wantsPatch(settings) && !settings.noPatch && !settings.diffFilter;
    if (tips.length === 0 && !options.cached)
      deltas = yield* expandConflicts(repo, deltas, combines, stage < 0 ? 1 : stage);
  }
  deltas = yield* refine(repo, deltas, settings, oldTree);
  if (settings.reversed)
    Object.assign(settings, { srcPrefix: settings.dstPrefix ?? 'b/', dstPrefix: settings.srcPrefix ?? 'a/' });
  return yield* reportDeltas(repo, deltas, { ...settings, exitCode: settings.exitCode || outside });
}

/** Prints deltas, and gives the status that `--check`, `--exit-code` and `--quiet` ask for. */
export function* reportDeltas(
  repo: Repository,
  deltas: readonly Delta[],
  settings: DiffSettings & Partial<OptionValues<typeof OPTIONS>>,
): Task<number> {
  const text = withLinePrefix(
    yield* formatDeltas(repo, deltas, { ...settings, noPatch: settings.noPatch || !!settings.quiet }),
    settings,
  );
  if (settings.output) repo.fs.writeFile(settings.output, text);
  else repo.print(text);
  const faults = settings.check && text ? 2 : 0;
  if (!settings.exitCode && !settings.quiet) return faults;
  const lenient = normalizerOf(settings) || settings.ignoreBlankLines || settings.ignoreMatchingLines.length > 0;
  return (
    faults +
    Number(
      lenient
        ? (yield* formatDeltas(repo, deltas, {
            ...settings,
            noPatch: false,
            nameOnly: false,
            nameStatus: false,
            check: false,
            patch: true,
          })) !== ''
        : deltas.length > 0,
    )
  );
}

export const diff = defineSubcommand({
  name: 'diff',
  summary: 'Show changes between commits, the index and files.',
  usage: '[COMMIT [COMMIT]] [--] [PATH]...',
  needs: 'nothing',
  exactNames: true,
  options: OPTIONS,
  defaults: DIFF_DEFAULTS,
  deviations: ['--color-moved is accepted without a mode, but moved lines get no colours of their own.'],
  missing: ['--dirstat', '--submodule', '-B'],
  run: (repo, options, operands, { dashes, isOff }) =>
    runDiff(repo, { ...options, extDiff: !isOff('extDiff') }, operands, dashes),
});
