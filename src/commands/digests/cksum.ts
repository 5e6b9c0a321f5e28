import { defineCommand, forEachInput } from '../../kernel/index.ts';
import { posixCrc } from '../../text/crc32.ts';
import { ALGORITHMS } from '../shared/digests.ts';
import { listOptions, writeOrCheck } from './lists.ts';

export const cksum = defineCommand({
  name: 'cksum',
  summary: "Print each file's POSIX CRC and size, or another checksum.",
  options: {
    algorithm: {
      short: 'a',
      value: 'NAME',
      choices: ['crc', ...(Object.keys(ALGORITHMS) as (keyof typeof ALGORITHMS)[])],
      default: 'crc',
      help: 'the checksum to use',
    },
    untagged: { help: 'print lines as md5sum does' },
    ...listOptions,
  },
  missing: ['-l', '--debug', '-a bsd', '-a sysv', '-a sm3'],
  *run(proc, flags, operands) {
    if (flags.algorithm !== 'crc' || flags.check) {
      const algorithms = flags.algorithm === 'crc' ? Object.values(ALGORITHMS) : [ALGORITHMS[flags.algorithm]];
      return yield* writeOrCheck(
        proc,
        { ...flags, tag: !flags.untagged, needsTag: algorithms.length > 1 },
        operands,
        algorithms,
      );
    }
    yield* forEachInput(proc, operands, function* (input) {
      let [crc, size] = [0, 0];
      for (let block = yield* input.read(); block; block = yield* input.read()) {
        crc = posixCrc(block, crc);
        size += block.length;
      }
      for (let left = size; left > 0; left = Math.floor(left / 256)) crc = posixCrc(Uint8Array.of(left), crc);
      proc.stdout.print(
        `${~crc >>> 0} ${size}${operands.length > 0 ? ` ${input.name}` : ''}${flags.zero ? '\0' : '\n'}`,
      );
    });
  },
});
