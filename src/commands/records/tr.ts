import {
  BLOCK_SIZE,
  CommandError,
  defineCommand,
  forEachInput,
  type Input,
  type Process,
  type Task,
  UsageError,
} from '../../kernel/index.ts';
import { Cache } from '../../text/cache.ts';
import { quoteArgument } from '../../text/quote.ts';
import { ALL_BYTES, parseSet, type SetPart } from './tr-sets.ts';

export const tr = defineCommand({
  name: 'tr',
  summary: 'Replace, squeeze or delete bytes of standard input.',
  usage: '[OPTION]... SET1 [SET2]',
  options: {
    complement: { short: 'cC', help: 'use the bytes that are not in SET1' },
    delete: { short: 'd', help: 'delete the bytes in SET1' },
    squeezeRepeats: { short: 's', help: 'print one byte for a run of it, if it is in the last set' },
    truncate: { short: 't', long: 'truncate-set1', help: 'cut SET1 to the length of SET2' },
  },
  notes: 'A set may hold escapes such as \\n and \\012, a-z, [:alpha:], [=x=], and in SET2 [x*] and [x*N].',
  stopAtOperand: true,
  *run(proc, modes, operands) {
    checkOperands(operands, modes.delete, modes.squeezeRepeats);
    const key = `${modes.complement} ${modes.delete} ${modes.squeezeRepeats} ${modes.truncate} ${operands.join('\0')}`;
    const { table, deleted, squeezed, warnings } =
      recentPlans.get(key) ?? recentPlans.keep(key, makePlan(operands, modes));
    for (const warning of warnings) proc.warn(warning);
    let filter = modes.delete ? createDeleter(deleted) : createTranslator(table);
    if (modes.squeezeRepeats) filter = createSqueezer(table, deleted, squeezed);
    yield* forEachInput(
      proc,
      [],
      (input) => copyThrough(proc, input, filter),
      () => 'read error',
    );
  },
});

type Filter = (block: Uint8Array) => Uint8Array;
type Modes = Readonly<Record<'complement' | 'delete' | 'squeezeRepeats' | 'truncate', boolean>>;

/** What happens to each byte. */
interface Plan {
  readonly table: Uint8Array;
  readonly deleted: Uint8Array;
  readonly squeezed: Uint8Array;
  readonly warnings: readonly string[];
}

/** A loop often runs tr on one word after another, and making the plan would be most of the work. */
const recentPlans = new Cache<Plan>(50);

function makePlan(operands: string[], { complement, delete: deletes, squeezeRepeats, truncate }: Modes): Plan {
  const warnings: string[] = [];
  const [written, second] = operands.map((text) => parseSet(text, (message) => warnings.push(message)));
  if (written.some(isFill)) throw new CommandError('the [c*] repeat construct may not appear in string1');
  const first = complement ? complementOf(written) : written;
  const translates = second !== undefined && !deletes;
  if (!translates && second?.some(isFill))
    throw new CommandError('the [c*] construct may appear in string2 only when translating');
  const target = translates ? fitTarget(first, second, truncate) : second;
  if (translates && !complement) checkAlignment(first, target);
  if (translates && complement && written.some(({ className }) => className)) {
    if (new Set(target.flatMap(({ bytes }) => bytes)).size > 1 || lengthOf(target) !== lengthOf(first)) {
      throw new CommandError(
        'when translating with complemented character classes,\nstring2 must map all characters in the domain to one',
      );
    }
  }
  return {
    table: translates ? pairUp(first, target) : Uint8Array.from(ALL_BYTES),
    deleted: membersOf(deletes ? first : []),
    squeezed: membersOf(squeezeRepeats ? (target ?? first) : []),
    warnings,
  };
}

function* copyThrough(proc: Process, input: Input, filter: Filter): Task {
  for (let block = yield* input.read(); block; block = yield* input.read()) yield* proc.stdout.write(filter(block));
}

function checkOperands(operands: string[], deletes: boolean, squeezes: boolean): void {
  const most = deletes && !squeezes ? 1 : 2;
  if (operands.length === 0) throw new UsageError('missing operand');
  if (operands.length === 1 && deletes === squeezes) {
    const when = deletes ? 'both deleting and squeezing repeats' : 'translating';
    throw new UsageError(
      `missing operand after ${quoteArgument(operands[0])}\nTwo strings must be given when ${when}.`,
    );
  }
  if (operands.length <= most) return;
  const hint = operands.length === 2 ? '\nOnly one string may be given when deleting without squeezing repeats.' : '';
  throw new UsageError(`extra operand ${quoteArgument(operands[most])}${hint}`);
}

const isFill = ({ repeats }: SetPart): boolean => repeats === 0;
const isCaseClass = ({ className }: SetPart): boolean => className === 'upper' || className === 'lower';
const lengthOfPart = ({ repeats, bytes }: SetPart): number => repeats ?? bytes.length;
const lengthOf = (set: SetPart[]): number => set.reduce((sum, part) => sum + lengthOfPart(part), 0);

