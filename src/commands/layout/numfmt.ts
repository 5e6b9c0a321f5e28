import {
  CommandError,
  checkStringLength,
  defineCommand,
  type Task,
  UsageError,
  wholeNumber,
  ZERO_TERMINATED,
} from '../../kernel/index.ts';
import { splitLines } from '../../text/lines.ts';
import { quoteArgument } from '../../text/quote.ts';
import { parseRanges } from '../../text/ranges.ts';
import { formatAmount, parseAmount } from './scaled-numbers.ts';

function parseUnit(text: string): bigint {
  const amount = parseAmount(text.replace(/^(?=[A-Z])/, '1'), 'auto');
  if (typeof amount === 'string' || amount.numerator <= 0n || amount.denominator > 1n)
    throw new CommandError(`invalid unit size: ${quoteArgument(text)}`);
  return amount.numerator;
}

function parseFormat(text: string) {
  const match = /^((?:[^%]|%%)*)%([0' ]*)(-?\d*)(?:\.(\d{0,3}))?f((?:[^%]|%%)*)$/.exec(text);
  if (!match) throw new CommandError(`invalid format ${quoteArgument(text)}, directive must be %[0]['][-][N][.][N]f`);
  const [, before, flags, digits, precision, after] = match;
  const width = Number(digits) || 0;
  const zeros = flags.includes('0') && width > 0 ? width : 0;
  return {
    before,
    after,
    zeros,
    width: zeros ? 0 : width,
    precision: precision === undefined ? undefined : Number(precision),
  };
}

const padWithZeros = (text: string, width: number): string =>
  width === 0
    ? text
    : text.replace(/^(-?)([\d.]+)/, (_, sign, digits) => sign + digits.padStart(width - sign.length, '0'));

export const numfmt = defineCommand({
  name: 'numfmt',
  summary: 'Turn numbers into sizes such as 1.5K, or back. Without operands, it reads standard input.',
  usage: '[OPTION]... [NUMBER]...',
  options: {
    from: {
      value: 'SCALE',
      choices: ['none', 'auto', 'si', 'iec', 'iec-i'],
      default: 'none',
      help: 'read these suffixes',
    },
    to: { value: 'SCALE', choices: ['none', 'si', 'iec', 'iec-i'], default: 'none', help: 'write these suffixes' },
    fromUnit: { value: 'SIZE', parse: parseUnit, default: 1n, help: 'the input counts units of SIZE' },
    toUnit: { value: 'SIZE', parse: parseUnit, default: 1n, help: 'the output counts units of SIZE' },
    round: {
      value: 'HOW',
      choices: ['up', 'down', 'from-zero', 'towards-zero', 'nearest'],
      default: 'from-zero',
      help: 'how to round',
    },
    delimiter: { short: 'd', value: 'CHAR', help: 'fields end in CHAR, not in blanks' },
    field: { value: 'LIST', default: '1', help: 'convert these fields, listed as for cut' },
    format: { value: 'FORMAT', parse: parseFormat, default: parseFormat('%f'), help: 'print as printf would, with %f' },
    grouping: { help: 'this locale groups no digits, so this changes nothing' },
    header: {
      value: 'NUM',
      implied: '1',
      parse: wholeNumber('invalid header value', 1),
      default: 0,
      help: 'copy the first NUM lines',
    },
    invalid: {
      value: 'HOW',
      choices: ['abort', 'fail', 'warn', 'ignore'],
      default: 'abort',
      help: 'what to do about a wrong number',
    },
    padding: {
      value: 'NUM',
      parse: wholeNumber('invalid padding value', -Infinity),
      default: 0,
      help: 'pad to NUM columns; below 0, on the right',
    },
    suffix: { value: 'TEXT', default: '', help: 'put TEXT after each number, and accept it there' },
    zeroTerminated: ZERO_TERMINATED,
  },
  missing: ['--debug'],
  *run(proc, flags, operands) {
    const { delimiter, format, suffix, invalid } = flags;
    const ranges = parseRanges(flags.field === '-' ? '1-' : flags.field, 'fields');
    if (typeof ranges === 'string') throw new UsageError(ranges);
    if (delimiter !== undefined && delimiter.length > 1)
      throw new CommandError('the delimiter must be a single character');
    checkStringLength(proc.limits, Math.abs(format.width) + Math.abs(flags.padding) + format.zeros);
    let status = 0;

    const convert = (field: string, index: number): string => {
      if (!ranges.some(([first, last]) => index + 1 >= first && index < last)) return field;
      const bare = suffix && field.endsWith(suffix) ? field.slice(0, -suffix.length) : field;
      const amount = parseAmount(bare.trimStart(), flags.from);
      if (typeof amount === 'string') {
        if (invalid === 'abort') throw new CommandError(amount, 2);
        if (invalid !== 'ignore') proc.warn(amount);
        if (invalid === 'fail') status = 2;
        return field;
      }
      const numerator = amount.numerator * flags.fromUnit;
      const inUnits = { numerator, denominator: amount.denominator * flags.toUnit, places: amount.places };
      const text = padWithZeros(formatAmount(inUnits, flags.to, flags.round, format.precision), format.zeros) + suffix;
      // A field keeps its width, so that a table stays aligned.
      const kept = delimiter === undefined && (index > 0 || /^\s/.test(field)) ? bare.length : 0;
      const width = format.width || flags.padding || kept;
      return format.before + (width < 0 ? text.padEnd(-width) : text.padStart(width)) + format.after;
    };
    function* printLine(line: string, end: string): Task {
      const separator = delimiter === undefined ? /(?<=[^ \t\n])[ \t\n]/ : delimiter || '\0';
      for (let rest = line, index = 0; ; index++) {
        const length = typeof separator === 'string' ? rest.indexOf(separator) : rest.search(separator);
        if (length < 0) return proc.stdout.print(convert(rest, index) + end);
        proc.stdout.print(convert(rest.slice(0, length), index) + (delimiter ?? ' '));
        rest = rest.slice(length + 1);
        if (proc.due()) yield;
      }
    }

    const end = flags.zeroTerminated ? '\0' : '\n';
    for (const operand of operands) yield* printLine(operand, end);
    if (operands.length > 0) return status;
    let count = 0;
    const readBlock = (): Task<string | null> => proc.stdin.readLineBlock(end.charCodeAt(0));
    for (let block = yield* readBlock(); block !== null; block = yield* readBlock()) {
      const lines = splitLines(block, end);
      for (let i = 0; i < lines.length; i++) {
        const ending = i < lines.length - 1 || block.endsWith(end) ? end : '';
        if (count++ < flags.header) proc.stdout.print(lines[i] + ending);
        else yield* printLine(lines[i], ending);
        if (proc.due()) yield;
      }
    }
    return status;
  },
});
