import { failure, fatal } from '../errors.ts';
import { refuseUnmerged } from '../history/record.ts';
import { GITLINK, TREE } from '../store/entries.ts';
import { entryAt, writeTree } from '../store/trees.ts';
import { defineSubcommand } from '../subcommand.ts';
import { octal } from '../wording.ts';

export const writeIndexTree = defineSubcommand({
  name: 'write-tree',
  summary: 'Store the index as a tree.',
  operands: [0, 0],
  needs: 'repository',
  options: {
    missingOk: { help: 'accept objects that are not here' },
    prefix: { value: 'DIR', default: '', help: 'print the tree of DIR' },
  },
  *run(repo, { missingOk, prefix }) {
    refuseUnmerged(repo, 'Writing a tree');
    const files = repo.index.staged();
    for (const [path, { mode, oid }] of missingOk ? [] : files)
      if (mode !== GITLINK && !repo.objects.has(oid))
        throw failure(
          `invalid object ${octal(mode)} ${oid} for '${path}'\nfatal: git-write-tree: error building trees`,
          128,
        );
    const entry = entryAt(repo.objects, yield* writeTree(repo.objects, files), prefix);
    if (entry?.mode !== TREE) throw fatal(`git-write-tree: prefix ${prefix} not found`);
    repo.print(`${entry.oid}\n`);
  },
});
