import { blake2b } from '@noble/hashes/blake2.js';
import { md5, sha1 } from '@noble/hashes/legacy.js';
import { sha224, sha256, sha384, sha512 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import type { Input, Task } from '../../kernel/index.ts';

export interface Algorithm {
  /** Its name in a line such as `MD5 (file) = …`. */
  readonly tag: string;
  readonly hash: {
    readonly outputLen: number;
    create(): { update(bytes: Uint8Array): unknown; digest(): Uint8Array };
  };
}

export const ALGORITHMS = {
  md5: { tag: 'MD5', hash: md5 },
  sha1: { tag: 'SHA1', hash: sha1 },
  sha224: { tag: 'SHA224', hash: sha224 },
  sha256: { tag: 'SHA256', hash: sha256 },
  sha384: { tag: 'SHA384', hash: sha384 },
  sha512: { tag: 'SHA512', hash: sha512 },
  blake2b: { tag: 'BLAKE2b', hash: blake2b },
} satisfies Record<string, Algorithm>;

export function* digestOf(input: Input, { hash }: Algorithm): Task<string> {
  const state = hash.create();
  for (let block = yield* input.read(); block; block = yield* input.read()) state.update(block);
  return bytesToHex(state.digest());
}
