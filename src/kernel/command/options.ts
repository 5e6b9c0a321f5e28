import { quoteArgument } from '../../text/quote.ts';
import { UsageError } from '../errors.ts';

/** One row of a command's table. Without `value` it is a flag. */
export interface OptionSpec {
  /** Its letter, or several letters that mean the same. */
  readonly short?: string;
  /** By default the key in kebab case. `false` for an option that has only a letter. */
  readonly long?: string | readonly string[] | false;
  /** What `--help` calls its value. */
  readonly value?: string;
  /** Makes the value optional, as in `--color[=WHEN]`. This text is used where the value is left out. */
  readonly implied?: string;
  /** The allowed values. An unambiguous prefix will do. */
  readonly choices?: readonly string[];
  /** Converts the value, throwing `CommandError` where it is wrong. */
  readonly parse?: (text: string) => unknown;
  readonly default?: unknown;
  /** Collects all values in an array; for a flag, counts. Otherwise the last one wins. */
  readonly repeats?: true;
  /** Of the options in one group, only the last given counts. */
  readonly group?: string;
  readonly help: string;
}

export type OptionTable = Readonly<Record<string, OptionSpec>>;

type Parsed<Spec> = Spec extends { parse: (text: string) => infer Value }
  ? Value
  : Spec extends { choices: readonly (infer Choice)[] }
    ? Choice
    : string;

type ValueOf<Spec> = Spec extends { value: string }
  ? Spec extends { repeats: true }
    ? Parsed<Spec>[]
    : Parsed<Spec> | (Spec extends { default: unknown } ? never : undefined)
  : Spec extends { repeats: true }
    ? number
    : boolean;

export type OptionValues<Table> = { -readonly [Key in keyof Table]: ValueOf<Table[Key]> };

/** One use of an option, for commands in which their order matters. */
export type GivenOption<Table> = {
  [Key in keyof Table]: {
    readonly key: Key;
    readonly value: Table[Key] extends { value: string } ? Parsed<Table[Key]> : true;
    /** How many operands came before it. */
    readonly position: number;
  };
}[keyof Table];

export interface OptionParserSettings {
  /** The first operand ends the options, as for a command that runs another. */
  readonly stopAtOperand?: boolean;
  /** The key of the option that a bare number sets, as `head -5` sets `lines`. */
  readonly numberOption?: string;
  /** Marks an argument as an operand although it starts with a dash, as `-1` is for seq. */
  readonly isOperand?: (argument: string) => boolean;
}

export interface CommandLine<Table> {
  readonly values: OptionValues<Table>;
  readonly operands: string[];
  readonly given: GivenOption<Table>[];
}

export function longNames(key: string, { long }: OptionSpec): readonly string[] {
  if (long === undefined) return [key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)];
  return long === false ? [] : typeof long === 'string' ? [long] : long;
}

/** Resolves a word, or an unambiguous prefix of one, as GNU tools do for an option's value. */
export function matchChoice<Choice extends string>(text: string, choices: readonly Choice[], option: string): Choice {
  const matches = choices.includes(text as Choice) ? [text as Choice] : choices.filter((one) => one.startsWith(text));
  if (matches.length === 1) return matches[0];
  const fault = `${matches.length > 1 ? 'ambiguous' : 'invalid'} argument ${quoteArgument(text)} for ‘${option}’`;
  throw new UsageError(`${fault}\nValid arguments are:${choices.map((one) => `\n  - ‘${one}’`).join('')}`);
}

/** Parses command lines as GNU's `getopt_long` does. */
export class OptionParser<Table extends OptionTable> {
  readonly #table: Table;
  readonly #settings: OptionParserSettings;
  readonly #byLetter = new Map<string, string>();
  readonly #byName = new Map<string, string>();
  readonly #defaults: Record<string, unknown>;
  readonly #lists: string[] = [];

