import { attempt, defineCommand } from '../../kernel/index.ts';
import { quoteName } from '../../text/quote.ts';

export const sync = defineCommand({
  name: 'sync',
  summary: 'Check that files exist. Every write takes effect at once, so there is nothing to flush.',
  options: {
    data: { short: 'd', help: 'changes nothing' },
    fileSystem: { short: 'f', help: 'changes nothing' },
  },
  *run(proc, _options, operands) {
    for (const path of operands)
      attempt(
        proc,
        () => `error opening ${quoteName(path)}`,
        () => proc.fs.stat(path),
      );
  },
});
