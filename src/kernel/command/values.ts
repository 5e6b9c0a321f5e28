// Option values that many text tools share.
import { splitLines } from '../../text/lines.ts';
import { quoteArgument, quoteName } from '../../text/quote.ts';
import { CommandError, UsageError } from '../errors.ts';
import type { Process } from '../process.ts';
import type { Task } from '../task.ts';
import { insist, readText, VERBOSE_WORDING } from './operands.ts';

/** Makes an option's `parse` function for a whole number. `fault` is the start of the message for a bad value. */
export const wholeNumber =
  (fault: string, least = 0) =>
  (text: string): number => {
    const isNumber = (least < 0 ? /^\s*[-+]?\d+$/ : /^\s*\+?\d+$/).test(text);
    if (isNumber && Number(text) >= least) return Number(text);
    throw new CommandError(`${fault}: ${quoteArgument(text)}${isNumber ? ': Numerical result out of range' : ''}`);
  };

export const ZERO_TERMINATED = { short: 'z', help: 'lines end in NUL' } as const;

export const FILES0_FROM = {
  long: 'files0-from',
  value: 'FILE',
  help: 'read file names, ended by NUL, from FILE',
} as const;

/** The operands, or the names in the file that `--files0-from` gives. */
export function* listedOperands(proc: Process, list: string | undefined, operands: string[]): Task<string[]> {
  if (list === undefined) return operands;
  if (operands.length > 0) {
    throw new UsageError(
      `extra operand ${quoteName(operands[0])}\nfile operands cannot be combined with --files0-from`,
    );
  }
  return splitLines(yield* insist(VERBOSE_WORDING(list, false), readText(proc, list)), '\0');
}
