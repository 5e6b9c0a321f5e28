import { CommandError, type OptionValues } from '../../kernel/index.ts';

function parseContext(text: string): number {
  if (!/^\s*\+?\d+$/.test(text)) throw new CommandError(`${text}: invalid context length argument`);
  return Number(text);
}

function parseMaxCount(text: string): number {
  if (!/^\s*[+-]?\d+$/.test(text)) throw new CommandError('invalid max count');
  return Number(text) < 0 ? Infinity : Number(text);
}

function parseBinaryFiles(text: string): string {
  if (!['binary', 'text', 'without-match'].includes(text)) throw new CommandError('unknown binary-files type');
  return text;
}

export const options = {
  extendedRegexp: { short: 'E', help: 'patterns are extended regular expressions' },
  fixedStrings: { short: 'F', help: 'patterns are plain text' },
  basicRegexp: { short: 'G', help: 'patterns are basic regular expressions (the default)' },
  perlRegexp: { short: 'P', help: 'the pattern is a Perl regular expression' },
  regexp: { short: 'e', value: 'PATTERNS', repeats: true, help: 'look for these patterns, one a line' },
  file: { short: 'f', value: 'FILE', repeats: true, help: 'read patterns from FILE' },
  ignoreCase: { short: 'iy', group: 'case', help: 'match upper and lower case alike' },
  noIgnoreCase: { group: 'case', help: 'undo -i' },
  wordRegexp: { short: 'w', help: 'a match must be a whole word' },
  lineRegexp: { short: 'x', help: 'a match must be a whole line' },
  nullData: { short: 'z', help: 'lines end in NUL' },
  noMessages: { short: 's', help: 'say nothing of files that cannot be read' },
  invertMatch: { short: 'v', help: 'select the lines without a match' },
  version: { short: 'V', help: 'print the version' },
  maxCount: {
    short: 'm',
    value: 'NUM',
    parse: parseMaxCount,
    default: Infinity,
    help: 'select at most NUM lines a file',
  },
  byteOffset: { short: 'b', help: 'show the offset in bytes' },
  lineNumber: { short: 'n', help: 'show line numbers' },
  lineBuffered: { help: 'output is always live, so this changes nothing' },
  withFilename: { short: 'H', group: 'names', help: 'always show file names' },
  noFilename: { short: 'h', group: 'names', help: 'never show file names' },
  label: { value: 'LABEL', default: '(standard input)', help: 'the name to show for standard input' },
  onlyMatching: { short: 'o', help: 'print each match instead of its line' },
  quiet: { short: 'q', long: ['quiet', 'silent'], help: 'print nothing, and stop at the first match' },
  binaryFiles: { value: 'TYPE', parse: parseBinaryFiles, group: 'binary', help: 'binary, text or without-match' },
  text: { short: 'a', group: 'binary', help: 'search binary files as text' },
  skipBinary: { short: 'I', long: false, group: 'binary', help: 'skip binary files' },
  directories: {
    short: 'd',
    value: 'ACTION',
    choices: ['read', 'recurse', 'skip'],
    group: 'walk',
    help: 'for directories',
  },
  devices: { short: 'D', value: 'ACTION', choices: ['read', 'skip'], help: 'for devices and FIFOs' },
  recursive: { short: 'r', group: 'walk', help: 'search directories, but not the links found in them' },
  dereferenceRecursive: { short: 'R', group: 'walk', help: 'search directories, following all links' },
  include: { value: 'GLOB', repeats: true, help: 'search only files with such a name' },
  exclude: { value: 'GLOB', repeats: true, help: 'skip files with such a name' },
  excludeFrom: { value: 'FILE', repeats: true, help: 'read globs for --exclude from FILE' },
  excludeDir: { value: 'GLOB', repeats: true, help: 'skip directories with such a name' },
  filesWithoutMatch: { short: 'L', group: 'list', help: 'list the files with no selected line' },
  filesWithMatches: { short: 'l', group: 'list', help: 'list the files with a selected line' },
  count: { short: 'c', help: 'print how many lines each file has selected' },
  initialTab: { short: 'T', help: 'start the text of each line at a tab stop' },
  null: { short: 'Z', help: 'end file names with NUL' },
  beforeContext: { short: 'B', value: 'NUM', parse: parseContext, help: 'show NUM lines before each selected one' },
  afterContext: { short: 'A', value: 'NUM', parse: parseContext, help: 'show NUM lines after each selected one' },
  context: { short: 'C', value: 'NUM', parse: parseContext, help: 'show NUM lines on both sides; also -NUM' },
  groupSeparator: { value: 'SEP', default: '--', group: 'gap', help: 'the line between groups of context' },
  noGroupSeparator: { group: 'gap', help: 'put no line between groups of context' },
  color: {
    long: ['color', 'colour'],
    value: 'WHEN',
    implied: 'auto',
    choices: ['always', 'yes', 'force', 'never', 'no', 'none', 'auto', 'tty', 'if-tty'],
    help: 'colour the output as GREP_COLORS says',
  },
  binary: { short: 'U', help: 'carriage returns are always kept, so this changes nothing' },
} as const;

export type GrepFlags = OptionValues<typeof options>;

export const hasContext = (flags: GrepFlags): boolean =>
  (flags.context ?? flags.beforeContext ?? flags.afterContext) !== undefined;
