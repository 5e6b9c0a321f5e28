import type { OptionValues } from '../../../kernel/index.ts';
import { OptionParser } from '../../../kernel/index.ts';
import { splitAfterNewlines } from '../../../text/lines.ts';
import { COLOR_OPTIONS, integer, NUL } from '../subcommand.ts';
import { lines } from '../wording.ts';
import type { DiffAlgorithm } from './alignments.ts';
import { ALIGNMENTS } from './alignments.ts';

/** Parses a similarity in percent. Digits without `%` are a fraction, so `9` means 90. */
const percentage = (text: string): number =>
  text.endsWith('%') ? Number.parseFloat(text) : (100 * integer(text)) / 10 ** text.length;

export const IGNORE_SUBMODULES = {
  value: 'WHAT',
  implied: 'all',
  choices: ['none', 'untracked', 'dirty', 'all'],
  help: 'overlook these changes in submodules',
} as const;

/** What `diff`, `log`, `show` and their kin share. */
export const DIFF_OPTIONS = {
  patch: { short: 'pu', group: 'patch', help: 'show the changed lines' },
  noPatch: { short: 's', group: 'patch', help: 'show no changes' },
  unified: { short: 'U', value: 'N', parse: integer, help: 'show N lines of context' },
  functionContext: { short: 'W', help: 'show the whole function around a change' },
  interHunkContext: { value: 'N', parse: integer, default: 0, help: 'join hunks that are up to N lines apart' },
  stat: { value: 'WIDTH,NAME,COUNT', implied: '', help: 'chart the changes to each file' },
  statWidth: { value: 'N', parse: integer, help: 'as --stat, N columns wide' },
  statNameWidth: { value: 'N', parse: integer, help: 'as --stat, with N columns for names' },
  statGraphWidth: { value: 'N', parse: integer, help: 'as --stat, with N columns for bars' },
  statCount: { value: 'N', parse: integer, help: 'as --stat, for the first N files' },
  compactSummary: { help: 'as --stat, with creations and changes of mode' },
  patchWithStat: { help: 'the same as -p --stat' },
  patchWithRaw: { help: 'the same as -p --raw' },
  irreversibleDelete: { short: 'D', help: 'leave out the lines of deleted files' },
  wsErrorHighlight: { value: 'KINDS', default: 'new', help: 'colour faulty white space in old, new or context lines' },
  linePrefix: { value: 'TEXT', help: 'put TEXT before each line' },
  orderFile: { short: 'O', long: ['order-file'], value: 'FILE', help: 'order files by the patterns in FILE' },
  ignoreSubmodules: IGNORE_SUBMODULES,
  findObject: { value: 'OBJECT', help: 'keep changes to or from OBJECT' },
  pickaxeAll: { help: 'with -S or -G, keep all files if one matches' },
  numstat: { help: 'count the added and deleted lines of each file' },
  shortstat: { help: 'count all changes in one line' },
  summary: { help: 'list creations, renames and changes of mode' },
  nameOnly: { help: 'show only names' },
  nameStatus: { help: 'show only names and kinds of change' },
  raw: { help: 'show modes and ids' },
  check: { help: 'report faulty white space and conflict markers' },
  wordDiff: { value: 'MODE', implied: 'plain', choices: ['plain', 'color', 'porcelain'], help: 'mark changed words' },
  wordDiffRegex: { value: 'REGEX', help: 'mark changed words, which are what REGEX matches' },
  colorWords: { help: 'colour changed words' },
  diffFilter: { value: 'LETTERS', help: 'keep these kinds of change; in lower case, drop them' },
  pickaxe: { short: 'S', long: false, value: 'TEXT', help: 'keep changes to how often TEXT occurs' },
  pickaxeRegex: { help: 'take the TEXT of -S as a regular expression' },
  pickaxeLines: { short: 'G', long: false, value: 'REGEX', help: 'keep changes that add or delete a matching line' },
  diffAlgorithm: {
    value: 'NAME',
    choices: ['default', 'myers', 'minimal', 'patience', 'histogram'],
    group: 'algorithm',
    help: 'align lines in this way',
  },
  minimal: { group: 'algorithm', help: 'find the fewest changes' },
  patience: { group: 'algorithm', help: 'align the lines that occur once' },
  histogram: { group: 'algorithm', help: 'align the rarest lines' },
  findRenames: { short: 'M', value: 'N%', implied: '50%', parse: percentage, group: 'renames', help: 'find renames' },
  findCopies: {
    short: 'C',
    value: 'N%',
    implied: '50%',
    repeats: true,
    parse: percentage,
    group: 'renames',
    help: 'find copies of changed files too',
  },
  findCopiesHarder: { help: 'find copies of any file' },
  renameLimit: {
    short: 'l',
    long: ['rename-limit'],
    value: 'N',
    parse: integer,
    help: 'compare no more than N files on each side for renames',
  },
  noRenames: { group: 'renames', help: 'show a rename as a deletion and an addition' },
  ignoreAllSpace: { short: 'w', help: 'ignore white space' },
  ignoreSpaceChange: { short: 'b', help: 'ignore the amount of white space' },
  ignoreSpaceAtEol: { help: 'ignore white space at the ends of lines' },
  ignoreCrAtEol: { help: 'ignore CR at the ends of lines' },
  ignoreBlankLines: { help: 'ignore changes to blank lines alone' },
  ignoreMatchingLines: { short: 'I', value: 'REGEX', repeats: true, help: 'ignore changes whose lines all match' },
  text: { short: 'a', help: 'treat all files as text' },
  binary: { help: 'write binary changes so that apply can make them' },
  reversed: { short: 'R', long: false, help: 'swap the two sides' },
  relative: { value: 'DIR', implied: '', help: 'keep to DIR or the working directory, and name files from there' },
  noPrefix: { help: 'leave out a/ and b/' },
  srcPrefix: { value: 'TEXT', help: 'put TEXT before old names' },
  dstPrefix: { value: 'TEXT', help: 'put TEXT before new names' },
  fullIndex: { help: 'show whole ids in patches' },
  abbrev: { value: 'N', implied: '7', parse: integer, help: 'shorten ids to N digits' },
  extDiff: { help: 'let the configured program write each patch' },
  noTextconv: { help: "do not convert files with their driver's textconv" },
  noColorMoved: { help: 'give moved lines no colours of their own, which is always so' },
  indentHeuristic: { help: 'place changes where they read best, which is always so' },
  nul: NUL,
  ...COLOR_OPTIONS,
} as const;

