import { defineCommand, forEachInput, type Wording } from '../../kernel/index.ts';
import { quoteIfNeeded, quoteName } from '../../text/quote.ts';

const wording: Wording = (name, opened) =>
  opened ? `${quoteIfNeeded(name)}: read error` : `failed to open ${quoteName(name)} for reading`;

export const tac = defineCommand({
  name: 'tac',
  summary: 'Print files with their lines in reverse order.',
  options: {
    before: { short: 'b', help: 'the separator starts a record instead of ending it' },
    separator: { short: 's', value: 'STRING', default: '\n', help: 'records end in STRING' },
  },
  *run(proc, { before, separator }, operands) {
    const mark = separator || '\0';
    yield* forEachInput(
      proc,
      operands,
      function* (input) {
        const text = yield* input.readAllText();
        let end = text.length;
        for (let limit = end; limit >= mark.length; ) {
          limit = text.lastIndexOf(mark, limit - mark.length);
          if (limit < 0) break;
          const start = before ? limit : limit + mark.length;
          proc.stdout.print(text.slice(start, end));
          end = start;
          if (proc.due()) yield;
        }
        proc.stdout.print(text.slice(0, end));
      },
      wording,
    );
  },
});
