import { baseName } from '../../fs/paths.ts';
import { defineCommand, UsageError } from '../../kernel/index.ts';
import { quoteArgument } from '../../text/quote.ts';

export const basename = defineCommand({
  name: 'basename',
  summary: 'Print the last name of a path.',
  usage: '[OPTION]... PATH [SUFFIX]',
  operands: [1],
  stopAtOperand: true,
  options: {
    multiple: { short: 'a', help: 'take all operands as paths' },
    suffix: { short: 's', value: 'SUFFIX', help: 'drop this from the end; implies -a' },
    zero: { short: 'z', help: 'end each name with NUL' },
  },
  *run(proc, { multiple, suffix, zero }, operands) {
    const takesAll = multiple || suffix !== undefined;
    if (!takesAll && operands.length > 2) throw new UsageError(`extra operand ${quoteArgument(operands[2])}`);
    const ending = takesAll ? suffix : operands[1];
    for (const path of takesAll ? operands : operands.slice(0, 1)) {
      const name = baseName(path);
      const stem = ending && name !== ending && name.endsWith(ending) ? name.slice(0, -ending.length) : name;
      proc.stdout.print(stem + (zero ? '\0' : '\n'));
      if (proc.due()) yield;
    }
  },
});
