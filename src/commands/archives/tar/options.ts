import { CommandError, type GivenOption, type OptionValues, UsageError } from '../../../kernel/index.ts';
import { readMode } from '../../shared/ownership.ts';

function readCount(text: string): number {
  if (!/^\d{1,4}$/.test(text)) throw new CommandError(`${text}: Invalid number`);
  return Number(text);
}

export const options = {
  create: { short: 'c', help: 'make an archive' },
  extract: { short: 'x', long: ['extract', 'get'], help: 'unpack members' },
  list: { short: 't', help: 'list members' },
  append: { short: 'r', help: 'add files to the end' },
  update: { short: 'u', help: 'add files that are newer than their members' },
  compare: { short: 'd', long: ['diff', 'compare'], help: 'say how files differ from their members' },
  delete: { help: 'remove members' },
  concatenate: { short: 'A', long: ['concatenate', 'catenate'], help: 'add the members of other archives' },

  file: { short: 'f', value: 'ARCHIVE', help: 'the archive; by default standard input or output' },
  directory: { short: 'C', value: 'DIR', help: 'go to DIR for the names that follow' },
  verbose: { short: 'v', repeats: true, help: 'name each member; with -t or twice, describe it' },
  gzip: { short: 'z', long: ['gzip', 'gunzip', 'ungzip'], help: 'compress with gzip' },
  bzip2: { short: 'j', help: 'compress with bzip2' },
  xz: { short: 'J', help: 'compress with xz' },
  zstd: { help: 'compress with zstd' },
  autoCompress: { short: 'a', group: 'auto', help: "choose the compression by the archive's name" },
  noAutoCompress: { group: 'auto', help: 'do not, as by default' },
  useCompressProgram: { short: 'I', value: 'COMMAND', help: 'compress with COMMAND, and decompress with its -d' },
  format: {
    short: 'H',
    value: 'FORMAT',
    choices: ['gnu', 'oldgnu', 'ustar', 'pax', 'posix'],
    group: 'format',
    help: 'the kind of headers to write',
  },
  posix: { group: 'format', help: 'the same as --format=pax' },
  blockingFactor: {
    short: 'b',
    value: 'N',
    parse: readCount,
    default: 20,
    help: 'fill the archive up to a multiple of N blocks',
  },
  ignoreZeros: { short: 'i', help: 'read on after the end of one archive' },

  addFile: { value: 'NAME', help: 'take NAME as an operand, even with a dash' },
  filesFrom: { short: 'T', value: 'FILE', help: 'read names from FILE' },
  null: { help: 'the names of -T end in NUL' },
  noNull: { help: 'they end in newlines, as by default' },
  exclude: { value: 'PATTERN', help: 'leave out what matches' },
  excludeFrom: { short: 'X', value: 'FILE', help: 'read patterns to exclude from FILE' },
  excludeVcs: { help: 'leave out the files of version control, such as .git' },
  excludeVcsIgnores: { help: 'leave out what .gitignore files name' },
  excludeCaches: { help: 'of a directory with a CACHEDIR.TAG, store only that file' },
  excludeCachesAll: { help: 'leave such a directory out altogether' },
  excludeBackups: { help: "leave out editors' backups" },
  recursion: { help: 'take directories with all they hold, as by default' },
  noRecursion: { help: 'take directories alone' },
  wildcards: { help: "take members' names as patterns" },
  noWildcards: { help: 'take names and exclusions as plain text' },
  anchored: { help: 'exclusions match only from the start of a name' },
  noAnchored: { help: "members' names match after any slash too" },
  ignoreCase: { help: 'match either case' },
  noIgnoreCase: { help: 'match one case, as by default' },
  newer: {
    short: 'N',
    long: ['newer', 'after-date'],
    value: 'DATE',
    help: 'store only files changed since DATE, or since a ./FILE',
  },
  newerMtime: { value: 'DATE', help: 'store only files modified since then' },
  dereference: { short: 'h', help: 'store what symbolic links point to' },
  hardDereference: { help: 'store each name of a file with its data' },
  ignoreFailedRead: { help: 'do not fail for files that cannot be read' },
  removeFiles: { help: 'remove files once they are stored' },

  absoluteNames: { short: 'P', help: 'keep a leading / and ../ in names' },
  stripComponents: { value: 'N', parse: readCount, default: 0, help: 'unpack without the first N names of each path' },
  transform: { long: ['transform', 'xform'], value: 's/OLD/NEW/', repeats: true, help: 'change names as sed would' },
  showTransformedNames: {
    long: ['show-transformed-names', 'show-stored-names'],
    help: 'list names as they are after that',
  },
  oneTopLevel: { value: 'DIR', implied: '', help: 'unpack into DIR, by default named after the archive' },
  toStdout: { short: 'O', help: 'unpack to standard output' },
  keepOldFiles: { short: 'k', group: 'existing', help: 'fail for files that exist' },
  skipOldFiles: { group: 'existing', help: 'pass over files that exist' },
  keepNewerFiles: { group: 'existing', help: 'pass over files that are no older than their members' },
  overwrite: {
    short: 'U',
    long: ['overwrite', 'overwrite-dir', 'unlink-first'],
    group: 'existing',
    help: 'replace files that exist, as by default',
  },
  noOverwriteDir: { help: 'leave the modes and times of existing directories' },
  touch: { short: 'm', help: 'do not restore times' },
  preservePermissions: {
    short: 'p',
    long: ['preserve-permissions', 'same-permissions'],
    group: 'umask',
    help: 'restore modes without the umask',
  },
  noSamePermissions: { group: 'umask', help: 'apply the umask, as by default' },

  owner: { value: 'NAME[:ID]', help: 'store this owner' },
  group: { value: 'NAME[:ID]', help: 'store this group' },
  numericOwner: { help: 'store and list owners by number' },
  mode: { value: 'MODE', parse: readMode, help: 'change the stored modes as chmod would' },
  mtime: { value: 'DATE', help: 'store this time, or that of a ./FILE' },
  clampMtime: { help: 'only for files that are newer' },
  fullTime: { help: 'list times with their seconds' },
  totals: { help: "with -c, print the archive's size on stderr" },
  utc: { help: 'list times in UTC' },
  sort: { value: 'ORDER', choices: ['none', 'name'], help: 'files are always stored in the order of their names' },
  warning: { value: 'KEYWORD', help: 'warnings cannot be turned off, so this changes nothing' },
  asByDefault: {
    short: 'oBSn',
    long: [
      'no-same-owner',
      'no-acls',
      'no-selinux',
      'no-xattrs',
      'force-local',
      'one-file-system',
      'read-full-records',
      'sparse',
      'seek',
      'no-seek',
      'atime-preserve',
      'delay-directory-restore',
      'verbatim-files-from',
      'no-unquote',
      'wildcards-match-slash',
    ],
    help: 'what these ask for always holds',
  },
} as const;

