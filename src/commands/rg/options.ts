import { CommandError, type OptionValues } from '../../kernel/index.ts';

function count(text: string): number {
  if (!/^\d+$/.test(text)) throw new CommandError(`invalid number: ${text}`);
  return Number(text);
}

function size(text: string): number {
  const [, digits, unit] = /^(\d+)([KMG]?)$/.exec(text) ?? [];
  if (!digits) throw new CommandError(`invalid format for a size: ${text}`);
  return Number(digits) * 1024 ** (unit ? 'KMG'.indexOf(unit) + 1 : 0);
}

const NUMBER = { value: 'NUM', parse: count } as const;
const ORDER = { value: 'KEY', choices: ['path', 'modified', 'accessed', 'created', 'none'], group: 'order' } as const;
const NO_EFFECT = 'this changes nothing here';

export const options = {
  regexp: { short: 'e', value: 'PATTERN', repeats: true, help: 'look for this pattern' },
  file: { short: 'f', value: 'FILE', repeats: true, help: 'read patterns from FILE' },
  fixedStrings: { short: 'F', help: 'patterns are plain text' },
  pcre2: { short: 'P', long: ['pcre2', 'auto-hybrid-regex'], help: 'allow look-around and back-references' },
  engine: { value: 'NAME', choices: ['default', 'pcre2', 'auto'], help: 'all but the default are as -P' },
  ignoreCase: { short: 'i', group: 'case', help: 'match upper and lower case alike' },
  smartCase: { short: 'S', group: 'case', help: 'as -i, unless the pattern has a capital' },
  caseSensitive: { short: 's', group: 'case', help: 'undo -i and -S' },
  wordRegexp: { short: 'w', group: 'whole', help: 'a match must be a whole word' },
  lineRegexp: { short: 'x', group: 'whole', help: 'a match must be a whole line' },
  invertMatch: { short: 'v', help: 'select the lines without a match' },
  multiline: { short: 'U', help: 'let a match span lines' },
  multilineDotall: { help: 'with -U, a dot matches a newline too' },
  crlf: { help: 'a line may end in CRLF' },
  nullData: { help: 'lines end in NUL' },
  maxCount: { short: 'm', ...NUMBER, default: Infinity, help: 'select at most NUM lines a file' },
  text: { short: 'a', help: 'search binary files as text' },
  searchZip: { short: 'z', help: 'search inside gzip, bzip2, xz and zstd files' },
  binary: { help: 'report matches in binary files instead of skipping them' },

  glob: { short: 'g', value: 'GLOB', repeats: true, help: 'search only such paths, or with ! skip them' },
  iglob: { value: 'GLOB', repeats: true, help: 'as -g, in either case' },
  globCaseInsensitive: { help: 'make -g as --iglob' },
  type: { short: 't', value: 'TYPE', repeats: true, help: 'search only files of this type' },
  typeNot: { short: 'T', value: 'TYPE', repeats: true, help: 'skip files of this type' },
  typeAdd: { value: 'TYPE:GLOB', repeats: true, help: 'add a glob to a type' },
  typeClear: { value: 'TYPE', repeats: true, help: 'forget the globs of a type' },
  typeList: { help: 'list the types' },
  hidden: { short: '.', group: 'hidden', help: 'search names that start with a dot' },
  noHidden: { group: 'hidden', help: 'undo --hidden' },
  follow: { short: 'L', help: 'follow symbolic links' },
  maxDepth: { long: ['max-depth', 'maxdepth'], ...NUMBER, default: Infinity, help: 'go at most NUM levels down' },
  maxFilesize: { value: 'SIZE', parse: size, default: Infinity, help: 'skip larger files' },
  unrestricted: { short: 'u', repeats: true, help: '--no-ignore; twice, also --hidden; three times, also --binary' },
  ignoreFile: { value: 'FILE', repeats: true, help: 'read more ignore rules from FILE' },
  ignoreFileCaseInsensitive: { help: 'ignore rules match in either case' },
  noIgnore: { help: 'use no ignore files but those of --ignore-file' },
  noIgnoreDot: { help: 'do not use .ignore and .rgignore' },
  noIgnoreExclude: { help: 'do not use .git/info/exclude' },
  noIgnoreFiles: { help: 'undo --ignore-file' },
  noIgnoreGlobal: { help: 'do not use ~/.config/git/ignore' },
  noIgnoreParent: { help: 'do not use the ignore files of parent directories' },
  noIgnoreVcs: { help: 'do not use the ignore files of git' },
  noRequireGit: { help: 'use .gitignore outside a repository too' },
  sort: { ...ORDER, help: 'search the files in this order; by path unless given' },
  sortr: { ...ORDER, help: 'search the files in the reverse of this order' },

  files: { help: 'list the files that would be searched' },
  filesWithMatches: { short: 'l', group: 'list', help: 'list the files with a selected line' },
  filesWithoutMatch: { group: 'list', help: 'list the files with no selected line' },
  count: { short: 'c', group: 'count', help: 'print how many lines each file has selected' },
  countMatches: { group: 'count', help: 'print how many matches each file has' },
  includeZero: { help: 'print counts of zero too' },
  quiet: { short: 'q', help: 'print nothing, and stop at the first match' },
  json: { help: 'print one JSON message a line' },
  stats: { help: 'end with totals' },
  afterContext: { short: 'A', ...NUMBER, help: 'show NUM lines after each selected one' },
  beforeContext: { short: 'B', ...NUMBER, help: 'show NUM lines before each selected one' },
  context: { short: 'C', ...NUMBER, help: 'show NUM lines on both sides' },
  passthru: { long: ['passthru', 'passthrough'], help: 'show every line' },
  contextSeparator: { value: 'TEXT', default: '--', help: 'the line between groups of context' },
  noContextSeparator: { help: 'put no line between groups of context' },
  fieldMatchSeparator: { value: 'TEXT', default: ':', help: 'what follows the name and numbers of a selected line' },
  fieldContextSeparator: { value: 'TEXT', default: '-', help: 'what follows those of a line of context' },
  onlyMatching: { short: 'o', help: 'print each match instead of its line' },
  replace: { short: 'r', value: 'TEXT', help: 'print TEXT for each match; $1 and $name give groups' },
  lineNumber: { short: 'n', group: 'numbers', help: 'show line numbers' },
  noLineNumber: { short: 'N', group: 'numbers', help: 'show no line numbers' },
  column: { help: 'show the column of the first match' },
  byteOffset: { short: 'b', help: 'show the offset in bytes' },
  withFilename: { short: 'H', group: 'names', help: 'always show file names' },
  noFilename: { short: 'I', group: 'names', help: 'never show file names' },
  heading: { group: 'heading', help: 'show the name of a file above its lines' },
  noHeading: { group: 'heading', help: 'show the name of a file on each line' },
  pretty: { short: 'p', help: 'colour, headings and line numbers, as on a terminal' },
  vimgrep: { help: 'one line for each match, with its line and column' },
  color: { value: 'WHEN', choices: ['never', 'auto', 'always', 'ansi'], help: 'colour the output' },
  maxColumns: { short: 'M', ...NUMBER, default: 0, help: 'leave out lines longer than NUM bytes' },
  maxColumnsPreview: { help: 'with -M, show the start of such a line' },
  trim: { help: 'drop the blanks that start a line' },
  null: { short: '0', help: 'end file names with NUL' },
  pathSeparator: { value: 'CHAR', default: '/', help: 'show this between the names of a path' },
  noMessages: { help: 'say nothing of files that cannot be read' },
  threads: { short: 'j', ...NUMBER, help: NO_EFFECT },
  tuning: {
    long: ['no-config', 'mmap', 'no-mmap', 'line-buffered', 'block-buffered', 'one-file-system', 'no-ignore-messages'],
    help: NO_EFFECT,
  },
  sizeLimit: { long: ['regex-size-limit', 'dfa-size-limit'], value: 'SIZE', parse: size, help: NO_EFFECT },
  help: { short: 'h', help: 'print this text' },
  version: { short: 'V', help: 'print the version' },
} as const;

export type RipgrepFlags = OptionValues<typeof options>;
