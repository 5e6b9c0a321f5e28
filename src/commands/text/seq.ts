import {
  BLOCK_SIZE,
  CommandError,
  checkStringLength,
  defineCommand,
  type Process,
  type Task,
  UsageError,
} from '../../kernel/index.ts';
import { encode } from '../../text/codec.ts';
import { formatFloat, type LongDouble, toLongDouble } from '../../text/printf.ts';
import { quoteArgument } from '../../text/quote.ts';

/** Exactly `units` divided by ten to `scale`, so that steps such as 0.1 gather no error. */
interface Decimal {
  readonly units: bigint;
  readonly scale: number;
  readonly negative: boolean;
  /** The width of its sign and whole part as written. */
  readonly width: number;
}

const MAX_EXPONENT = 4932;
const BATCH = 512;
const LINES_IN_BLOCK = 8192;
/** The most digits in a whole number that a double holds exactly. */
const MOST_DIGITS = 16;
const ZERO = 48;

function parseDecimal(text: string): Decimal {
  const hex = /^\s*([-+]?)(0x[\da-f]+)$/i.exec(text);
  const match = /^\s*([-+]?)(?=\.?\d)(\d*)\.?(\d*)(?:e([-+]?\d+))?$/i.exec(hex ? hex[1] + BigInt(hex[2]) : text);
  if (/^[-+]?nan$/i.test(text)) throw new UsageError(`invalid ‘not-a-number’ argument: ${quoteArgument(text)}`);
  const exponent = Number(match?.[4] ?? 0);
  if (!match || Math.abs(exponent) > MAX_EXPONENT)
    throw new UsageError(`invalid floating point argument: ${quoteArgument(text)}`);
  const [, sign, whole, fraction] = match;
  const negative = sign === '-';
  return {
    units: BigInt(sign + whole + fraction) * 10n ** BigInt(Math.max(0, exponent - fraction.length)),
    scale: Math.max(0, fraction.length - exponent),
    negative,
    width: (negative ? 1 : 0) + (whole.length || 1) + Math.max(0, exponent),
  };
}

