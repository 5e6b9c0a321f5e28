import type { OptionValues } from '../../../kernel/index.ts';
import { OptionParser } from '../../../kernel/index.ts';
import { COLOR_OPTIONS, integer, NUL } from '../subcommand.ts';
import type { Algorithm } from './alignments.ts';

/** `90%` and `9` both mean 90. */
const percentage = (text: string): number =>
  text.endsWith('%') ? integer(text.slice(0, -1)) : (100 * integer(text)) / 10 ** text.length;

/** What `diff`, `log`, `show` and their kin share. */
export const DIFF_OPTIONS = {
  patch: { short: 'pu', group: 'patch', help: 'show the changed lines' },
  noPatch: { short: 's', group: 'patch', help: 'show no changes' },
  unified: { short: 'U', value: 'N', parse: integer, help: 'show N lines of context' },
  functionContext: { short: 'W', help: 'show the whole function around a change' },
  stat: { value: 'WIDTH,NAME', implied: '', help: 'chart the changes to each file' },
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
    choices: ['myers', 'minimal', 'patience', 'histogram'],
    group: 'algorithm',
    help: 'align lines in this way',
  },
  minimal: { group: 'algorithm', help: 'find the fewest changes' },
  patience: { group: 'algorithm', help: 'align the lines that occur once' },
  histogram: { group: 'algorithm', help: 'align the rarest lines' },
  findRenames: { short: 'M', value: 'N%', implied: '50%', parse: percentage, group: 'renames', help: 'find renames' },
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
  srcPrefix: { value: 'TEXT', default: 'a/', help: 'put TEXT before old names' },
  dstPrefix: { value: 'TEXT', default: 'b/', help: 'put TEXT before new names' },
  fullIndex: { help: 'show whole ids in patches' },
  abbrev: { value: 'N', implied: '7', parse: integer, help: 'shorten ids to N digits' },
  noExtDiff: { long: ['no-ext-diff', 'no-textconv'], help: 'run no outside program, which is always so' },
  nul: NUL,
  ...COLOR_OPTIONS,
} as const;

export type DiffSettings = OptionValues<typeof DIFF_OPTIONS>;

export const diffSettings = (...args: string[]): DiffSettings => new OptionParser(DIFF_OPTIONS).parse(args).values;

export const wantsPatch = (settings: DiffSettings): boolean =>
  settings.patch || settings.binary || settings.functionContext || settings.unified !== undefined;

export const wantsOutput = (settings: DiffSettings): boolean =>
  wantsPatch(settings) ||
  settings.stat !== undefined ||
  (['numstat', 'shortstat', 'summary', 'nameOnly', 'nameStatus', 'raw', 'check'] as const).some((key) => settings[key]);

export const algorithmOf = (settings: DiffSettings, configured: string | undefined): Algorithm | undefined =>
  (['minimal', 'patience', 'histogram'] as const).find((name) => settings[name]) ??
  DIFF_OPTIONS.diffAlgorithm.choices.find((name) => name === (settings.diffAlgorithm ?? configured));

export function normalizerOf(settings: Partial<DiffSettings>): ((line: string) => string) | undefined {
  if (settings.ignoreAllSpace) return (line) => line.replace(/[ \t-\r]+/g, '');
  if (settings.ignoreSpaceChange) return (line) => line.replace(/[ \t-\r]+/g, ' ').trimEnd();
  if (settings.ignoreSpaceAtEol) return (line) => line.trimEnd();
  return settings.ignoreCrAtEol ? (line) => line.replace(/\r?\n$/, '') : undefined;
}
