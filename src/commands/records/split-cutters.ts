// The ways in which split cuts its input.
import { BLOCK_SIZE, CommandError, type Input, type Task } from '../../kernel/index.ts';
import { concatBytes, NO_BYTES } from '../../text/bytes.ts';
import { quoteArgument } from '../../text/quote.ts';

export interface PieceSink {
  /** Ends the piece before, and starts another. */
  start(): Task;
  write(bytes: Uint8Array): Task;
}

export interface ChunkSpec {
  readonly kind: '' | 'l' | 'r';
  readonly count: number;
  /** The one chunk to print, counted from 1. */
  readonly only: number | undefined;
}

export function parseChunks(text: string): ChunkSpec {
  const [, kind = '', only, count] = /^(?:([lr])\/)?(?:(\d+)\/)?(\d+)$/.exec(text) ?? [];
  if (!(Number(count) > 0)) throw new CommandError(`invalid number of chunks: ${quoteArgument(text)}`);
  if (Number(only) === 0 || Number(only) > Number(count))
    throw new CommandError(`invalid chunk number: ${quoteArgument(only)}`);
  return { kind: kind as ChunkSpec['kind'], count: Number(count), only: only ? Number(only) : undefined };
}

/** Without a delimiter, `size` counts bytes. */
export function* cutByCount(input: Input, pieces: PieceSink, size: number, delimiter: number | undefined): Task {
  let room = 0;
  for (let block = yield* input.read(); block; block = yield* input.read()) {
    for (let start = 0, end = 0; start < block.length; start = end) {
      if (room === 0) yield* pieces.start();
      room ||= size;
      if (delimiter === undefined) {
        end = Math.min(block.length, start + room);
        room -= end - start;
      }
      while (delimiter !== undefined && room > 0 && end < block.length) {
        end = block.indexOf(delimiter, end) + 1 || block.length;
        if (block[end - 1] === delimiter) room--;
      }
      yield* pieces.write(block.subarray(start, end));
    }
  }
}

/** As many whole lines as fit in `size` bytes. */
export function* cutByLineBytes(input: Input, pieces: PieceSink, size: number, delimiter: number): Task {
  for (let rest = NO_BYTES; ; ) {
    const bytes = rest.length < size ? concatBytes([rest, yield* input.readExactly(Math.max(size, BLOCK_SIZE))]) : rest;
    if (bytes.length === 0) return;
    const end = bytes.length < size ? bytes.length : bytes.lastIndexOf(delimiter, size - 1) + 1 || size;
    yield* pieces.start();
    yield* pieces.write(bytes.subarray(0, end));
    rest = bytes.subarray(end);
  }
}

/** Gives the chunks one by one, each as its parts. */
export function* chunksOf(
  bytes: Uint8Array,
  { kind, count }: ChunkSpec,
  delimiter: number,
): Generator<Iterable<Uint8Array>> {
  const lineEnd = (at: number): number => bytes.indexOf(delimiter, at) + 1 || bytes.length;
  function* everyNth(start: number): Generator<Uint8Array> {
    for (let at = start, line = 0; at < bytes.length; at = lineEnd(at), line++) {
      if (line % count === 0) yield bytes.subarray(at, lineEnd(at));
    }
  }
  const size = Math.max(1, Math.floor(bytes.length / count));
  for (let chunk = 1, start = 0; chunk <= count; chunk++) {
    const due = chunk === count ? bytes.length : chunk * size;
    let end = due;
    if (kind === 'r') end = lineEnd(start);
    else if (kind === 'l') end = start >= due ? start : lineEnd(due - 1);
    yield kind === 'r' ? everyNth(start) : [bytes.subarray(start, end)];
    start = end;
  }
}
