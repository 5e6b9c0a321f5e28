import { runSequence, SEQUENCE_OPTIONS } from '../merge/sequence.ts';
import { defineSubcommand } from '../subcommand.ts';

export const revert = defineSubcommand({
  name: 'revert',
  summary: 'Undo commits with new ones.',
  usage: 'COMMIT...',
  options: SEQUENCE_OPTIONS,
  numberOption: 'maxCount',
  defaults: { cleanup: 'commit.cleanup', reference: 'revert.reference' },
  run: (repo, options, operands, details) => runSequence(repo, 'revert', options, operands, details),
});
