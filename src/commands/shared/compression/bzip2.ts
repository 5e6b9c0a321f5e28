// bzip2 on libbz2, which this build offers for one whole stream at a time.
import url from 'bzip2-wasm/bzip2-1.0.8/bzip2.wasm?url&inline';
import type { Task } from '../../../kernel/index.ts';
import { decodeLatin1 } from '../../../text/byte-strings.ts';
import type { Compressor } from './formats.ts';
import { CompressionLibrary, type LibraryBuild } from './library.ts';
import { type ByteSink, FormatError } from './streams.ts';

export const BUILD: LibraryBuild = {
  url,
  memory: 'memory',
  start: '__wasm_call_ctors',
  malloc: 'malloc',
  free: 'free',
  resize: 'emscripten_resize_heap',
};
export const BZ2 = { compress: 'BZ2_bzBuffToBuffCompress', decompress: 'BZ2_bzBuffToBuffDecompress' };
const [OUT_OF_MEMORY, UNEXPECTED_END, OUTPUT_FULL] = [-3, -7, -8];
const END_MARK = 0x177245385090n;
/** Longer input becomes several streams, so that other processes can run in between. */
const STREAM_BYTES = 3_599_000;

/** A stream ends with its mark, a 32-bit checksum and up to 7 bits of padding. */
function endsStream(bytes: Uint8Array, end: number): boolean {
  const tail = bytes.subarray(Math.max(end - 11, 0), end).reduce((bits, byte) => (bits << 8n) | BigInt(byte), 0n);
  return Array.from({ length: 8 }, (_, padding) => BigInt.asUintN(48, tail >> BigInt(32 + padding))).includes(END_MARK);
}

function* splitStreams(bytes: Uint8Array): Generator<Uint8Array> {
  let start = 0;
  for (let at = bytes.indexOf(0x42, 1); at >= 0; at = bytes.indexOf(0x42, at + 1)) {
    if (bytes[at + 1] !== 0x5a || decodeLatin1(bytes.subarray(at, at + 3)) !== 'BZh' || !endsStream(bytes, at))
      continue;
    yield bytes.subarray(start, at);
    start = at;
  }
  yield bytes.subarray(start);
}

function* convert(
  library: CompressionLibrary,
  name: string,
  bytes: Uint8Array,
  sink: ByteSink,
  guess: number,
  settings: number[],
): Task {
  const [source, size] = [library.store(bytes), library.allocate(4)];
  yield* library.sendWhole(sink, guess + 65536, (target, room) => {
    library.words[size / 4] = room;
    const status = library.call(name, target, size, source, bytes.length, ...settings);
    if (status === OUTPUT_FULL) return undefined;
    if (status === OUT_OF_MEMORY) throw new FormatError('out of memory');
    if (status !== 0)
      throw new FormatError(
        status === UNEXPECTED_END ? 'Compressed file ends unexpectedly' : 'Data integrity error when decompressing',
      );
    return library.words[size / 4];
  });
  library.free(source);
  library.free(size);
}

export const compressor: Compressor = {
  compress: (proc, input, sink, level) =>
    CompressionLibrary.use(proc, BUILD, function* (library) {
      let bytes = yield* input.readExactly(STREAM_BYTES);
      do {
        yield* convert(library, BZ2.compress, bytes, sink, bytes.length, [level, 0, 0]);
        bytes = yield* input.readExactly(STREAM_BYTES);
      } while (bytes.length > 0);
    }),
  decompress: (proc, input, sink) =>
    CompressionLibrary.use(proc, BUILD, function* (library) {
      for (const stream of splitStreams(yield* input.readAll())) {
        yield* convert(library, BZ2.decompress, stream, sink, stream.length * 12, [0, 0]);
        // The library stops at the end of a stream, and says nothing of what follows.
        if (!endsStream(stream, stream.length)) throw new FormatError('trailing garbage after the compressed data');
      }
    }),
};
