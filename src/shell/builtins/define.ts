import type { Step } from '../../kernel/index.ts';
import { BuiltinError, BuiltinUsage } from '../exec/invoke.ts';
import { type Int, plainNumber, wrap } from '../expand/arithmetic/operators.ts';
import type { Builtin, ShellState } from '../state/shell.ts';

export { BuiltinError, BuiltinUsage };

/** The options given, in order, by letter. A flag's value is empty; one given with `+` is under `+x`. */
export type BuiltinFlags = ReadonlyMap<string, string>;

interface Definition extends Omit<Builtin, 'main'> {
  /** As for `getopts`: `rd:`. A leading `+` also allows `+r`. Without it, the arguments are not parsed. */
  readonly flags?: string;
  run(sh: ShellState, operands: readonly string[], flags: BuiltinFlags): Step<number>;
}

const NO_FLAGS: BuiltinFlags = new Map();

export function defineBuiltin({ name, usage, summary, special = false, flags: letters, run }: Definition): Builtin {
  const main = (sh: ShellState, argv: readonly string[]): Step<number> => {
    if (letters === undefined || (argv[1]?.[0] !== '-' && argv[1]?.[0] !== '+'))
      return run(sh, argv.slice(1), NO_FLAGS);
    if (argv[1] === '--help') {
      sh.proc.stdout.print(`${name}: ${name} ${usage}\n    ${summary}\n`);
      return 2;
    }
    const flags = new Map<string, string>();
    let index = 1;
    for (; index < argv.length; index++) {
      const arg = argv[index];
      const sign = arg[0] === '+' ? '+' : '';
      if (arg.length < 2 || (arg[0] !== '-' && !(sign && letters[0] === '+'))) break;
      if (arg === '--') return run(sh, argv.slice(index + 1), flags);
      for (let at = 1; at < arg.length; at++) {
        const known = ':+'.includes(arg[at]) ? -1 : letters.indexOf(arg[at]);
        if (known < 0) throw new BuiltinUsage(`${arg[0]}${arg[at]}: invalid option`);
        const takesValue = letters[known + 1] === ':';
        const value = takesValue ? arg.slice(at + 1) || argv[++index] : '';
        if (value === undefined) throw new BuiltinUsage(`-${arg[at]}: option requires an argument`);
        flags.delete(sign + arg[at]);
        flags.set(sign + arg[at], value);
        if (takesValue) break;
      }
    }
    return run(sh, argv.slice(index), flags);
  };
  return { name, usage, summary, special, main };
}

/** A decimal integer that fits in 64 bits, as builtins take them. */
export function parseInteger(text: string): Int | undefined {
  const plain = plainNumber(text);
  if (plain >= 0) return plain;
  if (!/^\s*[-+]?\d+[ \t]*$/.test(text)) return undefined;
  const value = BigInt(text.trim());
  return BigInt.asIntN(64, value) === value ? wrap(value) : undefined;
}

/** An option's value that must be a count. */
export function countOf(text: string | undefined, fault: string): number | undefined {
  if (text === undefined) return undefined;
  const count = Number(parseInteger(text) ?? -1);
  if (count < 0) throw new BuiltinError(`${text}: ${fault}`);
  return count;
}

/**
 * Calls `handle` for each operand. If it returns a message, that is reported with the operand, and the builtin fails.
 */
export function forEachOperand(
  sh: ShellState,
  name: string,
  operands: readonly string[],
  handle: (operand: string) => string | undefined,
): number {
  let status = 0;
  for (const operand of operands) {
    const fault = handle(operand);
    if (fault) sh.report(`${name}: ${fault}`);
    if (fault !== undefined) status = 1;
  }
  return status;
}

export function printLines(sh: ShellState, lines: Iterable<string>): number {
  for (const line of lines) sh.proc.stdout.print(`${line}\n`);
  return 0;
}

export const withoutDashes = (args: readonly string[]): readonly string[] => (args[0] === '--' ? args.slice(1) : args);
