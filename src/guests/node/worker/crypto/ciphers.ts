// The ciphers, without state. inside/crypto/ciphers.ts keeps the position in the stream.
import { cbc, ctr, ecb, gcm } from '@noble/ciphers/aes.js';
import { chacha20, chacha20poly1305 } from '@noble/ciphers/chacha.js';
import { bytesToNumberBE, numberToBytesBE } from '@noble/ciphers/utils.js';

export type BlockMode = 'cbc' | 'ecb';
export type StreamMode = 'ctr' | 'gcm' | 'poly1305';

const BLOCK = 16;
const CHACHA_BLOCK = 64;
const UNPADDED = { disablePadding: true };

/** GCM derives its first counter from the IV. That counter is what its first block of key stream decrypts to. */
const firstGcmCounter = (key: Uint8Array, iv: Uint8Array): Uint8Array =>
  ecb(key, UNPADDED).decrypt(gcm(key, iv).encrypt(new Uint8Array(BLOCK)).subarray(0, BLOCK));

export const CIPHER_CALLS = {
  /** Takes whole blocks. */
  cipherBlocks(mode: BlockMode, decrypts: boolean, key: Uint8Array, iv: Uint8Array, bytes: Uint8Array): Uint8Array {
    const cipher = mode === 'cbc' ? cbc(key, iv, UNPADDED) : ecb(key, UNPADDED);
    return decrypts ? cipher.decrypt(bytes) : cipher.encrypt(bytes);
  },

  /** Encrypts or decrypts the bytes that start at `position` of a stream. */
  cipherStream(mode: StreamMode, position: number, key: Uint8Array, iv: Uint8Array, bytes: Uint8Array): Uint8Array {
    const size = mode === 'poly1305' ? CHACHA_BLOCK : BLOCK;
    const [index, skipped] = [Math.floor(position / size), position % size];
    const aligned = new Uint8Array(skipped + bytes.length);
    aligned.set(bytes, skipped);
    if (mode === 'poly1305') return chacha20(key, iv, aligned, undefined, 1 + index).slice(skipped);
    const counter = bytesToNumberBE(mode === 'gcm' ? firstGcmCounter(key, iv) : iv) + BigInt(index);
    return ctr(key, numberToBytesBE(BigInt.asUintN(8 * BLOCK, counter), BLOCK))
      .encrypt(aligned)
      .slice(skipped);
  },

  authenticationTag: (
    mode: StreamMode,
    key: Uint8Array,
    iv: Uint8Array,
    extra: Uint8Array,
    plain: Uint8Array,
  ): Uint8Array => (mode === 'gcm' ? gcm : chacha20poly1305)(key, iv, extra).encrypt(plain).slice(-BLOCK),
};
