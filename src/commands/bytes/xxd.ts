import {
  CommandError,
  defineCommand,
  type Input,
  type OptionValues,
  type Process,
  RegularFile,
  type Task,
} from '../../kernel/index.ts';
import { ByteBuffer } from '../../text/byte-buffer.ts';
import { encode } from '../../text/codec.ts';
import { isPrintable, offsetFor, printRows } from './rows.ts';

const number = (short: string, help: string) =>
  ({ short, long: false, value: 'NUM', parse: offsetFor(`-${short}`), help }) as const;
const flag = (short: string, help: string) => ({ short, long: false, help }) as const;

const options = {
  autoskip: flag('a', 'print one * for a run of rows of zeros'),
  bits: flag('b', 'print bits'),
  columns: number('c', 'put NUM bytes in a row'),
  capitalize: flag('C', 'with -i, write the names in capitals'),
  decimal: flag('d', 'print offsets in decimal'),
  littleEndian: flag('e', 'print little-endian words'),
  group: number('g', 'put NUM bytes in a group'),
  include: flag('i', 'print a C array'),
  length: number('l', 'read at most NUM bytes'),
  name: { short: 'n', long: false, value: 'NAME', help: 'with -i, name the array' },
  offset: number('o', 'add NUM to the offsets shown'),
  plain: flag('p', 'print only the digits'),
  revert: flag('r', 'turn a dump back into bytes'),
  seek: { short: 's', long: false, value: '[-]NUM', help: 'start at this offset, or so far from the end' },
  upper: flag('u', 'print capital digits'),
} as const;

type Flags = OptionValues<typeof options>;
type RowFormatter = (row: Uint8Array, offset: number) => string;

const LONG_FORMS =
  /^--?(ps|plain|postscript|revert|include|len|cols|groupsize|seek|skip|bits|autoskip|name|offset|uppercase)$/;

export const xxd = defineCommand({
  name: 'xxd',
  summary: 'Print bytes in hexadecimal with their text, or turn such a dump back into bytes.',
  usage: '[OPTION]... [INPUT [OUTPUT]]',
  operands: [0, 2],
  options,
  missing: ['-E'],
  failureStatus: 2,
  usageStatus: 1,
  rewrite: (args) => args.map((arg) => arg.replace(LONG_FORMS, (_, word) => `-${word[0]}`)),
  *run(proc, flags, [source = '-', target = '-']) {
    const input = yield* proc.open(source);
    proc.fds.set(0, input.file);
    // A dump that is turned back patches its target.
    if (target !== '-')
      proc.fds.set(1, (yield* proc.create(target, { write: true, create: true, truncate: !flags.revert })).file);
    const seek = (flags.seek?.includes('-') ? -1 : 1) * offsetFor('-s')(flags.seek?.replace(/^\+?-?/, '') ?? '0');
    if (flags.revert) return yield* revert(proc, input, flags, seek);
    const skip = seek < 0 ? input.file.inode.size + seek : seek;
    if (skip < 0) throw new CommandError('Sorry, cannot seek.', 4);

    const extent = { skip, limit: flags.length ?? Infinity, width: flags.columns || usualWidth(flags) };
    const digitsOf = (byte: number): string => (flags.upper ? HEX[byte].toUpperCase() : HEX[byte]);
    if (flags.plain) {
      const rowEnd = flags.columns === 0 ? '' : '\n';
      yield* printRows(proc, [], extent, (row) => row.reduce((text, byte) => text + digitsOf(byte), '') + rowEnd);
      if (!rowEnd) proc.stdout.print('\n');
    } else if (flags.include) {
      const word = (flags.name ?? (source === '-' ? '' : source)).replace(/\W/g, '_').replace(/^\d/, '__$&');
      const [array, length] = [word, `${word}_len`].map((name) => (flags.capitalize ? name.toUpperCase() : name));
      const item = (byte: number): string => (flags.upper ? '0X' : '0x') + digitsOf(byte);
      if (word) proc.stdout.print(`unsigned char ${array}[] = {\n`);
      const end = yield* printRows(
        proc,
        [],
        extent,
        (row, at) => `${at > skip ? ',\n' : ''}  ${Array.from(row, item).join(', ')}`,
      );
      if (end > skip) proc.stdout.print('\n');
      if (word) proc.stdout.print(`};\nunsigned int ${length} = ${Math.max(0, end - skip)};\n`);
    } else {
      if (extent.width > 256) throw new CommandError('invalid number of columns (max. 256).', 1);
      const formatRow = createRowFormatter(
        flags,
        extent.width,
        flags.bits ? (byte) => byte.toString(2).padStart(8, '0') : digitsOf,
      );
      const skipper = flags.autoskip ? skipZeros(formatRow, extent.width) : undefined;
      yield* printRows(proc, [], extent, skipper?.formatRow ?? formatRow);
      proc.stdout.print(skipper?.finish() ?? '');
    }
  },
});

