import { type OptionValues, UsageError } from '../../../kernel/index.ts';

const countOf =
  (what: string, least = 0) =>
  (text: string): number => {
    if (!/^\d+$/.test(text) || Number(text) < least) throw new UsageError(`invalid ${what} '${text}'`);
    return Number(text);
  };

const CONTEXT = { value: 'NUM', parse: countOf('context length') } as const;
const format = (what: string) => ({ value: 'FORMAT', help: `print ${what} by FORMAT` }) as const;

export const options = {
  normal: { help: 'print the default format' },
  brief: { short: 'q', help: 'say only whether files differ' },
  reportIdenticalFiles: { short: 's', help: 'say so where files are equal' },
  copied: { short: 'c', long: false, help: 'print the context format, with 3 lines of context' },
  copiedLines: { ...CONTEXT, short: 'C', long: false, help: 'as -c, with NUM lines' },
  context: { ...CONTEXT, implied: '3', help: 'as -c or -C' },
  unify: { short: 'u', long: false, help: 'print the unified format, with 3 lines of context' },
  unifyLines: { ...CONTEXT, short: 'U', long: false, help: 'as -u, with NUM lines' },
  unified: { ...CONTEXT, implied: '3', help: 'as -u or -U' },
  ed: { short: 'e', help: 'print a script for ed' },
  rcs: { short: 'n', help: 'print the RCS format' },
  sideBySide: { short: 'y', help: 'print two columns' },
  width: { short: 'W', value: 'NUM', parse: countOf('width', 1), default: 130, help: 'with -y, use NUM columns' },
  leftColumn: { help: 'with -y, print equal lines only on the left' },
  suppressCommonLines: { help: 'with -y, leave out equal lines' },
  showCFunction: { short: 'p', help: 'head each hunk with the C function that it is in' },
  showFunctionLine: {
    short: 'F',
    value: 'REGEX',
    repeats: true,
    help: 'head each hunk with the last line that matches',
  },
  label: { short: 'L', value: 'TEXT', repeats: true, help: "print TEXT for a file's name and time" },
  expandTabs: { short: 't', help: 'print spaces for tabs' },
  initialTab: { short: 'T', help: 'put a tab before each line' },
  tabsize: { value: 'NUM', parse: countOf('tabsize', 1), default: 8, help: 'a tab stop comes every NUM columns' },
  suppressBlankEmpty: { help: 'print no blank before an empty line' },
  color: { value: 'WHEN', implied: 'auto', choices: ['never', 'always', 'auto'], help: 'colour the output' },
  recursive: { short: 'r', help: 'compare subdirectories too' },
  noDereference: { help: 'compare symbolic links, not what they point to' },
  newFile: { short: 'N', help: 'treat a missing file as empty' },
  unidirectionalNewFile: { short: 'P', help: 'treat a missing first file as empty' },
  exclude: { short: 'x', value: 'GLOB', repeats: true, help: 'skip files whose names match' },
  excludeFrom: { short: 'X', value: 'FILE', repeats: true, help: 'as -x, for each line of FILE' },
  startingFile: { short: 'S', value: 'NAME', help: 'in directories, start at NAME' },
  fromFile: { value: 'FILE', help: 'compare FILE with each operand' },
  toFile: { value: 'FILE', help: 'compare each operand with FILE' },
  ignoreCase: { short: 'i', help: 'ignore case' },
  ignoreTabExpansion: { short: 'E', help: 'treat a tab as the spaces that it stands for' },
  ignoreTrailingSpace: { short: 'Z', help: 'ignore white space at the end of a line' },
  ignoreSpaceChange: { short: 'b', help: 'ignore the amount of white space' },
  ignoreAllSpace: { short: 'w', help: 'ignore all white space' },
  ignoreBlankLines: { short: 'B', help: 'ignore changes of only empty lines' },
  ignoreMatchingLines: { short: 'I', value: 'REGEX', repeats: true, help: 'ignore changes whose lines all match' },
  text: { short: 'a', help: 'treat all files as text' },
  binary: { help: 'files are always read as they are, so this changes nothing' },
  stripTrailingCr: { help: 'read CRLF as LF' },
  ifdef: { short: 'D', value: 'NAME', help: 'print both files merged, with #ifdef NAME' },
  lineFormat: format('all lines'),
  oldLineFormat: format('removed lines'),
  newLineFormat: format('added lines'),
  unchangedLineFormat: format('equal lines'),
  oldGroupFormat: format('runs of removed lines'),
  newGroupFormat: format('runs of added lines'),
  changedGroupFormat: format('runs of replaced lines'),
  unchangedGroupFormat: format('runs of equal lines'),
  minimal: { short: 'd', help: 'find the fewest changes, however long it takes' },
  horizonLines: {
    value: 'NUM',
    parse: countOf('horizon length'),
    default: 0,
    help: 'keep NUM equal lines at both ends in the search',
  },
  speedLargeFiles: { short: 'H', help: 'long searches are cut short anyway, so this changes nothing' },
} as const;

export type DiffFlags = OptionValues<typeof options>;
export type DiffFormat = 'normal' | 'context' | 'unified' | 'ed' | 'rcs' | 'columns' | 'merged';

export function chooseFormat(flags: DiffFlags): { format: DiffFormat; context: number } {
  const copied = flags.copiedLines ?? flags.context ?? (flags.copied ? 3 : undefined);
  const unified = flags.unifyLines ?? flags.unified ?? (flags.unify ? 3 : undefined);
  const asked: Record<DiffFormat, boolean> = {
    normal: flags.normal,
    context: copied !== undefined,
    unified: unified !== undefined,
    ed: flags.ed,
    rcs: flags.rcs,
    columns: flags.sideBySide,
    merged: Object.entries(flags).some(([key, value]) => /^ifdef$|Format$/.test(key) && value !== undefined),
  };
  const [format = flags.showCFunction ? 'context' : 'normal', ...others] = (Object.keys(asked) as DiffFormat[]).filter(
    (one) => asked[one],
  );
  if (others.length > 0) throw new UsageError('conflicting output style options');
  return { format, context: copied ?? unified ?? (format === 'context' ? 3 : 0) };
}
