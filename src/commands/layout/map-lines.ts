import { forEachInput, type Process, type Task } from '../../kernel/index.ts';
import { BYTE_STRINGS } from '../../text/byte-strings.ts';
import { splitAfterNewlines } from '../../text/lines.ts';

/**
 * Prints what `convert` makes of each line, which comes with its newline where it has one. Lines and results are byte
 * strings. A result that may be huge should come in parts. A block of lines for which `staysAsItIs` is true is printed whole.
 */
export function mapLines(
  proc: Process,
  operands: string[],
  convert: (line: string) => string | Generator<string>,
  staysAsItIs?: (block: string) => boolean,
): Task {
  proc.stdout.useCodec(BYTE_STRINGS);
  const print = (text: string): boolean => {
    proc.stdout.print(text);
    return proc.due(1 + (text.length >> 12));
  };
  return forEachInput(proc, operands, function* (input) {
    input.codec = BYTE_STRINGS;
    for (let block = yield* input.readLineBlock(); block !== null; block = yield* input.readLineBlock()) {
      if (staysAsItIs?.(block)) {
        proc.stdout.print(block);
        continue;
      }
      const lines = splitAfterNewlines(block);
      for (let i = 0; i < lines.length; i++) {
        const converted = convert(lines[i]);
        if (typeof converted !== 'string') {
          for (const part of converted) if (print(part)) yield;
        } else if (print(converted)) yield;
      }
    }
  });
}
