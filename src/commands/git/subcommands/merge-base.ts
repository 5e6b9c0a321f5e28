import { fatal } from '../errors.ts';
import { mergeBases } from '../history/ancestry.ts';
import { requireObject } from '../history/revisions.ts';
import { defineSubcommand } from '../subcommand.ts';
import { lines } from '../wording.ts';

export const mergeBase = defineSubcommand({
  name: 'merge-base',
  summary: 'Find a common ancestor.',
  usage: 'COMMIT COMMIT...',
  needs: 'repository',
  operands: [2],
  options: {
    all: { short: 'a', help: 'print all the best ones' },
    isAncestor: { help: 'tell by the status whether the first leads to the second' },
  },
  *run(repo, options, operands) {
    const oids: string[] = [];
    for (const name of operands)
      oids.push(yield* requireObject(repo, name, 'commit', fatal(`Not a valid object name ${name}`)));
    const bases = yield* mergeBases(repo.objects, oids.slice(0, 1), oids.slice(1));
    if (options.isAncestor) return bases.includes(oids[0]) ? 0 : 1;
    repo.print(lines(options.all ? bases : bases.slice(0, 1)));
    return bases.length > 0 ? 0 : 1;
  },
});
