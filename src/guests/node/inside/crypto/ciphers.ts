// `createCipheriv` and `createDecipheriv`.
import stream from 'readable-stream';
import { StringDecoder } from 'string_decoder/lib/string_decoder.js';
import { equalBytes, NO_BYTES } from '../../../../text/bytes.ts';
import type { BlockMode, StreamMode } from '../../worker/crypto/ciphers.ts';
import { asBuffer, Buffer } from '../builtins/buffer.ts';
import { codedError } from '../errors.ts';
import { sys } from '../natives.ts';
import { type CryptoEncoding, type CryptoInput, inputOf } from './data.ts';
import { type KeyObject, secretOf } from './keys.ts';

type Done = (error?: Error | null, output?: unknown) => void;

const BLOCK = 16;
/** GCM takes an IV of any length. */
const IV_LENGTHS = { cbc: BLOCK, ctr: BLOCK, ecb: 0, gcm: undefined, poly1305: 12 };

export const CIPHERS = [
  ...[128, 192, 256].flatMap((bits) => ['cbc', 'ctr', 'ecb', 'gcm'].map((mode) => `aes-${bits}-${mode}`)),
  'chacha20-poly1305',
];

const badDecrypt = (): Error => codedError('ERR_OSSL_BAD_DECRYPT', 'error:1C800064:Provider routines::bad decrypt');
const unauthentic = (): Error => new Error('Unsupported state or unable to authenticate data');

export class Cipher extends stream.Transform {
  readonly #mode: BlockMode | StreamMode;
  readonly #decrypts: boolean;
  readonly #key: Uint8Array;
  readonly #tagLength: number;
  #iv: Uint8Array;
  /** For a block mode: the input that is not yet a whole block, or may be the last one. */
  #held = NO_BYTES;
  #position = 0;
  readonly #plain: Uint8Array[] = [];
  #extra = NO_BYTES;
  #tag: Uint8Array | undefined;
  #pads = true;
  #hasEnded = false;
  #decoder: InstanceType<typeof StringDecoder> | undefined;

