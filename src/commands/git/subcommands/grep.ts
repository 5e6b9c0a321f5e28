import { loadPattern } from '../../../kernel/command/pattern.ts';
import type { OptionValues, Task } from '../../../kernel/index.ts';
import { call, readText } from '../../../kernel/index.ts';
import { sortTexts } from '../../../text/characters.ts';
import { splitLines } from '../../../text/lines.ts';
import { driverOf } from '../diff/headings.ts';
import { convertToText } from '../diff/patch.ts';
import { fatal } from '../errors.ts';
import type { Tip } from '../history/revisions.ts';
import { splitOperands } from '../history/revisions.ts';
import { DIALECT_OPTIONS, dialectOf } from '../history/walk-options.ts';
import { checkExclusive } from '../options.ts';
import { Repository } from '../repository.ts';
import type { GrepToken } from '../search/expression.ts';
import { parseAlternatives } from '../search/expression.ts';
import { GrepReport, REPORT_OPTIONS } from '../search/report.ts';
import { contentOf } from '../store/contents.ts';
import { FILE, GITLINK, isRegular, pathsOf } from '../store/entries.ts';
import type { IndexEntry } from '../store/index-format.ts';
import { NO_OID } from '../store/objects.ts';
import { snapshotOf } from '../store/trees.ts';
import { COLOR_OPTIONS, defineSubcommand, integer, QUIET } from '../subcommand.ts';
import { blocksAt, nodeAt } from '../work/files.ts';
import { Ignores } from '../work/ignores.ts';
import { nestedAt } from '../work/nested.ts';
import { Pathspec } from '../work/pathspec.ts';
import { findStrays } from '../work/untracked.ts';

const OPTIONS = {
  pattern: { short: 'e', long: false, value: 'PATTERN', repeats: true, help: 'search for PATTERN' },
  patternFile: { short: 'f', long: false, value: 'FILE', repeats: true, help: 'search for the patterns in FILE' },
  and: { help: 'need the patterns on both sides to match' },
  or: { help: 'need one of them, as by default' },
  not: { help: 'need the next pattern not to match' },
  open: { long: '(', help: 'start a group; written as (' },
  close: { long: ')', help: 'end a group; written as )' },
  ...DIALECT_OPTIONS,
  ignoreCase: { short: 'i', help: 'match in any case' },
  wordRegexp: { short: 'w', help: 'match whole words' },
  ...REPORT_OPTIONS,
  cached: { help: 'search the index' },
  untracked: { help: 'search untracked files too' },
  noIndex: { help: 'search all files here, whether or not git knows them' },
  excludeStandard: { help: 'skip ignored files' },
  recurseSubmodules: { help: 'search submodules too' },
  textconv: { help: "convert files with their driver's textconv" },
  recursive: { short: 'r', group: 'depth', help: 'enter directories, as by default' },
  maxDepth: { value: 'N', parse: integer, group: 'depth', help: 'enter N levels of directories' },
  fullName: { help: 'name files from the top' },
  threads: { value: 'N', parse: integer, help: 'accepted: there is one thread' },
  ...COLOR_OPTIONS,
  quiet: QUIET,
} as const;

type Options = OptionValues<typeof OPTIONS>;

const OPERATORS: Partial<Record<string, GrepToken>> = { and: 'and', or: 'or', not: 'not', open: '(', close: ')' };

