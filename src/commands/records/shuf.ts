import {
  CommandError,
  defineCommand,
  type Input,
  type Process,
  type Task,
  UsageError,
  wholeNumber,
  ZERO_TERMINATED,
} from '../../kernel/index.ts';
import { quoteArgument } from '../../text/quote.ts';

/** About what an entry of an array or a Map costs. */
const ENTRY_BYTES = 48;

function parseRange(text: string): { first: number; count: number } {
  const [, first, last] = /^(\d+)-(\d+)$/.exec(text)?.map(Number) ?? [];
  if (!Number.isSafeInteger(last) || first > last + 1)
    throw new CommandError(`invalid input range: ${quoteArgument(text)}`);
  return { first, count: last - first + 1 };
}

export const shuf = defineCommand({
  name: 'shuf',
  summary: 'Print lines in random order.',
  usage: '[OPTION]... [FILE]',
  options: {
    echo: { short: 'e', help: 'the operands are the lines' },
    inputRange: { short: 'i', value: 'LOW-HIGH', parse: parseRange, help: 'these numbers are the lines' },
    headCount: {
      short: 'n',
      value: 'NUM',
      parse: wholeNumber('invalid line count'),
      default: Infinity,
      help: 'print at most NUM lines',
    },
    output: { short: 'o', value: 'FILE', help: 'write to FILE' },
    randomSource: { value: 'FILE', help: 'take the random bytes from FILE' },
    repeat: { short: 'r', help: 'a line may come again' },
    zeroTerminated: ZERO_TERMINATED,
  },
  *run(proc, { echo, inputRange, headCount, output: target, randomSource, repeat, zeroTerminated }, operands) {
    if (echo && inputRange) throw new UsageError('cannot combine -e and -i options');
    const extra = echo ? undefined : operands[inputRange ? 0 : 1];
    if (extra !== undefined) throw new UsageError(`extra operand ${quoteArgument(extra)}`);
    const end = zeroTerminated ? '\0' : '\n';
    const lines =
      echo || inputRange || headCount === 0
        ? operands
        : yield* readAllLines(proc, operands[0] ?? '-', end.charCodeAt(0));
    const count = inputRange?.count ?? lines.length;
    if (repeat && count === 0 && headCount > 0) throw new CommandError('no lines to repeat');
    const draw = randomSource === undefined ? undefined : drawFrom(yield* proc.open(randomSource));
    const output = target === undefined ? proc.stdout : yield* proc.create(target);
    // A shuffle that notes only the places it has changed, so that a few picks from a huge range cost little.
    const moved = new Map<number, number>();
    for (let turn = 0; turn < (repeat ? headCount : Math.min(headCount, count)); turn++) {
      const taken = repeat ? 0 : turn;
      const place = taken + (draw ? yield* draw(count - taken) : Math.floor(Math.random() * (count - taken)));
      const index = moved.get(place) ?? place;
      if (!repeat) {
        proc.reserve(ENTRY_BYTES);
        moved.set(place, moved.get(turn) ?? turn);
        moved.delete(turn);
      }
      output.print((inputRange ? inputRange.first + index : lines[index]) + end);
      if (proc.due()) yield;
    }
  },
});

function* readAllLines(proc: Process, name: string, delimiter: number): Task<string[]> {
  const input = yield* proc.open(name);
  const all: string[] = [];
  for (let lines = yield* input.readLines(delimiter); lines; lines = yield* input.readLines(delimiter)) {
    proc.reserve(lines.reduce((sum, line) => sum + line.length + ENTRY_BYTES, 0));
    for (const line of lines) all.push(line);
  }
  return all;
}

/** Gives even draws below a bound. It spends the bytes as GNU's shuf does, so one source gives the same order. */
function drawFrom(source: Input): (bound: number) => Task<number> {
  let [pool, size] = [0n, 1n];
  return function* (limit) {
    const bound = BigInt(limit);
    for (;;) {
      for (; size < bound; size *= 256n) {
        const bytes = yield* source.read(1);
        if (!bytes) throw new CommandError(`${quoteArgument(source.name)}: end of file`);
        pool = pool * 256n + BigInt(bytes[0]);
      }
      const drawn = pool % bound;
      const isEven = pool < size - (size % bound);
      [pool, size] = isEven ? [pool / bound, size / bound] : [drawn, size % bound];
      if (isEven) return Number(drawn);
    }
  };
}
