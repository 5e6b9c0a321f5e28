// xz on liblzma. Only the compiled library is taken from its package.
import url from 'node-liblzma/wasm/liblzma.wasm?url&inline';
import { BLOCK_SIZE, type Input, type Task } from '../../../kernel/index.ts';
import { FormatError, type Sink } from './deflate.ts';
import type { Codec } from './formats.ts';
import { type Build, Library } from './library.ts';

const BUILD: Build = { url, memory: 'b', start: 'c', malloc: 's', free: 't', resize: 'a' };
const LZMA = { code: 'f', easyEncoder: 'm', autoDecoder: 'o' };
/** `lzma_stream`: its size in bytes, and the index of each field among its words. */
const STREAM = { size: 256, nextIn: 0, availIn: 1, nextOut: 4, availOut: 5 };
const [RUN, FINISH] = [0, 3];
const [OK, STREAM_END] = [0, 1];
/** The two halves of a 64-bit number. */
const NO_MEMORY_LIMIT = [-1, -1];
const CRC64 = 4;
const CONCATENATED = 8;
/** This build has 256 MiB of memory, and the higher presets need more. */
const HIGHEST_PRESET = 7;

const FAILURES: Record<number, string> = {
  5: 'The file needs more than the 256 MiB of memory that xz has',
  7: 'File format not recognized',
  8: 'Unsupported options',
  10: 'Unexpected end of input',
};

function check(status: number): number {
  if (status > STREAM_END) throw new FormatError(FAILURES[status] ?? 'Compressed data is corrupt');
  return status;
}

function* pump(library: Library, input: Input, sink: Sink, begin: (stream: number) => number): Task {
  const stream = library.store(new Uint8Array(STREAM.size));
  const [from, to] = [library.allocate(BLOCK_SIZE), library.allocate(BLOCK_SIZE)];
  const fields = stream / 4;
  check(begin(stream));
  for (let status = OK, action = RUN; status === OK; ) {
    if (action === RUN && library.words[fields + STREAM.availIn] === 0) {
      const block = yield* input.read();
      if (block) library.bytes.set(block, from);
      else action = FINISH;
      library.words.set([from, block?.length ?? 0], fields + STREAM.nextIn);
    }
    library.words.set([to, BLOCK_SIZE], fields + STREAM.nextOut);
    status = check(library.call(LZMA.code, stream, action));
    yield* library.send(sink, to, BLOCK_SIZE - library.words[fields + STREAM.availOut]);
    yield;
  }
}

export const codec: Codec = {
  *compress(proc, input, sink, level) {
    const library = yield* Library.start(proc, BUILD);
    yield* pump(library, input, sink, (stream) =>
      library.call(LZMA.easyEncoder, stream, Math.min(level, HIGHEST_PRESET), CRC64),
    );
  },
  *decompress(proc, input, sink) {
    const library = yield* Library.start(proc, BUILD);
    yield* pump(library, input, sink, (stream) =>
      library.call(LZMA.autoDecoder, stream, ...NO_MEMORY_LIMIT, CONCATENATED),
    );
  },
};
