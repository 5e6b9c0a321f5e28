import { commented, tidy } from '../history/message.ts';
import { defineSubcommand } from '../subcommand.ts';

export const stripspace = defineSubcommand({
  name: 'stripspace',
  summary: 'Tidy standard input as a message.',
  needs: 'nothing',
  operands: [0, 0],
  options: {
    stripComments: { short: 's', group: 'mode', help: 'drop comments too' },
    commentLines: { short: 'c', group: 'mode', help: 'make each line a comment instead' },
  },
  *run(repo, { stripComments, commentLines }) {
    const text = yield* repo.proc.stdin.readAllText();
    repo.print(
      commentLines ? commented(text, repo.commentChar) : tidy(text, stripComments ? repo.commentChar : undefined),
    );
  },
});
