// The compression of objects and binary patches. Both directions pause, and reserve what they make until they end.
import { Inflate, inflateSync, Zlib, zlibSync } from 'fflate';
import { BLOCK_SIZE, Input, type Process, streamOf, type Task } from '../../../kernel/index.ts';
import { concatBytes, NO_BYTES } from '../../../text/bytes.ts';
import { asFormatError, FormatError, inflate } from '../../shared/compression/deflate.ts';
import { type Blocks, byBlock, Reservation, sizeOf } from './memory.ts';

const HEADER_BYTES = 2;
const CHECKSUM_BYTES = 4;
/** A byte can grow a thousandfold, so no more than this is expanded in one step. */
const STEP = 4096;

export function* compress(proc: Process, blocks: Blocks): Task<Uint8Array> {
  const size = sizeOf(blocks);
  // Setting up the compressor costs more than a short object would gain.
  if (size < BLOCK_SIZE) return zlibSync(concatBytes(blocks), { level: size < 512 ? 0 : 1, mem: 0 });
  const memory = new Reservation(proc);
  const packed: Uint8Array[] = [];
  const stream = new Zlib({ level: 1 }, (block) => {
    memory.add(block.length);
    packed.push(block);
  });
  yield* byBlock(proc, blocks, (block) => stream.push(block));
  stream.push(NO_BYTES, true);
  memory.release();
  return concatBytes(packed);
}

/** At least the first `count` bytes of a stream's data, or all of a short one. Fewer where it is damaged. */
export function expandStart(packed: Uint8Array, count: number): Uint8Array {
  try {
    if (packed.length <= STEP) return inflateSync(packed.subarray(HEADER_BYTES));
    const blocks: Uint8Array[] = [];
    const stream = new Inflate((block) => block.length > 0 && blocks.push(block));
    for (let at = HEADER_BYTES; at < Math.min(packed.length, 2 * BLOCK_SIZE) && sizeOf(blocks) < count; at += STEP)
      stream.push(packed.subarray(at, at + STEP));
    return concatBytes(blocks);
  } catch {
    return NO_BYTES;
  }
}

/** The data of the stream at the start of `packed`, and where that ends. Nothing unless the data has this size. */
export function* expandStream(
  proc: Process,
  packed: Uint8Array,
  size: number,
): Task<{ bytes: Uint8Array; end: number } | undefined> {
  proc.reserve(size);
  const bytes = new Uint8Array(size);
  const input = new Input(proc, streamOf(packed.subarray(HEADER_BYTES)), '');
  let filled = 0;
  try {
    yield* inflate(input, function* (block) {
      if (filled + block.length > size) throw new FormatError('too long');
      bytes.set(block, filled);
      filled += block.length;
    });
  } catch (error) {
    asFormatError(error);
    return undefined;
  } finally {
    proc.reserve(-size);
  }
  let end = packed.length + CHECKSUM_BYTES;
  for (let rest = yield* input.read(Infinity); rest; rest = yield* input.read(Infinity)) end -= rest.length;
  return filled === size ? { bytes, end } : undefined;
}

function expandShort(packed: Uint8Array, size: number): Uint8Array | undefined {
  try {
    const bytes = inflateSync(packed.subarray(HEADER_BYTES, STEP), { out: new Uint8Array(size + 1) });
    return bytes.length === size ? bytes : undefined;
  } catch {
    return undefined;
  }
}

/** As `expandStream`, and faster for the many short objects. */
export function* expand(proc: Process, packed: Uint8Array, size: number): Task<Uint8Array | undefined> {
  return (size < STEP && expandShort(packed, size)) || (yield* expandStream(proc, packed, size))?.bytes;
}
