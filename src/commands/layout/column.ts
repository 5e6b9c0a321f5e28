import {
  CommandError,
  checkStringLength,
  defineCommand,
  forEachInput,
  type OptionValues,
  wholeNumber,
} from '../../kernel/index.ts';
import { displayWidth } from '../../text/width.ts';

const options = {
  table: { short: 't', help: 'split lines into cells, and align those' },
  separator: { short: 's', value: 'CHARS', help: 'with -t, a cell ends at any of CHARS instead of at blanks' },
  outputSeparator: { short: 'o', value: 'STRING', default: '  ', help: 'with -t, put STRING between the cells' },
  tableColumns: { short: 'N', value: 'NAMES', help: 'with -t, head the columns with these names' },
  tableNoheadings: { short: 'd', help: 'do not print those names' },
  tableRight: { short: 'R', value: 'COLUMNS', default: '', help: 'align these columns on the right' },
  tableHide: { short: 'H', value: 'COLUMNS', default: '', help: 'leave out these columns' },
  tableColumnsLimit: {
    short: 'l',
    value: 'NUM',
    parse: wholeNumber('invalid columns limit argument', 1),
    default: Infinity,
    help: 'let cell NUM take the rest of the line',
  },
  keepEmptyLines: { short: 'L', help: 'keep empty lines' },
  outputWidth: {
    short: 'c',
    value: 'NUM',
    parse: wholeNumber('invalid columns argument'),
    help: 'without -t, fill NUM columns',
  },
  fillrows: { short: 'x', help: 'without -t, fill each row before the next' },
} as const;

type Flags = OptionValues<typeof options>;

/** About what a row takes, and what each byte adds where cells are short. */
const ROW_COST = 192;
const BYTE_COST = 24;

export const column = defineCommand({
  name: 'column',
  summary: 'Lay out lines in columns, or as a table.',
  options,
  notes: 'NAMES and COLUMNS have commas between their items. A column goes by its name or number.',
  missing: ['-E', '-e', '-i', '-J', '-n', '-O', '-p', '-r', '-T', '-W'],
  *run(proc, flags, operands) {
    if (flags.table && flags.fillrows) throw new CommandError('mutually exclusive arguments: --table --fillrows');
    if (!flags.table && (flags.tableColumns || flags.tableRight || flags.tableHide)) {
      throw new CommandError('option --table required for all --table-*');
    }
    const lines: string[] = [];
    const rows: string[][] = [];
    const cellsOf = createSplitter(flags);
    yield* forEachInput(proc, operands, function* (input) {
      for (let block = yield* input.readLines(); block; block = yield* input.readLines()) {
        for (const line of block) {
          const isEmpty = !/[^ \t-\r]/.test(line);
          if (isEmpty && !flags.keepEmptyLines) continue;
          proc.reserve((flags.table ? ROW_COST : BYTE_COST) + line.length * BYTE_COST);
          if (flags.table) rows.push(isEmpty ? [] : cellsOf(line));
          else lines.push(isEmpty ? '' : line);
        }
      }
    });
    const width = flags.outputWidth ?? proc.stdout.file.terminal?.columns ?? (Number(proc.env.get('COLUMNS')) || 80);
    for (const line of flags.table ? formatTable(rows, flags) : fillColumns(lines, width, flags.fillrows)) {
      checkStringLength(proc.limits, line.length);
      yield* proc.stdout.write(`${line}\n`);
    }
  },
});

function createSplitter({ separator, tableColumnsLimit }: Flags): (line: string) => string[] {
  const gap = separator === undefined ? /[ \t]+/g : new RegExp(`[${separator.replace(/[\\\]^-]/g, '\\$&')}]`, 'gu');
  return (line) => {
    const cells: string[] = [];
    let start = 0;
    for (const { 0: found, index } of line.matchAll(gap)) {
      const isIndent = separator === undefined && index === 0;
      if (!isIndent && cells.length + 1 === tableColumnsLimit) break;
      if (!isIndent) cells.push(line.slice(start, index));
      start = index + found.length;
    }
    return separator === undefined && start === line.length ? cells : [...cells, line.slice(start)];
  };
}

function* formatTable(body: string[][], flags: Flags): Generator<string> {
  if (body.length === 0) return;
  const names = flags.tableColumns?.split(',') ?? [];
  const rows = names.length > 0 && !flags.tableNoheadings ? [names, ...body] : body;
  const widths = names.map(() => 0);
  for (const row of rows)
    for (const [i, cell] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, displayWidth(cell));
  const [right, hidden] = [flags.tableRight, flags.tableHide].map((list) =>
    list
      .split(',')
      .filter(Boolean)
      .flatMap((name) => {
        if (/^\d+$/.test(name)) return name === '0' ? [...widths.keys()] : Number(name) - 1;
        if (!names.includes(name)) throw new CommandError(`undefined column name '${name}'`);
        return names.indexOf(name);
      }),
  );
  const shown = [...widths.keys()].filter((i) => !hidden.includes(i));
  for (const row of rows) {
    const cells = shown.map((i) => {
      const cell = row[i] ?? '';
      const padding = ' '.repeat(widths[i] - displayWidth(cell));
      if (right.includes(i) && cell) return padding + cell;
      return i === shown.at(-1) ? cell : cell + padding;
    });
    yield cells.join(flags.outputSeparator);
  }
}

function* fillColumns(items: string[], width: number, acrossFirst: boolean): Generator<string> {
  const tabsPerItem = (items.reduce((widest, item) => Math.max(widest, displayWidth(item)), 0) >> 3) + 1;
  const perRow = Math.max(1, Math.floor(width / (tabsPerItem * 8)));
  const rowCount = Math.ceil(items.length / perRow);
  for (let row = 0; row < rowCount; row++) {
    const cells: string[] = [];
    for (
      let at = acrossFirst ? row * perRow : row;
      at < items.length && cells.length < perRow;
      at += acrossFirst ? 1 : rowCount
    )
      cells.push(items[at]);
    yield cells
      .map((cell, i) => (i < cells.length - 1 ? cell + '\t'.repeat(tabsPerItem - (displayWidth(cell) >> 3)) : cell))
      .join('');
  }
}
