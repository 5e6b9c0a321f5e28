import type { TimeField } from '../../../fs/times.ts';
import { CommandError, type GivenOption, type OptionValues, type Process } from '../../../kernel/index.ts';
import { quoteArgument } from '../../../text/quote.ts';
import { QUOTING_STYLES } from '../../shared/quoting.ts';
import {
  blocksOf,
  humanUnitFor,
  readTimeStyle,
  readUnit,
  type SizeUnit,
  unitFromEnvironment,
} from '../../shared/units.ts';

const WHEN = ['always', 'yes', 'force', 'never', 'no', 'none', 'auto', 'tty', 'if-tty'] as const;
const FORMATS = {
  verbose: 'long',
  long: 'long',
  commas: 'commas',
  horizontal: 'across',
  across: 'across',
  vertical: 'down',
  'single-column': 'lines',
} as const;
const TIMES = {
  atime: 'atimeMs',
  access: 'atimeMs',
  use: 'atimeMs',
  ctime: 'ctimeMs',
  status: 'ctimeMs',
  birth: 'birthtimeMs',
  creation: 'birthtimeMs',
} as const;

const keysOf = <Table extends object>(table: Table): (keyof Table & string)[] =>
  Object.keys(table) as (keyof Table & string)[];

const countOf = (what: string) => (text: string) => {
  if (!/^\d+$/.test(text)) throw new CommandError(`invalid ${what}: ${quoteArgument(text)}`);
  return Number(text);
};

export const options = {
  all: { short: 'a', group: 'hidden', help: 'show names that start with a dot' },
  almostAll: { short: 'A', group: 'hidden', help: 'the same, without . and ..' },
  author: { help: 'with -l, show the author, who is the owner' },
  escape: { short: 'b', group: 'quoting', help: 'spell unprintable characters as C escapes' },
  blockSize: { value: 'SIZE', parse: readUnit, group: 'unit', help: 'show sizes in this unit' },
  ignoreBackups: { short: 'B', help: 'leave out names that end in ~' },
  changeTime: { short: 'c', long: false, group: 'time', help: 'use the time of the last change of status' },
  down: { short: 'C', long: false, help: 'list in columns, downwards' },
  color: { value: 'WHEN', implied: 'always', choices: WHEN, help: 'colour names as LS_COLORS says' },
  directory: { short: 'd', help: 'list directories themselves, not what they hold' },
  unsortedAll: { short: 'f', long: false, group: 'sort', help: 'the same as -aU' },
  classifyAlways: { short: 'F', long: false, group: 'marks', help: 'mark names with one of */@|' },
  classify: { value: 'WHEN', implied: 'always', choices: WHEN, group: 'marks', help: 'when to do as -F' },
  fileType: { group: 'marks', help: 'the same as -F, without *' },
  format: { value: 'WORD', choices: keysOf(FORMATS), help: 'the layout' },
  fullTime: { group: 'timeStyle', help: 'the same as -l --time-style=full-iso' },
  noOwner: { short: 'g', long: false, help: 'the same as -l, without the owner' },
  groupDirectoriesFirst: { help: 'list directories before files' },
  noGroup: { short: 'G', help: 'with -l, leave out the group' },
  humanReadable: { short: 'h', group: 'unit', help: 'show sizes as 1.5K and 20M' },
  si: { group: 'unit', help: 'the same, in powers of 1000' },
  dereferenceCommandLine: { short: 'H', group: 'follow', help: 'follow the symbolic links among the operands' },
  dereferenceCommandLineSymlinkToDir: { group: 'follow', help: 'follow those that point to directories' },
  hide: { value: 'PATTERN', repeats: true, help: 'leave out matching names, unless -a or -A is given' },
  indicatorStyle: {
    value: 'WORD',
    choices: ['none', 'slash', 'file-type', 'classify'],
    group: 'marks',
    help: 'how to mark names',
  },
  inode: { short: 'i', help: 'show inode numbers' },
  ignore: { short: 'I', value: 'PATTERN', repeats: true, help: 'leave out matching names' },
  kibibytes: { short: 'k', help: 'count allocated space in KiB' },
  long: { short: 'l', long: false, help: 'show mode, links, owner, group, size and time' },
  dereference: { short: 'L', group: 'follow', help: 'describe what symbolic links point to' },
  commas: { short: 'm', long: false, help: 'fill lines, with commas between names' },
  numericUidGid: { short: 'n', help: 'the same as -l, with numbers for owner and group' },
  literal: { short: 'N', group: 'quoting', help: 'never quote names' },
  longNoGroup: { short: 'o', long: false, help: 'the same as -lG' },
  slash: { short: 'p', long: false, group: 'marks', help: 'mark directories with /' },
  hideControlChars: { short: 'q', group: 'control', help: 'show unprintable characters as ?' },
  showControlChars: { group: 'control', help: 'print unprintable characters as they are' },
  quoteName: { short: 'Q', group: 'quoting', help: 'put names in double quotes' },
  quotingStyle: { value: 'WORD', choices: [...QUOTING_STYLES.keys()], group: 'quoting', help: 'how to quote names' },
  reverse: { short: 'r', help: 'reverse the order' },
  recursive: { short: 'R', help: 'list subdirectories too' },
  size: { short: 's', help: 'show the allocated space' },
  bySize: { short: 'S', long: false, group: 'sort', help: 'sort by size, largest first' },
  sort: {
    value: 'WORD',
    choices: ['none', 'time', 'size', 'extension', 'version', 'width'],
    group: 'sort',
    help: 'what to sort by',
  },
  time: { value: 'WORD', choices: keysOf(TIMES), group: 'time', help: 'which time to use' },
  timeStyle: { value: 'STYLE', group: 'timeStyle', help: 'full-iso, long-iso, iso, locale or +FORMAT' },
  byTime: { short: 't', long: false, group: 'sort', help: 'sort by time, newest first' },
  tabsize: {
    short: 'T',
    value: 'COLUMNS',
    parse: countOf('tab size'),
    default: 8,
    help: 'the distance between tab stops',
  },
  accessTime: { short: 'u', long: false, group: 'time', help: 'use the time of access' },
  unsorted: { short: 'U', long: false, group: 'sort', help: 'do not sort' },
  byVersion: { short: 'v', long: false, group: 'sort', help: 'sort numbers in names by value' },
  width: { short: 'w', value: 'COLUMNS', parse: countOf('line width'), help: 'the width of a line; 0 for no limit' },
  across: { short: 'x', long: false, help: 'list in columns, across' },
  byExtension: { short: 'X', long: false, group: 'sort', help: 'sort by extension' },
  zero: { help: 'end each line with NUL' },
  lines: { short: '1', long: false, help: 'list one name a line' },
} as const;

