import { defineCommand } from '../../kernel/index.ts';
import { encode } from '../../text/codec.ts';

export const yes = defineCommand({
  name: 'yes',
  summary: 'Print a line again and again: the operands, or "y".',
  usage: '[STRING]...',
  *run(proc, _options, operands) {
    const line = `${operands.length > 0 ? operands.join(' ') : 'y'}\n`;
    const block = encode(line.repeat(Math.ceil(32_768 / line.length)));
    for (;;) yield* proc.stdout.write(block);
  },
});
