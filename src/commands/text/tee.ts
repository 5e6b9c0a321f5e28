import { asSystemError } from '../../fs/errors.ts';
import { defineCommand, FOR_APPENDING, FOR_WRITING, type Output, WriteError } from '../../kernel/index.ts';
import { SIGINT, SIGPIPE } from '../../kernel/signals.ts';
import { quoteIfNeeded } from '../../text/quote.ts';

export const tee = defineCommand({
  name: 'tee',
  summary: 'Copy standard input to each file and to standard output.',
  options: {
    append: { short: 'a', help: 'add to the files instead of replacing them' },
    ignoreInterrupts: { short: 'i', help: 'ignore SIGINT' },
    survivePipes: { short: 'p', long: false, help: 'go on when a pipe has closed' },
    outputError: {
      value: 'MODE',
      implied: 'warn-nopipe',
      choices: ['warn', 'warn-nopipe', 'exit', 'exit-nopipe'],
      help: 'what to do when a write fails',
    },
  },
  *run(proc, { append, ignoreInterrupts, survivePipes, outputError }, operands) {
    const mode = outputError ?? (survivePipes ? 'warn-nopipe' : undefined);
    if (ignoreInterrupts) proc.setDisposition(SIGINT, 'ignore');
    if (mode) proc.setDisposition(SIGPIPE, 'ignore');
    const outputs = new Map<Output, string>([[proc.stdout, 'standard output']]);
    for (const name of operands) {
      try {
        outputs.set(yield* proc.create(name, append ? FOR_APPENDING : FOR_WRITING), name);
      } catch (error) {
        proc.fail(`${quoteIfNeeded(name)}: ${asSystemError(error).message}`);
        if (mode?.startsWith('exit')) return;
      }
    }
    const { stdin } = proc;
    while (outputs.size > 0) {
      const block = yield* stdin.read();
      if (!block) return;
      for (const [output, name] of outputs) {
        try {
          yield* output.write(block);
        } catch (error) {
          if (!(error instanceof WriteError)) throw error;
          outputs.delete(output);
          if (error.reason.code === 'EPIPE' && mode !== 'warn' && mode !== 'exit') continue;
          proc.fail(`${quoteIfNeeded(name)}: ${error.reason.message}`);
          if (mode?.startsWith('exit')) return;
        }
      }
    }
  },
});
