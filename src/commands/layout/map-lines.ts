import { forEachInput, type Process, type Task } from '../../kernel/index.ts';
import { splitAfterNewlines } from '../../text/lines.ts';

/** Prints what `convert` makes of each line, which comes with its newline where it has one. It may give it in parts. */
export function mapLines(
  proc: Process,
  operands: string[],
  convert: (line: string) => string | Generator<string>,
): Task {
  return forEachInput(proc, operands, function* (input) {
    for (let block = yield* input.readLineBlock(); block !== null; block = yield* input.readLineBlock()) {
      for (const line of splitAfterNewlines(block)) {
        const converted = convert(line);
        for (const part of typeof converted === 'string' ? [converted] : converted) {
          proc.stdout.print(part);
          if (proc.due(1 + (part.length >> 12))) yield;
        }
      }
    }
  });
}
