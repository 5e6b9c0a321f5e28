import { asSystemError } from '../../fs/errors.ts';
import { type Visit, walk } from '../../fs/walk.ts';
import { prepareForLines } from '../../kernel/command/regex.ts';
import {
  CommandError,
  defineCommand,
  type GivenOption,
  Input,
  type Outcome,
  type Process,
  type Task,
  UsageError,
  withContents,
} from '../../kernel/index.ts';
import { sortTexts } from '../../text/characters.ts';
import { decode } from '../../text/codec.ts';
import type { Match } from '../../text/regex/index.ts';
import { readThrough } from '../shared/compression/filter.ts';
import { BZIP2, suffixOf, XZ, ZSTD } from '../shared/compression/formats.ts';
import { readLinesOf } from '../shared/pattern-files.ts';
import { type FoundLine, LineSearch, type SearchQuery } from '../shared/search.ts';
import { SearchFilter } from './filter.ts';
import { JsonReport } from './json.ts';
import { options, type RipgrepFlags } from './options.ts';
import { RipgrepPrinter, showsLines } from './printer.ts';
import { createQuery, findSpans } from './query.ts';
import { type SearchReport, SearchTotals } from './report.ts';
import { defineTypes } from './types.ts';

/** About what a match takes while its line is printed. */
const MATCH_BYTES = 320;
const TROUBLE = 2;
const ERROR_NUMBERS = new Map(Object.entries({ ENOENT: 2, EACCES: 13, ENOTDIR: 20, EISDIR: 21, ELOOP: 40 }));
const TIMES = { modified: 'mtimeMs', accessed: 'atimeMs', created: 'birthtimeMs' } as const;

/** A file to search. One that the user named is searched even if it is binary. */
interface SearchTarget {
  readonly path: string;
  readonly isNamed: boolean;
}

export const rg = defineCommand({
  name: 'rg',
  summary: 'Search a tree for a pattern, skipping ignored, hidden and binary files.',
  usage: '[OPTION]... PATTERN [PATH]...',
  options,
  notes:
    'Without a path it searches standard input where that is a pipe or a file, and otherwise the working directory.',
  missing: [
    '--colors',
    '--debug',
    '-E',
    '--no-unicode',
    '--no-pcre2-unicode',
    '--pcre2-version',
    '--pre',
    '--pre-glob',
  ],
  failureStatus: TROUBLE,
  *run(proc, flags, operands, given) {
    try {
      return yield* searchAll(proc, flags, operands, given);
    } catch (error) {
      if (!(error instanceof CommandError) || error instanceof UsageError) throw error;
      // ripgrep does not put its name before a message.
      proc.printError(`${error.message}\n`);
      return TROUBLE;
    }
  },
});

function* searchAll(
  proc: Process,
  flags: RipgrepFlags,
  operands: string[],
  given: GivenOption<typeof options>[],
): Task<Outcome> {
  const started = performance.now();
  if (flags.typeList) {
    const rows = Array.from(defineTypes(flags), ([name, globs]) => `${name}: ${sortTexts(globs).join(', ')}\n`);
    return proc.stdout.print(sortTexts(rows).join(''));
  }
  let patterns = flags.regexp;
  for (const path of flags.file) patterns = patterns.concat(yield* readLinesOf(proc, path));
  if (!flags.files && flags.regexp.length + flags.file.length === 0) {
    if (operands.length === 0) throw new UsageError('no pattern given');
    patterns = operands.splice(0, 1);
  }
  const query = yield* createQuery(proc, flags, patterns);
  const stdinType = proc.fds.find(0)?.inode.type;
  const readsStdin = !flags.files && !flags.file.includes('-') && (stdinType === 'file' || stdinType === 'fifo');
  const paths = operands.length === 0 && readsStdin ? ['-'] : operands;
  const named = paths.length !== 1 || proc.fs.isDirectory(paths[0]);
  const printer = new RipgrepPrinter(proc, flags, query, { named, onlyStdin: !named && paths[0] === '-' });
  const report = flags.json ? new JsonReport(proc) : printer;
  const targets = yield* findTargets(
    proc,
    flags,
    yield* withContents(proc, () => new SearchFilter(proc, flags, given)),
    paths,
  );
  const countsMatches = printer.needsMatches || flags.json || flags.stats || flags.countMatches || flags.multiline;
  const totals = new SearchTotals();
  const succeeded = (): boolean =>
    flags.filesWithoutMatch ? totals.searches > totals.searchesWithMatch : totals.searchesWithMatch > 0;

  for (const target of targets) {
    if (flags.files) {
      printer.begin(target.path, totals);
      if (!flags.quiet) printer.printName();
    } else totals.add(yield* searchFile(proc, flags, query, report, target, countsMatches));
    if (flags.quiet && !flags.stats && succeeded()) return 0;
    if (proc.due()) yield;
  }
  if (flags.files) return proc.failed ? TROUBLE : Number(targets.length === 0);
  if (paths.length === 0 && targets.length === 0)
    throw new CommandError('No files were searched: the filters left none.');
  report.finish(totals, performance.now() - started);
  return proc.failed ? TROUBLE : Number(!succeeded());
}

function reportUnreadable(proc: Process, flags: RipgrepFlags, path: string, error: unknown): void {
  const { message, code } = asSystemError(error);
  const number = ERROR_NUMBERS.get(code);
  if (!flags.noMessages) proc.printError(`${path}: ${message}${number ? ` (os error ${number})` : ''}\n`);
  proc.failed = true;
}

