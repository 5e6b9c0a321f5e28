// zlib itself, as the zip.js package compiles it to WebAssembly. Its calls never wait, so git can use it anywhere.
import url from '@zip.js/zip.js/dist/zip-module.wasm?url&inline';
import { BLOCK_SIZE } from '../../../kernel/index.ts';
import { bytesOfDataUrl } from './inline-binary.ts';
import { FormatError } from './streams.ts';

type Direction = 'deflate' | 'inflate';
/** `raw` is bare deflate data. `zlib` adds a header of two bytes and an Adler-32 checksum. */
type Wrapping = 'raw' | 'zlib';
type Operation = 'new' | 'init' | 'init_raw' | 'process' | 'last_consumed' | 'end';
type ZlibExports = Record<`${Direction}_${Operation}` | 'malloc' | '_initialize', (...args: number[]) => number> & {
  readonly memory: WebAssembly.Memory;
};

const [NO_FLUSH, FINISH] = [0, 4];
const [STREAM_END, NO_PROGRESS] = [1, -5];
/** An instance has a fixed 16 MiB of memory, and a compressing stream takes under 400 KiB of it. */
const STREAMS_PER_INSTANCE = 32;

class ZlibInstance {
  static #module: WebAssembly.Module | undefined;
  static readonly #all: ZlibInstance[] = [];
  readonly exports: ZlibExports;
  readonly memory: Uint8Array;
  /** All streams share these two buffers, since no step of one is interrupted by another. */
  readonly inputAddress: number;
  readonly outputAddress: number;
  openStreams = 0;

  private constructor() {
    ZlibInstance.#module ??= new WebAssembly.Module(bytesOfDataUrl(url));
    this.exports = new WebAssembly.Instance(ZlibInstance.#module).exports as ZlibExports;
    this.exports._initialize();
    this.memory = new Uint8Array(this.exports.memory.buffer);
    this.inputAddress = this.exports.malloc(BLOCK_SIZE);
    this.outputAddress = this.exports.malloc(BLOCK_SIZE);
    ZlibInstance.#all.push(this);
  }

  static withRoom(): ZlibInstance {
    return ZlibInstance.#all.find(({ openStreams }) => openStreams < STREAMS_PER_INSTANCE) ?? new ZlibInstance();
  }
}

/** One stream being compressed or expanded. Whoever makes it must `close` it, in a `finally`. */
export class ZlibStream {
  /** The stream's last byte has been written or read. */
  hasEnded = false;
  /** How many bytes of input all steps together have used. */
  consumed = 0;
  readonly #instance = ZlibInstance.withRoom();
  readonly #isDeflating: boolean;
  readonly #handle: number;

  constructor(direction: Direction, wrapping: Wrapping, level = 0) {
    const { exports } = this.#instance;
    this.#isDeflating = direction === 'deflate';
    this.#handle = exports[`${direction}_new`]();
    const status = exports[wrapping === 'raw' ? (`${direction}_init_raw` as const) : (`${direction}_init` as const)](
      this.#handle,
      level,
    );
    if (status !== 0) throw new Error(`zlib could not start a stream: status ${status}`);
    this.#instance.openStreams++;
  }

  /**
   * Uses the start of `input`, at most a block, and returns at most `room` bytes of output. `consumed` tells how far
   * it got. The result is only valid until the next step of any stream. `isLast` tells a compressing stream that
   * nothing follows `input`. Throws `FormatError` where the data to expand is damaged.
   */
  step(input: Uint8Array, isLast = false, room = BLOCK_SIZE): Uint8Array {
    const { exports, memory, inputAddress, outputAddress } = this.#instance;
    const piece = input.length > BLOCK_SIZE ? input.subarray(0, BLOCK_SIZE) : input;
    const flush = isLast && piece === input ? FINISH : NO_FLUSH;
    const process = this.#isDeflating ? exports.deflate_process : exports.inflate_process;
    const lastConsumed = this.#isDeflating ? exports.deflate_last_consumed : exports.inflate_last_consumed;
    memory.set(piece, inputAddress);
    // The result holds zlib's status in its top byte, and the size of the output below that.
    const result = process(this.#handle, inputAddress, piece.length, outputAddress, Math.min(room, BLOCK_SIZE), flush);
    const status = result >> 24;
    if (status > STREAM_END || (status < 0 && status !== NO_PROGRESS))
      throw new FormatError('invalid compressed data--format violated');
    this.hasEnded = status === STREAM_END;
    this.consumed += lastConsumed(this.#handle);
    return memory.subarray(outputAddress, outputAddress + (result & 0xffffff));
  }

  close(): void {
    const { exports } = this.#instance;
    (this.#isDeflating ? exports.deflate_end : exports.inflate_end)(this.#handle);
    this.#instance.openStreams--;
  }
}