function membersOf(set: SetPart[]): Uint8Array {
  const members = new Uint8Array(256);
  for (const { bytes } of set) for (const byte of bytes) members[byte] = 1;
  return members;
}

function complementOf(set: SetPart[]): SetPart[] {
  const members = membersOf(set);
  return [{ bytes: ALL_BYTES.filter((byte) => !members[byte]) }];
}

/** Makes the second set as long as the first, by its `[x*]` or by repeating its last byte. */
function fitTarget(first: SetPart[], second: SetPart[], truncate: boolean): SetPart[] {
  if (second.filter(isFill).length > 1) throw new CommandError('only one [c*] repeat construct may appear in string2');
  if (second.some((part) => part.isEquivalenceClass))
    throw new CommandError('[=c=] expressions may not appear in string2 when translating');
  if (second.some((part) => part.className && !isCaseClass(part))) {
    throw new CommandError(
      "when translating, the only character classes that may appear in\nstring2 are 'upper' and 'lower'",
    );
  }
  const repeats = lengthOf(first) - lengthOf(second);
  if (repeats <= 0) return second.filter((part) => !isFill(part));
  if (second.some(isFill)) return second.map((part) => (isFill(part) ? { ...part, repeats } : part));
  if (truncate) return second;
  const last = second.at(-1);
  if (!last) throw new CommandError('when not truncating set1, string2 must be non-empty');
  if (last.className) {
    throw new CommandError(
      'when translating with string1 longer than string2,\nthe latter string must not end with a character class',
    );
  }
  return [...second, { bytes: last.bytes.slice(-1), repeats }];
}

function checkAlignment(first: SetPart[], second: SetPart[]): void {
  const offsets = (set: SetPart[]): number[] =>
    set.flatMap((part, i) => (isCaseClass(part) ? lengthOf(set.slice(0, i)) : []));
  const allowed = offsets(first);
  if (offsets(second).some((offset) => offset <= lengthOf(first) && !allowed.includes(offset))) {
    throw new CommandError('misaligned [:upper:] and/or [:lower:] construct');
  }
}

/**
 * Makes the table that maps each byte of the first set to the second. Repeats are not expanded, since their count may
 * be huge.
 */
function pairUp(first: SetPart[], second: SetPart[]): Uint8Array {
  const table = Uint8Array.from(ALL_BYTES);
  const last = lengthOf(second) - 1;
  let position = -1;
  let index = 0;
  let partStart = 0;
  for (const { bytes, repeats = 1 } of first) {
    for (const byte of bytes) {
      const from = position + 1;
      position = Math.min(position + repeats, last);
      if (position < from) return table;
      while (position >= partStart + lengthOfPart(second[index])) partStart += lengthOfPart(second[index++]);
      table[byte] = second[index].bytes[second[index].repeats ? 0 : position - partStart];
    }
  }
  return table;
}

function createTranslator(table: Uint8Array): Filter {
  let pairs: Uint16Array | undefined;
  return (block) => {
    const result = new Uint8Array(block);
    let done = 0;
    // A table for two bytes at once pays only for much input.
    if (block.length >= BLOCK_SIZE / 2) {
      pairs ??= pairTable(table);
      done = result.length & ~3;
      translateWords(new Int32Array(result.buffer, 0, done / 4), pairs);
    }
    for (let at = done; at < result.length; at++) result[at] = table[result[at]];
    return result;
  };
}

function pairTable(table: Uint8Array): Uint16Array {
  const pairs = new Uint16Array(0x10000);
  for (let pair = 0; pair < pairs.length; pair++) pairs[pair] = table[pair & 255] | (table[pair >> 8] << 8);
  return pairs;
}

function translateWords(words: Int32Array, pairs: Uint16Array): void {
  for (let i = 0; i < words.length; i++) words[i] = pairs[words[i] & 0xffff] | (pairs[words[i] >>> 16] << 16);
}

function createDeleter(deleted: Uint8Array): Filter {
  return (block) => {
    const result = new Uint8Array(block);
    return result.subarray(0, deleteInPlace(result, deleted));
  };
}

/** Gives the new length. Each byte is written, and the next overwrites it if it is deleted, which spares a branch. */
function deleteInPlace(bytes: Uint8Array, deleted: Uint8Array): number {
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    bytes[length] = byte;
    length += 1 - deleted[byte];
  }
  return length;
}

function createSqueezer(table: Uint8Array, deleted: Uint8Array, squeezed: Uint8Array): Filter {
  let last = -1;
  return (block) => {
    const result = new Uint8Array(block.length);
    let length = 0;
    let previous = last;
    for (let i = 0; i < block.length; i++) {
      if (deleted[block[i]] === 1) continue;
      const byte = table[block[i]];
      if (byte === previous && squeezed[byte] === 1) continue;
      result[length++] = byte;
      previous = byte;
    }
    last = previous;
    return result.subarray(0, length);
  };
}