  constructor(table: Table, settings: OptionParserSettings = {}) {
    this.#table = table;
    this.#settings = settings;
    for (const [key, spec] of Object.entries(table)) {
      for (const letter of spec.short ?? '') this.#byLetter.set(letter, key);
      for (const name of longNames(key, spec)) this.#byName.set(name, key);
      if (spec.value && spec.repeats) this.#lists.push(key);
    }
    this.#defaults = Object.fromEntries(
      Object.entries(table).map(([key, spec]) => [key, spec.value ? spec.default : spec.repeats ? 0 : false]),
    );
  }

  parse(args: readonly string[]): CommandLine<Table> {
    const { stopAtOperand, numberOption, isOperand } = this.#settings;
    const line: CommandLine<Table> = { values: { ...this.#defaults } as OptionValues<Table>, operands: [], given: [] };
    for (const key of this.#lists) (line.values as Record<string, unknown>)[key] = [];
    let index = 0;
    const takeNext = (fault: string): string => {
      if (index >= args.length) throw new UsageError(fault);
      return args[index++];
    };
    let optionsEnded = false;
    while (index < args.length) {
      const arg = args[index++];
      if (optionsEnded || arg.length < 2 || arg[0] !== '-' || isOperand?.(arg)) {
        line.operands.push(arg);
        optionsEnded ||= stopAtOperand === true;
      } else if (arg === '--') optionsEnded = true;
      else if (arg[1] === '-') this.#parseLong(line, arg, takeNext);
      else {
        for (let at = 1; at < arg.length; ) {
          const digits = numberOption && /^\d+/.exec(arg.slice(at))?.[0];
          if (digits) this.#record(line, numberOption, digits);
          at += digits ? digits.length : this.#parseLetter(line, arg.slice(at), takeNext);
        }
      }
    }
    return line;
  }

  /** Returns how much of `letters` it used. */
  #parseLetter(line: CommandLine<Table>, letters: string, takeNext: (fault: string) => string): number {
    const key = this.#byLetter.get(letters[0]);
    if (key === undefined) throw new UsageError(`invalid option -- '${letters[0]}'`);
    const { value, implied } = this.#table[key];
    if (!value) {
      this.#record(line, key);
      return 1;
    }
    this.#record(
      line,
      key,
      letters.slice(1) || (implied ?? takeNext(`option requires an argument -- '${letters[0]}'`)),
    );
    return letters.length;
  }

  #parseLong(line: CommandLine<Table>, arg: string, takeNext: (fault: string) => string): void {
    const equals = arg.indexOf('=');
    const typed = arg.slice(2, equals < 0 ? undefined : equals);
    const names = this.#byName.has(typed) ? [typed] : [...this.#byName.keys()].filter((one) => one.startsWith(typed));
    const key = this.#byName.get(names[0]);
    if (key === undefined) throw new UsageError(`unrecognized option '${arg}'`);
    if (names.some((name) => this.#byName.get(name) !== key)) {
      throw new UsageError(
        `option '${arg}' is ambiguous; possibilities: ${names.map((one) => `'--${one}'`).join(' ')}`,
      );
    }
    const { value, implied } = this.#table[key];
    if (!value && equals >= 0) throw new UsageError(`option '--${names[0]}' doesn't allow an argument`);
    if (!value) this.#record(line, key);
    else if (equals >= 0) this.#record(line, key, arg.slice(equals + 1));
    else this.#record(line, key, implied ?? takeNext(`option '--${names[0]}' requires an argument`));
  }

  #record(line: CommandLine<Table>, key: string, text?: string): void {
    const spec = this.#table[key];
    const values: Record<string, unknown> = line.values;
    let value: unknown = text ?? true;
    if (text !== undefined && spec.choices)
      value = matchChoice(text, spec.choices, `--${longNames(key, spec)[0] ?? key}`);
    if (text !== undefined && spec.parse) value = spec.parse(value as string);
    for (const earlier of spec.group ? (line.given as { key: string }[]) : []) {
      if (earlier.key !== key && this.#table[earlier.key].group === spec.group) {
        values[earlier.key] = this.#lists.includes(earlier.key) ? [] : this.#defaults[earlier.key];
      }
    }
    if (!spec.repeats) values[key] = value;
    else if (spec.value) (values[key] as unknown[]).push(value);
    else values[key] = (values[key] as number) + 1;
    line.given.push({ key, value, position: line.operands.length } as GivenOption<Table>);
  }
}
