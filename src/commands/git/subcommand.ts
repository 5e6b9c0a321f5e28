import { formatHelp, type Manual } from '../../kernel/command/help.ts';
import { longNames, type ParserSettings } from '../../kernel/command/options.ts';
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
import type { Repository } from './repository.ts';

interface Details<Table> {
  readonly given: GivenOption<Table>[];
  /** How many operands came before `--`, where there was one. */
  readonly dashes: number | undefined;
}

interface Definition<Table extends OptionTable> extends Manual, ParserSettings {
  readonly options?: Table;
  /** The least and the most operands. */
  readonly operands?: readonly [min: number, max?: number];
  /** A work tree by default. */
  readonly needs?: 'nothing' | 'repository';
  /** Takes no prefix for a long option, as in git's commands that read revisions. */
  readonly exactNames?: boolean;
  readonly rewrite?: (args: readonly string[]) => readonly string[];
  run(repo: Repository, options: OptionValues<Table>, operands: string[], details: Details<Table>): Task<Outcome>;
}

export interface Subcommand {
  readonly manual: Manual;
  main(repo: Repository, args: readonly string[]): Task<number>;
}

/** The parser takes a prefix for an option, which must not be the name of one that git has and we lack. */
function checkNames(
  { options = {}, exactNames, missing = [] }: Omit<Definition<OptionTable>, 'run'>,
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

/** As `defineCommand`, with git's messages and statuses, and with the place of `--` kept. */
export function defineSubcommand<const Table extends OptionTable = Record<never, never>>(
  definition: Definition<Table>,
): Subcommand {
  const { name, usage = '', needs, operands: [min, max = Infinity] = [0] } = definition;
  const manual = { ...definition, name: `git ${name}`, usage: `[OPTION]... ${usage}` };
  let parser: OptionParser<Table> | undefined;

  function* main(repo: Repository, args: readonly string[]): Task<number> {
    if (args[0] === '--help' || (args[0] === '-h' && args.length === 1)) {
      repo.print(formatHelp(manual));
      return args[0] === '-h' ? 129 : 0;
    }
    if (needs !== 'nothing') repo.checkExists();
    if (!needs && repo.isBare) throw fatal('this operation must be run in a work tree');
    parser ??= new OptionParser(definition.options ?? ({} as Table), definition);
    const cut = args.indexOf('--');
    try {
      const before = cut < 0 ? (definition.rewrite?.(args) ?? args) : args.slice(0, cut);
      const { values, operands, given } = parser.parse(before);
      checkNames(definition, before, [...operands, ...given.map(({ value }) => value)]);
      const dashes = cut < 0 ? undefined : operands.length;
      const all = cut < 0 ? operands : operands.concat(args.slice(cut + 1));
      if (all.length < min || all.length > max)
        throw new UsageError(`too ${all.length < min ? 'few' : 'many'} arguments`);
      return (yield* definition.run(repo, values, all, { given, dashes })) ?? 0;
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
    choices: ['always', 'never', 'auto'],
    group: 'color',
    help: 'use colours',
  },
  noColor: { group: 'color', help: 'use no colours' },
} as const;

/** A subcommand with actions of its own, such as `stash pop`. The first is the default. */
export function defineSubcommandGroup(name: string, summary: string, actions: readonly Subcommand[]): Subcommand {
  const notes = actions.map(({ manual }) => `  ${manual.name.padEnd(24)}${manual.summary}`).join('\n');
  const manual = { name: `git ${name}`, summary, usage: '[ACTION] [ARG]...', notes };
  return {
    manual,
    *main(repo, args) {
      const action = actions.find((one) => one.manual.name === `${manual.name} ${args[0]}`);
      if (action) return yield* action.main(repo, args.slice(1));
      if (args[0] && args[0][0] !== '-')
        throw failure(`unknown subcommand: \`${args[0]}'\n${formatHelp(manual).trimEnd()}`, 129);
      if (args[0] !== '--help' && args[0] !== '-h') return yield* actions[0].main(repo, args);
      repo.print(formatHelp(manual));
      return 0;
    },
  };
}
