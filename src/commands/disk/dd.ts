import { asSystemError } from '../../fs/errors.ts';
import {
  BLOCK_SIZE,
  CommandError,
  defineCommand,
  type Input,
  insist,
  type Output,
  type Process,
  RegularFile,
  type Task,
  UsageError,
  WriteError,
} from '../../kernel/index.ts';
import { concatBytes, NO_BYTES } from '../../text/bytes.ts';
import { quoteArgument, quoteName } from '../../text/quote.ts';
import { parseSize, plural } from '../../text/sizes.ts';

const SYNONYMS = new Map(Object.entries({ iseek: 'skip', oseek: 'seek' }));
const NUMBERS = ['bs', 'ibs', 'obs', 'count', 'skip', 'seek', 'iseek', 'oseek'];
const FLAGS =
  'append binary text direct dsync sync nonblock noatime nocache noctty fullblock count_bytes skip_bytes seek_bytes'.split(
    ' ',
  );
const WORDS = new Map([
  [
    'conv',
    {
      noun: 'conversion',
      choices: 'lcase ucase swab sync sparse excl nocreat notrunc noerror fdatasync fsync'.split(' '),
    },
  ],
  ['iflag', { noun: 'input flag', choices: FLAGS }],
  ['oflag', { noun: 'output flag', choices: FLAGS }],
  ['status', { noun: 'status level', choices: ['none', 'noxfer', 'progress'] }],
]);

interface Settings {
  readonly paths: Map<string, string>;
  readonly numbers: Map<string, number>;
  /** Each as `key=word`. */
  readonly words: Set<string>;
}

export const dd = defineCommand({
  name: 'dd',
  summary: 'Copy a file block by block.',
  usage: '[KEY=VALUE]...',
  notes: `Keys: if, of (files); bs, ibs, obs (block sizes); count, skip, seek (blocks, or bytes with a B at the end);
${[...WORDS].map(([key, { choices }]) => `${key}: ${choices.join(', ')}`).join('\n')}`,
  deviations: ['Files have no holes: seek and conv=sparse fill with zeros, which take space.'],
  missing: ['cbs=', 'conv=ascii,ebcdic,ibm,block,unblock', 'iflag=directory,nofollow'],
  *run(proc, _options, operands) {
    const { paths, numbers, words } = readOperands(operands);
    const [inSize, outSize] = ['ibs', 'obs'].map((key) => numbers.get('bs') ?? numbers.get(key) ?? 512);
    const countsBytes = words.has('iflag=count_bytes');
    const skip = (numbers.get('skip') ?? 0) * (words.has('iflag=skip_bytes') ? 1 : inSize);
    const seek = (numbers.get('seek') ?? 0) * (words.has('oflag=seek_bytes') ? 1 : outSize);
    proc.reserve(inSize);
    const source = paths.get('if');
    const input =
      source === undefined
        ? proc.stdin
        : yield* insist(`failed to open ${quoteName(source)}`, proc.open(source === '-' ? './-' : source));
    const output = yield* openOutput(proc, paths.get('of'), seek, words);
    if (!(yield* skipInput(input, skip)) && !words.has('status=none')) {
      proc.warn(`${input.name === '-' ? "'standard input'" : input.name}: cannot skip to specified offset`);
    }

    const started = performance.now();
    const records = { whole: 0, partial: 0 };
    let written = 0;
    // `conv=swab` pairs bytes across blocks, so the last of an odd number waits for the next.
    let unpaired: Uint8Array = NO_BYTES;
    try {
      for (let left = numbers.get('count') ?? Infinity; left > 0; ) {
        const wanted = countsBytes ? Math.min(inSize, left) : inSize;
        // Only a pipe or terminal gives short blocks.
        const fills = words.has('iflag=fullblock') || (input.file.inode.type !== 'fifo' && !input.file.terminal);
        const block = fills ? yield* input.readExactly(wanted) : yield* input.read(wanted);
        if (!block?.length) break;
        records[block.length === inSize ? 'whole' : 'partial']++;
        left -= countsBytes ? wanted : 1;
        const length = words.has('conv=sync') ? inSize : block.length;
        for (let start = 0; start < length; start += BLOCK_SIZE) {
          const size = Math.min(BLOCK_SIZE, length - start);
          let bytes = convert(block.subarray(start, start + size), size, words);
          if (words.has('conv=swab')) [bytes, unpaired] = swapPairs(concatBytes([unpaired, bytes]));
          yield* output.write(bytes);
          written += size;
        }
      }
      if (unpaired.length > 0) yield* output.write(unpaired);
    } catch (error) {
      if (error instanceof WriteError)
        proc.fail(`error writing ${quoteName(paths.get('of') ?? 'standard output')}: ${error.reason.message}`);
      else
        proc.fail(`error reading ${quoteName(paths.get('if') ?? 'standard input')}: ${asSystemError(error).message}`);
    }
    if ((words.has('conv=fsync') || words.has('conv=fdatasync')) && output.file.inode.type !== 'file') {
      proc.fail(`fsync failed for ${quoteName(paths.get('of') ?? 'standard output')}: Invalid argument`);
    }
    if (words.has('status=none')) return;
    const keepsBlocks = numbers.has('bs') && !words.has('conv=sync');
    const out = keepsBlocks
      ? `${records.whole}+${records.partial}`
      : `${Math.floor(written / outSize)}+${written % outSize > 0 ? 1 : 0}`;
    proc.printError(`${records.whole}+${records.partial} records in\n${out} records out\n`);
    if (!words.has('status=noxfer')) proc.printError(describeTransfer(written, (performance.now() - started) / 1000));
  },
});

