// The blocks of a tar archive: ustar headers, with GNU's and pax's ways of going beyond them.
import { concatBytes } from '../../../text/bytes.ts';
import { byteLength, decode, encode } from '../../../text/codec.ts';
import { FormatError } from '../compression/streams.ts';

export const BLOCK = 512;
const [SPACE, ZERO] = [0x20, 0x30];

export type TarFormat = 'gnu' | 'ustar' | 'pax';

export const TYPES = { file: '0', link: '1', symlink: '2', device: '3', directory: '5', fifo: '6' } as const;

export interface TarMember {
  name: string;
  /** One of `TYPES`, or an unknown letter. */
  type: string;
  mode: number;
  uid: number;
  gid: number;
  size: number;
  mtimeMs: number;
  linkName: string;
  user: string;
  group: string;
}

type Field = readonly [offset: number, length: number];

const TEXTS = { name: [0, 100], type: [156, 1], linkName: [157, 100], user: [265, 32], group: [297, 32] } as const;
const NUMBERS = { mode: [100, 8], uid: [108, 8], gid: [116, 8], size: [124, 12] } as const;
const TEXT_KEYS = Object.keys(TEXTS) as (keyof typeof TEXTS)[];
const NUMBER_KEYS = Object.keys(NUMBERS) as (keyof typeof NUMBERS)[];
const MTIME: Field = [136, 12];
const CHECKSUM: Field = [148, 8];
const MAGIC: Field = [257, 8];
const DEVICE_NUMBERS: Field[] = [
  [329, 8],
  [337, 8],
];
const PREFIX: Field = [345, 155];

export const paddingAfter = (size: number): number => (BLOCK - (size % BLOCK)) % BLOCK;

const slice = (block: Uint8Array, [offset, length]: Field): Uint8Array => block.subarray(offset, offset + length);

/** The text of a field, which ends at its first NUL if it has one. */
export function readText(block: Uint8Array, [offset, length]: Field = [0, block.length]): string {
  let end = offset;
  while (end < offset + length && block[end] !== 0) end++;
  return end > offset ? decode(block.subarray(offset, end)) : '';
}

/** Octal digits, perhaps between spaces, up to a NUL or the field's end. Anything else gives NaN. */
function readOctal(block: Uint8Array, [offset, length]: Field): number {
  const end = offset + length;
  let at = offset;
  let value = 0;
  while (at < end && block[at] === SPACE) at++;
  for (; at < end && block[at] >= ZERO && block[at] < ZERO + 8; at++) value = value * 8 + block[at] - ZERO;
  while (at < end && block[at] === SPACE) at++;
  return at === end || block[at] === 0 ? value : Number.NaN;
}

function readNumber(block: Uint8Array, field: Field): number {
  if (block[field[0]] < 0x80) return readOctal(block, field);
  const bytes = slice(block, field);
  // GNU's base 256, for what octal cannot hold.
  return Number(
    BigInt.asIntN(
      bytes.length * 8 - 1,
      bytes.reduce((value, byte) => (value << 8n) | BigInt(byte), 0n),
    ),
  );
}

function writeNumber(block: Uint8Array, [offset, length]: Field, value: number): void {
  if (value >= 0 && value < 8 ** (length - 1)) {
    for (let at = offset + length - 2, rest = value; at >= offset; at--, rest = Math.floor(rest / 8))
      block[at] = ZERO + (rest % 8);
  } else {
    for (let i = 0; i < length; i++)
      block[offset + i] = Number(BigInt.asUintN(8, BigInt(value) >> BigInt(8 * (length - 1 - i))));
    block[offset] |= 0x80;
  }
}

/** The sum of a header's bytes, with spaces in the place of the sum itself. */
function checksumOf(block: Uint8Array): number {
  let sum = 0;
  for (let at = 0; at < BLOCK; at++) sum += block[at];
  for (let at = CHECKSUM[0]; at < CHECKSUM[0] + CHECKSUM[1]; at++) sum += SPACE - block[at];
  return sum;
}

export const isHeader = (block: Uint8Array): boolean =>
  block.length === BLOCK && readNumber(block, CHECKSUM) === checksumOf(block);

