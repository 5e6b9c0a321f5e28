import { asSystemError } from '../../../fs/errors.ts';
import { checkStringLength, defineCommand, type Input, type Process, type Task } from '../../../kernel/index.ts';
import { BcInterpreter, Halt } from './interpreter.ts';
import { MATH_LIBRARY } from './library.ts';
import { BcSyntaxError, IncompleteInput, parse, Quit } from './parser.ts';

export const bc = defineCommand({
  name: 'bc',
  summary: 'Calculate with numbers of any size: run the files, then standard input.',
  options: {
    mathlib: { short: 'l', help: 'define s, c, a, l, e and j, and set scale to 20' },
    quiet: { short: 'q', help: 'there is no greeting, so this changes nothing' },
    interactive: { short: 'i', help: 'each line always runs as it comes, so this changes nothing' },
    help: { short: 'h', help: 'print this text' },
    version: { short: 'v', help: 'print the version' },
  },
  notes:
    'As in GNU bc, a fault in a line is reported and the status stays 0. BC_LINE_LENGTH=0 keeps long numbers whole.',
  missing: ['-s', '-w'],
  *run(proc, { mathlib }, operands) {
    const interpreter = new BcInterpreter(proc);
    if (mathlib) yield* interpreter.run(yield* parse(proc, MATH_LIBRARY));
    try {
      for (const name of [...operands, '-']) {
        let input: Input;
        try {
          input = yield* proc.open(name);
        } catch (error) {
          asSystemError(error);
          proc.printError(`File ${name} is unavailable.\n`);
          return 1;
        }
        yield* runInput(proc, interpreter, input);
      }
    } catch (error) {
      if (!(error instanceof Halt || error instanceof Quit)) throw error;
    }
    return 0;
  },
});

/** Runs each line as soon as it completes a statement. */
function* runInput(proc: Process, interpreter: BcInterpreter, input: Input): Task {
  const name = input.name === '-' ? '(standard_in)' : input.name;
  let pending = '';
  for (let number = 1; ; number++) {
    const line = yield* input.readLine();
    checkStringLength(proc.limits, pending.length + (line?.length ?? 0));
    pending += line ?? '';
    if (line?.endsWith('\\\n')) continue;
    try {
      yield* interpreter.run(yield* parse(proc, pending));
    } catch (error) {
      if (!(error instanceof BcSyntaxError)) throw error;
      if (error instanceof IncompleteInput && line?.endsWith('\n')) continue;
      proc.printError(`${name} ${number}: ${error.message}\n`);
    }
    if (line === null) return;
    pending = '';
  }
}