export type DiffSettings = OptionValues<typeof DIFF_OPTIONS>;

/** The configuration that `diff`, `log` and `show` obey, and that plumbing such as `diff-tree` ignores. */
export const DIFF_DEFAULTS = {
  relative: 'diff.relative',
  noPrefix: 'diff.noprefix',
  interHunkContext: 'diff.interHunkContext',
  orderFile: 'diff.orderFile',
  wsErrorHighlight: 'diff.wsErrorHighlight',
  ignoreSubmodules: 'diff.ignoreSubmodules',
};

const diffParser = new OptionParser(DIFF_OPTIONS);

export const diffSettings = (...args: string[]): DiffSettings => diffParser.parse(args).values;

export const wantsPatch = (settings: DiffSettings): boolean =>
  settings.patch ||
  settings.patchWithStat ||
  settings.patchWithRaw ||
  settings.binary ||
  settings.functionContext ||
  settings.unified !== undefined;

export const wantsStat = (settings: DiffSettings): boolean =>
  settings.compactSummary ||
  settings.patchWithStat ||
  (['stat', 'statWidth', 'statNameWidth', 'statGraphWidth', 'statCount'] as const).some(
    (key) => settings[key] !== undefined,
  );

export const withLinePrefix = (text: string, { linePrefix }: DiffSettings): string =>
  linePrefix ? lines(splitAfterNewlines(text), (line) => linePrefix + line, '') : text;

/** Gives plumbing commands their defaults: raw lines and no renames, unless something else is asked for. */
export const asPlumbing = <Settings extends DiffSettings>(settings: Settings): Settings => ({
  ...settings,
  noRenames: !settings.findRenames && settings.findCopies.length === 0 && !settings.findCopiesHarder,
  noTextconv: true,
  ...(!wantsOutput(settings) && { raw: true }),
  abbrev: settings.abbrev ?? (wantsPatch(settings) ? undefined : 40),
});

export const wantsOutput = (settings: DiffSettings): boolean =>
  wantsPatch(settings) ||
  wantsStat(settings) ||
  (['numstat', 'shortstat', 'summary', 'nameOnly', 'nameStatus', 'raw', 'check'] as const).some((key) => settings[key]);

export const algorithmOf = (settings: DiffSettings, configured: string | undefined): DiffAlgorithm | undefined =>
  (['minimal', 'patience', 'histogram'] as const).find((name) => settings[name]) ??
  (Object.keys(ALIGNMENTS) as DiffAlgorithm[]).find((name) => name === (settings.diffAlgorithm ?? configured));

export function normalizerOf(settings: Partial<DiffSettings>): ((line: string) => string) | undefined {
  if (settings.ignoreAllSpace) return (line) => line.replace(/[ \t-\r]+/g, '');
  if (settings.ignoreSpaceChange) return (line) => line.replace(/[ \t-\r]+/g, ' ').trimEnd();
  if (settings.ignoreSpaceAtEol) return (line) => line.trimEnd();
  return settings.ignoreCrAtEol ? (line) => line.replace(/\r?\n$/, '') : undefined;
}
