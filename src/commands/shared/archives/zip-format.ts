// The records of a zip archive. Its directory is at the end, so an archive is read whole.

import { TYPE_BITS } from '../../../fs/modes.ts';
import { concatBytes, viewOf } from '../../../text/bytes.ts';
import { decode, encode } from '../../../text/codec.ts';
import { toEpochMs, toLocalTime } from '../../../text/dates/index.ts';
import { FormatError } from '../compression/streams.ts';

export const STORED = 0;
export const DEFLATED = 8;

export interface ZipEntry {
  readonly name: string;
  readonly method: number;
  /** The general-purpose bits. */
  readonly flags: number;
  readonly crc: number;
  readonly size: number;
  readonly mtimeMs: number;
  /** The file's mode with the bits of its type. Only an archive that was made on Unix has it. */
  readonly mode: number | undefined;
  /** The entry's data as the archive holds it, which is usually compressed. */
  readonly data: Uint8Array;
}

export const isEncrypted = ({ flags }: ZipEntry): boolean => (flags & 1) > 0;
export const isSymlink = ({ mode = 0 }: ZipEntry): boolean => (mode & ~0o7777) === TYPE_BITS.symlink;

const SIGNATURES = { local: 0x04034b50, central: 0x02014b50, end: 0x06054b50, end64: 0x06064b50, locator: 0x07064b50 };
const EXTRA = { zip64: 0x0001, times: 0x5455 };
const END_SIZE = 22;
const UNIX = 3;
const MADE_BY = (UNIX << 8) | 30;
const UTF8 = 0x800;
const HAS_DESCRIPTOR = 8;
const MAX_16 = 0xffff;
const MAX_32 = 0xffffffff;

/** Throws `FormatError` where the archive is damaged. */
export function readZip(bytes: Uint8Array, timeZone: string | undefined): ZipEntry[] {
  try {
    return readDirectory(bytes, timeZone);
  } catch (error) {
    throw error instanceof RangeError ? new FormatError('a record lies outside the file') : error;
  }
}

function readDirectory(bytes: Uint8Array, timeZone: string | undefined): ZipEntry[] {
  const view = viewOf(bytes);
  const u16 = (at: number): number => view.getUint16(at, true);
  const u32 = (at: number): number => view.getUint32(at, true);
  const u64 = (at: number): number => Number(view.getBigUint64(at, true));
  const lowest = Math.max(bytes.length - END_SIZE - MAX_16, 0);
  let end = bytes.length - END_SIZE;
  while (end >= lowest && u32(end) !== SIGNATURES.end) end--;
  if (end < lowest)
    throw new FormatError('End-of-central-directory signature not found: this is no zip file, or it is cut short');
  const end64 = end >= 20 && u32(end - 20) === SIGNATURES.locator ? u64(end - 12) : undefined;
  const count = end64 === undefined ? u16(end + 10) : u64(end64 + 32);
  // Stored offsets count from the archive's start, and other data, such as a program that unpacks it, may come before
  // that.
  const shift = end64 === undefined ? end - u32(end + 12) - u32(end + 16) : 0;

  const entries: ZipEntry[] = [];
  for (let at = end64 === undefined ? shift + u32(end + 16) : u64(end64 + 48); entries.length < count; ) {
    if (u32(at) !== SIGNATURES.central) throw new FormatError('the central directory is damaged');
    const extrasStart = at + 46 + u16(at + 28);
    const extrasEnd = extrasStart + u16(at + 30);
    let places = [u32(at + 24), u32(at + 20), u32(at + 42)];
    let mtimeMs = fromDosTime(u32(at + 12), timeZone);
    for (let extra = extrasStart; extra + 4 <= extrasEnd; extra += 4 + u16(extra + 2)) {
      let wide = 0;
      if (u16(extra) === EXTRA.zip64)
        places = places.map((value) => (value === MAX_32 ? u64(extra + 4 + 8 * wide++) : value));
      if (u16(extra) === EXTRA.times && u16(extra + 2) >= 5 && bytes[extra + 4] & 1) mtimeMs = u32(extra + 5) * 1000;
    }
    const [size, packedSize, offset] = places;
    const local = shift + offset;
    const start = local + 30 + u16(local + 26) + u16(local + 28);
    if (u32(local) !== SIGNATURES.local || start + packedSize > bytes.length)
      throw new FormatError('a local header is damaged');
    const isUnix = bytes[at + 5] === UNIX;
    const name = decodeName(bytes.subarray(at + 46, extrasStart), isUnix);
    entries.push({
      name: isUnix || name.includes('/') ? name : name.replaceAll('\\', '/'),
      method: u16(at + 10),
      flags: u16(at + 8),
      crc: u32(at + 16),
      size,
      mtimeMs,
      mode: (isUnix && u16(at + 40)) || undefined,
      data: bytes.subarray(start, start + packedSize),
    });
    at = extrasEnd + u16(at + 32);
  }
  return entries;
}

