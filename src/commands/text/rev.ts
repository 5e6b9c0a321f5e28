import { BLOCK_SIZE, defineCommand, forEachInput } from '../../kernel/index.ts';
import { piecesOf } from '../../text/characters.ts';

const reverse = (line: string): string => Array.from(line).reverse().join('');

/** Cuts long lines, and puts each one's pieces in reverse order. */
const cutUp = (block: string): string[] =>
  block.split('\n').flatMap((line, i) => [i > 0 ? '\n' : '', ...[...piecesOf(line)].reverse()]);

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
          for (const piece of block.length <= BLOCK_SIZE * 2 ? [block] : cutUp(block)) {
            yield* proc.stdout.write(piece.split('\n').map(reverse).join('\n'));
            if (proc.due(Infinity)) yield;
          }
        }
      },
      (name) => `cannot open ${name}`,
    );
  },
});
