// The built-in functions that never wait. The others are in waiting-builtins.ts.
import { isRepresentable } from '../../../text/dates/calendar.ts';
import { strftime, toEpochMs } from '../../../text/dates/index.ts';
import type { ProgramState } from '../execution/program-state.ts';
import { createRandom } from '../execution/random.ts';
import { AwkArray, AwkError, scalarOf, toNumber, typeName } from '../execution/values.ts';
import { parseLiteral } from '../syntax/lexer.ts';
import { numeric, textual } from './compiled.ts';
import type { InlineBuiltin } from './expressions.ts';
import { TEXT_BUILTINS } from './text-builtins.ts';

const now = (): number => Math.floor(Date.now() / 1000);

const mathematical =
  (calculate: (x: number) => number): InlineBuiltin =>
  (compiler, [arg]) => {
    const x = compiler.number(arg);
    return numeric(() => calculate(x()));
  };

/** Converts the result of a bit function. As in gawk, it keeps the 53 bits from its lowest set bit upwards. */
function fromBits(bits: bigint): number {
  const word = BigInt.asUintN(64, bits);
  const lowest = word & -word;
  return lowest === 0n ? 0 : Number(BigInt.asUintN(53, word / lowest) * lowest);
}

const bitwise =
  (name: string, combine: (operands: bigint[]) => bigint): InlineBuiltin =>
  (compiler, args) => {
    const operands = args.map((arg) => compiler.integer(arg));
    const toBits = (operand: () => number, i: number): bigint => {
      const number = operand();
      if (!(number >= 0)) throw new AwkError(`${name}: argument ${i + 1} negative value ${number} is not allowed`);
      return BigInt(Math.min(number, 2 ** 64));
    };
    return numeric(() => fromBits(combine(operands.map(toBits))));
  };

const generators = new WeakMap<ProgramState, { seed: number; next: (() => number) | undefined }>();

function generatorOf(state: ProgramState) {
  const generator = generators.get(state) ?? { seed: 1, next: undefined };
  generators.set(state, generator);
  return generator;
}

function timeZoneOf(state: ProgramState, isUniversal: boolean): string {
  return isUniversal ? 'UTC' : state.text(scalarOf(state.globalArray('ENVIRON').get('TZ')?.value, 'TZ'));
}

const HOUR_MS = 3_600_000;

/** Reads `YYYY MM DD HH MM SS [DST]`. A last number of 0 says that the time is standard time, and 1 summer time. */
function epochSecondsOf(text: string, zone: string): number {
  const numbers = /^(?:\s*[+-]?\d+(?!\d)){6,7}/
    .exec(text)?.[0]
    .match(/[+-]?\d+/g)
    ?.map(Number);
  if (!numbers) return -1;
  const [year, month, day, hour, minute, second, summer = -1] = numbers;
  if (!isRepresentable(Date.UTC(year, month, day, hour, minute, second))) return -1;
  const time = { year, month, day, hour, minute, second };
  if (summer < 0) return toEpochMs(time, zone) / 1000;
  const offsetIn = (month: number): number =>
    toEpochMs({ ...time, month }, 'UTC') - toEpochMs({ ...time, month }, zone);
  const offset = Math.min(offsetIn(1), offsetIn(7)) + (summer > 0 ? HOUR_MS : 0);
  return (toEpochMs(time, 'UTC') - offset) / 1000;
}

export const BUILTINS: Readonly<Record<string, InlineBuiltin>> = {
  ...TEXT_BUILTINS,
  sin: mathematical(Math.sin),
  cos: mathematical(Math.cos),
  exp: mathematical(Math.exp),
  log: mathematical(Math.log),
  sqrt: mathematical(Math.sqrt),
  int: mathematical(Math.trunc),
  and: bitwise('and', (operands) => operands.reduce((a, b) => a & b)),
  or: bitwise('or', (operands) => operands.reduce((a, b) => a | b)),
  xor: bitwise('xor', (operands) => operands.reduce((a, b) => a ^ b)),
  lshift: bitwise('lshift', ([bits, count]) => bits << (count % 64n)),
  rshift: bitwise('rshift', ([bits, count]) => bits >> (count % 64n)),
  compl: bitwise('compl', ([bits]) => ~bits),
  systime: () => numeric(now),

  atan2(compiler, args) {
    const [y, x] = args.map((arg) => compiler.number(arg));
    return numeric(() => Math.atan2(y(), x()));
  },

  rand({ state }) {
    const generator = generatorOf(state);
    return numeric(() => {
      generator.next ??= createRandom(generator.seed);
      return generator.next();
    });
  },

  srand(compiler, [arg]) {
    const generator = generatorOf(compiler.state);
    const seed = arg ? compiler.integer(arg) : now;
    return numeric(() => {
      const previous = generator.seed;
      generator.seed = seed();
      generator.next = undefined;
      return previous;
    });
  },

  strtonum(compiler, [arg]) {
    const value = compiler.scalar(arg);
    return numeric(() => {
      const given = value();
      if (typeof given === 'number') return given;
      const literal = /^0(?:x[\da-f]+|[0-7]+(?![\d.e]))/i.exec(compiler.state.text(given))?.[0];
      return literal ? parseLiteral(literal) : toNumber(given);
    });
  },

  isarray(compiler, [arg]) {
    const value = compiler.value(arg);
    return numeric(() => Number(value() instanceof AwkArray));
  },

  typeof(compiler, [arg]) {
    const value = compiler.value(arg);
    return textual(() => typeName(value()));
  },

  delete(compiler, [target, ...subscripts]) {
    const array = compiler.array(target);
    const key = subscripts.length > 0 ? compiler.key(subscripts) : undefined;
    return numeric(() => {
      if (key) array().delete(key());
      else array().clear();
      return 0;
    });
  },

  strftime(compiler, args) {
    const format = args[0] ? compiler.text(args[0]) : () => '%a %b %e %H:%M:%S %Z %Y';
    const seconds = args[1] ? compiler.integer(args[1]) : now;
    const isUniversal = args[2] ? compiler.test(args[2]) : () => false;
    return textual(() => {
      const [template, epochMs, zone] = [format(), seconds() * 1000, timeZoneOf(compiler.state, isUniversal())];
      return isRepresentable(epochMs) ? compiler.state.countText(strftime(template, epochMs, zone)) : '';
    });
  },

  mktime(compiler, args) {
    const text = compiler.text(args[0]);
    const isUniversal = args[1] ? compiler.test(args[1]) : () => false;
    return numeric(() => {
      return epochSecondsOf(text(), timeZoneOf(compiler.state, isUniversal()));
    });
  },
};
