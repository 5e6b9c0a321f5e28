import { fromCommitEncoding, GPG_OPTIONS, givenMessage, MESSAGE_OPTIONS, writeCommit } from '../history/record.ts';
import { requireObject } from '../history/revisions.ts';
import { defineSubcommand } from '../subcommand.ts';

export const commitTree = defineSubcommand({
  name: 'commit-tree',
  summary: 'Make a commit of a tree.',
  usage: 'TREE',
  needs: 'repository',
  operands: [1, 1],
  options: {
    parent: { short: 'p', long: false, value: 'COMMIT', repeats: true, help: 'add a parent' },
    ...MESSAGE_OPTIONS,
    ...GPG_OPTIONS,
  },
  *run(repo, options, [name]) {
    const parents: string[] = [];
    for (const parent of options.parent) parents.push(yield* requireObject(repo, parent, 'commit'));
    const message =
      (yield* givenMessage(repo, options))?.replace(/[^\n]$/, '$&\n') ??
      fromCommitEncoding(repo, yield* repo.proc.stdin.readAllText());
    repo.print(
      `${yield* writeCommit(repo, { tree: yield* requireObject(repo, name, 'tree'), parents: [...new Set(parents)], message })}\n`,
    );
  },
});