function* tokensOf(
  repo: Repository,
  options: Options,
  given: readonly { key: string; value: unknown }[],
): Task<GrepToken[]> {
  const settings = {
    dialect: dialectOf(repo, options),
    ignoreCase: options.ignoreCase,
    whole: options.wordRegexp ? ('word' as const) : undefined,
    multiline: true,
    lenient: true,
  };
  const tokens: GrepToken[] = [];
  for (const { key, value } of given) {
    const operator = OPERATORS[key];
    if (operator) tokens.push(operator);
    let sources: string[] = [];
    if (key === 'pattern') sources = String(value).split('\n');
    if (key === 'patternFile') sources = splitLines(yield* readText(repo.proc, String(value))).filter(Boolean);
    for (const source of sources) {
      const leaps = settings.dialect !== 'perl' && !/\\[`']/.test(source);
      tokens.push({ regex: yield* loadPattern(repo.proc, source, settings), leaps });
    }
  }
  return tokens;
}

interface Haystack {
  readonly path: string;
  read(): Task<Uint8Array>;
}

/** The files of a revision, or without one those of the index or the work tree. `top` goes before each path. */
function* haystacksOf(
  repo: Repository,
  oid: string | undefined,
  strays: readonly string[],
  options: Options,
  top = '',
): Task<Haystack[]> {
  const { index, objects } = repo;
  let stored: ReadonlyMap<string, IndexEntry> = new Map();
  if (oid) stored = yield* snapshotOf(objects, oid);
  else if (!options.noIndex) stored = index.entries;
  const found: Haystack[] = [];
  for (const path of oid || options.cached
    ? pathsOf(stored)
    : sortTexts([...(options.noIndex ? [] : index.paths()), ...strays])) {
    const entry: IndexEntry | undefined = stored.get(path);
    const nested = entry?.mode === GITLINK && options.recurseSubmodules && nestedAt(repo, path);
    if (nested) found.push(...(yield* call(haystacksOf(nested, oid && entry.oid, [], options, `${top}${path}/`))));
    const isStored = oid || options.cached || entry?.blind;
    if (isStored ? !entry || !isRegular(entry) || entry.intended : nodeAt(repo, path)?.type !== 'file') continue;
    found.push({
      path: top + path,
      read: () => contentOf(objects, isStored ? entry : { mode: FILE, oid: NO_OID, blocks: blocksAt(repo, path) }),
    });
  }
  return found;
}

function isShallowEnough(path: string, { included }: Pathspec, maxDepth = -1): boolean {
  const depthBelow = (top: string): number => path.slice((top && top.length + 1) || 0).split('/').length - 1;
  return (
    maxDepth < 0 ||
    included.some((one) => one.matches(path) && (one.stem !== one.path || depthBelow(one.path) <= maxDepth))
  );
}

/** Splits the operands that follow the pattern. `dashes` counts from before an unnamed pattern was taken off them. */
function* revisionsAndPaths(
  repo: Repository,
  operands: string[],
  dashes: number | undefined,
  isNamed: boolean,
  options: Options,
): Task<{ tips: Tip[]; paths: string[] }> {
  const { noIndex } = options;
  const late = !isNamed && dashes === 0 && operands.includes('--') ? operands.indexOf('--') : undefined;
  // A `--` before the pattern only ends the options, so a second one may follow it.
  const shiftedDashes = dashes ? dashes - 1 : undefined;
  const cut = late ?? (isNamed ? dashes : shiftedDashes);
  if (noIndex && cut) throw fatal('--no-index cannot be used with revs');
  const absent = noIndex && cut === undefined && operands.find((path) => !repo.fs.find(path) && !/[*?[]/.test(path));
  if (absent) throw fatal(`${absent}: no such path in the working tree.`);
  const { groups, paths } = yield* splitOperands(
    repo,
    late === undefined ? operands : operands.toSpliced(late, 1),
    noIndex ? 0 : cut,
  );
  if (groups.length > 0 && (options.cached || options.untracked))
    throw fatal('--cached and --untracked cannot be used with revs');
  if (groups.length === 0 && repo.isBare) throw fatal('this operation must be run in a work tree');
  return { tips: groups.flat(), paths };
}

/** The files to search in one revision, or without one in the index or the work tree, each with its name in the output. */
function* filesToSearch(
  repo: Repository,
  tip: Tip | undefined,
  spec: Pathspec,
  strays: readonly string[],
  options: Options,
): Task<{ file: Haystack; name: string }[]> {
  if (tip && repo.objects.typeOf(tip.oid) === 'blob')
    return [{ file: { path: '', read: () => repo.objects.body(tip.oid, 'blob') }, name: tip.name }];
  const lead = tip ? `${tip.name}:` : '';
  return (yield* haystacksOf(repo, tip?.oid, strays, options))
    .filter(({ path }) => spec.matches(path) && isShallowEnough(path, spec, options.maxDepth))
    .map((file) => {
      const path = options.fullName ? file.path : repo.relative(file.path);
      return { file, name: lead + (options.nul ? path : repo.quote(path)) };
    });
}

export const grep = defineSubcommand({
  name: 'grep',
  summary: 'Search tracked files.',
  usage: 'PATTERN [COMMIT]... [--] [PATH]...',
  needs: 'nothing',
  numberOption: 'context',
  options: OPTIONS,
  defaults: {
    lineNumber: 'grep.lineNumber',
    column: 'grep.column',
    fullName: 'grep.fullName',
    recurseSubmodules: 'submodule.recurse',
  },
  rewrite: (args) => args.map((arg, at) => ((arg === '(' || arg === ')') && args[at - 1] !== '-e' ? `--${arg}` : arg)),
  missing: ['-O'],
  *run(outer, typed, operands, { given, dashes, isOff }) {
    const noIndex = typed.noIndex || (!outer.exists && outer.config.flag('grep.fallbackToNoIndex'));
    const options = { ...typed, noIndex, maxDepth: isOff('recursive') ? 0 : typed.maxDepth };
    if (!noIndex) outer.checkExists();
    checkExclusive({ '--no-index': noIndex, '--untracked': options.untracked, '--cached': options.cached });
    const repo = noIndex ? new Repository(outer.proc, undefined, outer.fs.getcwd()) : outer;
    const isNamed = options.pattern.length + options.patternFile.length > 0;
    if (!isNamed && operands.length === 0) throw fatal('no pattern given');
    const tokens = yield* tokensOf(
      repo,
      options,
      isNamed ? given : [...given, { key: 'pattern', value: operands.shift() }],
    );
    const { tips, paths } = yield* revisionsAndPaths(repo, operands, dashes, isNamed, options);
    const spec = Pathspec.orHere(repo, paths);
    const ignores = new Ignores(repo, [], options.excludeStandard || (!noIndex && !isOff('excludeStandard')));
    const strays =
      options.untracked || noIndex
        ? (yield* findStrays(repo, spec, { ignores, entersRepositories: noIndex })).untracked
        : [];
    const report = new GrepReport(repo, parseAlternatives(tokens), options, repo.painter('grep', options));
    let found = false;
    for (const tip of tips.length > 0 ? tips : [undefined]) {
      for (const { file, name } of yield* filesToSearch(repo, tip, spec, strays, options)) {
        const converter = options.textconv && repo.config.get(`diff.${driverOf(repo, file.path)}.textconv`);
        const bytes = yield* file.read();
        const text = yield* report.forFile(
          file.path,
          name,
          converter ? yield* convertToText(repo, converter, bytes) : bytes,
        );
        if (text && options.quiet) return 0;
        found ||= text !== '';
        repo.print(text);
        if (repo.proc.due(4)) yield;
      }
    }
    return found ? 0 : 1;
  },
});
