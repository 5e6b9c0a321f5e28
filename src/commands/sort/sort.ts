import { asSystemError } from '../../fs/errors.ts';
import {
  BLOCK_SIZE,
  CommandError,
  defineCommand,
  FILES0_FROM,
  type Input,
  insist,
  listedOperands,
  type Output,
  type Process,
  type Task,
  ZERO_TERMINATED,
} from '../../kernel/index.ts';
import { ByteBuffer } from '../../text/byte-buffer.ts';
import { countByte, NEWLINE, viewOf } from '../../text/bytes.ts';
import { decode, encode } from '../../text/codec.ts';
import { quoteArgument, quoteIfNeeded, quoteName } from '../../text/quote.ts';
import { type Collator, createCollator, hashBytes } from './collation.ts';
import { parseKey } from './keys.ts';
import { breakTies, compareStrings, type PackedStrings, sortStrings } from './radix.ts';

const ORDERS = { 'general-numeric': 'g', 'human-numeric': 'h', month: 'M', numeric: 'n', random: 'R', version: 'V' };
const NO_EFFECT = 'everything is sorted in memory, so this changes nothing';

const orderOptions = {
  ignoreLeadingBlanks: { short: 'b', help: 'skip the blanks at the start of a key' },
  dictionaryOrder: { short: 'd', help: 'compare only letters, digits and blanks' },
  ignoreCase: { short: 'f', help: 'compare without regard to case' },
  generalNumericSort: { short: 'g', help: 'compare as floating-point numbers, such as 1e3' },
  humanNumericSort: { short: 'h', help: 'compare as sizes, such as 2K and 1G' },
  ignoreNonprinting: { short: 'i', help: 'compare only printable ASCII' },
  monthSort: { short: 'M', help: 'compare as names of months' },
  numericSort: { short: 'n', help: 'compare as decimal numbers' },
  randomSort: { short: 'R', help: 'shuffle, but keep equal keys together' },
  reverse: { short: 'r', help: 'reverse the order' },
  versionSort: { short: 'V', help: 'compare as versions, so that 1.9 comes before 1.10' },
} as const;

function parseSeparator(text: string): number {
  const bytes = encode(text === '\\0' ? '\0' : text);
  if (bytes.length === 1) return bytes[0];
  throw new CommandError(text === '' ? 'empty tab' : `multi-character tab ${quoteArgument(text)}`);
}

