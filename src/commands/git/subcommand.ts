import { formatHelp, type Manual } from '../../kernel/command/help.ts';
import { longNames, type OptionParserSettings } from '../../kernel/command/options.ts';
import {
  type GivenOption,
  OptionParser,
  type OptionTable,
  type OptionValues,
  type Outcome,
  type Task,
  UsageError,
} from '../../kernel/index.ts';
import { failure, fatal } from './errors.ts';
import type { OptionDefaults } from './options.ts';
import { configuredArguments, oppositeKey, withOpposites } from './options.ts';
import type { Repository } from './repository.ts';

export interface CommandLineDetails<Table> {
  readonly given: GivenOption<Table>[];
  /** How many operands came before `--`, where there was one. */
  readonly dashes: number | undefined;
  /** Whether an option has been turned off, by its `--no-` form or by the configuration. */
  isOff(key: keyof Table & string): boolean;
}

interface Definition<Table extends OptionTable> extends Manual, OptionParserSettings {
  readonly options?: Table;
  /** The least and the most operands. */
  readonly operands?: readonly [min: number, max?: number];
  /** What the subcommand can do without. By default it needs a repository with a work tree. */
  readonly needs?: 'nothing' | 'repository';
  /** Long options must be written in full, as in git's commands that read revisions. */
  readonly exactNames?: boolean;
  readonly defaults?: OptionDefaults;
  readonly rewrite?: (args: readonly string[], repo: Repository) => readonly string[];
  run(
    repo: Repository,
    options: OptionValues<Table>,
    operands: string[],
    details: CommandLineDetails<Table>,
  ): Task<Outcome>;
}

/** To add one, make it with `defineSubcommand` and export it from subcommands/index.ts. */
export interface Subcommand {
  readonly manual: Manual;
  /** Parses the arguments that follow the subcommand's name, and runs it. Returns the exit status or throws. */
  main(repo: Repository, args: readonly string[]): Task<number>;
}

/**
 * Refuses a word that the parser took for a shortened option, if it is the full name of one that we lack or
 * `exactNames` is set.
 */
function checkNames(
  { exactNames, missing = [] }: Omit<Definition<OptionTable>, 'run'>,
  options: OptionTable,
  args: readonly string[],
  values: readonly unknown[],
): void {
  const names = Object.entries(options).flatMap(([key, spec]) => longNames(key, spec));
  for (const arg of args.filter((one) => one.startsWith('--') && !values.includes(one))) {
    const [name] = arg.split('=');
    if (exactNames ? !names.includes(name.slice(2)) : missing.includes(name))
      throw new UsageError(`unrecognized option '${arg}'`);
  }
}

const helpOf = (manual: Manual): string => formatHelp(manual).replace(/^Usage/, 'usage');

/** As `defineCommand`, with git's messages and statuses, and with the place of `--` kept. */
export function defineSubcommand<const Table extends OptionTable = Record<never, never>>(
  definition: Definition<Table>,
): Subcommand {
  const { name, usage = '', needs, operands: [min, max = Infinity] = [0] } = definition;
  const manual = { ...definition, name: `git ${name}`, usage: `[OPTION]... ${usage}` };
  let table: Table | undefined;
  let parser: OptionParser<Table> | undefined;

  function* main(repo: Repository, args: readonly string[]): Task<number> {
    if (args[0] === '--help' || (args[0] === '-h' && args.length === 1)) {
      repo.print(helpOf(manual));
      return args[0] === '-h' ? 129 : 0;
    }
    if (needs !== 'nothing') repo.checkExists();
    if (!needs && repo.isBare) throw fatal('this operation must be run in a work tree');
    table ??= withOpposites(definition.options ?? ({} as Table));
    parser ??= new OptionParser(table, definition);
    const takesValue = (arg = ''): boolean =>
      Object.values(table ?? {}).some((spec) => spec.value && spec.implied === undefined && arg === `-${spec.short}`);
    const cut = args.findIndex((arg, at) => arg === '--' && !takesValue(args[at - 1]));
    try {
      const typed = cut < 0 ? args : args.slice(0, cut);
      const end = typed.indexOf('--end-of-options');
      const parsed = end < 0 ? (definition.rewrite?.(typed, repo) ?? typed) : typed.slice(0, end);
      const configured = configuredArguments(repo.config, table, definition.defaults);
      const { values, operands, given: all } = parser.parse([...configured, ...parsed]);
      const given = all.slice(configured.length);
      checkNames(definition, table, parsed, [...operands, ...given.map(({ value }) => value)]);
      if (end >= 0) operands.push(...typed.slice(end + 1));
      const dashes = cut < 0 ? undefined : operands.length;
      const words = cut < 0 ? operands : operands.concat(args.slice(cut + 1));
      if (words.length < min || words.length > max)
        throw new UsageError(`too ${words.length < min ? 'few' : 'many'} arguments`);
      const isOff = (key: string): boolean => values[oppositeKey(key)] === true;
      return (yield* definition.run(repo, values, words, { given, dashes, isOff })) ?? 0;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      throw failure(
        `${error.message}\nusage: ${manual.name} ${manual.usage}\nTry '${manual.name} -h' for the options that work here.`,
        129,
      );
    }
  }

  return { manual, main };
}

export function integer(text: string): number {
  if (!/^-?\d+$/.test(text)) throw new UsageError(`'${text}': not an integer`);
  return Number(text);
}

export const QUIET = { short: 'q', help: 'say less' } as const;
export const NUL = { short: 'z', long: false, help: 'end names with NUL, and do not quote them' } as const;
export const DRY_RUN = { short: 'n', help: 'only say what would happen' } as const;
export const COLOR_OPTIONS = {
  color: {
    value: 'WHEN',
    implied: 'always',
    choices: ['always', 'never', 'auto', 'true', 'false'],
    group: 'color',
    help: 'use colours',
  },
  noColor: { group: 'color', help: 'use no colours' },
} as const;

interface GroupSettings {
  /** Matches the options that may come before an action's name. */
  readonly leadingOption?: RegExp;
  /** The leading option, if any, whose value may be the next argument. */
  readonly valued?: string;
  /** A word that names no action is passed as an operand to the default action. */
  readonly takesOperands?: boolean;
}

/** A subcommand with actions of its own, such as `stash pop`. The first is the default. */
export function defineSubcommandGroup(
  name: string,
  summary: string,
  actions: readonly Subcommand[],
  { leadingOption, valued, takesOperands }: GroupSettings = {},
): Subcommand {
  const notes = actions.map(({ manual }) => `  ${manual.name.padEnd(24)}${manual.summary}`).join('\n');
  const manual = { name: `git ${name}`, summary, usage: '[ACTION] [ARG]...', notes };
  return {
    manual,
    *main(repo, args) {
      const leading = args.findIndex((arg, i) => !leadingOption?.test(arg) && !(valued && args[i - 1] === valued));
      const at = Math.max(0, leading);
      const action = actions.find((one) => one.manual.name === `${manual.name} ${args[at]}`);
      if (action) return yield* action.main(repo, args.toSpliced(at, 1));
      if (args[0] && args[0][0] !== '-' && !takesOperands)
        throw failure(`unknown subcommand: \`${args[0]}'\n${helpOf(manual).trimEnd()}`, 129);
      if (args[0] !== '--help' && args[0] !== '-h') return yield* actions[0].main(repo, args);
      repo.print(helpOf(manual));
      return args[0] === '-h' ? 129 : 0;
    },
  };
}
