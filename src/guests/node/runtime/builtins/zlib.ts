import stream from 'readable-stream';
import type { ZlibMethod } from '../../worker/compression.ts';
import { withMissing } from '../errors.ts';
import { sys } from '../host.ts';
import { withCallback } from '../loop.ts';
import { asBuffer, Buffer, bytesOf } from './buffer.ts';

type Options = { readonly level?: number } | undefined;

const METHODS: readonly ZlibMethod[] = ['gzip', 'gunzip', 'deflate', 'inflate', 'deflateRaw', 'inflateRaw'];
const DEFAULT_LEVEL = 6;

function formsOf(method: ZlibMethod): object {
  const convert = (data: string | Uint8Array, { level = -1 }: Options = {}): Buffer =>
    asBuffer(sys('zlib', method, level < 0 ? DEFAULT_LEVEL : level, bytesOf(data)));

  /** Its output comes when its input has ended. */
  function createStream(options: Options) {
    const blocks: Buffer[] = [];
    return new stream.Transform({
      transform(block, _encoding, done) {
        blocks.push(block);
        done();
      },
      flush: (done) => withCallback(convert)(Buffer.concat(blocks), options, done),
    });
  }

  return {
    [method]: withCallback(convert),
    [`${method}Sync`]: convert,
    [`create${method[0].toUpperCase()}${method.slice(1)}`]: createStream,
  };
}

export const zlib = withMissing(
  'zlib',
  Object.assign({ constants: { Z_BEST_SPEED: 1, Z_BEST_COMPRESSION: 9 } }, ...METHODS.map(formsOf)),
  'unzip unzipSync createUnzip brotliCompress brotliCompressSync brotliDecompress brotliDecompressSync',
);
