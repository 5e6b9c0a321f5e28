import { CommandError, defineCommand, UsageError } from '../../kernel/index.ts';
import { quoteArgument } from '../../text/quote.ts';
import { OWN_FAILURE, replaceWith } from '../shared/launch.ts';
import { niceness } from './lineage.ts';

function readAdjustment(text: string): number {
  if (!/^[-+]?\d+$/.test(text)) throw new CommandError(`invalid adjustment ${quoteArgument(text)}`);
  return Number(text);
}

export const nice = defineCommand({
  name: 'nice',
  summary: 'Run a command with a higher niceness, or print the niceness.',
  usage: '[OPTION] [COMMAND [ARGUMENT]...]',
  options: {
    adjustment: { short: 'n', value: 'N', parse: readAdjustment, help: 'add N instead of 10' },
  },
  deviations: ['All processes get equal turns, whatever their niceness.'],
  numberOption: 'adjustment',
  stopAtOperand: true,
  failureStatus: OWN_FAILURE,
  *run(proc, { adjustment }, argv) {
    const present = niceness.get(proc) ?? 0;
    if (argv.length === 0) {
      if (adjustment !== undefined) throw new UsageError('a command must be given with an adjustment');
      return proc.stdout.print(`${present}\n`);
    }
    if ((adjustment ?? 0) < 0) proc.warn('cannot set niceness: Permission denied');
    else niceness.set(proc, Math.min(present + (adjustment ?? 10), 19));
    return yield* replaceWith(proc, argv, quoteArgument(argv[0]));
  },
});
