import { asSystemError } from '../../fs/errors.ts';
import type { Inode } from '../../fs/inode.ts';
import { describeType, formatMode, ownerName, TYPE_BITS } from '../../fs/modes.ts';
import { type TimeField, timeOf } from '../../fs/times.ts';
import { checkStringLength, defineCommand, type Process } from '../../kernel/index.ts';
import { byteLength } from '../../text/codec.ts';
import { formatInstant } from '../../text/dates/index.ts';
import { resolveEscapes } from '../../text/escapes.ts';
import { type Conversion, formatInteger, pad } from '../../text/printf.ts';
import { quoteName } from '../../text/quote.ts';
import { allocatedBytes, capacity, DEVICE_ID, deviceNumbers, FILE_SYSTEM_TYPE, PAGE_SIZE } from '../shared/metadata.ts';
import { QUOTING_STYLES } from '../shared/quoting.ts';
import { FULL_TIME } from '../shared/units.ts';

const DIRECTIVE = /%([-+ #0']*)(\d*)(?:\.(\d*))?([HL][dr]|.)/s;
const ESCAPE = /\\(?:[0-7]{1,3}|x[\dA-Fa-f]{1,2}|.)/s;
const TIME_FIELDS: Record<string, TimeField> = { w: 'birthtimeMs', x: 'atimeMs', y: 'mtimeMs', z: 'ctimeMs' };

const TERSE = '%n %s %b %f %u %g %D %i %h %t %T %X %Y %Z %W %o\n';
const TERSE_SYSTEM = '%n %i %l %t %s %S %b %f %a %c %d\n';
const FULL_SYSTEM = `  File: "%n"
    ID: %-8i Namelen: %-7l Type: %T
Block size: %-10s Fundamental block size: %S
Blocks: Total: %-10b Free: %-10f Available: %a
Inodes: Total: %-10c Free: %d
`;
const fullFormat = ({ type }: Inode): string => `  File: %N
  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F
Device: %Hd,%Ld\tInode: %-10i  Links: ${type === 'device' ? '%-5h Device type: %Hr,%Lr' : '%h'}
Access: (%04a/%10.10A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)
Access: %x
Modify: %y
Change: %z
 Birth: %w
`;

function usualFormat(inode: Inode, fileSystem: boolean, terse: boolean): string {
  if (fileSystem) return terse ? TERSE_SYSTEM : FULL_SYSTEM;
  return terse ? TERSE : fullFormat(inode);
}

/** Text, a decimal number, or a number with printf's letter for its base. */
type Value = string | number | [number, 'o' | 'x'];

export const stat = defineCommand({
  name: 'stat',
  summary: 'Describe files.',
  usage: '[OPTION]... FILE...',
  operands: [1],
  options: {
    dereference: { short: 'L', help: 'follow symbolic links' },
    fileSystem: { short: 'f', help: 'describe the file system instead' },
    cached: {
      value: 'MODE',
      choices: ['default', 'never', 'always'],
      help: 'nothing is cached, so this changes nothing',
    },
    format: { short: 'c', value: 'FORMAT', group: 'format', help: 'print FORMAT and a newline for each file' },
    printf: { value: 'FORMAT', group: 'format', help: 'the same, with backslash escapes and no newline' },
    terse: { short: 't', help: 'print all on one line' },
  },
  notes: `FORMAT takes %n name, %N quoted name and link, %s size, %F type, %a %A %f mode, %u %U owner, %g %G group, %h links,
%i inode, %b %B %o blocks, %d %D %t %T device, %m mount point, and the times %w %x %y %z (in seconds: %W %X %Y %Z)
of birth, access, modification and change.`,
  *run(proc, { dereference, fileSystem, format, printf, terse }, operands) {
    const chosen = printf ?? (format === undefined ? undefined : `${format}\n`);
    const pattern = new RegExp(DIRECTIVE.source + (printf === undefined ? '' : `|${ESCAPE.source}`), 'gs');
    const quote =
      chosen === undefined ? String : (QUOTING_STYLES.get(proc.env.get('QUOTING_STYLE') ?? '') ?? quoteName);
    for (const path of operands) {
      let inode: Inode;
      try {
        inode = path === '-' ? proc.stdin.file.inode : proc.fs.stat(path, dereference || fileSystem);
      } catch (error) {
        proc.fail(
          `cannot ${fileSystem ? 'read file system information for' : 'statx'} ${quoteName(path)}: ${asSystemError(error).message}`,
        );
        continue;
      }
      const values = fileSystem ? describeSystem(proc, path) : describeFile(inode, path, quote);
      const usual = usualFormat(inode, fileSystem, terse);
      const convert = (
        whole: string,
        flags: string,
        width: string,
        digits: string | undefined,
        letter: string,
      ): string => {
        if (whole[0] === '\\') return resolveEscapes(whole, 'format').text;
        if (letter === '%' || letter === '\n') return letter === '%' ? '%' : whole;
        checkStringLength(proc.limits, Number(width) + Number(digits ?? 0));
        const conversion = {
          flags,
          width: Number(width),
          precision: digits === undefined ? undefined : Number(digits),
          letter: 'd',
        };
        const field = fileSystem ? undefined : TIME_FIELDS[letter.toLowerCase()];
        if (!field) return formatValue(conversion, values[letter] ?? '?');
        const instant = timeOf(inode, field);
        if (letter > 'Z') return formatValue(conversion, formatInstant(FULL_TIME, instant, proc.env.get('TZ')));
        const text = formatInstant(digits === undefined || digits === '0' ? '%s' : `%s.%${digits}N`, instant, 'UTC');
        return flags.includes('0') ? text.padStart(conversion.width, '0') : pad(conversion, text);
      };
      proc.stdout.print((chosen ?? usual).replace(pattern, convert));
      if (proc.due(4)) yield;
    }
  },
});

function formatValue(conversion: Conversion, value: Value): string {
  if (typeof value === 'number') return formatInteger(conversion, value);
  if (typeof value !== 'string') return formatInteger({ ...conversion, letter: value[1] }, value[0]);
  const text = value.slice(0, conversion.precision);
  return pad(conversion, text, byteLength(text));
}

function describeFile(inode: Inode, path: string, quote: (name: string) => string): Record<string, Value> {
  const [major, minor] = deviceNumbers(inode);
  return {
    a: [inode.mode, 'o'],
    A: formatMode(inode),
    b: allocatedBytes(inode) / 512,
    B: 512,
    d: DEVICE_ID,
    D: [DEVICE_ID, 'x'],
    Hd: 0,
    Ld: DEVICE_ID,
    f: [TYPE_BITS[inode.type] | inode.mode, 'x'],
    F: describeType(inode),
    g: inode.gid,
    G: ownerName(inode.gid),
    h: inode.nlink,
    i: inode.ino,
    m: '/',
    n: path,
    N: quote(path) + (inode.type === 'symlink' ? ` -> ${quote(inode.target)}` : ''),
    o: PAGE_SIZE,
    r: major * 256 + minor,
    R: [major * 256 + minor, 'x'],
    Hr: major,
    Lr: minor,
    s: inode.size,
    t: [major, 'x'],
    T: [minor, 'x'],
    u: inode.uid,
    U: ownerName(inode.uid),
  };
}

function describeSystem(proc: Process, path: string): Record<string, Value> {
  const { bytes, freeBytes, files, freeFiles } = capacity(proc.fs);
  const [total, free] = [bytes, freeBytes].map((size) => Math.floor(size / PAGE_SIZE));
  return {
    a: free,
    b: total,
    c: files,
    d: freeFiles,
    f: free,
    i: DEVICE_ID,
    l: 255,
    n: path,
    s: PAGE_SIZE,
    S: PAGE_SIZE,
    t: '1021994',
    T: FILE_SYSTEM_TYPE,
  };
}
