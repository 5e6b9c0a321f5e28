// xz on liblzma. Only the compiled library is taken from its package.
import url from 'node-liblzma/wasm/liblzma.wasm?url&inline';
import { BLOCK_SIZE, type Input, type Task } from '../../../kernel/index.ts';
import type { Compressor } from './formats.ts';
import { CompressionLibrary, type LibraryBuild } from './library.ts';
import { type ByteSink, FormatError } from './streams.ts';

export const BUILD: LibraryBuild = { url, memory: 'b', start: 'c', malloc: 's', free: 't', resize: 'a' };
/** The minified name of each `lzma_` function. */
export const LZMA = { code: 'f', end: 'g', easy_encoder: 'm', stream_buffer_encode: 'n', auto_decoder: 'o' };
/** `lzma_stream`: its size in bytes, and the index of each field among its words. */
const STREAM = { size: 256, nextIn: 0, availIn: 1, nextOut: 4, availOut: 5 };
const [RUN, FINISH] = [0, 3];
const [OK, STREAM_END] = [0, 1];
/** The two halves of a 64-bit number. */
const NO_MEMORY_LIMIT = [-1, -1];
const CRC64 = 4;
const CONCATENATED = 8;
const [LZMA2, NORMAL_MODE, BINARY_TREE_4] = [0x21, 2, 0x14];
const LEAST_DICTIONARY = 4096;
const SHORT_BYTES = 128 * 1024;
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

function* pump(library: CompressionLibrary, input: Input, sink: ByteSink, begin: (stream: number) => number): Task {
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
  library.call(LZMA.end, stream);
}

/**
 * Compresses short data in one call, with a dictionary of its own size. A preset would first clear tables for a
 * dictionary of megabytes, which takes far longer than the work itself. The other settings are those of preset 6.
 */
function* compressShort(library: CompressionLibrary, bytes: Uint8Array, sink: ByteSink): Task {
  const storeWords = (words: number[]): number => library.store(new Uint8Array(Uint32Array.from(words).buffer));
  // The fields of `lzma_options_lzma`, in order. It ends with reserved ones, which must be zero.
  const settings = {
    dictSize: Math.max(bytes.length, LEAST_DICTIONARY),
    presetDict: 0,
    presetDictSize: 0,
    lc: 3,
    lp: 0,
    pb: 2,
    mode: NORMAL_MODE,
    niceLen: 64,
    matchFinder: BINARY_TREE_4,
  };
  const options = storeWords([...Object.values(settings), ...new Array(24).fill(0)]);
  // Each `lzma_filter` is a 64-bit id, a pointer and padding. The list ends with an id of all ones.
  const filters = storeWords([LZMA2, 0, options, 0, -1, -1, 0, 0]);
  const [source, written] = [library.store(bytes), storeWords([0])];
  yield* library.sendWhole(sink, bytes.length + 1024, (target, room) => {
    check(library.call(LZMA.stream_buffer_encode, filters, CRC64, 0, source, bytes.length, target, written, room));
    return library.words[written / 4];
  });
}

export const compressor: Compressor = {
  compress: (proc, input, sink, level) =>
    CompressionLibrary.use(proc, BUILD, function* (library) {
      const start = yield* input.readExactly(SHORT_BYTES);
      if (start.length < SHORT_BYTES) return yield* compressShort(library, start, sink);
      input.unread(start);
      yield* pump(library, input, sink, (stream) =>
        library.call(LZMA.easy_encoder, stream, Math.min(level, HIGHEST_PRESET), CRC64),
      );
    }),
  decompress: (proc, input, sink) =>
    CompressionLibrary.use(proc, BUILD, function* (library) {
      yield* pump(library, input, sink, (stream) =>
        library.call(LZMA.auto_decoder, stream, ...NO_MEMORY_LIMIT, CONCATENATED),
      );
    }),
};
