// The port, with base64url, and with UTF-8 left to the worker's engine, which is far faster at it.
import { Buffer as Port } from 'buffer/index.js';
import { partialCharacterLength } from '../../../../text/bytes.ts';
import { withMissing } from '../errors.ts';
import { define, defineLazily, sys } from '../host.ts';

export const Buffer = Port as unknown as typeof globalThis.Buffer;

/** Below this length, the call to the worker costs more than it saves. */
const SHORT = 32;
const isUtf8 = (encoding: unknown): boolean => !encoding || encoding === 'utf8' || /^utf-?8$/i.test(String(encoding));
const forPort = (encoding: unknown): unknown => (encoding === 'base64url' ? 'base64' : encoding);
const { from, isEncoding, byteLength } = Port;
const { toString: toText, write } = Port.prototype;
/** Newer engines have these. */
const { toBase64, toHex } = Uint8Array.prototype as { toBase64?(): string; toHex?(): string };

export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

export const bytesOf = (data: string | ArrayBufferView | ArrayBuffer, encoding?: BufferEncoding): Uint8Array => {
  if (typeof data === 'string') return Buffer.from(data, encoding);
  return ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
};

const isLongText = (value: unknown, encoding: unknown): value is string =>
  typeof value === 'string' && value.length > SHORT && isUtf8(encoding);

Object.assign(Port, {
  from: (value: unknown, encoding?: unknown, length?: number) =>
    isLongText(value, encoding)
      ? asBuffer(sys('encodeText', value))
      : Reflect.apply(from, Port, [value, forPort(encoding), length]),
  isEncoding: (encoding: string) => encoding === 'base64url' || isEncoding(encoding),
  byteLength: (value: string, encoding?: string) =>
    isLongText(value, encoding) ? sys('encodeText', value).length : byteLength(value, forPort(encoding) as string),
});

Port.prototype.toString = function (encoding, start, end) {
  if (encoding === 'base64url')
    return this.toString('base64', start, end).replaceAll('+', '-').replaceAll('/', '_').replace(/=+$/, '');
  const fast = encoding === 'base64' ? toBase64 : encoding === 'hex' ? toHex : undefined;
  if (!fast && (this.length <= SHORT || !isUtf8(encoding))) return toText.call(this, encoding, start, end);
  const part = this.subarray(Math.max(start ?? 0, 0), end === undefined ? end : Math.max(end, 0));
  return fast ? fast.call(part) : sys('decodeText', 'utf-8', { ignoreBOM: true }, part);
};

Port.prototype.write = function (text: string, ...rest: unknown[]) {
  const [offset = 0, length = Infinity] = rest.filter((arg) => typeof arg === 'number');
  if (
    !isLongText(
      text,
      rest.find((arg) => typeof arg === 'string'),
    ) ||
    offset < 0 ||
    offset > this.length
  )
    return Reflect.apply(write, this, [text, ...rest.map(forPort)]);
  const bytes = sys('encodeText', text).subarray(0, Math.min(length, this.length - offset));
  const count = bytes.length - partialCharacterLength(bytes);
  this.set(bytes.subarray(0, count), offset);
  return count;
};

// Node's own code has these, and packages that need speed use them too.
for (const encoding of ['ascii', 'base64', 'base64url', 'latin1', 'hex', 'ucs2', 'utf8'] as const) {
  define(Port.prototype, {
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