function* findTargets(
  proc: Process,
  flags: RipgrepFlags,
  filter: SearchFilter,
  paths: readonly string[],
): Task<SearchTarget[]> {
  const targets: SearchTarget[] = [];
  const shown = (path: string): string => (paths.length === 0 ? path.slice('./'.length) : path);
  const onError = (path: string, error: unknown): void => reportUnreadable(proc, flags, shown(path), error);
  for (const root of paths.length > 0 ? paths : ['.']) {
    const files: Visit[] = [];
    if (root === '-') targets.push({ path: root, isNamed: true });
    for (const visit of root === '-'
      ? []
      : walk(proc.fs, root, { follow: flags.follow ? 'all' : 'operands', onError })) {
      if (visit.leaving) continue;
      const wanted =
        visit.inode.type === 'directory' ? yield* withContents(proc, () => filter.wants(visit)) : filter.wants(visit);
      if (visit.inode.type === 'directory') visit.skip = !wanted || visit.depth >= flags.maxDepth;
      else if (wanted) files.push(visit);
      if (proc.due()) yield;
    }
    const order = flags.sort ?? flags.sortr ?? 'none';
    if (order !== 'none' && order !== 'path') files.sort((a, b) => a.inode[TIMES[order]] - b.inode[TIMES[order]]);
    if (flags.sortr) files.reverse();
    for (const { path, depth } of files) targets.push({ path: shown(path), isNamed: depth === 0 });
  }
  return targets;
}

/** Finds all matches in a line, adds them to the totals, and shows the line with them. */
function* showWithMatches(
  proc: Process,
  flags: RipgrepFlags,
  { regex }: SearchQuery,
  line: FoundLine,
  totals: SearchTotals,
  show: (line: FoundLine, matches: Match[]) => Task | undefined,
): Task {
  const matches: Match[] = [];
  const text = flags.multiline && line.terminated ? `${line.text}\n` : line.text;
  for (let match = regex.exec(text); match; match = regex.next(text, match)) {
    proc.reserve(MATCH_BYTES);
    matches.push(match);
    if (proc.due()) yield;
  }
  if (line.selected) totals.matches += matches.length;
  const showing = show(line, matches);
  if (showing) yield* showing;
  proc.reserve(-MATCH_BYTES * matches.length);
}

function* searchFile(
  proc: Process,
  flags: RipgrepFlags,
  query: SearchQuery,
  report: SearchReport,
  target: SearchTarget,
  countsMatches: boolean,
): Task<SearchTotals> {
  const started = performance.now();
  const totals = new SearchTotals();
  const skipsBinary = !target.isNamed && !flags.binary && flags.unrestricted < 3;
  let binaryAt: number | undefined;
  const show = (line: FoundLine, matches: Match[]): Task | undefined =>
    binaryAt === undefined || flags.json ? report.line(line, matches) : undefined;
  const search = new LineSearch(proc, query, (line) =>
    countsMatches && line.selected !== query.invert
      ? showWithMatches(proc, flags, query, line, totals, show)
      : show(line, []),
  );
  let input: Input | undefined;
  try {
    input = yield* proc.open(target.path);
    // Searching the file that the output goes to would never end.
    if (!target.isNamed && input.file.inode === proc.stdout.file.inode) return totals;
    const program = flags.searchZip && decompressorOf(target.path);
    const filter = program ? readThrough(proc, [program, '-dc'], input.file) : undefined;
    if (filter) {
      input.close();
      input = new Input(proc, filter.file, target.path);
    }
    report.begin(target.path === '-' ? '<stdin>' : target.path, totals);
    while (!search.done) {
      const bytes = yield* flags.multiline ? input.readAll() : input.readLineBytes(query.delimiter.charCodeAt(0));
      if (!bytes?.length) {
        if (filter && (yield* proc.wait(filter.child)) !== 0)
          proc.fail(`${target.path}: ${program} could not decompress it`);
        break;
      }
      let block = totals.bytesSearched === 0 ? decode(bytes).replace(/^\ufeff/, '') : decode(bytes);
      if (!flags.text && !flags.nullData && binaryAt === undefined && block.includes('\0')) {
        if (skipsBinary && search.count === 0) return totals;
        binaryAt = totals.bytesSearched + bytes.indexOf(0);
        if (skipsBinary) break;
        if (showsLines(flags) && !flags.json) search.maxCount = search.count + 1;
      }
      if (binaryAt !== undefined && !flags.multiline) block = block.replaceAll('\0', '\n');
      totals.bytesSearched += bytes.length;
      if (flags.multiline) yield* prepareForLines(proc, block, '\0', query.regex.nativeLimit);
      yield* search.feed(block, flags.multiline ? yield* findSpans(proc, query.regex, block) : undefined);
    }
  } catch (error) {
    reportUnreadable(proc, flags, target.path, error);
    return totals;
  } finally {
    input?.close();
  }
  totals.searches = 1;
  totals.searchesWithMatch = search.count > 0 ? 1 : 0;
  totals.matchedLines = search.count;
  totals.elapsedMs = performance.now() - started;
  report.end(binaryAt);
  return totals;
}

const decompressorOf = (path: string): string | undefined =>
  /\.t?gz$/.test(path) ? 'gzip' : [BZIP2, XZ, ZSTD].find((format) => suffixOf(format, path))?.name;
