import { type DeflateOptions, deflateSync, Gunzip, gzipSync, inflateSync, unzlibSync, zlibSync } from 'fflate';
import { concatBytes, viewOf } from '../../../text/bytes.ts';
import { crc32 } from '../../../text/crc32.ts';

const GZIP_TRAILER = 8;

/** The library's one call reads only the first member of several, and checks none. */
function gunzip(packed: Uint8Array): Uint8Array {
  const blocks: Uint8Array[] = [];
  let crc = 0;
  function endMember(end: number): void {
    if (end < GZIP_TRAILER || viewOf(packed).getUint32(end - GZIP_TRAILER, true) !== crc >>> 0)
      throw new Error('incorrect data check');
    crc = 0;
  }
  const reader = new Gunzip((block) => {
    blocks.push(block);
    crc = crc32(block, crc);
  });
  reader.onmember = endMember;
  reader.push(packed, true);
  endMember(packed.length);
  return concatBytes(blocks);
}

const METHODS = {
  gzip: (bytes: Uint8Array, options: DeflateOptions) => gzipSync(bytes, { ...options, mtime: 0 }),
  deflate: zlibSync,
  deflateRaw: deflateSync,
  gunzip,
  inflate: (bytes: Uint8Array) => unzlibSync(bytes),
  inflateRaw: (bytes: Uint8Array) => inflateSync(bytes),
};

export type ZlibMethod = keyof typeof METHODS;

export const zlib = (method: ZlibMethod, level: number, bytes: Uint8Array): Uint8Array =>
  METHODS[method](bytes, { level: level as DeflateOptions['level'] });
