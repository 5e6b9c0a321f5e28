import { attempt, defineCommand } from '../../kernel/index.ts';
import { quoteName } from '../../text/quote.ts';

export const unlink = defineCommand({
  name: 'unlink',
  summary: 'Remove one name of a file.',
  usage: 'FILE',
  operands: [1, 1],
  *run(proc, _options, [path]) {
    attempt(
      proc,
      () => `cannot unlink ${quoteName(path)}`,
      () => proc.fs.unlink(path),
    );
  },
});
