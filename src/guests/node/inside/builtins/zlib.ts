import stream from 'readable-stream';
import * as polyfillConstants from 'unenv/node/internal/zlib/constants';
import { NO_BYTES } from '../../../../text/bytes.ts';
import { crc32 } from '../../../../text/crc32.ts';
import { codedError, withMissing } from '../errors.ts';
import { defer, withCallback } from '../loop.ts';
import { sys } from '../natives.ts';
import { callable } from '../properties.ts';
import { asBuffer, bytesOf } from './buffer.ts';
import { duplexToWeb } from './stream.ts';

type Done = (error?: Error | null) => void;
type Data = string | ArrayBufferView | ArrayBuffer;

interface Options {
  readonly level?: number;
  readonly memLevel?: number;
  readonly strategy?: number;
  readonly windowBits?: number;
  readonly flush?: number;
  readonly finishFlush?: number;
  readonly dictionary?: ArrayBufferView;
  readonly maxOutputLength?: number;
}

const constants = { ...polyfillConstants };
const { Z_NO_FLUSH, Z_FULL_FLUSH, Z_FINISH } = constants;
const CODES = ['Z_ERRNO', 'Z_STREAM_ERROR', 'Z_DATA_ERROR', 'Z_MEM_ERROR', 'Z_BUF_ERROR'];

/** Whether each inflates, and how zlib's `windowBits` names its wrapping. */
const KINDS = {
  Gzip: [false, (bits: number) => bits + 16],
  Gunzip: [true, (bits: number) => bits + 16],
  Deflate: [false, (bits: number) => bits],
  Inflate: [true, (bits: number) => bits],
  DeflateRaw: [false, (bits: number) => -bits],
  InflateRaw: [true, (bits: number) => -bits],
  Unzip: [true, (bits: number) => bits + 32],
} as const;

type Kind = keyof typeof KINDS;

function open(kind: Kind, { level = -1, memLevel = 8, strategy = 0, windowBits, dictionary }: Options): number {
  const [inflates, wrap] = KINDS[kind];
  const settings = { inflates, level, memLevel, strategy, windowBits: wrap(windowBits || 15) };
  return sys('openZlib', settings, dictionary ? bytesOf(dictionary) : null);
}

function push(id: number, flush: number, bytes: Uint8Array): Buffer {
  try {
    return asBuffer(sys('pushZlib', id, flush, bytes));
  } catch (error) {
    const [, errno, message] = /^(-?\d+) (.*)/.exec((error as Error).message) ?? [];
    if (!errno) throw error;
    throw Object.assign(new Error(message), { errno: Number(errno), code: CODES[-Number(errno) - 1] ?? 'Z_NEED_DICT' });
  }
}

class Zlib extends stream.Transform {
  bytesWritten = 0;
  readonly _options: Options;
  readonly _id: number;
  /** For each empty buffer that `flush` has written: the kind of flush that it stands for. */
  readonly _flushes = new WeakMap<object, number>();

  constructor(kind: Kind, options: Options = {}) {
    super({ ...options, flush: undefined, encoding: undefined, objectMode: false });
    this._options = options;
    this._id = open(kind, options);
  }

  flush(kind: number | (() => void) = Z_FULL_FLUSH, done = typeof kind === 'function' ? kind : undefined): void {
    const mark = asBuffer(new Uint8Array());
    this._flushes.set(mark, typeof kind === 'number' ? kind : Z_FULL_FLUSH);
    if (!this.writableEnded) this.write(mark, done);
    else if (done) this.once('end', done);
  }

  close(done?: () => void): void {
    if (done) this.once('close', done);
    this.destroy();
  }

  _pass(flush: number, bytes: Uint8Array, done: Done): void {
    try {
      const output = push(this._id, flush, bytes);
      this.bytesWritten += bytes.length;
      defer(() => {
        if (output.length > 0) this.push(output);
        done();
      });
    } catch (error) {
      defer(() => done(error as Error));
    }
  }

  override _transform(block: Buffer, _encoding: unknown, done: Done): void {
    this._pass(this._flushes.get(block) ?? this._options.flush ?? Z_NO_FLUSH, block, done);
  }

  override _flush(done: Done): void {
    this._pass(this._options.finishFlush ?? Z_FINISH, NO_BYTES, done);
  }

  override _destroy(error: Error | null, done: Done): void {
    sys('closeZlib', this._id);
    done(error);
  }
}

function formsOf(kind: Kind): object {
  function convert(data: Data, options: Options = {}): Buffer {
    const id = open(kind, options);
    try {
      const output = push(id, options.finishFlush ?? Z_FINISH, bytesOf(data));
      if (output.length <= (options.maxOutputLength ?? Infinity)) return output;
      throw codedError(
        'ERR_BUFFER_TOO_LARGE',
        `Cannot create a Buffer larger than ${options.maxOutputLength} bytes`,
        RangeError,
      );
    } finally {
      sys('closeZlib', id);
    }
  }
  const Stream = callable(
    class extends Zlib {
      constructor(options?: Options) {
        super(kind, options);
      }
    },
  );
  const verb = kind[0].toLowerCase() + kind.slice(1);
  return {
    [kind]: Stream,
    [`create${kind}`]: (options?: Options) => new Stream(options),
    [verb]: withCallback(convert),
    [`${verb}Sync`]: convert,
  };
}

const webStreamOf = (kinds: Readonly<Record<string, Kind>>) =>
  class {
    constructor(format: string) {
      if (!Object.hasOwn(kinds, format)) throw new TypeError(`The argument 'format' is invalid. Received '${format}'`);
      Object.assign(this, duplexToWeb(new Zlib(kinds[format])));
    }
  };

export const CompressionStream = webStreamOf({ gzip: 'Gzip', deflate: 'Deflate', 'deflate-raw': 'DeflateRaw' });
export const DecompressionStream = webStreamOf({ gzip: 'Gunzip', deflate: 'Inflate', 'deflate-raw': 'InflateRaw' });

export const zlib = withMissing(
  'zlib',
  Object.assign(
    { constants, crc32: (data: Data, start = 0): number => crc32(bytesOf(data), start) >>> 0 },
    Object.fromEntries(Object.entries(constants).filter(([name]) => name.startsWith('Z_'))),
    ...(Object.keys(KINDS) as Kind[]).map(formsOf),
  ),
  `BrotliCompress BrotliDecompress createBrotliCompress createBrotliDecompress brotliCompress brotliCompressSync
  brotliDecompress brotliDecompressSync`,
);