export function decodeHeader(block: Uint8Array): TarMember {
  const text = (field: Field): string => readText(block, field);
  const prefix = text(MAGIC) === 'ustar' ? text(PREFIX) : '';
  return {
    name: (prefix && `${prefix}/`) + text(TEXTS.name),
    type: text(TEXTS.type).replace(/^7?$/, TYPES.file),
    mode: readNumber(block, NUMBERS.mode) & 0o7777,
    uid: readNumber(block, NUMBERS.uid),
    gid: readNumber(block, NUMBERS.gid),
    size: readNumber(block, NUMBERS.size),
    mtimeMs: readNumber(block, MTIME) * 1000,
    linkName: text(TEXTS.linkName),
    user: text(TEXTS.user),
    group: text(TEXTS.group),
  };
}

/** What a pax header says about the member after it. */
export function decodeRecords(data: Uint8Array): Partial<TarMember> {
  const member: Partial<TarMember> = {};
  for (let at = 0; at < data.length && data[at] !== 0; ) {
    const length = Number.parseInt(decode(data.subarray(at, at + 20)), 10);
    const [, key, value] = /^\d+ ([^=]+)=(.*)\n$/s.exec(decode(data.subarray(at, at + length))) ?? [];
    if (!(length > 0) || key === undefined) throw new FormatError('Malformed extended header');
    if (key === 'path' || key === 'linkpath') member[key === 'path' ? 'name' : 'linkName'] = value;
    else if (key === 'uname' || key === 'gname') member[key === 'uname' ? 'user' : 'group'] = value;
    else if (key === 'size' || key === 'uid' || key === 'gid') member[key] = Number(value);
    else if (key === 'mtime') member.mtimeMs = Number(value) * 1000;
    else if (key.startsWith('GNU.sparse')) member.type = 'S';
    at += length;
  }
  return member;
}

function encodeHeader(member: TarMember, format: TarFormat, prefix = ''): Uint8Array {
  const block = new Uint8Array(BLOCK);
  function writeText([offset, length]: Field, text: string): void {
    if (text === '') return;
    const bytes = encode(text);
    for (let at = 0; at < bytes.length && at < length; at++) block[offset + at] = bytes[at];
  }
  for (const key of TEXT_KEYS) writeText(TEXTS[key], member[key]);
  for (const key of NUMBER_KEYS) writeNumber(block, NUMBERS[key], member[key]);
  writeNumber(block, MTIME, Math.floor(member.mtimeMs / 1000));
  writeText(MAGIC, format === 'gnu' ? 'ustar  ' : 'ustar\x0000');
  writeText(PREFIX, prefix);
  if (format !== 'gnu') for (const field of DEVICE_NUMBERS) writeNumber(block, field, 0);
  writeText(CHECKSUM, `${checksumOf(block).toString(8).padStart(6, '0')}\0 `);
  return block;
}

const EXTENSION = { mode: 0o644, uid: 0, gid: 0, mtimeMs: 0, linkName: '', user: 'root', group: 'root' };

function encodeExtension(name: string, type: string, text: string, format: TarFormat): Uint8Array {
  const data = encode(text);
  return concatBytes([
    encodeHeader({ ...EXTENSION, name, type, size: data.length }, format),
    data,
    new Uint8Array(paddingAfter(data.length)),
  ]);
}

/** A record starts with its own length, digits and all. */
function encodeRecord(key: string, value: string): string {
  const size = byteLength(` ${key}=${value}\n`);
  return `${size + String(size + String(size).length).length} ${key}=${value}\n`;
}

/** All the blocks that come before a member's data. */
export function encodeMember(member: TarMember, format: TarFormat): Uint8Array {
  const long = (['linkName', 'name'] as const).filter((key) => byteLength(member[key]) > TEXTS[key][1]);
  if (long.length === 0) return encodeHeader(member, format);
  if (format === 'ustar') {
    const slashes = Array.from(member.name.matchAll(/\/(?!$)/g), ({ index }) => index);
    const cut = slashes.findLast((at) => byteLength(member.name.slice(0, at)) <= PREFIX[1]) ?? -1;
    const name = member.name.slice(cut + 1);
    if (long.includes('linkName') || byteLength(name) > TEXTS.name[1])
      throw new FormatError('name is too long for ustar; not dumped');
    return encodeHeader({ ...member, name }, format, member.name.slice(0, cut));
  }
  const extensions =
    format === 'gnu'
      ? long.map((key) => encodeExtension('././@LongLink', key === 'name' ? 'L' : 'K', `${member[key]}\0`, format))
      : [
          encodeExtension(
            'PaxHeaders/next',
            'x',
            long.map((key) => encodeRecord(key === 'name' ? 'path' : 'linkpath', member[key])).join(''),
            format,
          ),
        ];
  return concatBytes([...extensions, encodeHeader(member, format)]);
}
