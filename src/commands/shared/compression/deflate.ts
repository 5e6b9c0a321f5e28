// The compression inside gzip and zip, with the checksum that both keep.
import { BLOCK_SIZE, type Input, type Process, type Task } from '../../../kernel/index.ts';
import { NO_BYTES } from '../../../text/bytes.ts';
import { crc32 } from '../../../text/crc32.ts';
import { type ByteSink, FormatError, peek } from './streams.ts';
import { ZlibStream } from './zlib.ts';

/** The only level that `CompressionStream` offers. */
const PLATFORM_LEVEL = 6;
/** From this size on, the platform's faster zlib makes up for the cost of its promises. */
const LARGE_INPUT = 256 * 1024;
/** A byte can grow a thousandfold, so this bounds the work between two reads, which is where a process pauses. */
const INFLATE_STEP = 8 * 1024;

/** The CRC-32 and the size of some data. */
export class Checksum {
  crc = 0;
  size = 0;

  add(bytes: Uint8Array): void {
    this.crc = crc32(bytes, this.crc);
    this.size += bytes.length;
  }
}

/** Compresses the rest of the input into one stream of raw deflate data. */
export function* deflate(proc: Process, input: Input, sink: ByteSink, level: number): Task<Checksum> {
  const isLarge = level === PLATFORM_LEVEL && (yield* peek(input, LARGE_INPUT)).length === LARGE_INPUT;
  return yield* isLarge ? deflateByPlatform(proc, input, sink) : deflateByZlib(input, sink, level);
}

/** Sends all output that a block gives, or with `null` the last output. Returns what lies beyond the stream's end. */
function* feed(stream: ZlibStream, block: Uint8Array | null, sink: ByteSink): Task<Uint8Array> {
  let rest = block ?? NO_BYTES;
  for (let mayHaveMore = true; mayHaveMore && !stream.hasEnded; ) {
    const before = stream.consumed;
    const output = stream.step(rest, !block).slice();
    rest = rest.subarray(stream.consumed - before);
    mayHaveMore = rest.length > 0 || output.length === BLOCK_SIZE;
    if (output.length > 0) yield* sink(output);
  }
  return rest;
}

function* deflateByZlib(input: Input, sink: ByteSink, level: number): Task<Checksum> {
  const checksum = new Checksum();
  const stream = new ZlibStream('deflate', 'raw', level);
  try {
    while (!stream.hasEnded) {
      const block = yield* input.read();
      if (block) checksum.add(block);
      yield* feed(stream, block, sink);
    }
  } finally {
    stream.close();
  }
  return checksum;
}

function* deflateByPlatform(proc: Process, input: Input, sink: ByteSink): Task<Checksum> {
  const checksum = new Checksum();
  const { readable, writable } = new CompressionStream('deflate-raw');
  const writer = writable.getWriter();
  const ready: Uint8Array[] = [];
  const draining = readable.pipeTo(new WritableStream({ write: (bytes) => void ready.push(bytes) }));
  // A kill aborts the stream, and nobody then waits for its end.
  draining.catch(() => {});
  try {
    for (let block = yield* input.read(LARGE_INPUT); block; block = yield* input.read(LARGE_INPUT)) {
      const writing = writer.write(block as Uint8Array<ArrayBuffer>);
      checksum.add(block);
      yield* proc.await(writing);
      for (const bytes of ready.splice(0)) yield* sink(bytes);
    }
    yield* proc.await(writer.close().then(() => draining));
  } finally {
    writer.abort().catch(() => {});
  }
  for (const bytes of ready) yield* sink(bytes);
  return checksum;
}

/** Expands one stream of raw deflate data, and leaves what follows it in the input. */
export function* inflate(input: Input, sink: ByteSink): Task<Checksum> {
  const checksum = new Checksum();
  const summing: ByteSink = (bytes) => {
    checksum.add(bytes);
    return sink(bytes);
  };
  const stream = new ZlibStream('inflate', 'raw');
  try {
    while (!stream.hasEnded) {
      const block = yield* input.read(INFLATE_STEP);
      if (!block) throw new FormatError('unexpected end of file');
      const rest = yield* feed(stream, block, summing);
      if (rest.length > 0) input.unread(rest);
    }
  } finally {
    stream.close();
  }
  return checksum;
}