export const sort = defineCommand({
  name: 'sort',
  summary: 'Print the lines of all files in order.',
  failureStatus: 2,
  options: {
    ...orderOptions,
    sort: { value: 'ORDER', choices: Object.keys(ORDERS) as (keyof typeof ORDERS)[], help: 'name the order' },
    randomSource: { value: 'FILE', help: 'seed -R with the start of FILE' },
    checkAloud: { short: 'c', long: false, help: 'only check the order, and name the first line out of it' },
    checkQuietly: { short: 'C', long: false, help: 'as -c, without a message' },
    check: {
      value: 'HOW',
      implied: 'diagnose-first',
      choices: ['quiet', 'silent', 'diagnose-first'],
      help: 'as -c or -C',
    },
    key: { short: 'k', value: 'START[,END]', repeats: true, help: 'compare this part of each line' },
    merge: { short: 'm', help: 'merge files that are sorted already' },
    output: { short: 'o', value: 'FILE', help: 'write to FILE, which may be an input too' },
    stable: { short: 's', help: 'keep lines with equal keys in their order' },
    fieldSeparator: {
      short: 't',
      value: 'CHAR',
      parse: parseSeparator,
      repeats: true,
      help: 'fields end in CHAR, not before blanks',
    },
    unique: { short: 'u', help: 'print only the first of lines with equal keys' },
    zeroTerminated: ZERO_TERMINATED,
    list: FILES0_FROM,
    bufferSize: { short: 'S', value: 'SIZE', help: NO_EFFECT },
    temporaryDirectory: { short: 'T', value: 'DIR', help: NO_EFFECT },
    batchSize: { value: 'N', help: NO_EFFECT },
    compressProgram: { value: 'PROGRAM', help: NO_EFFECT },
    parallel: { value: 'N', help: NO_EFFECT },
  },
  notes: 'START and END are FIELD[.BYTE][LETTERS], counted from 1. The letters are those of -bdfghiMnRrV.',
  deviations: ['-m and -c read their whole input first.'],
  missing: ['--debug'],
  *run(proc, flags, operands, given) {
    const { unique, reverse } = flags;
    if (new Set(flags.fieldSeparator).size > 1) throw new CommandError('incompatible tabs');
    const letters =
      given
        .map(({ key }) => (key in orderOptions ? orderOptions[key as keyof typeof orderOptions].short : ''))
        .join('') + (flags.sort ? ORDERS[flags.sort] : '');
    const specs = flags.key.length === 0 && /[^r]/.test(letters) ? ['1'] : flags.key;
    const keys = specs.map((spec) => parseKey(spec, letters));
    const breaksTies = keys.length > 0 && !unique && !flags.stable;
    // Without keys the lines need no collating, and -r just turns the result round.
    const direction = keys.length === 0 && reverse ? -1 : 1;
    const check = checkLetter(flags);
    const listed = yield* listedOperands(proc, flags.list, operands);
    if (flags.list !== undefined && listed.length === 0)
      throw new CommandError(`no input from ${quoteName(flags.list)}`);
    const names = listed.length > 0 ? listed : ['-'];
    if (check && names.length > 1)
      throw new CommandError(`extra operand ${quoteName(names[1])} not allowed with -${check}`);
    if (check && flags.output !== undefined) throw new CommandError(`options '-${check}o' are incompatible`);

    const seed = yield* readSeed(proc, flags.randomSource);
    const { lines, fileEnds } = yield* readLines(proc, names, flags.zeroTerminated ? 0 : NEWLINE);
    const collated =
      keys.length > 0 ? yield* collate(proc, lines, createCollator(keys, flags.fieldSeparator.at(0), seed)) : lines;
    const compare: Compare = (a, b) =>
      direction * compareStrings(collated, a, b) || (breaksTies ? (reverse ? -1 : 1) * compareStrings(lines, a, b) : 0);
    if (check) {
      for (let i = 1; i < fileEnds[0]; i++) {
        if (proc.due()) yield;
        if (compare(i - 1, i) < (unique ? 0 : 1)) continue;
        const line = decode(lines.bytes.subarray(lines.starts[i], lines.starts[i + 1] - 1));
        if (check === 'c') proc.warn(`${names[0]}:${i + 1}: disorder: ${line}`);
        return 1;
      }
      return 0;
    }
    const order = flags.merge ? yield* merge(proc, fileEnds, compare) : yield* sortStrings(proc, collated);
    if (direction < 0 && !flags.merge) order.reverse();
    if (breaksTies && !flags.merge) yield* breakTies(proc, order, collated, lines, reverse);
    const output = flags.output === undefined ? proc.stdout : yield* createOutput(proc, flags.output);
    const block = new ByteBuffer();
    const source = viewOf(lines.bytes);
    for (let next = 0; next < order.length; ) {
      next = fillBlock(block, source, lines.starts, order, next, unique ? compare : undefined);
      yield* output.write(block.take());
    }
  },
});

/** `c` to check the order and report, `C` to check it quietly, or nothing to sort. */
function checkLetter(flags: { checkAloud: boolean; checkQuietly: boolean; check: string | undefined }): string {
  if (flags.checkQuietly || (flags.check && flags.check !== 'diagnose-first')) return 'C';
  return flags.checkAloud || flags.check ? 'c' : '';
}

function* readSeed(proc: Process, source: string | undefined): Task<number> {
  if (source === undefined) return (Math.random() * 2 ** 32) | 0;
  const bytes = yield* (yield* proc.open(source)).readExactly(16);
  return hashBytes(bytes, 0, bytes.length, 1);
}

