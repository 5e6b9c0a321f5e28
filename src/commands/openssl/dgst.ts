import { hmac } from '@noble/hashes/hmac.js';
import { md5, sha1 } from '@noble/hashes/legacy.js';
import { sha224, sha256, sha384, sha512 } from '@noble/hashes/sha2.js';
import { type CHash, hexToBytes } from '@noble/hashes/utils.js';
import { forEachInput, type Process, type Task } from '../../kernel/index.ts';
import { encode } from '../../text/codec.ts';
import { digestOf } from '../shared/digests.ts';
import { lastOf, openOutput, readArguments } from './arguments.ts';

const DIGESTS: Readonly<Record<string, readonly [tag: string, hash: CHash]>> = {
  md5: ['MD5', md5],
  sha1: ['SHA1', sha1],
  sha224: ['SHA2-224', sha224],
  sha256: ['SHA2-256', sha256],
  sha384: ['SHA2-384', sha384],
  sha512: ['SHA2-512', sha512],
};

export const DIGEST_NAMES = Object.keys(DIGESTS);

export function* dgst(proc: Process, args: readonly string[]): Task {
  const line = readArguments(args, [...DIGEST_NAMES, 'hex', 'binary', 'r', 'c'], ['hmac', 'out']);
  const { options, operands } = line;
  const chosen = lastOf(line, DIGEST_NAMES);
  // OpenSSL labels its default differently from the same digest asked for by name.
  const [tag, plain] = chosen ? DIGESTS[chosen] : (['SHA256', sha256] as const);
  const key = options.get('hmac');
  const hash =
    key === undefined ? plain : { outputLen: plain.outputLen, create: () => hmac.create(plain, encode(key)) };
  const namesFiles = operands.length > 0;
  const label = key !== undefined && namesFiles ? `HMAC-${tag}` : tag;
  yield* openOutput(proc, line, operands);
  yield* forEachInput(proc, operands, function* (input) {
    const digest = yield* digestOf(input, { tag, hash });
    const name = namesFiles ? input.name.replaceAll('\n', '\\n') : 'stdin';
    if (lastOf(line, ['hex', 'binary']) === 'binary') proc.stdout.printBytes(hexToBytes(digest));
    else if (options.has('r')) proc.stdout.print(`${input.name.includes('\n') ? '\\' : ''}${digest} *${name}\n`);
    else proc.stdout.print(`${label}(${name})= ${options.has('c') ? digest.replace(/..(?!$)/g, '$&:') : digest}\n`);
  });
}
