import { countsBytes } from '../../kernel/command/locale.ts';
import { loadRegex } from '../../kernel/command/regex.ts';
import { CommandError, defineCommand, type Input, type Process, type Task } from '../../kernel/index.ts';
import { BYTE_STRINGS } from '../../text/byte-strings.ts';
import { splitIntoBytes, UTF8 } from '../../text/codec.ts';
import { type RegexDialect, RegexSyntaxError } from '../../text/regex/index.ts';
import { readLinesOf } from '../shared/pattern-files.ts';
import { LineSearch, type SearchQuery, wholeMatchOf } from '../shared/search.ts';
import { reportUnreadable, visitFiles } from './files.ts';
import { type GrepFlags, hasContext, options } from './options.ts';
import { GrepPrinter } from './printer.ts';

const TROUBLE = 2;
const USAGE = '[OPTION]... PATTERNS [FILE]...';

const defineGrep = (name: string, summary: string, implied: string[]) =>
  defineCommand({
    name,
    summary,
    usage: USAGE,
    options,
    notes: 'The status is 0 where a line was selected, 1 where none was, and 2 after an error.',
    deviations: [
      '-P lacks recursion, conditions and verbs such as (*SKIP).',
      'A back-reference to a group that its repeat may skip, as in ((a)|b)*\\2, is refused.',
      'A back-reference to a repeated group that can be empty may match differently.',
    ],
    numberOption: 'context',
    failureStatus: TROUBLE,
    repeatsUsage: true,
    version: '(tabshell, compatible with GNU grep 3.8)',
    rewrite: (args) => [...implied, ...args],
    *run(proc, flags, operands, given) {
      proc.name = 'grep';
      if (flags.regexp.length + flags.file.length === 0) flags.regexp = operands.splice(0, 1);
      if (flags.regexp.length + flags.file.length === 0) {
        proc.printError(`Usage: grep ${USAGE}\nTry 'grep --help' for more information.\n`);
        return TROUBLE;
      }
      let patterns = flags.regexp.flatMap((list) => list.split('\n'));
      for (const path of flags.file) patterns = patterns.concat(yield* readLinesOf(proc, path));
      const selectsNothing = flags.invertMatch
        ? patterns.length > 0 && patterns.join('') === '' && !flags.lineRegexp && !flags.wordRegexp
        : patterns.length === 0;
      if ((selectsNothing || flags.maxCount === 0) && !flags.filesWithoutMatch) return 1;

      const searchFile = createFileSearch(proc, flags, yield* createQuery(proc, flags, patterns));
      let found = false;
      yield* visitFiles(proc, flags, given, operands, function* (path, isAlone) {
        if (yield* searchFile(path, flags.withFilename || (!isAlone && !flags.noFilename))) found = true;
        return found && flags.quiet;
      });
      return proc.failed && !(found && flags.quiet) ? TROUBLE : Number(!found);
    },
  });

export const grep = defineGrep('grep', 'Print the lines that match a pattern.', []);
export const egrep = defineGrep('egrep', 'The same as grep -E.', ['-E']);
export const fgrep = defineGrep('fgrep', 'The same as grep -F.', ['-F']);
export const rgrep = defineGrep('rgrep', 'The same as grep -r.', ['-r']);

const listsFiles = (flags: GrepFlags): boolean => flags.filesWithMatches || flags.filesWithoutMatch;
const showsLines = (flags: GrepFlags): boolean => !flags.quiet && !flags.count && !listsFiles(flags);

function chooseDialect({ basicRegexp, extendedRegexp, fixedStrings, perlRegexp }: GrepFlags): RegexDialect {
  if ([basicRegexp, extendedRegexp, fixedStrings, perlRegexp].filter(Boolean).length > 1) {
    throw new CommandError('conflicting matchers specified');
  }
  if (extendedRegexp) return 'extended';
  if (fixedStrings) return 'fixed';
  return perlRegexp ? 'perl' : 'basic';
}

