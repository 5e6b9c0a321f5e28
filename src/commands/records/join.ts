import {
  CommandError,
  defineCommand,
  type OptionValues,
  type Task,
  wholeNumber,
  ZERO_TERMINATED,
} from '../../kernel/index.ts';
import type { Process } from '../../kernel/process.ts';
import { BYTE_STRINGS, toByteString } from '../../text/byte-strings.ts';
import { byteLength } from '../../text/codec.ts';
import { quoteArgument } from '../../text/quote.ts';
import { JoinedFile, type JoinedRow } from './joined-file.ts';
import { LineReader, OrderCheck, orderOptions } from './line-reader.ts';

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

export const join = defineCommand({
  name: 'join',
  summary: 'Join the lines of two sorted files that have the same key: the first field by default.',
  usage: '[OPTION]... FILE1 FILE2',
  operands: [2, 2],
  options,
  *run(proc, flags, operands) {
    if (operands.every((name) => name === '-')) throw new CommandError('both files cannot be standard input');
    proc.stdout.useCodec(BYTE_STRINGS);
    const { ignoreCase, header } = flags;
    const separator = flags.separator && toByteString(flags.separator);
    const keyAt = [flags.firstField, flags.secondField].map((field) => (field ?? flags.field) - 1);
    const order = new OrderCheck(proc, flags);
    const files: JoinedFile[] = [];
    for (const [side, name] of operands.entries()) {
      const reader = new LineReader(yield* proc.open(name), flags.zeroTerminated);
      files.push(new JoinedFile(proc, reader, order, { side, keyAt: keyAt[side], separator, ignoreCase, header }));
    }
    for (const file of files) yield* file.advanceSlowly();
    const [left, right] = files;
    const widths = files.map(({ row }) => row?.fields.length ?? 0);
    const format = createFormatter({ ...flags, separator, filler: toByteString(flags.filler) }, keyAt, widths);
    if (header && (left.row || right.row)) {
      proc.stdout.print(format(left.row, right.row));
      for (const file of files) yield* file.advanceSlowly();
    }
    yield* printJoined(proc, flags, left, right, order, format);
    order.finish();
  },
});

type Flags = OptionValues<typeof options>;
type Formatter = (left: JoinedRow | undefined, right: JoinedRow | undefined) => string;

function* printJoined(
  proc: Process,
  flags: Flags,
  left: JoinedFile,
  right: JoinedFile,
  order: OrderCheck,
  format: Formatter,
): Task {
  const showsUnpaired = [0, 1].map((side) => [...flags.also, ...flags.only].includes(side));
  const showsPairs = flags.only.length === 0;
  while (left.row || right.row) {
    if (proc.due()) yield;
    const a = left.row;
    const b = right.row;
    if (!a || !b || a.key !== b.key) {
      const isLeft = !b || (a !== undefined && a.key < b.key);
      if (showsUnpaired[isLeft ? 0 : 1]) proc.stdout.print(isLeft ? format(a, undefined) : format(undefined, b));
      const file = isLeft ? left : right;
      if (!file.advance()) yield* file.advanceSlowly();
      order.sawUnpaired ||= Boolean(a && b);
      continue;
    }
    if (!left.gatherRun(a.key)) yield* left.gatherRunSlowly(a.key);
    if (!right.gatherRun(a.key)) yield* right.gatherRunSlowly(a.key);
    for (let i = 0; showsPairs && i < left.run.length; i++) {
      for (let j = 0; j < right.run.length; j++) {
        proc.stdout.print(format(left.run[i], right.run[j]));
        if (proc.due()) yield;
      }
    }
    left.dropRun();
    right.dropRun();
  }
}

/** `widths` are the numbers of fields in the files' first lines, which `-o auto` keeps to. */
function createFormatter(flags: Flags, keyAt: number[], widths: number[]): Formatter {
  const isAuto = flags.format.includes('auto');
  const chosen = flags.format
    .filter((list) => list !== 'auto')
    .flatMap((list) => list.split(/[, \t]/))
    .map((spec) => {
      if (!/^(0|[12]\.0*[1-9]\d*)$/.test(spec))
        throw new CommandError(`invalid field specifier: ${quoteArgument(spec)}`);
      return spec.split('.').map((number) => Number(number) - 1);
    });
  const { filler, separator = ' ' } = flags;
  const end = flags.zeroTerminated ? '\0' : '\n';
  const otherFields = (row: JoinedRow | undefined, side: number): string => {
    const count = isAuto ? widths[side] : (row?.fields.length ?? 0);
    let text = '';
    for (let i = 0; i < count; i++) if (i !== keyAt[side]) text += separator + (row?.fields[i] || filler);
    return text;
  };
  return (left, right) => {
    const key = left ? left.fields[keyAt[0]] : right?.fields[keyAt[1]];
    if (chosen.length === 0) return (key || filler) + otherFields(left, 0) + otherFields(right, 1) + end;
    const cells = chosen.map(
      ([side, field]) => (side < 0 ? key : (side === 0 ? left : right)?.fields[field]) || filler,
    );
    return cells.join(separator) + end;
  };
}
