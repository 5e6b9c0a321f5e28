import { type DefinedCommand, defineCommand } from '../../kernel/index.ts';
import { ALGORITHMS, type HashAlgorithm } from '../shared/digests.ts';
import { listOptions, writeOrCheck } from './lists.ts';

const options = {
  binary: { short: 'b', group: 'mode', help: 'mark each name with *' },
  text: { short: 't', group: 'mode', help: 'do not mark the names: the default' },
  ...listOptions,
} as const;

const defineSum = (name: string, algorithm: HashAlgorithm): DefinedCommand =>
  defineCommand({
    name,
    summary: `Print or check ${algorithm.tag} checksums.`,
    options,
    run: (proc, flags, operands) => writeOrCheck(proc, flags, operands, [algorithm]),
  });

export const md5sum = defineSum('md5sum', ALGORITHMS.md5);
export const sha1sum = defineSum('sha1sum', ALGORITHMS.sha1);
export const sha224sum = defineSum('sha224sum', ALGORITHMS.sha224);
export const sha256sum = defineSum('sha256sum', ALGORITHMS.sha256);
export const sha384sum = defineSum('sha384sum', ALGORITHMS.sha384);
export const sha512sum = defineSum('sha512sum', ALGORITHMS.sha512);
export const b2sum = defineSum('b2sum', ALGORITHMS.blake2b);

const SHA_KINDS = ['1', '224', '256', '384', '512'] as const;

export const shasum = defineCommand({
  name: 'shasum',
  summary: 'Print or check SHA checksums.',
  options: {
    algorithm: { short: 'a', value: 'KIND', choices: SHA_KINDS, help: 'use this SHA instead of SHA-1' },
    ...options,
    quiet: { ...options.quiet, short: 'q' },
    status: { ...options.status, short: 's' },
  },
  missing: ['-U', '-0', '-a 512224', '-a 512256'],
  *run(proc, flags, operands) {
    const kinds = flags.algorithm ? [flags.algorithm] : SHA_KINDS;
    yield* writeOrCheck(
      proc,
      flags,
      operands,
      kinds.map((kind) => ALGORITHMS[`sha${kind}`]),
    );
  },
});