const createOutput = (proc: Process, name: string): Task<Output> =>
  insist(`open failed: ${quoteIfNeeded(name)}`, proc.create(name));

/** Reads all files into one buffer. `fileEnds` gives the number of lines up to the end of each. */
function* readLines(
  proc: Process,
  names: string[],
  delimiter: number,
): Task<{ lines: PackedStrings; fileEnds: number[] }> {
  const data = new ByteBuffer(256, (bytes) => proc.reserve(bytes));
  const fileEnds: number[] = [];
  let count = 0;
  for (const name of names) {
    let input: Input | undefined;
    try {
      input = yield* proc.open(name);
      if (input.file.inode.type === 'file') data.makeRoom(input.file.inode.size + 1);
      for (let block = yield* input.read(); block; block = yield* input.read()) {
        data.append(block);
        count += countByte(block, delimiter);
      }
      input.close();
    } catch (error) {
      throw new CommandError(
        `${input ? 'read failed' : 'cannot read'}: ${quoteIfNeeded(name)}: ${asSystemError(error).message}`,
      );
    }
    if (data.length > 0 && data.bytes[data.length - 1] !== delimiter) {
      data.push(delimiter);
      count++;
    }
    fileEnds.push(count);
  }
  proc.reserve(count * 4);
  const { bytes } = data;
  const starts = new Int32Array(count + 1);
  yield* forEachIndex(proc, count, (i) => {
    starts[i + 1] = bytes.indexOf(delimiter, starts[i]) + 1;
  });
  return { lines: { bytes, starts, gap: 1 }, fileEnds };
}

/** Engines optimise a loop in a plain function better than one in a generator, so the work goes in batches. */
function* forEachIndex(proc: Process, count: number, visit: (index: number) => void): Task {
  const visitBatch = (start: number, end: number): void => {
    for (let i = start; i < end; i++) visit(i);
  };
  for (let start = 0; start < count; start += 1024) {
    visitBatch(start, Math.min(count, start + 1024));
    if (proc.due(32)) yield;
  }
}

function* collate(proc: Process, lines: PackedStrings, collator: Collator): Task<PackedStrings> {
  proc.reserve(lines.starts.byteLength);
  const starts = new Int32Array(lines.starts.length);
  const keys = new ByteBuffer(256, (bytes) => proc.reserve(bytes));
  yield* forEachIndex(proc, starts.length - 1, (i) => {
    collator(keys, lines.bytes, lines.starts[i], lines.starts[i + 1] - 1);
    starts[i + 1] = keys.length;
  });
  return { bytes: keys.bytes, starts, gap: 0 };
}

type Compare = (a: number, b: number) => number;

function* merge(proc: Process, fileEnds: number[], compare: Compare): Task<Int32Array> {
  const count = fileEnds[fileEnds.length - 1];
  proc.reserve(count * 4);
  const order = new Int32Array(count);
  const heads = [0, ...fileEnds];
  yield* forEachIndex(proc, count, (i) => {
    let least = -1;
    for (let file = 0; file < fileEnds.length; file++) {
      if (heads[file] < fileEnds[file] && (least < 0 || compare(heads[file], heads[least]) < 0)) least = file;
    }
    order[i] = heads[least]++;
  });
  return order;
}

/** Adds lines from `next` on, and gives the place where it stopped. With `compare`, equal neighbours are dropped. */
function fillBlock(
  block: ByteBuffer,
  source: DataView,
  starts: Int32Array,
  order: Int32Array,
  next: number,
  compare?: Compare,
): number {
  for (let size = 0; next < order.length && size < BLOCK_SIZE; next++) {
    const start = starts[order[next]];
    const end = starts[order[next] + 1];
    if (!compare || next === 0 || compare(order[next - 1], order[next]) !== 0) block.appendWords(source, start, end);
    size += end - start;
  }
  return next;
}
