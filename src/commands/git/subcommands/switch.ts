import { fatal } from '../errors.ts';
import { expandBranchName, findCommit, refOf } from '../history/revisions.ts';
import { snapshotOf } from '../store/trees.ts';
import { defineSubcommand } from '../subcommand.ts';
import { checkNewBranch } from '../work/branches.ts';
import { guessesBranches, SWITCH_OPTIONS, switchTo } from '../work/switching.ts';
import { advance } from '../work/update.ts';

export const switchBranch = defineSubcommand({
  name: 'switch',
  summary: 'Switch branches.',
  usage: '[BRANCH]',
  operands: [0, 1],
  options: {
    create: { short: 'c', value: 'NAME', help: 'make a branch and switch to it' },
    forceCreate: { short: 'C', value: 'NAME', help: 'as -c, even where it exists' },
    orphan: { value: 'NAME', help: 'start a branch without history or files' },

    force: { short: 'f', long: ['force', 'discard-changes'], help: 'discard local changes' },
    ...SWITCH_OPTIONS,
  },
  *run(repo, options, [typed], { isOff }) {
    const operations = {
      MERGE_HEAD: 'merging',
      'rebase-merge': 'rebasing',
      CHERRY_PICK_HEAD: 'cherry-picking',
      REVERT_HEAD: 'reverting',
    };
    for (const [file, doing] of Object.entries(operations))
      if (repo.own.has(file)) throw fatal(`cannot switch branch while ${doing}`);
    if (options.orphan && typed) throw fatal("'--orphan' cannot take <start-point>");
    if (options.orphan) {
      checkNewBranch(repo, options.orphan, false);
      yield* advance(repo, yield* snapshotOf(repo.objects, repo.head), new Map(), 'checkout');
    } else if (!options.create && !options.forceCreate && !options.detach && !options.track && !options.noTrack) {
      if (!typed) throw fatal('missing branch or commit argument');
      const name = expandBranchName(repo, typed);
      if (!repo.refs.resolve(`refs/heads/${name}`) && (yield* findCommit(repo, name))) {
        const kind =
          /^refs\/(tag|remote)s\//.exec(refOf(repo, name) ?? '')?.[1].replace('remote', 'remote branch') ?? 'commit';
        repo.tell(`fatal: a branch is expected, got ${kind} '${name}'`);
        repo.advise(
          'suggestDetachingHead',
          'If you want to detach HEAD at the commit, try again with the --detach option.',
        );
        return 128;
      }
    }
    return yield* switchTo(repo, typed, { ...options, noGuess: !guessesBranches(repo, options, isOff('noGuess')) });
  },
});
