import { defineCommand, ZERO_TERMINATED } from '../../kernel/index.ts';
import { BYTE_STRINGS, toByteString } from '../../text/byte-strings.ts';
import { LineReader, OrderCheck, orderOptions } from './line-reader.ts';

const IN_BOTH = 2;

/** The column of the line that comes next: 0 or 1 for the file that has the lesser line, or `IN_BOTH`. */
function columnFor(first: string | undefined, second: string | undefined): number {
  if (first === second) return IN_BOTH;
  return second === undefined || (first !== undefined && first < second) ? 0 : 1;
}

export const comm = defineCommand({
  name: 'comm',
  summary: 'Print the lines of two sorted files in three columns: only in the first, only in the second, in both.',
  usage: '[OPTION]... FILE1 FILE2',
  operands: [2, 2],
  options: {
    first: { short: '1', long: false, help: 'leave out the first column' },
    second: { short: '2', long: false, help: 'leave out the second column' },
    third: { short: '3', long: false, help: 'leave out the third column' },
    ...orderOptions,
    outputDelimiter: { value: 'STRING', default: '\t', help: 'put STRING between the columns' },
    total: { help: 'end with the number of lines in each column' },
    zeroTerminated: ZERO_TERMINATED,
  },
  *run(proc, flags, operands) {
    proc.stdout.useCodec(BYTE_STRINGS);
    const end = flags.zeroTerminated ? '\0' : '\n';
    const gap = toByteString(flags.outputDelimiter || '\0');
    const hidden = [flags.first, flags.second, flags.third];
    const indents = hidden.map((_, column) => gap.repeat(hidden.slice(0, column).filter((hides) => !hides).length));
    const readers: LineReader[] = [];
    for (const name of operands) readers.push(new LineReader(yield* proc.open(name), flags.zeroTerminated));
    const lines = [yield* readers[0].read(), yield* readers[1].read()];
    const earlier = ['', ''];
    const order = new OrderCheck(proc, flags);
    const totals = [0, 0, 0];
    while (lines[0] !== undefined || lines[1] !== undefined) {
      const first = lines[0];
      const second = lines[1];
      const column = columnFor(first, second);
      totals[column]++;
      order.sawUnpaired ||= column !== IN_BOTH;
      if (!hidden[column]) proc.stdout.print(indents[column] + (column === 1 ? second : first) + end);
      for (let side = 0; side < 2; side++) {
        if (column !== side && column !== IN_BOTH) continue;
        const line = lines[side] ?? '';
        const next = readers[side].take() ?? (yield* readers[side].read());
        // At the end the last pair is checked again, since it may only count now.
        const isOutOfOrder = next === undefined ? earlier[side] > line : line > next;
        if (isOutOfOrder) order.reportDisorder(side, `file ${side + 1} is not in sorted order`);
        earlier[side] = line;
        lines[side] = next;
      }
      if (proc.due()) yield;
    }
    if (flags.total) proc.stdout.print([...totals, 'total'].join(gap) + end);
    order.finish();
  },
});
