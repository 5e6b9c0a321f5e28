import { defineCommand, ZERO_TERMINATED } from '../../kernel/index.ts';
import { compareText } from '../../text/characters.ts';
import { LineReader, OrderCheck, orderOptions } from './line-reader.ts';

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
    const [end, gap] = [flags.zeroTerminated ? '\0' : '\n', flags.outputDelimiter || '\0'];
    const hidden = [flags.first, flags.second, flags.third];
    const indents = hidden.map((_, column) => gap.repeat(hidden.slice(0, column).filter((hides) => !hides).length));
    const readers: LineReader[] = [];
    for (const name of operands) readers.push(new LineReader(yield* proc.open(name), flags.zeroTerminated));
    const lines = [yield* readers[0].read(), yield* readers[1].read()];
    const earlier: (string | undefined)[] = [];
    const order = new OrderCheck(proc, flags);
    const totals = [0, 0, 0];
    while (lines[0] !== undefined || lines[1] !== undefined) {
      const sign = lines[0] === undefined ? 1 : lines[1] === undefined ? -1 : compareText(lines[0], lines[1]);
      const column = sign < 0 ? 0 : sign > 0 ? 1 : 2;
      totals[column]++;
      order.sawUnpaired ||= sign !== 0;
      if (!hidden[column]) proc.stdout.print(indents[column] + lines[column % 2] + end);
      for (const side of column === 2 ? [0, 1] : [column]) {
        const next = readers[side].take() ?? (yield* readers[side].read());
        // At the end the last pair is checked again, since it may only count now.
        const [a, b] = next === undefined ? [earlier[side], lines[side]] : [lines[side], next];
        if (compareText(a ?? '', b ?? '') > 0) order.reportDisorder(side, `file ${side + 1} is not in sorted order`);
        earlier[side] = lines[side];
        lines[side] = next;
      }
      if (proc.due()) yield;
    }
    if (flags.total) proc.stdout.print([...totals, 'total'].join(gap) + end);
    order.finish();
  },
});
