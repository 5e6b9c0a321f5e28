import {
  CommandError,
  defineCommand,
  forEachInput,
  type Input,
  type Process,
  type Task,
  VERBOSE_WORDING,
} from '../../kernel/index.ts';
import { countByte, NEWLINE } from '../../text/bytes.ts';
import { quoteArgument } from '../../text/quote.ts';
import { parseSize } from '../../text/sizes.ts';

/** What is counted: bytes, or lines with some delimiter. */
interface Unit {
  count(block: Uint8Array): number;
  /** The offset just after the first `count` of them, which the block must hold. */
  endOf(block: Uint8Array, count: number): number;
}

const BYTES: Unit = { count: (block) => block.length, endOf: (_block, count) => count };

const linesEndingIn = (delimiter: number): Unit => ({
  count: (block) => countByte(block, delimiter),
  endOf(block, count) {
    let end = 0;
    for (let i = 0; i < count; i++) end = block.indexOf(delimiter, end) + 1;
    return end;
  },
});

const amountOf = (unit: string) => (text: string) => {
  const allBut = text.startsWith('-');
  const count = parseSize(allBut ? text.slice(1) : text);
  if (count === undefined) throw new CommandError(`invalid number of ${unit}: ${quoteArgument(text.slice(+allBut))}`);
  return { count, allBut };
};

export const head = defineCommand({
  name: 'head',
  summary: 'Print the start of each file: 10 lines by default.',
  options: {
    bytes: { short: 'c', value: '[-]NUM', parse: amountOf('bytes'), group: 'unit', help: 'print NUM bytes' },
    lines: { short: 'n', value: '[-]NUM', parse: amountOf('lines'), group: 'unit', help: 'print NUM lines' },
    quiet: { short: 'q', long: ['quiet', 'silent'], group: 'names', help: 'never print file names' },
    verbose: { short: 'v', group: 'names', help: 'always print file names' },
    zeroTerminated: { short: 'z', help: 'lines end in NUL' },
  },
  notes: 'With a minus, all but the last NUM are printed. NUM may end in b, K, M, G, KB, MB and so on.',
  numberOption: 'lines',
  rewrite: (args) => args.map((arg, i) => (i === 0 ? arg.replace(/^-(\d+)(?:c|([bkm]))$/, '-c$1$2') : arg)),
  *run(proc, { bytes, lines, quiet, verbose, zeroTerminated }, operands) {
    const { count, allBut } = bytes ?? lines ?? { count: 10, allBut: false };
    const delimiter = bytes ? undefined : zeroTerminated ? 0 : NEWLINE;
    let gap = '';
    function* show(input: Input): Task {
      if (verbose || (operands.length > 1 && !quiet)) {
        proc.stdout.print(`${gap}==> ${input.name === '-' ? 'standard input' : input.name} <==\n`);
        gap = '\n';
      }
      yield* (allBut ? copyAllButLast : copyFirst)(proc, input, count, delimiter);
    }
    yield* forEachInput(proc, operands, show, VERBOSE_WORDING);
  },
});

function* copyFirst(proc: Process, input: Input, count: number, delimiter: number | undefined): Task {
  const unit = delimiter === undefined ? BYTES : linesEndingIn(delimiter);
  for (let left = count; left > 0; ) {
    const block = yield* input.read();
    if (!block) return;
    const found = unit.count(block);
    const end = found < left ? block.length : unit.endOf(block, left);
    // GNU's head leaves the rest for the next reader, except when it reads lines from a pipe.
    if (unit === BYTES || input.file.inode.type === 'file') input.unread(block.subarray(end));
    yield* proc.stdout.write(block.subarray(0, end));
    left -= found;
  }
}

function* copyAllButLast(proc: Process, input: Input, count: number, delimiter: number | undefined): Task {
  const unit = delimiter === undefined ? BYTES : linesEndingIn(delimiter);
  const held: { block: Uint8Array; units: number }[] = [];
  let surplus = -count;
  for (;;) {
    const block = delimiter === undefined ? yield* input.read() : yield* input.readLineBytes(delimiter);
    if (!block) break;
    const units = unit.count(block) + (delimiter === undefined || block.at(-1) === delimiter ? 0 : 1);
    proc.reserve(block.length);
    held.push({ block, units });
    surplus += units;
    while (held.length > 0 && held[0].units <= surplus) {
      const [oldest] = held.splice(0, 1);
      surplus -= oldest.units;
      proc.reserve(-oldest.block.length);
      yield* proc.stdout.write(oldest.block);
    }
  }
  if (surplus > 0) yield* proc.stdout.write(held[0].block.subarray(0, unit.endOf(held[0].block, surplus)));
}
