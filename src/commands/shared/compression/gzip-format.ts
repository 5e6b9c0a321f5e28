import type { Input, Process, Task } from '../../../kernel/index.ts';
import { concatBytes, viewOf } from '../../../text/bytes.ts';
import { decode, encode } from '../../../text/codec.ts';
import { deflate, inflate } from './deflate.ts';
import { type ByteSink, FormatError, peek } from './streams.ts';

const MAGIC = [0x1f, 0x8b];
const DEFLATED = 8;
const FLAGS = { headerCrc: 2, extra: 4, name: 8, comment: 16, unknown: 0xe0 };
const UNIX = 3;
/** What a header says about the levels that have a code: the fastest and the best. */
const LEVEL_HINTS: Record<number, number | undefined> = { 1: 4, 9: 2 };

/** What a header may say about the file that was compressed. */
export interface GzipHeader {
  readonly name?: string;
  readonly mtimeMs?: number;
}

export const isGzip = (start: Uint8Array): boolean => start[0] === MAGIC[0] && start[1] === MAGIC[1];

/** Compresses the rest of the input into one gzip member, and returns how many bytes it read. */
export function* writeGzip(
  proc: Process,
  input: Input,
  sink: ByteSink,
  level: number,
  { name, mtimeMs = 0 }: GzipHeader,
): Task<number> {
  const header = Uint8Array.of(...MAGIC, DEFLATED, name ? FLAGS.name : 0, 0, 0, 0, 0, LEVEL_HINTS[level] ?? 0, UNIX);
  viewOf(header).setUint32(4, Math.max(mtimeMs / 1000, 0), true);
  yield* sink(name ? concatBytes([header, encode(`${name}\0`)]) : header);
  const { crc, size } = yield* deflate(proc, input, sink, level);
  const trailer = new Uint8Array(8);
  viewOf(trailer).setUint32(0, crc, true);
  viewOf(trailer).setUint32(4, size, true);
  yield* sink(trailer);
  return size;
}

function* readWhole(input: Input, count: number): Task<DataView> {
  const bytes = yield* input.readExactly(count);
  if (bytes.length < count) throw new FormatError('unexpected end of file');
  return viewOf(bytes);
}

export function* readHeader(input: Input): Task<GzipHeader> {
  const magic = yield* readWhole(input, 2);
  if (!isGzip(Uint8Array.of(magic.getUint8(0), magic.getUint8(1)))) throw new FormatError('not in gzip format');
  const header = yield* readWhole(input, 8);
  const flags = header.getUint8(1);
  if (header.getUint8(0) !== DEFLATED) throw new FormatError(`unknown method ${header.getUint8(0)} -- not supported`);
  if (flags & FLAGS.unknown) throw new FormatError(`has flags 0x${flags.toString(16)} -- not supported`);
  if (flags & FLAGS.extra) yield* readWhole(input, (yield* readWhole(input, 2)).getUint16(0, true));
  const name = flags & FLAGS.name ? yield* readString(input) : undefined;
  if (flags & FLAGS.comment) yield* readString(input);
  if (flags & FLAGS.headerCrc) yield* readWhole(input, 2);
  return { name, mtimeMs: header.getUint32(2, true) * 1000 || undefined };
}

function* readString(input: Input): Task<string> {
  const bytes = yield* peek(input, 4096);
  const end = bytes.indexOf(0);
  if (end < 0) throw new FormatError('unexpected end of file');
  return decode(yield* input.readExactly(end + 1)).slice(0, -1);
}

/** Reads what follows the first header: its data, and any further members. Gives the size of all their data. */
export function* readMembers(input: Input, sink: ByteSink): Task<number> {
  for (let total = 0; ; yield* readHeader(input)) {
    const { crc, size } = yield* inflate(input, sink);
    const trailer = yield* readWhole(input, 8);
    if (trailer.getUint32(0, true) !== crc) throw new FormatError('invalid compressed data--crc error');
    if (trailer.getUint32(4, true) !== size >>> 0) throw new FormatError('invalid compressed data--length error');
    total += size;
    if (!isGzip(yield* peek(input, 2))) return total;
  }
}
