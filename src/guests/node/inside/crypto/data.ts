// How `crypto` takes and gives bytes.
import stream from 'readable-stream';
import { asBuffer, Buffer, bytesOf } from '../builtins/buffer.ts';
import { checkType } from '../errors.ts';

export type CryptoInput = string | ArrayBufferView | ArrayBuffer;
export type CryptoEncoding = BufferEncoding | 'buffer' | undefined;

export function inputOf(data: CryptoInput, encoding?: CryptoEncoding): Uint8Array {
  const isValid = typeof data === 'string' || ArrayBuffer.isView(data) || data instanceof ArrayBuffer;
  checkType(isValid, 'data', 'string or an instance of Buffer, TypedArray, or DataView', data);
  return bytesOf(data, encoding === 'buffer' ? undefined : encoding);
}

export const outputOf = (bytes: Uint8Array, encoding?: CryptoEncoding): string | Buffer =>
  encoding && encoding !== 'buffer' ? asBuffer(bytes).toString(encoding) : asBuffer(bytes);

/** Gathers a message, by `update` or as a stream. */
export class MessageCollector extends stream.Transform {
  protected blocks: Uint8Array[] = [];

  protected get message(): Uint8Array {
    return Buffer.concat(this.blocks);
  }

  update(data: CryptoInput, encoding?: CryptoEncoding): this {
    const bytes = inputOf(data, encoding);
    this.blocks.push(typeof data === 'string' ? bytes : new Uint8Array(bytes));
    return this;
  }

  override _transform(block: Buffer, _encoding: unknown, done: () => void): void {
    this.update(block);
    done();
  }
}
