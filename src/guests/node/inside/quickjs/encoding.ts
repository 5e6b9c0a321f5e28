import { partialCharacterLength } from '../../../../text/bytes.ts';
import { Buffer, bytesOf } from '../builtins/buffer.ts';
import { sys } from '../natives.ts';

export class TextEncoder {
  readonly encoding = 'utf-8';

  encode(text: unknown = ''): Uint8Array {
    return sys('textToBytes', 'utf8', String(text));
  }

  encodeInto(text: string, target: Uint8Array): { read: number; written: number } {
    const bytes = this.encode(text).subarray(0, target.length);
    const whole = bytes.subarray(0, bytes.length - partialCharacterLength(bytes));
    target.set(whole);
    return { read: sys('decodeText', 'utf-8', { ignoreBOM: true }, whole).length, written: whole.length };
  }
}

export class TextDecoder {
  readonly encoding: string;
  readonly #options: TextDecoderOptions;
  #held: Uint8Array | undefined;

  constructor(encoding = 'utf-8', options: TextDecoderOptions = {}) {
    this.encoding = encoding.toLowerCase().replace(/^utf8$/, 'utf-8');
    this.#options = options;
  }

  decode(data: ArrayBufferView | ArrayBuffer = new Uint8Array(), { stream = false } = {}): string {
    const options = this.#held ? { ...this.#options, ignoreBOM: true } : this.#options;
    const bytes = this.#held?.length ? Buffer.concat([this.#held, bytesOf(data)]) : bytesOf(data);
    const end = bytes.length - (stream ? this.#unfinishedLength(bytes) : 0);
    this.#held = stream ? Uint8Array.from(bytes.subarray(end)) : undefined;
    return sys('decodeText', this.encoding, options, bytes.subarray(0, end));
  }

  /** How many bytes at the end are only the start of a character. */
  #unfinishedLength(bytes: Uint8Array): number {
    if (this.encoding.startsWith('utf-16')) return bytes.length % 2;
    return this.encoding === 'utf-8' ? partialCharacterLength(bytes) : 0;
  }
}

export function btoa(text: string): string {
  if (/[^\0-\xff]/.test(text)) throw new DOMException('Invalid character', 'InvalidCharacterError');
  return Buffer.from(String(text), 'latin1').toString('base64');
}

export function atob(text: string): string {
  if (!/^[A-Za-z\d+/\s]*=?=?\s*$/.test(text)) throw new DOMException('Invalid character', 'InvalidCharacterError');
  return Buffer.from(String(text), 'base64').toString('latin1');
}
