import { defineCommand, forEachInput } from '../../kernel/index.ts';
import { NEWLINE } from '../../text/bytes.ts';
import { sequenceLength } from '../../text/codec.ts';

/** Reverses each line. It works on the bytes, and keeps those of one character in their order. */
function reverseLines(block: Uint8Array): Uint8Array {
  const reversed = new Uint8Array(block.length);
  for (let start = 0, end = 0; start < block.length; start = end + 1) {
    end = block.indexOf(NEWLINE, start);
    if (end < 0) end = block.length;
    else reversed[end] = NEWLINE;
    for (let from = start, to = end; from < end; ) {
      const length = block[from] < 0x80 ? 1 : sequenceLength(block, from) || 1;
      to -= length;
      for (let i = 0; i < length; i++) reversed[to + i] = block[from++];
    }
  }
  return reversed;
}

export const rev = defineCommand({
  name: 'rev',
  summary: 'Print each line with its characters in reverse order.',
  usage: '[FILE]...',
  *run(proc, _options, operands) {
    yield* forEachInput(
      proc,
      operands,
      function* (input) {
        for (let block = yield* input.readLineBytes(); block; block = yield* input.readLineBytes()) {
          yield* proc.stdout.write(reverseLines(block));
        }
      },
      (name) => `cannot open ${name}`,
    );
  },
});