type Flags = OptionValues<typeof options>;

export type ListingLayout = (typeof FORMATS)[keyof typeof FORMATS];

/** The settings that follow from the options, the environment and whether the output is a terminal. */
export interface ListingSettings {
  readonly flags: Flags;
  readonly layout: ListingLayout;
  readonly lineWidth: number;
  readonly lineEnd: string;
  readonly order: NonNullable<Flags['sort']> | 'name';
  readonly time: TimeField;
  readonly timeFormats: string[];
  readonly marks: NonNullable<Flags['indicatorStyle']>;
  readonly quoting: string;
  readonly hidesControls: boolean;
  readonly colored: boolean;
  readonly sizeUnit: SizeUnit;
  readonly spaceUnit: SizeUnit;
}

export function resolveSettings(proc: Process, flags: Flags, given: GivenOption<typeof options>[]): ListingSettings {
  const { env } = proc;
  const { terminal } = proc.stdout.file;
  const screen = flags.zero ? undefined : terminal;
  const applies = (when: string | undefined): boolean =>
    when !== undefined &&
    !when.startsWith('n') &&
    (['always', 'yes', 'force'].includes(when) || terminal !== undefined);
  const layout = chooseLayout(given, screen ? 'down' : 'lines');
  const time = chooseTime(flags);
  const unit = humanUnitFor(flags) ?? flags.blockSize;
  const usualUnit = unitFromEnvironment(env, 'ls');
  const style = flags.fullTime ? 'full-iso' : (flags.timeStyle ?? env.get('TIME_STYLE'));
  const classifies = flags.classifyAlways || applies(flags.classify);
  return {
    flags,
    layout,
    lineWidth: (flags.width ?? terminal?.columns ?? (Number(env.get('COLUMNS')) || 80)) || Infinity,
    lineEnd: flags.zero ? '\0' : '\n',
    order: chooseOrder(flags) ?? (time !== 'mtimeMs' && layout !== 'long' ? 'time' : 'name'),
    time,
    timeFormats: readTimeStyle((layout === 'long' && style) || 'locale'),
    marks: flags.indicatorStyle ?? (classifies ? 'classify' : chooseMarks(flags)),
    quoting: chooseQuoting(flags) ?? env.get('QUOTING_STYLE') ?? (screen ? 'shell-escape' : 'literal'),
    hidesControls: flags.hideControlChars || (screen !== undefined && !flags.showControlChars),
    colored: applies(flags.color) && !flags.zero,
    sizeUnit: unit ?? usualUnit ?? blocksOf(1),
    spaceUnit: unit ?? (flags.kibibytes ? undefined : usualUnit) ?? blocksOf(1024),
  };
}

function chooseLayout(given: GivenOption<typeof options>[], usual: ListingLayout): ListingLayout {
  let layout = usual;
  for (const { key, value } of given) {
    if (key === 'format') layout = FORMATS[value];
    else if (key === 'down' || key === 'across' || key === 'commas') layout = key;
    else if (['long', 'noOwner', 'longNoGroup', 'numericUidGid', 'fullTime'].includes(key)) layout = 'long';
    else if ((key === 'lines' || key === 'zero') && layout !== 'long') layout = 'lines';
    else if (key === 'unsortedAll' && layout === 'long') layout = usual;
  }
  return layout;
}

function chooseOrder(flags: Flags): Flags['sort'] {
  if (flags.unsorted || flags.unsortedAll) return 'none';
  if (flags.byTime || flags.bySize) return flags.byTime ? 'time' : 'size';
  if (flags.byVersion) return 'version';
  return flags.byExtension ? 'extension' : flags.sort;
}

function chooseTime(flags: Flags): TimeField {
  if (flags.changeTime) return 'ctimeMs';
  if (flags.accessTime) return 'atimeMs';
  return flags.time ? TIMES[flags.time] : 'mtimeMs';
}

function chooseMarks(flags: Flags): ListingSettings['marks'] {
  if (flags.fileType) return 'file-type';
  return flags.slash ? 'slash' : 'none';
}

function chooseQuoting(flags: Flags): string | undefined {
  if (flags.escape) return 'escape';
  if (flags.literal) return 'literal';
  return flags.quoteName ? 'c' : flags.quotingStyle;
}