export const MISSING =
  `-F -g -G -K -l -L -M -R -s -V -w -W -Z --acls --backup --check-device --checkpoint --checkpoint-action
--exclude-caches-under --exclude-ignore --exclude-ignore-recursive --exclude-tag --exclude-tag-all
--exclude-tag-under --group-map --hole-detection --ignore-command-error --index-file --keep-directory-symlink
--level --lzip --lzma --lzop --no-check-device --no-delay-directory-restore --no-ignore-command-error
--no-quote-chars --no-verbatim-files-from --no-wildcards-match-slash --occurrence --old-archive --owner-map
--pax-option --quote-chars --quoting-style --record-size --recursive-unlink --restrict --rmt-command
--rsh-command --same-owner --selinux --show-defaults --show-omitted-dirs --show-snapshot-field-ranges
--sparse-version --suffix --test-label --to-command --unquote --usage --volno-file --xattrs --xattrs-exclude
--xattrs-include`.split(/\s/);

export type TarFlags = OptionValues<typeof options>;
export type GivenTarOptions = GivenOption<typeof options>[];

const LETTERS_WITH_VALUES = Object.values(options).flatMap((spec) =>
  'value' in spec && 'short' in spec ? [spec.short as string] : [],
);

/** In `tar czf a.tgz dir`, the letters have no dash and their values follow in order. */
export function fromOldStyle(args: readonly string[]): readonly string[] {
  const [letters, ...rest] = args;
  if (letters === undefined || letters.startsWith('-')) return args;
  const spelled = [...letters].flatMap((letter) => {
    if (!LETTERS_WITH_VALUES.includes(letter)) return `-${letter}`;
    if (rest.length === 0) throw new UsageError(`Old option '${letter}' requires an argument.`);
    return [`-${letter}`, ...rest.splice(0, 1)];
  });
  return [...spelled, ...rest];
}
