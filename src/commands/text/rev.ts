import { defineCommand, forEachInput } from '../../kernel/index.ts';

const reverse = (line: string): string => Array.from(line).reverse().join('');

export const rev = defineCommand({
  name: 'rev',
  summary: 'Print each line with its characters in reverse order.',
  usage: '[FILE]...',
  *run(proc, _options, operands) {
    yield* forEachInput(
      proc,
      operands,
      function* (input) {
        for (let block = yield* input.readLineBlock(); block !== null; block = yield* input.readLineBlock()) {
          // Each character takes a slot in an array for a moment.
          proc.reserve(block.length * 8);
          yield* proc.stdout.write(block.split('\n').map(reverse).join('\n'));
          proc.reserve(-block.length * 8);
        }
      },
      (name) => `cannot open ${name}`,
    );
  },
});
