// The port, with base64url, and with UTF-8 left to the worker's engine, which is far faster at it.
import { Buffer as Port } from 'buffer/index.js';
import { sys } from '../host.ts';

export const Buffer = Port as unknown as typeof globalThis.Buffer;

/** Below this length, the call to the worker costs more than it saves. */
const SHORT = 32;
const isUtf8 = (encoding: unknown): boolean => encoding === undefined || /^utf-?8$/i.test(String(encoding));
const { from, isEncoding, byteLength } = Port;
const { toString: toText } = Port.prototype;

export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

export const bytesOf = (data: string | ArrayBufferView | ArrayBuffer, encoding?: BufferEncoding): Uint8Array => {
  if (typeof data === 'string') return Buffer.from(data, encoding);
  return ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
};

Object.assign(Port, {
  from(value: unknown, encoding?: unknown, length?: number) {
    if (typeof value === 'string' && value.length > SHORT && isUtf8(encoding))
      return asBuffer(sys('encodeText', value));
    return Reflect.apply(from, Port, [value, encoding === 'base64url' ? 'base64' : encoding, length]);
  },
  isEncoding: (encoding: string) => encoding === 'base64url' || isEncoding(encoding),
  byteLength: (value: string, encoding?: string) => byteLength(value, encoding === 'base64url' ? 'base64' : encoding),
});

Port.prototype.toString = function (encoding, start, end) {
  if (encoding === 'base64url') {
    return toText.call(this, 'base64', start, end).replaceAll('+', '-').replaceAll('/', '_').replace(/=+$/, '');
  }
  if (this.length <= SHORT || !isUtf8(encoding)) return toText.call(this, encoding, start, end);
  return sys('decodeText', 'utf-8', { ignoreBOM: true }, this.subarray(Math.max(start ?? 0, 0), end));
};
