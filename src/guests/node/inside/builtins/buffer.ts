// `Buffer`, from its polyfill, with base64url added. The polyfill's loops are slow, so the worker converts long data.
import { Buffer as Polyfill } from 'buffer/index.js';
import { partialCharacterLength } from '../../../../text/bytes.ts';
import type { WorkerEncoding } from '../../worker/encodings.ts';
import { withMissing } from '../errors.ts';
import { sys } from '../natives.ts';
import { define, defineLazily } from '../properties.ts';

export const Buffer = Polyfill as unknown as typeof globalThis.Buffer;

/** Below this length, the call to the worker costs more than it saves. */
const SHORT = 32;
const WORKER_ENCODINGS = new Map<string, WorkerEncoding>([
  ['utf8', 'utf8'],
  ['utf-8', 'utf8'],
  ['base64', 'base64'],
  ['base64url', 'base64'],
  ['utf16le', 'utf16le'],
  ['ucs2', 'utf16le'],
  ['hex', 'hex'],
  ['latin1', 'latin1'],
  ['binary', 'latin1'],
  ['ascii', 'ascii'],
]);
const forPolyfill = (encoding: unknown): unknown => (encoding === 'base64url' ? 'base64' : encoding);
const { from, isEncoding, byteLength, compare } = Polyfill;
const { toString: toText, write, indexOf, fill } = Polyfill.prototype;
const bytewise = Uint8Array.prototype;

/** The worker's name for an encoding, if it has that encoding and data of this length is worth a call. */
const workerEncodingFor = (encoding: unknown, length: number): WorkerEncoding | undefined =>
  length > SHORT ? WORKER_ENCODINGS.get(encoding ? String(encoding).toLowerCase() : 'utf8') : undefined;

/** Encodes a long text in the worker. Gives `undefined` for any value that is left to the polyfill. */
function encodeLong(value: unknown, encoding: unknown): Uint8Array | undefined {
  const name = typeof value === 'string' ? workerEncodingFor(encoding, value.length) : undefined;
  return name && sys('textToBytes', name, value as string);
}

export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

export const bytesOf = (data: string | ArrayBufferView | ArrayBuffer, encoding?: BufferEncoding): Uint8Array => {
  if (typeof data === 'string') return Buffer.from(data, encoding);
  return ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
};

const isLongBytes = (value: unknown): value is Uint8Array => value instanceof Uint8Array && value.length > 8 * SHORT;

Object.assign(Polyfill, {
  from(value: unknown, encoding?: unknown, length?: number) {
    const bytes = isLongBytes(value) ? new Uint8Array(value) : encodeLong(value, encoding);
    return bytes ? asBuffer(bytes) : Reflect.apply(from, Polyfill, [value, forPolyfill(encoding), length]);
  },
  isEncoding: (encoding: string) => encoding === 'base64url' || isEncoding(encoding),
  byteLength: (value: string, encoding?: string) =>
    (workerEncodingFor(encoding, Infinity) === 'utf8' ? encodeLong(value, encoding)?.length : undefined) ??
    byteLength(value, forPolyfill(encoding) as string),
  // The polyfill's `equals` calls this too.
  compare: (first: Polyfill, second: Polyfill) =>
    isLongBytes(first) && isLongBytes(second) && first[0] === second[0]
      ? sys('compareBytes', first, second)
      : compare(first, second),
});

Polyfill.prototype.toString = function (encoding, start, end) {
  if (encoding === 'base64url')
    return this.toString('base64', start, end).replaceAll('+', '-').replaceAll('/', '_').replace(/=+$/, '');
  const first = Math.max(start ?? 0, 0);
  const last = Math.min(Math.max(end === undefined ? this.length : end, 0), this.length);
  const name = workerEncodingFor(encoding, last - first);
  return name ? sys('bytesToText', name, this.subarray(first, last)) : toText.call(this, encoding, start, end);
};

Polyfill.prototype.write = function (text: string, ...rest: unknown[]) {
  const [offset = 0, length = Infinity] = rest.filter((arg) => typeof arg === 'number');
  const encoding = rest.find((arg) => typeof arg === 'string');
  const bytes = offset >= 0 && offset <= this.length ? encodeLong(text, encoding) : undefined;
  if (!bytes) return Reflect.apply(write, this, [text, ...rest.map(forPolyfill)]);
  const fitting = bytes.subarray(0, Math.min(length, this.length - offset));
  const name = workerEncodingFor(encoding, text.length);
  let count = fitting.length;
  if (name === 'utf8') count -= partialCharacterLength(fitting);
  else if (name === 'utf16le') count -= count % 2;
  this.set(fitting.subarray(0, count), offset);
  return count;
};

// The polyfill's `includes` calls this too. The built-in `indexOf` finds each place where the first byte occurs.
Polyfill.prototype.indexOf = function (value, offset = 0, encoding) {
  const isPlain = Number.isInteger(offset) && offset >= 0 && encoding === undefined;
  const wanted = typeof value === 'string' ? Buffer.from(value) : value;
  if (!isPlain || !(wanted instanceof Uint8Array) || wanted.length === 0)
    return indexOf.call(this, value, offset, encoding);
  for (let at = offset - 1; ; ) {
    at = bytewise.indexOf.call(this, wanted[0], at + 1);
    let matched = 1;
    while (matched < wanted.length && this[at + matched] === wanted[matched]) matched++;
    if (at < 0 || matched === wanted.length) return at;
  }
};

Polyfill.prototype.fill = function (this: Polyfill, ...args: unknown[]) {
  const isWholeWithByte = typeof args[0] === 'number' && args.length === 1;
  return Reflect.apply(isWholeWithByte ? bytewise.fill : fill, this, args);
};

// Node's own code has these, and packages that need speed use them too.
for (const encoding of ['ascii', 'base64', 'base64url', 'latin1', 'hex', 'ucs2', 'utf8'] as const) {
  define(Polyfill.prototype, {
    [`${encoding}Slice`](this: Buffer, start?: number, end?: number) {
      return this.toString(encoding, start, end);
    },
    [`${encoding}Write`](this: Buffer, text: string, offset = 0, length = this.length - offset) {
      return this.write(text, offset, length, encoding);
    },
  });
}

export function createBufferModule(): object {
  const constants = { MAX_LENGTH: 2 ** 31 - 1, MAX_STRING_LENGTH: 2 ** 29 - 24 };
  const module = {
    Buffer,
    SlowBuffer: Object.assign(Buffer.allocUnsafeSlow.bind(Buffer), { prototype: Object.create(Buffer.prototype) }),
    atob,
    btoa,
    constants,
    kMaxLength: constants.MAX_LENGTH,
    kStringMaxLength: constants.MAX_STRING_LENGTH,
    INSPECT_MAX_BYTES: 50,
    isAscii: (data: ArrayBufferView): boolean => bytesOf(data).every((byte) => byte < 0x80),
    isUtf8: (data: ArrayBufferView): boolean => Buffer.from(asBuffer(bytesOf(data)).toString()).equals(bytesOf(data)),
  };
  defineLazily(module, { Blob: () => Blob, File: () => File }, true);
  return withMissing('buffer', module, 'transcode resolveObjectURL');
}
