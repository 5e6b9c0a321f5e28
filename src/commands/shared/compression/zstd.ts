// Zstandard on libzstd, which this build offers for whole frames.
import { createXXHash64, type IHasher } from 'hash-wasm';
// The package's `exports` hide this file, so it is imported by its path.
import url from '../../../../node_modules/@bokuweb/zstd-wasm/dist/web/zstd.wasm?url&inline';
import { viewOf } from '../../../text/bytes.ts';
import type { Compressor } from './formats.ts';
import { CompressionLibrary, type LibraryBuild } from './library.ts';
import { FormatError } from './streams.ts';

export const BUILD: LibraryBuild = { url, memory: 'f', start: 'g', malloc: 's', free: 't', resize: 'e' };
/** The minified name of each `ZSTD_` function. */
export const ZSTD = { compressBound: 'i', compress: 'm', decompress: 'r' };
const OUTPUT_FULL = -70;
const HAS_CHECKSUM = 4;
/** Longer input becomes several frames, so that other processes can run in between. */
const FRAME_BYTES = 8 * 2 ** 20;

const FAILURES: Record<number, string> = {
  10: 'unsupported format',
  22: "Restored data doesn't match checksum",
  32: 'the file needs a dictionary',
  64: 'out of memory',
  72: 'unexpected end of file, or garbage after it',
};

let xxHash: IHasher | undefined;

function check(size: number): number {
  if (size < 0) throw new FormatError(FAILURES[-size] ?? 'Data corruption detected');
  return size;
}

export const compressor: Compressor = {
  compress: (proc, input, sink, level) =>
    CompressionLibrary.use(proc, BUILD, function* (library) {
      xxHash ??= yield* proc.await(createXXHash64());
      const hasher = xxHash;
      let bytes = yield* input.readExactly(FRAME_BYTES);
      do {
        const source = library.store(bytes);
        yield* library.sendWhole(sink, library.call(ZSTD.compressBound, bytes.length) + 4, (target, room) => {
          const size = check(library.call(ZSTD.compress, target, room - 4, source, bytes.length, level));
          // This call writes no checksum, and without one damage would go unnoticed.
          library.bytes[target + 4] |= HAS_CHECKSUM;
          viewOf(library.bytes).setUint32(
            target + size,
            viewOf(hasher.init().update(bytes).digest('binary')).getUint32(4),
            true,
          );
          return size + 4;
        });
        library.free(source);
        bytes = yield* input.readExactly(FRAME_BYTES);
      } while (bytes.length > 0);
    }),
  decompress: (proc, input, sink) =>
    CompressionLibrary.use(proc, BUILD, function* (library) {
      const bytes = yield* input.readAll();
      const source = library.store(bytes);
      yield* library.sendWhole(sink, bytes.length * 12 + 65536, (target, room) => {
        const size = library.call(ZSTD.decompress, target, room, source, bytes.length);
        return size === OUTPUT_FULL ? undefined : check(size);
      });
    }),
};