/** The upper half of code page 437, the format's own encoding, in which Windows Explorer writes names. */
const CODE_PAGE =
  'ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0';

function decodeName(bytes: Uint8Array, isUnix: boolean): string {
  const name = decode(bytes);
  if (isUnix || name.isWellFormed()) return name;
  return Array.from(bytes, (byte) => CODE_PAGE[byte - 128] ?? String.fromCharCode(byte)).join('');
}

function fromDosTime(bits: number, timeZone: string | undefined): number {
  const date = { year: 1980 + (bits >>> 25), month: (bits >>> 21) & 15, day: (bits >>> 16) & 31 };
  return toEpochMs({ ...date, hour: (bits >>> 11) & 31, minute: (bits >>> 5) & 63, second: (bits & 31) * 2 }, timeZone);
}

function toDosTime(epochMs: number, timeZone: string | undefined): number {
  const { year, month, day, hour, minute, second } = toLocalTime(epochMs, timeZone);
  if (year < 1980) return (1 << 21) | (1 << 16);
  return (((year - 1980) << 25) | (month << 21) | (day << 16) | (hour << 11) | (minute << 5) | (second >> 1)) >>> 0;
}

/** Little-endian numbers, each as wide as its digit in `widths` says. */
function pack(widths: string, ...values: number[]): Uint8Array {
  const bytes: number[] = [];
  values.forEach((value, index) => {
    for (let left = Number(widths[index]), rest = value; left > 0; left--, rest = Math.floor(rest / 256))
      bytes.push(rest % 256);
  });
  return new Uint8Array(bytes);
}

/** The pieces of an archive, in order. `exactTimes` adds each time in UTC to the local one. */
export function* writeZip(
  entries: ZipEntry[],
  timeZone: string | undefined,
  exactTimes: boolean,
): Generator<Uint8Array> {
  const records: Uint8Array[] = [];
  let offset = 0;
  for (const { name, method, flags, crc, size, mtimeMs, mode = 0, data } of entries) {
    const nameBytes = encode(name);
    const extra = exactTimes ? pack('2214', EXTRA.times, 5, 1, Math.max(Math.floor(mtimeMs / 1000), 0)) : pack('');
    const bits = (flags & ~HAS_DESCRIPTOR) | (nameBytes.length > name.length ? UTF8 : 0);
    const version = method === STORED ? 10 : 20;
    const shared = pack(
      '222444422',
      version,
      bits,
      method,
      toDosTime(mtimeMs, timeZone),
      crc,
      data.length,
      size,
      nameBytes.length,
      extra.length,
    );
    const header = concatBytes([pack('4', SIGNATURES.local), shared, nameBytes, extra]);
    const attributes = pack('222224', 0, 0, 0, name.endsWith('/') ? 0x10 : 0, mode, offset);
    records.push(pack('42', SIGNATURES.central, mode ? MADE_BY : 20), shared, attributes, nameBytes, extra);
    yield header;
    yield data;
    offset += header.length + data.length;
  }
  const directory = concatBytes(records);
  const count = entries.length;
  yield directory;
  if (count >= MAX_16) {
    yield pack('4822448888', SIGNATURES.end64, 44, MADE_BY, 45, 0, 0, count, count, directory.length, offset);
    yield pack('4484', SIGNATURES.locator, 0, offset + directory.length, 1);
  }
  yield pack(
    '42222442',
    SIGNATURES.end,
    0,
    0,
    Math.min(count, MAX_16),
    Math.min(count, MAX_16),
    directory.length,
    offset,
    0,
  );
}
