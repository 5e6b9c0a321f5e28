import { refuseUnmerged } from '../history/record.ts';
import { writeTree } from '../store/trees.ts';
import { defineSubcommand } from '../subcommand.ts';

export const writeIndexTree = defineSubcommand({
  name: 'write-tree',
  summary: 'Store the index as a tree.',
  operands: [0, 0],
  *run(repo) {
    refuseUnmerged(repo, 'Writing a tree');
    repo.print(`${yield* writeTree(repo.objects, repo.index.staged())}\n`);
  },
});