function readOperands(operands: string[]): Settings {
  const settings: Settings = { paths: new Map(), numbers: new Map(), words: new Set() };
  for (const operand of operands) {
    const [, key = '', value] = /^([^=]*)=(.*)$/s.exec(operand) ?? [];
    const list = WORDS.get(key);
    if (key === 'if' || key === 'of') settings.paths.set(key, value);
    else if (list) {
      for (const word of value.split(',')) {
        if (!list.choices.includes(word)) throw new UsageError(`invalid ${list.noun}: ${quoteArgument(word)}`);
        settings.words.add(`${key}=${word}`);
      }
    } else if (NUMBERS.includes(key)) {
      const name = SYNONYMS.get(key) ?? key;
      const number = value.split('x').reduce((product, factor) => product * readFactor(factor), 1);
      if (Number.isNaN(number) || (number === 0 && name.endsWith('bs')))
        throw new CommandError(`invalid number: ${quoteArgument(value)}`);
      settings.numbers.set(name, number);
      if (value.includes('B')) settings.words.add(`${name === 'seek' ? 'oflag' : 'iflag'}=${name}_bytes`);
    } else throw new UsageError(`unrecognized operand ${quoteArgument(operand)}`);
  }
  return settings;
}

const readFactor = (text: string): number =>
  (parseSize(text.replace(/(?<=\d)[cwB]$/, '')) ?? Number.NaN) * (text.endsWith('w') ? 2 : 1);

function* openOutput(proc: Process, path: string | undefined, seek: number, words: Set<string>): Task<Output> {
  const mode = {
    write: true,
    create: !words.has('conv=nocreat'),
    exclusive: words.has('conv=excl'),
    append: words.has('oflag=append'),
  };
  const output =
    path === undefined ? proc.stdout : yield* insist(`failed to open ${quoteName(path)}`, proc.create(path, mode));
  const { file } = output;
  if (file instanceof RegularFile) {
    if (path !== undefined && !words.has('conv=notrunc')) proc.fs.truncate(path, seek);
    file.position += seek;
  } else if (seek > 0 && file.inode.type === 'fifo')
    throw new CommandError("'standard output': cannot seek: Illegal seek");
  return output;
}

/** Skips `count` bytes. Returns `false` if the input ends first. */
function* skipInput(input: Input, count: number): Task<boolean> {
  for (let left = count; left > 0; ) {
    const block = yield* input.read(Math.min(left, BLOCK_SIZE));
    if (!block) return false;
    left -= block.length;
  }
  return true;
}

/** Pads the block with zeros to `size`, and applies `ucase` or `lcase`. */
function convert(block: Uint8Array, size: number, words: Set<string>): Uint8Array {
  let bytes = block.length < size ? concatBytes([block, new Uint8Array(size - block.length)]) : block;
  if (words.has('conv=ucase')) bytes = bytes.map((byte) => (byte >= 0x61 && byte <= 0x7a ? byte - 32 : byte));
  if (words.has('conv=lcase')) bytes = bytes.map((byte) => (byte >= 0x41 && byte <= 0x5a ? byte + 32 : byte));
  return bytes;
}

function swapPairs(bytes: Uint8Array): [swapped: Uint8Array, rest: Uint8Array] {
  const even = bytes.length & ~1;
  return [bytes.subarray(0, even).map((_, at) => bytes[at ^ 1]), bytes.slice(even)];
}

function describeTransfer(bytes: number, seconds: number): string {
  const scaled = (size: number, base: number, units: string[]): string => {
    const power = Math.min(Math.floor(Math.log(Math.max(size, 1)) / Math.log(base)), units.length - 1);
    const value = size / base ** power;
    return `${value.toFixed(value < 9.95 ? 1 : 0)} ${units[power]}`;
  };
  const decimal = (size: number): string => scaled(size, 1000, ['B', 'kB', 'MB', 'GB', 'TB']);
  const sizes =
    bytes < 1000
      ? ''
      : ` (${decimal(bytes)}${bytes < 1024 ? '' : `, ${scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB'])}`})`;
  return `${plural(bytes, 'byte')}${sizes} copied, ${Number(seconds.toPrecision(6))} s, ${decimal(bytes / (seconds || 1e-6))}/s\n`;
}
