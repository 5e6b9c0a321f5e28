// The compression of objects and binary patches. Both directions pause, and reserve what they make until they end.
import { BLOCK_SIZE, type Process, type Task } from '../../../kernel/index.ts';
import { concatBytes, NO_BYTES } from '../../../text/bytes.ts';
import { asFormatError } from '../../shared/compression/streams.ts';
import { ZlibStream } from '../../shared/compression/zlib.ts';
import { type Blocks, Reservation, sizeOf } from './memory.ts';

/** An object below this size is stored as it is, since compressing it would take longer than it is worth. */
const LEAST_TO_COMPRESS = 512;
/** What a stream may need beyond the size of its data: the header, the tables of its codes, and the checksum. */
const OVERHEAD_BYTES = 512;

const POOL_BYTES = 64 * 1024;
let pool = NO_BYTES;

/** Small objects share a buffer, since allocating one for each would cost as much as expanding it. */
function allocate(size: number): Uint8Array {
  if (size > POOL_BYTES / 8) return new Uint8Array(size);
  if (size > pool.length) pool = new Uint8Array(POOL_BYTES);
  const bytes = pool.subarray(0, size);
  pool = pool.subarray(size);
  return bytes;
}

export function* compress(proc: Process, blocks: Blocks): Task<Uint8Array> {
  const size = sizeOf(blocks);
  const stream = new ZlibStream('deflate', 'zlib', size < LEAST_TO_COMPRESS ? 0 : 1);
  const memory = new Reservation(proc);
  const packed: Uint8Array[] = [];
  try {
    for (let index = 0, start = 0; !stream.hasEnded; ) {
      const block = blocks[index] ?? NO_BYTES;
      const output = stream.step(block.subarray(stream.consumed - start), start + block.length === size);
      memory.add(output.length);
      if (output.length > 0) packed.push(output.slice());
      if (stream.consumed === start + block.length) {
        start = stream.consumed;
        index++;
      }
      if (size > BLOCK_SIZE && proc.due(32)) yield;
    }
  } finally {
    stream.close();
    memory.release();
  }
  return concatBytes(packed);
}

/**
 * Expands the next part of the stream at the start of `packed`, up to `room` bytes. Returns nothing where the stream
 * is damaged or cut short. A pack's streams lie end to end, so zlib is handed only as much as it may need.
 */
function expandNext(stream: ZlibStream, packed: Uint8Array, room: number): Uint8Array | undefined {
  const from = stream.consumed;
  try {
    const output = stream.step(packed.subarray(from, from + room + OVERHEAD_BYTES), false, room);
    return output.length > 0 || stream.consumed > from || stream.hasEnded ? output : undefined;
  } catch (error) {
    asFormatError(error);
    return undefined;
  }
}

/** The first `count` bytes of a stream's data, or all of a shorter one. Nothing where the stream is damaged. */
export function expandStart(packed: Uint8Array, count: number): Uint8Array {
  const stream = new ZlibStream('inflate', 'zlib');
  const blocks: Uint8Array[] = [];
  try {
    for (let left = count; left > 0 && !stream.hasEnded && stream.consumed < 2 * BLOCK_SIZE; ) {
      const output = expandNext(stream, packed, left);
      if (!output) return NO_BYTES;
      const block = allocate(output.length);
      block.set(output);
      blocks.push(block);
      left -= output.length;
    }
  } finally {
    stream.close();
  }
  return concatBytes(blocks);
}

/**
 * The data of the stream at the start of `packed`, and where the stream ends. Nothing unless the data has this size.
 */
export function* expandStream(
  proc: Process,
  packed: Uint8Array,
  size: number,
): Task<{ bytes: Uint8Array; end: number } | undefined> {
  proc.reserve(size);
  const bytes = allocate(size);
  const stream = new ZlibStream('inflate', 'zlib');
  let filled = 0;
  try {
    while (!stream.hasEnded) {
      // Room for one byte too many shows whether the data is longer than it should be.
      const output = expandNext(stream, packed, size - filled + 1);
      if (!output || filled + output.length > size) return undefined;
      bytes.set(output, filled);
      filled += output.length;
      if (!stream.hasEnded && proc.due(8)) yield;
    }
  } finally {
    stream.close();
    proc.reserve(-size);
  }
  return filled === size ? { bytes, end: stream.consumed } : undefined;
}

/** As `expandStream`, for callers that need only the data. */
export function* expand(proc: Process, packed: Uint8Array, size: number): Task<Uint8Array | undefined> {
  return (yield* expandStream(proc, packed, size))?.bytes;
}