function* createQuery(proc: Process, flags: GrepFlags, patterns: string[]): Task<SearchQuery> {
  const dialect = chooseDialect(flags);
  if (dialect === 'perl' && new Set(patterns).size > 1) {
    throw new CommandError('the -P option only supports a single pattern');
  }
  try {
    const regex = yield* loadRegex(proc, patterns, {
      dialect,
      ignoreCase: flags.ignoreCase,
      multiline: !flags.nullData,
      whole: wholeMatchOf(flags),
      testOnly: !flags.onlyMatching && flags.color === undefined,
      bytes: countsBytes(proc),
      lenient: true,
    });
    yield* regex.prepare();
    return {
      regex,
      leaps: !flags.nullData && dialect !== 'perl' && !patterns.some((pattern) => /\\[`']/.test(pattern)),
      invert: flags.invertMatch,
      delimiter: flags.nullData ? '\0' : '\n',
      before: flags.beforeContext ?? flags.context ?? 0,
      after: flags.afterContext ?? flags.context ?? 0,
      maxCount: flags.quiet || listsFiles(flags) ? Math.min(flags.maxCount, 1) : flags.maxCount,
      numbers: showsLines(flags) && (flags.lineNumber || hasContext(flags)),
      offsets: flags.byteOffset,
    };
  } catch (error) {
    throw error instanceof RegexSyntaxError ? new CommandError(error.message) : error;
  }
}

function binaryFilesMode({ text, skipBinary, binaryFiles = 'binary' }: GrepFlags): string {
  if (text) return 'text';
  return skipBinary ? 'without-match' : binaryFiles;
}

/** Gives a task that searches one file and says whether a line was selected. */
function createFileSearch(
  proc: Process,
  flags: GrepFlags,
  query: SearchQuery,
): (path: string, named: boolean) => Task<boolean> {
  const binaryFiles = binaryFilesMode(flags);
  const bytewise = countsBytes(proc);
  // Most patterns are plain ASCII, and then the input need not be decoded.
  const readsByteStrings = query.regex.matchesOnlyAscii && flags.color === undefined && !flags.byteOffset;
  const codec = readsByteStrings ? BYTE_STRINGS : UTF8;
  const printer = new GrepPrinter(proc, flags, query.regex, binaryFiles !== 'text' && !bytewise, readsByteStrings);
  const show = showsLines(flags) ? printer.printLine : undefined;

  function* scan(input: Input, search: LineSearch): Task {
    let countAsText: number | undefined;
    while (!search.done) {
      const bytes = yield* input.readLineBytes(query.delimiter.charCodeAt(0));
      if (!bytes) break;
      let block = codec.decode(bytes);
      if (bytewise && !readsByteStrings) block = splitIntoBytes(block);
      if (binaryFiles !== 'text' && !flags.nullData && block.includes('\0')) {
        if (binaryFiles === 'without-match') {
          search.count = 0;
          return;
        }
        countAsText ??= search.count;
        search.show = undefined;
        if (!flags.count) search.maxCount = Math.min(search.maxCount, countAsText + 1);
        block = block.replaceAll('\0', '\n');
      }
      const used = yield* search.feed(block);
      // After -m, the next reader of a file goes on from the last line selected.
      if (search.count === flags.maxCount && input.file.inode.type === 'file')
        input.unread(codec.encode(block.slice(used)));
    }
    if (search.count > (countAsText ?? Infinity)) printer.heldBack = true;
  }

  return function* (path, named) {
    const name = path === '-' ? flags.label : path;
    const search = new LineSearch(proc, query, show);
    search.showRun = printer.printRun;
    let input: Input | undefined;
    try {
      input = yield* proc.open(path);
      const { inode } = input.file;
      if (show && flags.maxCount > 1 && inode.type === 'file' && inode === proc.stdout.file.inode) {
        if (flags.noMessages) proc.failed = true;
        else proc.fail(`${name}: input file is also the output`);
        return false;
      }
      printer.startFile(named ? name : undefined, inode.type === 'file' ? inode.size : undefined);
      yield* scan(input, search);
    } catch (error) {
      reportUnreadable(proc, flags, name, error);
      if (!input) return false;
    } finally {
      input?.close();
    }
    const found = search.count > 0;
    if (flags.quiet) return found;
    if (found ? flags.filesWithMatches : flags.filesWithoutMatch) printer.printName(name);
    else if (flags.count && !listsFiles(flags)) printer.printCount(search.count);
    else if (show && printer.heldBack && binaryFiles === 'binary') proc.warn(`${name}: binary file matches`);
    return found;
  };
}
