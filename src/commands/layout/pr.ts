import {
  CommandError,
  checkStringLength,
  defineCommand,
  forEachInput,
  type OptionValues,
  type Process,
  type Task,
  UsageError,
  wholeNumber,
} from '../../kernel/index.ts';
import { strftime } from '../../text/dates/index.ts';
import { splitAfterNewlines, withoutNewline } from '../../text/lines.ts';
import { layOutRow } from './pr-rows.ts';

/** The lines of a page's header and trailer together. */
const MARGINS = 10;

const options = {
  columns: {
    value: 'NUM',
    parse: wholeNumber('invalid number of columns', 1),
    help: 'make NUM columns; -NUM means the same',
  },
  across: { short: 'a', help: 'fill rows first, not columns' },
  merge: { short: 'm', help: 'give each file a column' },
  omitHeader: { short: 't', help: 'print no header and no trailer' },
  omitPagination: { short: 'T', help: 'as -t' },
  header: { short: 'h', value: 'TEXT', help: "put TEXT in the header instead of the file's name" },
  dateFormat: { short: 'D', value: 'FORMAT', default: '%Y-%m-%d %H:%M', help: "the form of the header's date" },
  length: {
    short: 'l',
    value: 'NUM',
    parse: wholeNumber('invalid number of lines', 1),
    default: 66,
    help: 'lines a page',
  },
  width: {
    short: 'w',
    value: 'NUM',
    parse: wholeNumber('invalid number of characters', 1),
    help: 'fit the columns in NUM instead of 72',
  },
  separator: {
    short: 's',
    value: 'TEXT',
    implied: '\t',
    help: 'put TEXT or a tab between columns; without -w, do not align them',
  },
  numberLines: { short: 'n', help: 'number the lines of a single column' },
  doubleSpace: { short: 'd', help: 'leave a blank line after each' },
  indent: { short: 'o', value: 'NUM', parse: wholeNumber('invalid line offset'), default: 0, help: 'indent by NUM' },
} as const;

type Flags = OptionValues<typeof options>;

interface Source {
  readonly name: string;
  readonly timeMs: number;
  readonly lines: string[];
}

export const pr = defineCommand({
  name: 'pr',
  summary: 'Lay text out in pages or columns.',
  options,
  deviations: [
    'Columns that hold a CR are not aligned as GNU pr aligns them.',
    'A character beyond ASCII takes one column, where GNU pr gives it none.',
  ],
  missing: ['+PAGE', '-c', '-e', '-f', '-F', '-i', '-J', '-N', '-r', '-S', '-v', '-W', 'form feeds in the input'],
  numberOption: 'columns',
  *run(proc, flags, operands) {
    if (flags.merge && flags.columns)
      throw new UsageError('cannot specify number of columns when printing in parallel');
    if (flags.numberLines && (flags.merge || (flags.columns ?? 1) > 1))
      throw new UsageError('-n works only with one column');
    checkStringLength(proc.limits, Math.max(flags.length, flags.width ?? 0, flags.indent, flags.columns ?? 0));
    const sources: Source[] = [];
    yield* forEachInput(proc, operands, function* (input) {
      const lines: string[] = [];
      for (let block = yield* input.readLineBlock(); block !== null; block = yield* input.readLineBlock()) {
        if (block.includes('\f')) throw new CommandError(`${input.name}: form feeds in the input are not supported`);
        const more = splitAfterNewlines(block);
        proc.reserve(2 * block.length + 32 * more.length);
        for (const line of more) lines.push(withoutNewline(line));
      }
      const isNamed = input.name !== '-' && !flags.merge;
      const source = {
        name: isNamed ? input.name : '',
        timeMs: isNamed ? input.file.inode.mtimeMs : Date.now(),
        lines,
      };
      if (flags.merge) sources.push(source);
      else yield* printPages(proc, flags, [source]);
    });
    if (sources.length > 0) yield* printPages(proc, flags, sources);
  },
});

/** Deals the lines of a page out into rows, with columns as even as they can be. */
function deal(lines: string[], columns: number, across: boolean): string[][] {
  const [least, longer] = [Math.floor(lines.length / columns), lines.length % columns];
  return Array.from({ length: Math.ceil(lines.length / columns) }, (_, row) =>
    Array.from(
      { length: row < least ? columns : longer },
      (_, column) => lines[across ? row * columns + column : column * least + Math.min(column, longer) + row],
    ),
  );
}

function* printPages(proc: Process, flags: Flags, sources: Source[]): Task {
  const { columns = 1, indent, separator, width = 72 } = flags;
  const framed = !flags.omitHeader && !flags.omitPagination && flags.length > MARGINS;
  const spacing = flags.doubleSpace ? 2 : 1;
  const height = Math.max(1, Math.floor((flags.length - (framed ? MARGINS : 0)) / spacing));
  const aligned = separator === undefined || flags.width !== undefined;
  const layout = { columns: columns * sources.length, indent, separator, width, aligned };
  const [{ name, timeMs, lines }] = sources;
  const total = Math.max(...sources.map((source) => source.lines.length));
  for (let start = 0, page = 1; start < total; start += height * columns, page++) {
    const end = Math.min(total, start + height * columns);
    const rows = flags.merge
      ? Array.from({ length: end - start }, (_, row) => sources.map((source) => source.lines[start + row] ?? ''))
      : deal(lines.slice(start, end), columns, flags.across);
    if (framed) {
      const parts = [strftime(flags.dateFormat, timeMs, proc.env.get('TZ')), flags.header ?? name, `Page ${page}`];
      const room = Math.max(0, width - parts.join('').length);
      const [left, right] = [Math.floor(room / 2), Math.ceil(room / 2)].map((gap) => ' '.repeat(gap || 1));
      const margin = ' '.repeat(indent);
      proc.stdout.print(`${margin}\n\n${margin}${parts[0]}${left}${parts[1]}${right}${parts[2]}\n\n\n`);
    }
    for (const [i, cells] of rows.entries()) {
      const number = flags.numberLines
        ? `${String(start + i + 1)
            .padStart(5)
            .slice(-5)}\t`
        : '';
      const row = layout.columns > 1 ? layOutRow(cells, layout) : ' '.repeat(indent) + number + cells[0];
      proc.stdout.print(row + '\n'.repeat(spacing));
      if (proc.due()) yield;
    }
    if (framed) proc.stdout.print('\n'.repeat(Math.max(0, flags.length - MARGINS / 2 - rows.length * spacing)));
  }
}