function usualWidth({ plain, include, bits }: Flags): number {
  if (plain) return 30;
  if (include) return 12;
  return bits ? 6 : 16;
}

function usualGroup({ bits, littleEndian }: Flags): number {
  if (bits) return 1;
  return littleEndian ? 4 : 2;
}

const [SPACE, DOT] = [32, 46];
const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));

function createRowFormatter(flags: Flags, width: number, digitsOf: (byte: number) => string): RowFormatter {
  const group = Math.min(width, (flags.group ?? usualGroup(flags)) || width);
  const { length: digits } = digitsOf(0);
  const columns = width * digits + Math.ceil(width / group);
  const digitCodes = encode(Array.from({ length: 256 }, (_, byte) => digitsOf(byte)).join(''));
  /** For each byte of a row, the column of its digits. With -e, the bytes of a group go from right to left. */
  const places = Array.from({ length: width }, (_, at) => {
    const inGroup = flags.littleEndian ? group - 1 - (at % group) : at % group;
    return Math.floor(at / group) * (group * digits + 1) + inGroup * digits;
  });
  const hexWidth = flags.littleEndian ? Math.ceil(width / group) * (group * digits + 1) : columns;
  const codes = new Array<number>(hexWidth + width + 1).fill(SPACE);
  return (row, offset) => {
    // Only the last row can be short.
    if (row.length < width) {
      codes.length = hexWidth + 1 + row.length;
      codes.fill(SPACE);
    }
    for (let at = 0; at < row.length; at++) {
      for (let i = 0; i < digits; i++) codes[places[at] + i] = digitCodes[row[at] * digits + i];
      codes[hexWidth + 1 + at] = isPrintable(row[at]) ? row[at] : DOT;
    }
    const address = (offset + (flags.offset ?? 0)).toString(flags.decimal ? 10 : 16).padStart(8, '0');
    return `${address}: ${String.fromCharCode(...codes)}\n`;
  };
}

/**
 * For -a: replaces a run of zero rows after its first with a star. A single row is printed instead of the star, and the
 * input's last row always shows.
 */
function skipZeros(formatRow: RowFormatter, width: number): { formatRow: RowFormatter; finish(): string } {
  let zeros = 0;
  let second = '';
  let latest = '';
  const hidden = (count: number): string => {
    if (count > 1) return '*\n';
    return count === 1 ? second : '';
  };
  return {
    formatRow(row, offset) {
      latest = formatRow(row, offset);
      const before = zeros;
      zeros = row.length === width && row.every((byte) => byte === 0) ? zeros + 1 : 0;
      if (zeros === 2) second = latest;
      return zeros > 1 ? '' : hidden(before - 1) + latest;
    },
    finish: () => (zeros > 1 ? hidden(zeros - 2) + latest : ''),
  };
}

/** A plain dump may be one long line. A piece of it never ends within a `0x`. */
const PLAIN_PIECE = /.{1,8192}x?/gis;

/** The value of a hexadecimal digit, from its character code. */
const digitValue = (code: number): number => (code & 15) + (code > 64 ? 9 : 0);

function* revert(proc: Process, input: Input, { plain, columns, bits }: Flags, seek: number): Task {
  if (bits) throw new CommandError('Sorry, cannot revert this type of hexdump', 255);
  const output = proc.stdout;
  const { file } = output;
  const bytes = new ByteBuffer();
  let position = 0;
  let halfByte = '';
  function* moveTo(offset: number): Task {
    yield* output.write(bytes.take());
    if (file instanceof RegularFile && !file.options.append && offset >= 0) file.position = offset;
    else if (offset < position) throw new CommandError('Sorry, cannot seek backwards.', 5);
    else
      for (; position < offset; position += 4096)
        yield* output.write(new Uint8Array(Math.min(4096, offset - position)));
    position = offset;
  }
  if (plain && seek !== 0) yield* moveTo(seek);
  for (let lines = yield* input.readLines(); lines; lines = yield* input.readLines()) {
    for (const line of plain ? (lines.join('\n').match(PLAIN_PIECE) ?? []) : lines) {
      let digits = plain ? halfByte + line.replace(/0x|[^\da-f]/gi, '') : '';
      if (!plain) {
        const [, address, data] = /^[^\da-f]*([\da-f]+)[^\da-f] *((?:[\da-f]{2} ?)*)/i.exec(line) ?? [];
        if (!address) continue;
        const offset = Number.parseInt(address, 16) + seek;
        if (offset !== position) yield* moveTo(offset);
        digits = data.replaceAll(' ', '').slice(0, 2 * (columns || 16));
      }
      for (let at = 0; at + 1 < digits.length; at += 2, position++)
        bytes.push(digitValue(digits.charCodeAt(at)) * 16 + digitValue(digits.charCodeAt(at + 1)));
      halfByte = digits.length % 2 > 0 ? digits.slice(-1) : '';
      if (proc.due(1 + (line.length >> 8))) yield;
    }
    yield* output.write(bytes.take());
  }
}
