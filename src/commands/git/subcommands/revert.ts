import { runSequence, SEQUENCE_OPTIONS } from '../merge/sequence.ts';
import { defineSubcommand } from '../subcommand.ts';

export const revert = defineSubcommand({
  name: 'revert',
  summary: 'Undo commits with new ones.',
  usage: 'COMMIT...',
  options: SEQUENCE_OPTIONS,
  missing: ['--strategy'],
  run: (repo, options, operands) => runSequence(repo, 'revert', options, operands),
});
