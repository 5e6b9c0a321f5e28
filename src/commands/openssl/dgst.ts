import { hexToBytes } from '@noble/hashes/utils.js';
import { createHMAC } from 'hash-wasm';
import { forEachInput, type Input, type Process, type Task } from '../../kernel/index.ts';
import { encode } from '../../text/codec.ts';
import { ALGORITHMS, digestOf, type HashAlgorithm } from '../shared/digests.ts';
import { lastOf, openOutput, readArguments } from './arguments.ts';

const DIGESTS: Readonly<Record<string, readonly [tag: string, algorithm: HashAlgorithm]>> = {
  md5: ['MD5', ALGORITHMS.md5],
  sha1: ['SHA1', ALGORITHMS.sha1],
  sha224: ['SHA2-224', ALGORITHMS.sha224],
  sha256: ['SHA2-256', ALGORITHMS.sha256],
  sha384: ['SHA2-384', ALGORITHMS.sha384],
  sha512: ['SHA2-512', ALGORITHMS.sha512],
};

export const DIGEST_NAMES = Object.keys(DIGESTS);

function* hmacOf(proc: Process, input: Input, algorithm: HashAlgorithm, key: string): Task<string> {
  const hmac = yield* proc.await(createHMAC(algorithm.create(), encode(key)));
  for (let block = yield* input.read(); block; block = yield* input.read()) hmac.update(block);
  return hmac.digest();
}

export function* dgst(proc: Process, args: readonly string[]): Task {
  const line = readArguments(args, [...DIGEST_NAMES, 'hex', 'binary', 'r', 'c'], ['hmac', 'out']);
  const { options, operands } = line;
  const chosen = lastOf(line, DIGEST_NAMES);
  // OpenSSL labels its default differently from the same digest asked for by name.
  const [tag, algorithm] = chosen ? DIGESTS[chosen] : (['SHA256', ALGORITHMS.sha256] as const);
  const key = options.get('hmac');
  const namesFiles = operands.length > 0;
  const label = key !== undefined && namesFiles ? `HMAC-${tag}` : tag;
  yield* openOutput(proc, line, operands);
  yield* forEachInput(proc, operands, function* (input) {
    const digest = yield* key === undefined ? digestOf(proc, input, algorithm) : hmacOf(proc, input, algorithm, key);
    const name = namesFiles ? input.name.replaceAll('\n', '\\n') : 'stdin';
    if (lastOf(line, ['hex', 'binary']) === 'binary') proc.stdout.printBytes(hexToBytes(digest));
    else if (options.has('r')) proc.stdout.print(`${input.name.includes('\n') ? '\\' : ''}${digest} *${name}\n`);
    else proc.stdout.print(`${label}(${name})= ${options.has('c') ? digest.replace(/..(?!$)/g, '$&:') : digest}\n`);
  });
}
