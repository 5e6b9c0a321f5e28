import { fatal, hint } from '../errors.ts';
import { expandPrevious, findCommit } from '../history/revisions.ts';
import { snapshotOf } from '../store/trees.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { checkNewBranch, switchTo, TRACK_OPTIONS } from '../work/branches.ts';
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
    detach: { short: 'd', help: 'switch to a commit' },
    force: { short: 'f', long: ['force', 'discard-changes'], help: 'discard local changes' },
    ...TRACK_OPTIONS,
    quiet: QUIET,
  },
  missing: ['-m'],
  *run(repo, options, [typed]) {
    const operations = {
      MERGE_HEAD: 'merging',
      'rebase-merge': 'rebasing',
      CHERRY_PICK_HEAD: 'cherry-picking',
      REVERT_HEAD: 'reverting',
    };
    for (const [file, doing] of Object.entries(operations))
      if (repo.own.has(file)) throw fatal(`cannot switch branch while ${doing}`);
    if (options.orphan) {
      checkNewBranch(repo, options.orphan, false);
      yield* advance(repo, yield* snapshotOf(repo.objects, repo.head), new Map(), 'checkout');
    } else if (!options.create && !options.forceCreate && !options.detach && !options.track) {
      if (!typed) throw fatal('missing branch or commit argument');
      const name = expandPrevious(repo, typed);
      if (!repo.refs.resolve(`refs/heads/${name}`) && (yield* findCommit(repo, name)))
        throw fatal(
          `a branch is expected, got commit '${name}'\n${hint('If you want to detach HEAD at the commit, try again with the --detach option.')}`,
        );
    }
    return yield* switchTo(repo, typed, options);
  },
});
