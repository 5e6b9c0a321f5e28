import { CommandError, defineCommand, UsageError } from '../../kernel/index.ts';
import { quoteArgument } from '../../text/quote.ts';
import { parseSize } from '../../text/sizes.ts';
import { OWN_FAILURE, replaceWith } from '../shared/launch.ts';

function checkMode(text: string): string {
  if (text !== 'L' && parseSize(text) === undefined) throw new CommandError(`invalid mode ${quoteArgument(text)}`);
  return text;
}

export const stdbuf = defineCommand({
  name: 'stdbuf',
  summary: 'Run a command. Output is always live, so its buffering stays as it is.',
  usage: 'OPTION... COMMAND [ARGUMENT]...',
  operands: [1],
  options: {
    input: { short: 'i', value: 'MODE', parse: checkMode, help: 'for standard input: 0 or a size' },
    output: { short: 'o', value: 'MODE', parse: checkMode, help: 'for standard output: L, 0 or a size' },
    error: { short: 'e', value: 'MODE', parse: checkMode, help: 'for standard error: L, 0 or a size' },
  },
  stopAtOperand: true,
  failureStatus: OWN_FAILURE,
  *run(proc, _options, argv, given) {
    if (given.length === 0) throw new UsageError('you must specify a buffering mode option');
    return yield* replaceWith(proc, argv);
  },
});
