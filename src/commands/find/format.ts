// What -printf and -ls print.
import type { Inode } from '../../fs/inode.ts';
import { formatMode, ownerName } from '../../fs/modes.ts';
import { type TimeField, timeOf } from '../../fs/times.ts';
import type { Visit } from '../../fs/walk.ts';
import { CommandError, checkStringLength, type Process } from '../../kernel/index.ts';
import { byteLength } from '../../text/codec.ts';
import { formatInstant, strftime } from '../../text/dates/index.ts';
import { resolveEscapes } from '../../text/escapes.ts';
import { formatInteger, pad } from '../../text/printf.ts';
import { allocatedBytes, DEVICE_ID, FILE_SYSTEM_TYPE, isRecent } from '../shared/metadata.ts';
import { escapeName } from '../shared/quoting.ts';
import { readTimeStyle } from '../shared/units.ts';
import { TYPE_LETTERS } from './tests.ts';
import { TIME_FIELDS } from './time-tests.ts';

export type VisitFormatter = (visit: Visit) => string;

const PIECE = /%([-+ #0]*)(\d*)(?:\.(\d*))?([ABCT].|.|$)|\\(?:[0-7]{1,3}|.|$)|[^%\\]+/gs;

/** Seconds carry ten decimals. */
const TIME_FORMATS: Record<string, string> = {
  '': '%a %b %e %T.%N0 %Y',
  '@': '%s.%N0',
  '+': '%F+%T.%N0',
  S: '%S.%N0',
  T: '%T.%N0',
  X: '%T.%N0',
};

const rootOf = (visit: Visit): Visit => (visit.parent ? rootOf(visit.parent) : visit);
const linkText = (inode: Inode): string => (inode.type === 'symlink' ? inode.target : '');

const FIELDS: Record<string, (visit: Visit, proc: Process) => string | number> = {
  b: ({ inode }) => allocatedBytes(inode) / 512,
  d: ({ depth }) => depth,
  D: () => DEVICE_ID,
  f: ({ name, path }) => (path.endsWith('/') && name !== '/' ? `${name}/` : name),
  F: () => FILE_SYSTEM_TYPE,
  g: ({ inode }) => ownerName(inode.gid),
  G: ({ inode }) => inode.gid,
  h: ({ path }) => /^(.*)\/[^/]+\/*$/s.exec(path)?.[1] ?? (path.includes('/') ? path.split('/')[0] : '.'),
  H: (visit) => rootOf(visit).path,
  i: ({ inode }) => inode.ino,
  k: ({ inode }) => allocatedBytes(inode) / 1024,
  l: ({ inode }) => linkText(inode),
  m: ({ inode }) => inode.mode,
  M: ({ inode }) => formatMode(inode),
  n: ({ inode }) => inode.nlink,
  p: ({ path }) => path,
  P: (visit) => visit.path.slice(rootOf(visit).path.length).replace(/^\//, ''),
  s: ({ inode }) => inode.size,
  S: ({ inode }) => (inode.size > 0 ? Number((allocatedBytes(inode) / inode.size).toPrecision(6)) : 1),
  u: ({ inode }) => ownerName(inode.uid),
  U: ({ inode }) => inode.uid,
  y: ({ inode }) => TYPE_LETTERS[inode.type],
  Y({ path }, { fs }) {
    const target = fs.find(path);
    return target ? TYPE_LETTERS[target.type] : 'N';
  },
};

function timeField([which, part = '']: string): (typeof FIELDS)[string] {
  const field: TimeField = TIME_FIELDS[which] ?? TIME_FIELDS[which.toLowerCase()] ?? 'mtimeMs';
  return ({ inode }, { env }) => formatInstant(TIME_FORMATS[part] ?? `%${part}`, timeOf(inode, field), env.get('TZ'));
}

export function compileFormat(proc: Process, source: string): VisitFormatter {
  const pieces: (string | VisitFormatter)[] = [];
  for (const [whole, flags, width, digits, letter] of source.matchAll(PIECE)) {
    if (whole === '\\c') break;
    if (letter === '') throw new CommandError('error: % at end of format string');
    const field = /^([act]|[ABCT].)$/s.test(letter) ? timeField(letter) : FIELDS[letter];
    if (letter === undefined) pieces.push(/^\\[^eE"'?]/.test(whole) ? resolveEscapes(whole, 'format').text : whole);
    else if (letter === '%') pieces.push('%');
    else if (!field) {
      proc.warn(`warning: unrecognized format directive \`%${letter}'`);
      pieces.push(whole);
    } else {
      const precision = digits === undefined ? undefined : Number(digits);
      const conversion = { flags, width: Number(width), precision, letter: letter === 'm' ? 'o' : 'd' };
      checkStringLength(proc.limits, conversion.width + (precision ?? 0));
      pieces.push((visit) => {
        const value = field(visit, proc);
        if (letter === 'm' || letter === 'd') return formatInteger(conversion, Number(value));
        const text = String(value).slice(0, precision);
        return width ? pad(conversion, text, byteLength(text)) : text;
      });
    }
  }
  return (visit) =>
    pieces.reduce<string>((text, piece) => text + (typeof piece === 'string' ? piece : piece(visit)), '');
}

/** The line of `-ls`. */
export function listingFormat(proc: Process): VisitFormatter {
  const head = compileFormat(proc, '%9i %6k %M %3n %-8u %-8g %8s');
  const timeFormats = readTimeStyle('locale');
  const spell = (name: string): string => escapeName(name).replace(/[ "]/g, '\\$&');
  return (visit) => {
    const { inode, path } = visit;
    const time = strftime(timeFormats[isRecent(proc.fs, inode.mtimeMs) ? 1 : 0], inode.mtimeMs, proc.env.get('TZ'));
    return `${head(visit)} ${time} ${spell(path)}${inode.type === 'symlink' ? ` -> ${spell(inode.target)}` : ''}\n`;
  };
}
