import { bytesToHex } from '@noble/hashes/utils.js';
import {
  CommandError,
  defineCommand,
  Input,
  type Process,
  streamOf,
  type Task,
  UsageError,
  wholeNumber,
} from '../../kernel/index.ts';
import { quoteArgument } from '../../text/quote.ts';
import { ALPHABETS, decodeStream, encodeStream } from '../shared/base-encoding.ts';
import { lastOf, openOutput, readArguments } from './arguments.ts';
import { DIGEST_NAMES, dgst } from './dgst.ts';

const LINE_LENGTH = 64;
/** Fills whole lines of base64, and is less than the 64 KiB that `getRandomValues` gives at once. */
const RANDOM_BLOCK = 48 * 1024;

const inputOf = (proc: Process, bytes: Uint8Array): Input => new Input(proc, streamOf(bytes), '-');
const isWhiteSpace = (byte: number): boolean => byte === 32 || (byte >= 9 && byte <= 13);

function* rand(proc: Process, args: readonly string[]): Task {
  const line = readArguments(args, ['hex', 'base64'], ['out']);
  if (line.operands.length !== 1) throw new UsageError('rand takes one number of bytes, after its options');
  const count = wholeNumber('invalid number of bytes', 1)(line.operands[0]);
  const format = lastOf(line, ['hex', 'base64']);
  yield* openOutput(proc, line);
  for (let left = count; left > 0; left -= RANDOM_BLOCK) {
    const bytes = crypto.getRandomValues(new Uint8Array(Math.min(left, RANDOM_BLOCK)));
    if (format === 'base64') yield* encodeStream(proc, inputOf(proc, bytes), ALPHABETS.base64, LINE_LENGTH);
    else yield* proc.stdout.write(format === 'hex' ? bytesToHex(bytes) : bytes);
    yield;
  }
  if (format === 'hex') proc.stdout.print('\n');
}

function* base64(proc: Process, args: readonly string[]): Task {
  const line = readArguments(args, ['e', 'd', 'a', 'A', 'base64'], ['in', 'out']);
  if (line.operands.length > 0) throw new UsageError(`extra operand ${quoteArgument(line.operands[0])}: use -in FILE`);
  const input = yield* proc.open(line.options.get('in') ?? '-');
  yield* openOutput(proc, line, [input.name]);
  if (lastOf(line, ['e', 'd']) === 'd') {
    const digits = (yield* input.readAll()).filter((byte) => !isWhiteSpace(byte));
    yield* decodeStream(proc, inputOf(proc, digits), ALPHABETS.base64, false);
  } else yield* encodeStream(proc, input, ALPHABETS.base64, line.options.has('A') ? 0 : LINE_LENGTH);
}

export const openssl = defineCommand({
  name: 'openssl',
  summary: 'Make random bytes, digests and base64, as OpenSSL 3.0 does.',
  usage: 'COMMAND [OPTION]... [ARG]...',
  notes: `rand [-hex | -base64] [-out FILE] COUNT
dgst [-DIGEST] [-hmac KEY] [-hex | -binary] [-r] [-c] [-out FILE] [FILE]...
base64 [-e | -d] [-A] [-in FILE] [-out FILE]
DIGEST is one of ${DIGEST_NAMES.join(', ')}, and is also a command by itself.`,
  deviations: ['There are no ciphers, keys, certificates or TLS connections.'],
  raw: true,
  operands: [1],
  run(proc, _options, [command, ...args]) {
    if (command === 'rand') return rand(proc, args);
    if (command === 'base64') return base64(proc, args);
    if (command === 'dgst') return dgst(proc, args);
    if (DIGEST_NAMES.includes(command)) return dgst(proc, [`-${command}`, ...args]);
    throw new CommandError(`${quoteArgument(command)} is not supported: the commands here are rand, dgst and base64`);
  },
});
