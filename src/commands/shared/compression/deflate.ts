// The compression inside gzip and zip, with the checksum that both keep.
import { Deflate, type DeflateOptions, Inflate } from 'fflate';
import type { Input, Task } from '../../../kernel/index.ts';
import { NO_BYTES } from '../../../text/bytes.ts';
import { crc32 } from '../../../text/crc32.ts';

/** Damage in an archive. */
export class FormatError extends Error {}

/** For catch blocks: gives back damage and throws anything else on. */
export function asFormatError(error: unknown): FormatError {
  if (error instanceof FormatError) return error;
  throw error;
}

export type Source = Pick<Input, 'read' | 'unread'>;
export type Sink = (bytes: Uint8Array) => Task;

/** The CRC-32 and the size of some data. */
export class Checksum {
  crc = 0;
  size = 0;

  add(bytes: Uint8Array): void {
    this.crc = crc32(bytes, this.crc);
    this.size += bytes.length;
  }
}

export function* deflate(source: Source, sink: Sink, level: number): Task<Checksum> {
  const checksum = new Checksum();
  const ready: Uint8Array[] = [];
  const stream = new Deflate({ level: level as DeflateOptions['level'] }, (bytes) => ready.push(bytes));
  for (;;) {
    const block = yield* source.read();
    checksum.add(block ?? NO_BYTES);
    stream.push(block ?? NO_BYTES, !block);
    for (const bytes of ready.splice(0)) yield* sink(bytes);
    if (!block) return checksum;
  }
}

/** A byte can grow a thousandfold, so this bounds the work and the memory of one step. */
const STEP = 4096;

/** fflate keeps to itself where a stream ends, which gzip must know to find the checksum after it. */
interface InflateInternals {
  /** `f`: in the last block; `l`: within a block; `p`: the bits used of the first pending byte. */
  readonly s: { f?: number; l?: unknown; p: number };
  /** The pending bytes. */
  readonly p: Uint8Array;
}

/** Reads one compressed stream, and leaves what follows it in the source. */
export function* inflate(source: Source, sink: Sink): Task<Checksum> {
  const checksum = new Checksum();
  const ready: Uint8Array[] = [];
  const stream = new Inflate((bytes) => ready.push(bytes));
  const internals = stream as unknown as InflateInternals;
  while (!internals.s.f || internals.s.l) {
    const block = yield* source.read(STEP);
    if (!block) throw new FormatError('unexpected end of file');
    try {
      stream.push(block);
    } catch {
      throw new FormatError('invalid compressed data--format violated');
    }
    for (const bytes of ready.splice(0)) {
      checksum.add(bytes);
      yield* sink(bytes);
    }
  }
  source.unread(internals.p.subarray(internals.s.p > 0 ? 1 : 0));
  return checksum;
}
