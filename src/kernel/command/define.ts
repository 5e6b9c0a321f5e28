import { SystemError } from '../../fs/errors.ts';
import { quoteArgument, quoteIfNeeded } from '../../text/quote.ts';
import { CommandError, UsageError } from '../errors.ts';
import type { Process } from '../process.ts';
import type { Command } from '../programs.ts';
import type { Task } from '../task.ts';
import { formatHelp, type Manual, usageLine } from './help.ts';
import {
  type GivenOption,
  OptionParser,
  type OptionParserSettings,
  type OptionTable,
  type OptionValues,
} from './options.ts';

/** The status to end with. Without one it is 0, or the failure status after `proc.fail`. */
// biome-ignore lint/suspicious/noConfusingVoidType: a generator without `return` gives void
export type Outcome = number | void;

export interface CommandDefinition<Table extends OptionTable> extends Manual, OptionParserSettings {
  readonly options?: Table;
  /** The least and the most operands. */
  readonly operands?: readonly [min: number, max?: number];
  /** The status for errors; 1 by default. */
  readonly failureStatus?: number;
  /** The status for a wrong command line, where it differs. */
  readonly usageStatus?: number;
  /** The message about a wrong command line repeats the usage line, as grep's does. */
  readonly repeatsUsage?: boolean;
  /** All arguments are operands, as for `test` and `find`. A lone `--help` still works. */
  readonly raw?: boolean;
  /** Brings an old or odd syntax into the usual one before parsing. */
  readonly rewrite?: (args: readonly string[]) => readonly string[];
  /** What `--version` prints after the name. By default `versions.ts` says. */
  readonly version?: string;
  run(proc: Process, options: OptionValues<Table>, operands: string[], given: GivenOption<Table>[]): Task<Outcome>;
}

export interface DefinedCommand extends Command {
  readonly manual: Manual;
}

const STANDARD_OPTIONS = { help: { help: '' }, version: { help: '' } };

/** Makes a command from one table, which gives it GNU-style parsing, typed values, `--help` and its error messages. */
export function defineCommand<const Table extends OptionTable = Record<never, never>>(
  definition: CommandDefinition<Table>,
): DefinedCommand {
  const { name, raw, rewrite, failureStatus = 1, usageStatus = failureStatus } = definition;
  let parser: OptionParser<Table> | undefined;

  /** Parses the command line and starts `run`. Gives nothing where it has only printed the help or the version. */
  function start(proc: Process): Task<Outcome> | undefined {
    parser ??= new OptionParser({ ...STANDARD_OPTIONS, ...definition.options } as unknown as Table, definition);
    const args = proc.argv.slice(1);
    const parses = !raw || (args.length === 1 && (args[0] === '--help' || args[0] === '--version'));
    const { values, operands, given } = parser.parse(parses ? (rewrite?.(args) ?? args) : ['--', ...args]);
    if (values.help === true) {
      proc.stdout.print(formatHelp(definition));
      return undefined;
    }
    if (values.version === true) return printVersion(proc);
    checkOperandCount(operands, definition.operands?.[0], definition.operands?.[1]);
    return definition.run(proc, values, operands, given);
  }

  function* printVersion(proc: Process): Task {
    const version = definition.version ?? (yield* proc.await(import('./versions.ts'))).versionOf(name);
    proc.stdout.print(`${name} ${version}\n`);
  }

  function* main(proc: Process): Task<number> {
    try {
      const task = start(proc);
      const status = task && (yield* task);
      proc.flush();
      return typeof status === 'number' ? status : proc.failed ? failureStatus : 0;
    } catch (error) {
      if (error instanceof SystemError) {
        proc.warn(error.path === undefined ? error.message : `${quoteIfNeeded(error.path)}: ${error.message}`);
        return failureStatus;
      }
      if (!(error instanceof CommandError)) throw error;
      const isUsage = error instanceof UsageError;
      const usage = definition.repeatsUsage ? `Usage: ${usageLine(definition)}\n` : '';
      proc.warn(isUsage ? `${error.message}\n${usage}Try '${name} --help' for more information.` : error.message);
      return error.status ?? (isUsage ? usageStatus : failureStatus);
    }
  }

  return { name, manual: definition, main };
}

function checkOperandCount(operands: string[], min = 0, max = Infinity): void {
  if (operands.length > max) throw new UsageError(`extra operand ${quoteArgument(operands[max])}`);
  if (operands.length >= min) return;
  const last = operands.at(-1);
  throw new UsageError(last === undefined ? 'missing operand' : `missing operand after ${quoteArgument(last)}`);
}
