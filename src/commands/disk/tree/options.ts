import { CommandError, type OptionValues } from '../../../kernel/index.ts';

function readLevel(text: string): number {
  if (!(Number(text) > 0)) throw new CommandError('Invalid level, must be greater than 0.');
  return Number(text);
}

export const options = {
  all: { short: 'a', long: false, help: 'show names that start with a dot' },
  directoriesOnly: { short: 'd', long: false, help: 'show only directories' },
  follow: { short: 'l', long: false, help: 'enter symbolic links to directories' },
  fullPaths: { short: 'f', long: false, help: 'show whole paths' },
  oneFileSystem: { short: 'x', long: false, help: 'there is one file system, so this changes nothing' },
  level: { short: 'L', long: false, value: 'N', parse: readLevel, default: Infinity, help: 'go at most N deep' },
  pattern: {
    short: 'P',
    long: false,
    value: 'PATTERN',
    repeats: true,
    help: 'show only matching files; | parts alternatives',
  },
  ignore: { short: 'I', long: false, value: 'PATTERN', repeats: true, help: 'leave out what matches' },
  gitignore: { help: 'leave out what .gitignore files name' },
  ignoreCase: { help: 'match patterns in either case' },
  matchdirs: { help: 'show all the files of a directory that matches -P' },
  prune: { help: 'leave out directories with nothing to show' },
  noreport: { help: 'leave out the counts at the end' },
  charset: { value: 'NAME', help: 'draw with UTF-8, or else with ASCII' },
  filelimit: { value: 'N', parse: Number, default: 0, help: 'enter no directory with more than N entries' },
  output: { short: 'o', long: false, value: 'FILE', help: 'write to FILE' },
  hideControls: { short: 'q', long: false, help: 'show unprintable characters as ?' },
  literal: { short: 'N', long: false, help: 'print unprintable characters as they are' },
  quote: { short: 'Q', long: false, help: 'put names in double quotes' },
  mode: { short: 'p', long: false, help: 'show the mode' },
  owner: { short: 'u', long: false, help: 'show the owner' },
  group: { short: 'g', long: false, help: 'show the group' },
  size: { short: 's', long: false, help: 'show the size in bytes' },
  human: { short: 'h', long: false, help: 'show the size as 1.5K or 20M' },
  si: { help: 'the same, in powers of 1000' },
  du: { help: "show sizes, adding to a directory's all that it shows" },
  date: { short: 'D', long: false, help: 'show the time of modification' },
  timefmt: { value: 'FORMAT', help: 'show it in this format' },
  classify: { short: 'F', long: false, help: 'mark names with one of */|' },
  inodes: { help: 'show inode numbers' },
  byVersion: { short: 'v', long: false, group: 'sort', help: 'sort numbers in names by value' },
  byTime: { short: 't', long: false, group: 'sort', help: 'sort by the time of modification' },
  byChange: {
    short: 'c',
    long: false,
    group: 'sort',
    help: 'sort by, and show, the time of the last change of status',
  },
  unsorted: { short: 'U', long: false, group: 'sort', help: "keep the directory's order" },
  reverse: { short: 'r', long: false, help: 'reverse the order' },
  dirsfirst: { group: 'first', help: 'show directories before files' },
  filesfirst: { group: 'first', help: 'show files before directories' },
  sort: {
    value: 'WORD',
    choices: ['name', 'version', 'size', 'mtime', 'ctime'],
    group: 'sort',
    help: 'what to sort by',
  },
  flat: { short: 'i', long: false, help: 'draw no lines' },
  noColor: { short: 'n', long: false, help: 'use no colours' },
  color: { short: 'C', long: false, help: 'colour names as LS_COLORS says' },
  json: { short: 'J', long: false, help: 'print JSON' },
} as const;

export type TreeFlags = OptionValues<typeof options>;
