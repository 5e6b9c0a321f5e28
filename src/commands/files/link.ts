import { attempt, defineCommand, loadFile } from '../../kernel/index.ts';
import { quoteName } from '../../text/quote.ts';

export const link = defineCommand({
  name: 'link',
  summary: 'Give a file one more name.',
  usage: 'FILE NAME',
  operands: [2, 2],
  *run(proc, _options, [file, name]) {
    yield* loadFile(proc, file);
    attempt(
      proc,
      () => `cannot create link ${quoteName(name)} to ${quoteName(file)}`,
      () => proc.fs.link(file, name),
    );
  },
});