function parseFormat(text: string): {
  width: number;
  takesDoubles: boolean;
  apply(value: number | LongDouble): string;
} {
  const fault = (what: string) => new CommandError(`format ${quoteArgument(text)} ${what}`);
  const match = /^((?:[^%]|%%)*)%(?!%)([-+#0 ']*)(\d*)(?:\.(\d*))?L?(.?)(.*)$/s.exec(text);
  if (!match) throw fault('has no % directive');
  const [, before, flags, width, precision, letter, after] = match;
  if (!letter) throw fault('ends in %');
  if (!/[aefg]/i.test(letter)) throw fault(`has unknown %${letter} directive`);
  if (after.replaceAll('%%', '').includes('%')) throw fault('has too many % directives');
  const conversion = {
    flags,
    letter,
    width: Number(width),
    precision: precision === undefined ? undefined : Number(precision),
  };
  const [prefix, suffix] = [before, after].map((part) => part.replaceAll('%%', '%'));
  return {
    width: conversion.width + (conversion.precision ?? 0),
    // %a shows the bits of a long double, even for a whole number.
    takesDoubles: !/a/i.test(letter),
    apply: (value) => prefix + formatFloat(conversion, value) + suffix,
  };
}

export const seq = defineCommand({
  name: 'seq',
  summary: 'Print the numbers from FIRST to LAST. FIRST and STEP are 1 by default.',
  usage: '[OPTION]... [FIRST [STEP]] LAST',
  operands: [1, 3],
  options: {
    format: {
      short: 'f',
      value: 'FORMAT',
      parse: parseFormat,
      help: 'print each number as printf would, with %e, %f or %g',
    },
    separator: { short: 's', value: 'STRING', default: '\n', help: 'put STRING between the numbers' },
    equalWidth: { short: 'w', help: 'pad the numbers with zeros to one width' },
  },
  stopAtOperand: true,
  isOperand: (argument) => /^-[\d.]/.test(argument),
  *run(proc, { format, separator, equalWidth }, operands) {
    if (format && equalWidth)
      throw new UsageError('format string may not be specified when printing equal width strings');
    if (format) checkStringLength(proc.limits, format.width);
    const lastText = operands[operands.length - 1];
    const endless = /^([-+]?)inf(inity)?$/i.exec(lastText);
    const first = parseDecimal(operands.length > 1 ? operands[0] : '1');
    const step = parseDecimal(operands.length > 2 ? operands[1] : '1');
    if (step.units === 0n) throw new UsageError(`invalid Zero increment value: ${quoteArgument(operands[1])}`);
    const last = endless ? first : parseDecimal(lastText);
    const scale = Math.max(first.scale, step.scale);
    const finest = Math.max(scale, last.scale);
    const at = (places: number, { units, scale }: Decimal): bigint => units * 10n ** BigInt(places - scale);
    const distance = at(finest, last) - at(finest, first);
    if (endless ? (endless[1] === '-') !== step.negative : distance * step.units < 0n) return;
    const count = endless ? Infinity : Number(distance / at(finest, step)) + 1;
    const [start, stride] = [at(scale, first), at(scale, step)];
    const width = equalWidth ? Math.max(first.width, last.width) + (scale > 0 ? scale + 1 : 0) : 0;
    const isWhole =
      scale === 0 &&
      !first.negative &&
      Math.abs(Number(start)) + Math.abs(Number(distance)) + Math.abs(Number(stride)) < 2 ** 53;
    if (isWhole && !endless) {
      const [from, by] = [Number(start), Number(stride)];
      if (format?.takesDoubles) return yield* printAll(proc, count, separator, (i) => format.apply(from + i * by));
      if (!format && !equalWidth && separator === '\n' && by > 0) return yield* countUp(proc, from, by, count);
      if (!format && !equalWidth) return yield* printAll(proc, count, separator, (i) => String(from + i * by));
    }
    const spell = (index: number): string => {
      const units = start + BigInt(index) * stride;
      const sign = units < 0n || (index === 0 && first.negative) ? '-' : '';
      const magnitude = units < 0n ? -units : units;
      if (format) return format.apply(toLongDouble(sign !== '', magnitude, 10n ** BigInt(scale)));
      const digits = String(magnitude).padStart(scale + 1, '0');
      const number = scale > 0 ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits;
      return sign + number.padStart(width - sign.length, '0');
    };
    yield* printAll(proc, count, separator, spell);
  },
});

/** Prints rising whole numbers without making strings: it adds the step to the digits of the line before. */
function* countUp(proc: Process, first: number, step: number, count: number): Task {
  const line = encode(`${String(first).padStart(MOST_DIGITS, '0')}\n`).slice();
  let start = MOST_DIGITS - String(first).length;
  const nextBlock = (lines: number): Uint8Array => {
    const block = new Uint8Array(lines * (String(first + step * count).length + 1));
    let length = 0;
    for (let i = 0; i < lines; i++) {
      for (let at = start; at <= MOST_DIGITS; at++) block[length++] = line[at];
      for (let at = MOST_DIGITS - 1, carry = step; carry > 0; at--) {
        const sum = line[at] - ZERO + carry;
        carry = sum < 10 ? 0 : Math.floor(sum / 10);
        line[at] = ZERO + sum - carry * 10;
        if (at < start) start = at;
      }
    }
    return block.subarray(0, length);
  };
  for (let left = count; left > 0; left -= LINES_IN_BLOCK)
    yield* proc.stdout.write(nextBlock(Math.min(left, LINES_IN_BLOCK)));
}

function* printAll(proc: Process, count: number, separator: string, spell: (index: number) => string): Task {
  let text = spell(0);
  for (let index = 1; index < count; index++) {
    text += separator + spell(index);
    if (index % BATCH > 0 && text.length < BLOCK_SIZE) continue;
    yield* proc.stdout.write(text);
    text = '';
  }
  proc.stdout.print(`${text}\n`);
}
