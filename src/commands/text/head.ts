import {
  defineCommand,
  forEachInput,
  type Input,
  type Process,
  type Task,
  VERBOSE_WORDING,
} from '../../kernel/index.ts';
import { NEWLINE } from '../../text/bytes.ts';
import { createTitler, HeldBlocks, parseCount, unitOf } from '../shared/portions.ts';

const amountOf = (unit: string) => (text: string) => {
  const allBut = text.startsWith('-');
  return { count: parseCount(allBut ? text.slice(1) : text, unit), allBut };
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
    const lineEnd = zeroTerminated ? 0 : NEWLINE;
    const delimiter = bytes ? undefined : lineEnd;
    const title = createTitler(proc, verbose || (operands.length > 1 && !quiet));
    function* show(input: Input): Task {
      title(input);
      yield* (allBut ? copyAllButLast : copyFirst)(proc, input, count, delimiter);
    }
    yield* forEachInput(proc, operands, show, VERBOSE_WORDING);
  },
});

function* copyFirst(proc: Process, input: Input, count: number, delimiter: number | undefined): Task {
  const unit = unitOf(delimiter);
  for (let left = count; left > 0; ) {
    const block = yield* input.read();
    if (!block) return;
    const found = unit.count(block);
    const end = found < left ? block.length : unit.endOf(block, left);
    // GNU's head leaves the rest for the next reader, except when it reads lines from a pipe.
    if (delimiter === undefined || input.file.inode.type === 'file') input.unread(block.subarray(end));
    yield* proc.stdout.write(block.subarray(0, end));
    left -= found;
  }
}

function* copyAllButLast(proc: Process, input: Input, count: number, delimiter: number | undefined): Task {
  const held = new HeldBlocks(proc, count, delimiter);
  while (yield* held.readFrom(input)) {
    for (const block of held.dropSurplus()) yield* proc.stdout.write(block);
  }
  const { before, last } = held.finish();
  yield* proc.stdout.write(before);
  if (input.file.inode.type === 'file') for (const block of last) input.unread(block);
}