  constructor(
    decrypts: boolean,
    algorithm: string,
    key: CryptoInput | KeyObject,
    iv: CryptoInput | null,
    { authTagLength = BLOCK } = {},
  ) {
    super();
    const name = algorithm.toLowerCase().replace(/^aes(\d+)$/, 'aes-$1-cbc');
    if (!CIPHERS.includes(name))
      throw codedError('ERR_CRYPTO_UNKNOWN_CIPHER', `Unknown cipher: ${algorithm}. There are ${CIPHERS.join(', ')}.`);
    this.#mode = name.split('-').at(-1) as BlockMode | StreamMode;
    this.#decrypts = decrypts;
    this.#key = new Uint8Array(secretOf(key));
    this.#iv = new Uint8Array(inputOf(iv ?? ''));
    this.#tagLength = authTagLength;
    if (this.#key.length * 8 !== Number(/-(\d+)-/.exec(name)?.[1] ?? 256))
      throw codedError('ERR_CRYPTO_INVALID_KEYLEN', 'Invalid key length', RangeError);
    if (this.#iv.length !== (IV_LENGTHS[this.#mode] ?? (this.#iv.length || 1)))
      throw codedError('ERR_CRYPTO_INVALID_IV', 'Invalid initialization vector', TypeError);
  }

  setAutoPadding(pads = true): this {
    this.#pads = pads;
    return this;
  }

  setAAD(data: CryptoInput): this {
    this.#extra = Buffer.concat([this.#extra, inputOf(data)]);
    return this;
  }

  setAuthTag(data: CryptoInput, encoding?: CryptoEncoding): this {
    this.#tag = new Uint8Array(inputOf(data, encoding));
    if (![4, 8, 12, 13, 14, 15, 16].includes(this.#tag.length))
      throw codedError(
        'ERR_CRYPTO_INVALID_AUTH_TAG',
        `Invalid authentication tag length: ${this.#tag.length}`,
        TypeError,
      );
    return this;
  }

  getAuthTag(): Buffer {
    if (!this.#tag || this.#decrypts)
      throw codedError('ERR_CRYPTO_INVALID_STATE', 'Invalid state for operation getAuthTag');
    return Buffer.from(this.#tag);
  }

  update(data: CryptoInput, inputEncoding?: CryptoEncoding, outputEncoding?: CryptoEncoding): string | Buffer {
    if (this.#hasEnded) throw new Error('Trying to add data in unsupported state');
    const [mode, bytes] = [this.#mode, inputOf(data, inputEncoding)];
    return this.#show(
      mode === 'cbc' || mode === 'ecb' ? this.#nextBlocks(mode, bytes) : this.#nextBytes(mode, bytes),
      outputEncoding,
    );
  }

  final(outputEncoding?: CryptoEncoding): string | Buffer {
    if (this.#hasEnded) throw codedError('ERR_CRYPTO_INVALID_STATE', 'Invalid state');
    const mode = this.#mode;
    this.#hasEnded = true;
    if (mode === 'gcm' || mode === 'poly1305') this.#authenticate(mode);
    return this.#show(mode === 'cbc' || mode === 'ecb' ? this.#lastBlock(mode) : NO_BYTES, outputEncoding);
  }

  override _transform(block: Buffer, _encoding: unknown, done: Done): void {
    done(null, this.update(block));
  }

  override _flush(done: Done): void {
    try {
      this.push(this.final());
    } catch (error) {
      done(error as Error);
      return;
    }
    done();
  }

  #show(bytes: Uint8Array, encoding: CryptoEncoding): string | Buffer {
    if (!encoding || encoding === 'buffer') return asBuffer(bytes);
    this.#decoder ??= new StringDecoder(encoding === 'base64url' ? 'base64' : encoding);
    const text = this.#decoder[this.#hasEnded ? 'end' : 'write'](asBuffer(bytes));
    return encoding === 'base64url' ? Buffer.from(text, 'base64').toString(encoding) : text;
  }

  #nextBytes(mode: StreamMode, bytes: Uint8Array): Uint8Array {
    const output = sys('cipherStream', mode, this.#position, this.#key, this.#iv, bytes);
    this.#position += bytes.length;
    if (mode !== 'ctr') this.#plain.push(new Uint8Array(this.#decrypts ? output : bytes));
    return output;
  }

  #authenticate(mode: StreamMode): void {
    const tag = sys('authenticationTag', mode, this.#key, this.#iv, this.#extra, Buffer.concat(this.#plain));
    if (!this.#decrypts) this.#tag = tag.subarray(0, this.#tagLength);
    else if (!this.#tag || !equalBytes(this.#tag, tag.subarray(0, this.#tag.length))) throw unauthentic();
  }

  #nextBlocks(mode: BlockMode, bytes: Uint8Array): Uint8Array {
    const all = Buffer.concat([this.#held, bytes]);
    const holdsLast = this.#decrypts && this.#pads && !this.#hasEnded;
    const input = all.subarray(0, Math.max(0, all.length - (all.length % BLOCK || (holdsLast ? BLOCK : 0))));
    this.#held = all.subarray(input.length);
    if (input.length === 0) return NO_BYTES;
    const output = sys('cipherBlocks', mode, this.#decrypts, this.#key, this.#iv, input);
    this.#iv = new Uint8Array((this.#decrypts ? input : output).subarray(-BLOCK));
    return output;
  }

  #lastBlock(mode: BlockMode): Uint8Array {
    const gap = BLOCK - this.#held.length;
    if (this.#pads && !this.#decrypts) return this.#nextBlocks(mode, new Uint8Array(gap).fill(gap));
    if (gap !== (this.#pads ? 0 : BLOCK))
      throw codedError(
        'ERR_OSSL_WRONG_FINAL_BLOCK_LENGTH',
        'error:1C80006B:Provider routines::wrong final block length',
      );
    const block = this.#nextBlocks(mode, NO_BYTES);
    const padding = block.at(-1) ?? 0;
    if (this.#pads && (padding < 1 || padding > BLOCK || block.subarray(-padding).some((byte) => byte !== padding)))
      throw badDecrypt();
    return block.subarray(0, BLOCK - padding);
  }
}
