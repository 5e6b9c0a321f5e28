import { forEachInput, type Process, type Task } from '../../kernel/index.ts';
import { splitAfterNewlines } from '../../text/lines.ts';

/** Prints what `convert` makes of each line, which comes with its newline where it has one. */
export function mapLines(proc: Process, operands: string[], convert: (line: string) => string): Task {
  return forEachInput(proc, operands, function* (input) {
    for (let block = yield* input.readLineBlock(); block !== null; block = yield* input.readLineBlock()) {
      for (const line of splitAfterNewlines(block)) {
        proc.stdout.print(convert(line));
        if (proc.due()) yield;
      }
    }
  });
}
