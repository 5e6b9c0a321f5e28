import { runSequence, SEQUENCE_OPTIONS } from '../merge/sequence.ts';
import { defineSubcommand } from '../subcommand.ts';

export const cherryPick = defineSubcommand({
  name: 'cherry-pick',
  summary: 'Repeat the changes of commits.',
  usage: 'COMMIT...',
  options: SEQUENCE_OPTIONS,
  numberOption: 'maxCount',
  defaults: { cleanup: 'commit.cleanup' },
  run: (repo, options, operands, details) => runSequence(repo, 'cherry-pick', options, operands, details),
});
