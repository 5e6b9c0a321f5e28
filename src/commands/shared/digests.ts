// Cryptographic hash functions, from hash-wasm, and from the platform where that is faster.
import { bytesToHex } from '@noble/hashes/utils.js';
import {
  createBLAKE2b,
  createMD5,
  createSHA1,
  createSHA224,
  createSHA256,
  createSHA384,
  createSHA512,
  type IHasher,
} from 'hash-wasm';
import { BLOCK_SIZE, type Input, type Process, type Task } from '../../kernel/index.ts';

export interface HashAlgorithm {
  /** Its name in a line such as `MD5 (file) = …`. */
  readonly tag: string;
  /** The length of a digest, in bytes. */
  readonly size: number;
  readonly create: () => Promise<IHasher>;
  /** Its name in `crypto.subtle`, where that has it. */
  readonly platformName?: string;
}

export const ALGORITHMS = {
  md5: { tag: 'MD5', size: 16, create: createMD5 },
  sha1: { tag: 'SHA1', size: 20, create: createSHA1, platformName: 'SHA-1' },
  sha224: { tag: 'SHA224', size: 28, create: createSHA224 },
  sha256: { tag: 'SHA256', size: 32, create: createSHA256, platformName: 'SHA-256' },
  sha384: { tag: 'SHA384', size: 48, create: createSHA384, platformName: 'SHA-384' },
  sha512: { tag: 'SHA512', size: 64, create: createSHA512, platformName: 'SHA-512' },
  blake2b: { tag: 'BLAKE2b', size: 64, create: () => createBLAKE2b() },
} satisfies Record<string, HashAlgorithm>;

/** `crypto.subtle` takes all data at once and answers by a promise, so it is only used between these sizes. */
const PLATFORM_LEAST = 128 * 1024;
const PLATFORM_MOST = 64 * 2 ** 20;

/** One WebAssembly instance for each algorithm, with the hash whose state it holds now. */
const instances = new Map<HashAlgorithm, { readonly hasher: IHasher; user?: Hash }>();

/** Makes `new Hash(algorithm)` possible. It waits only the first time. */
export function* loadAlgorithm(proc: Process, algorithm: HashAlgorithm): Task {
  if (instances.has(algorithm)) return;
  const hasher = yield* proc.await(algorithm.create());
  if (!instances.has(algorithm)) instances.set(algorithm, { hasher });
}

/** A digest being computed. Any number can be under way at once: they take turns at the algorithm's instance. */
export class Hash {
  readonly #instance: { readonly hasher: IHasher; user?: Hash };
  #savedState: Uint8Array | undefined;

  constructor(algorithm: HashAlgorithm) {
    const instance = instances.get(algorithm);
    if (!instance) throw new Error(`${algorithm.tag} is used before it was loaded`);
    this.#instance = instance;
  }

  update(bytes: Uint8Array): this {
    this.#takeTurn().update(bytes);
    return this;
  }

  /** Ends the hash, and returns the digest in hexadecimal. */
  finish(): string {
    const digest = this.#takeTurn().digest();
    this.#instance.user = undefined;
    return digest;
  }

  #takeTurn(): IHasher {
    const { hasher, user } = this.#instance;
    if (user === this) return hasher;
    if (user) user.#savedState = hasher.save();
    this.#instance.user = this;
    return this.#savedState ? hasher.load(this.#savedState) : hasher.init();
  }
}

/** The digest of the rest of the input, in hexadecimal. */
export function* digestOf(proc: Process, input: Input, algorithm: HashAlgorithm): Task<string> {
  // A page that is not served by HTTPS has no `crypto.subtle`.
  const platformName = crypto.subtle && algorithm.platformName;
  const wanted = platformName ? Math.min(PLATFORM_MOST, Math.floor(proc.limits.memoryBytes / 16)) : BLOCK_SIZE;
  const start = yield* input.readExactly(wanted);
  const isWhole = start.length < wanted;
  if (platformName && isWhole && start.length >= PLATFORM_LEAST) {
    const digest = yield* proc.await(crypto.subtle.digest(platformName, start as Uint8Array<ArrayBuffer>));
    return bytesToHex(new Uint8Array(digest));
  }
  yield* loadAlgorithm(proc, algorithm);
  const hash = new Hash(algorithm);
  for (let at = 0; at < start.length; at += BLOCK_SIZE) {
    hash.update(start.subarray(at, at + BLOCK_SIZE));
    if (proc.due(8)) yield;
  }
  if (!isWhole) for (let block = yield* input.read(); block; block = yield* input.read()) hash.update(block);
  return hash.finish();
}
