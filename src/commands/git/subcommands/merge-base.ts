import { UsageError } from '../../../kernel/index.ts';
import { fatal } from '../errors.ts';
import { independentOf, mergeBases } from '../history/ancestry.ts';
import { refOf, requireObject } from '../history/revisions.ts';
import { findForkPoint } from '../remote/tracking.ts';
import { defineSubcommand } from '../subcommand.ts';
import { lines } from '../wording.ts';

export const mergeBase = defineSubcommand({
  name: 'merge-base',
  summary: 'Find a common ancestor.',
  usage: 'COMMIT COMMIT...',
  needs: 'repository',
  operands: [1],
  options: {
    all: { short: 'a', help: 'print all the best ones' },
    octopus: { help: 'find an ancestor of them all' },
    independent: { help: 'print those that no other leads to' },
    forkPoint: { help: "find where a branch left the first one, by that one's reflog" },
    isAncestor: { help: 'tell by the status whether the first leads to the second' },
  },
  *run(repo, options, operands) {
    const oids: string[] = [];
    for (const name of operands)
      oids.push(yield* requireObject(repo, name, 'commit', fatal(`Not a valid object name ${name}`)));
    if (options.independent) return repo.print(lines(yield* independentOf(repo.objects, oids)));
    if (options.forkPoint) {
      const fork = yield* findForkPoint(repo, refOf(repo, operands[0]), oids[1] ?? repo.head ?? '');
      if (fork) repo.print(`${fork}\n`);
      return fork ? 0 : 1;
    }
    if (options.isAncestor ? oids.length !== 2 : oids.length < 2 && !options.octopus)
      throw new UsageError('needs two commits');
    let bases = options.octopus ? oids.slice(0, 1) : yield* mergeBases(repo.objects, oids.slice(0, 1), oids.slice(1));
    for (const oid of options.octopus ? oids.slice(1) : []) bases = yield* mergeBases(repo.objects, bases, [oid]);
    if (options.isAncestor) return bases.includes(oids[0]) ? 0 : 1;
    repo.print(lines(options.all ? bases : bases.slice(0, 1)));
    return bases.length > 0 ? 0 : 1;
  },
});
