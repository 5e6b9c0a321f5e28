import {
  CommandError,
  defineCommand,
  type OptionValues,
  type Task,
  wholeNumber,
  ZERO_TERMINATED,
} from '../../kernel/index.ts';
import { compareText } from '../../text/characters.ts';
import { byteLength } from '../../text/codec.ts';
import { quoteArgument } from '../../text/quote.ts';
import { LineReader, OrderCheck, orderOptions } from './line-reader.ts';

interface Row {
  readonly fields: string[];
  readonly key: string;
}

function parseSide(text: string): number {
  if (text !== '1' && text !== '2') throw new CommandError(`invalid file number: ${quoteArgument(text)}`);
  return Number(text) - 1;
}

function parseSeparator(text: string): string {
  if (byteLength(text) > 1 && text !== '\\0') throw new CommandError(`multi-character tab ${quoteArgument(text)}`);
  return text === '\\0' ? '\0' : text || '\n';
}

const FIELD = { long: false, value: 'FIELD', parse: wholeNumber('invalid field number', 1) } as const;
const SIDE = { long: false, value: '1|2', parse: parseSide, repeats: true } as const;

const options = {
  also: { ...SIDE, short: 'a', help: "print that file's lines without a partner too" },
  only: { ...SIDE, short: 'v', help: "print only that file's lines without a partner" },
  filler: { short: 'e', long: false, value: 'STRING', default: '', help: 'print STRING for a missing field' },
  ignoreCase: { short: 'i', help: 'compare without regard to case' },
  field: { ...FIELD, short: 'j', default: 1, help: 'join on this field of both files' },
  firstField: { ...FIELD, short: '1', help: 'join on this field of the first file' },
  secondField: { ...FIELD, short: '2', help: 'join on this field of the second file' },
  format: {
    short: 'o',
    long: false,
    value: 'LIST',
    repeats: true,
    help: 'print these fields, each FILE.FIELD or 0 for the key; or auto',
  },
  separator: {
    short: 't',
    long: false,
    value: 'CHAR',
    parse: parseSeparator,
    help: 'fields end in CHAR, not in blanks',
  },
  header: { help: 'join the first lines whatever they hold' },
  ...orderOptions,
  zeroTerminated: ZERO_TERMINATED,
} as const;

/** What a field takes, apart from its text. */
const FIELD_BYTES = 32;

export const join = defineCommand({
  name: 'join',
  summary: 'Join the lines of two sorted files that have the same key: the first field by default.',
  usage: '[OPTION]... FILE1 FILE2',
  operands: [2, 2],
  options,
  *run(proc, flags, operands) {
    const { separator, ignoreCase } = flags;
    if (operands.every((name) => name === '-')) throw new CommandError('both files cannot be standard input');
    const keyAt = [flags.firstField, flags.secondField].map((field) => (field ?? flags.field) - 1);
    const readers: LineReader[] = [];
    for (const name of operands) readers.push(new LineReader(yield* proc.open(name), flags.zeroTerminated));
    const order = new OrderCheck(proc, flags);
    const rows: (Row | undefined)[] = [];
    const numbers = [0, 0];

    function* advance(side: number): Task {
      const line = readers[side].take() ?? (yield* readers[side].read());
      const previous = numbers[side]++ > +flags.header ? rows[side] : undefined;
      rows[side] = undefined;
      if (line === undefined) return;
      const text = separator ? line : line.replace(/^[ \t\n]+/, '');
      // The fields of one long line can outgrow the memory limit.
      proc.checkRoom(text.length * FIELD_BYTES);
      const fields = text === '' ? [] : text.split(separator ?? /[ \t\n]+/);
      const written = fields[keyAt[side]] ?? '';
      const key = ignoreCase ? written.replace(/[a-z]+/g, (run) => run.toUpperCase()) : written;
      rows[side] = { fields, key };
      if (previous && compareText(previous.key, key) > 0)
        order.reportDisorder(side, `${operands[side]}:${numbers[side]}: is not sorted: ${line}`);
      if (proc.due()) yield;
    }

    for (const side of [0, 1]) yield* advance(side);
    const format = createFormatter(
      flags,
      keyAt,
      rows.map((row) => row?.fields.length ?? 0),
    );
    if (flags.header && (rows[0] || rows[1])) {
      proc.stdout.print(format(rows));
      for (const side of [0, 1]) yield* advance(side);
    }
    const showsUnpaired = [0, 1].map((side) => [...flags.also, ...flags.only].includes(side));
    for (let [a, b] = rows; a || b; [a, b] = rows) {
      const sign = a && b ? compareText(a.key, b.key) : a ? -1 : 1;
      if (sign !== 0) {
        const side = +(sign > 0);
        if (showsUnpaired[side]) proc.stdout.print(format(side === 0 ? [a, undefined] : [undefined, b]));
        yield* advance(side);
        order.sawUnpaired ||= Boolean(a && b);
        continue;
      }
      const runs: Row[][] = [[], []];
      let memory = 0;
      for (const side of [0, 1]) {
        for (let row = rows[side]; row && row.key === a?.key; row = rows[side]) {
          const size = row.fields.reduce((sum, field) => sum + field.length + FIELD_BYTES, 96);
          proc.reserve(size);
          memory += size;
          runs[side].push(row);
          yield* advance(side);
        }
      }
      for (const left of flags.only.length > 0 ? [] : runs[0]) {
        for (const right of runs[1]) {
          proc.stdout.print(format([left, right]));
          if (proc.due()) yield;
        }
      }
      proc.reserve(-memory);
    }
    order.finish();
  },
});

/** `widths` are the numbers of fields in the files' first lines, which `-o auto` keeps to. */
function createFormatter(
  flags: OptionValues<typeof options>,
  keyAt: number[],
  widths: number[],
): (rows: (Row | undefined)[]) => string {
  const isAuto = flags.format.includes('auto');
  const chosen = flags.format
    .filter((list) => list !== 'auto')
    .flatMap((list) => list.split(/[, \t]/))
    .map((spec) => {
      if (!/^(0|[12]\.0*[1-9]\d*)$/.test(spec))
        throw new CommandError(`invalid field specifier: ${quoteArgument(spec)}`);
      return spec.split('.').map((number) => Number(number) - 1);
    });
  return (rows) => {
    const key = rows[0] ? rows[0].fields[keyAt[0]] : rows[1]?.fields[keyAt[1]];
    const others = (side: number): (string | undefined)[] => {
      const fields = rows[side]?.fields ?? [];
      return (isAuto ? Array.from({ length: widths[side] }, (_, i) => fields[i]) : fields).filter(
        (_, i) => i !== keyAt[side],
      );
    };
    const cells =
      chosen.length > 0
        ? chosen.map(([side, field]) => (side < 0 ? key : rows[side]?.fields[field]))
        : [key, ...others(0), ...others(1)];
    return (
      cells.map((cell) => cell || flags.filler).join(flags.separator ?? ' ') + (flags.zeroTerminated ? '\0' : '\n')
    );
  };
}
