import { subjectOf } from '../history/message.ts';
import { requireObject } from '../history/revisions.ts';
import { commitsToRepeat } from '../history/walk.ts';
import { defineSubcommand } from '../subcommand.ts';

export const cherry = defineSubcommand({
  name: 'cherry',
  summary: 'Tell which commits another branch lacks (+) or has a copy of (-).',
  usage: '[UPSTREAM [BRANCH]]',
  needs: 'repository',
  operands: [0, 2],
  options: { verbose: { short: 'v', help: 'show subjects' } },
  *run(repo, { verbose }, [upstreamName = '@{upstream}', name = 'HEAD']) {
    const [upstream, tip] = [
      yield* requireObject(repo, upstreamName, 'commit'),
      yield* requireObject(repo, name, 'commit'),
    ];
    for (const { commit, isCopied } of yield* commitsToRepeat(repo, upstream, tip))
      repo.print(`${isCopied ? '-' : '+'} ${commit.oid}${verbose ? ` ${subjectOf(commit.message)}` : ''}\n`);
  },
});
