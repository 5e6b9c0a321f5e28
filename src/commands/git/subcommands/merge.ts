import type { Task } from '../../../kernel/index.ts';
import { UsageError } from '../../../kernel/index.ts';
import { fatal, GitError } from '../errors.ts';
import { endOperation, givenMessage, MESSAGE_OPTIONS } from '../history/record.ts';
import { expandPrevious, refOf, requireObject } from '../history/revisions.ts';
import { MERGE_OPTIONS, mergeInto, refuseOpenMerge } from '../merge/branches.ts';
import { abandon } from '../merge/replay.ts';
import { applyAutostash, takeMergeAutostash } from '../merge/stashes.ts';
import type { MergeSource } from '../merge/title.ts';
import { describeSource, fetchedSources } from '../merge/title.ts';
import type { Repository } from '../repository.ts';
import { shortName } from '../store/refs.ts';
import { defineSubcommand } from '../subcommand.ts';
import { commit } from './commit.ts';

function* sourcesOf(repo: Repository, operands: readonly string[]): Task<MergeSource[]> {
  if (operands.length === 0 && !repo.config.flag('merge.defaultToUpstream', true))
    throw fatal('No commit specified and merge.defaultToUpstream not set.');
  if (operands.length === 0 && !repo.config.get(`branch.${repo.branch}.remote`))
    throw fatal('No remote for the current branch.');
  const sources: MergeSource[] = [];
  for (const typed of operands.length > 0 ? operands : ['@{upstream}']) {
    const name = /@\{(u|upstream|push)\}$/.test(typed)
      ? shortName(refOf(repo, typed) ?? typed)
      : expandPrevious(repo, typed);
    yield* requireObject(repo, name, 'commit', new GitError(`merge: ${name} - not something we can merge`));
    if (name === 'FETCH_HEAD') sources.push(...fetchedSources(repo));
    else sources.push({ oid: yield* requireObject(repo, name), label: name, description: describeSource(repo, name) });
  }
  return sources;
}

export const merge = defineSubcommand({
  name: 'merge',
  summary: 'Join other branches into this one.',
  usage: '[COMMIT]...',
  options: {
    ...MESSAGE_OPTIONS,
    ...MERGE_OPTIONS,
    intoName: { value: 'BRANCH', help: 'word the message as for a merge into BRANCH' },
    abort: { help: 'give up a merge with conflicts' },
    continue: { help: 'commit a merge whose conflicts are settled' },
    quit: { help: 'forget the merge, and keep the files' },
  },
  defaults: { autostash: 'merge.autoStash', log: ['merge.log', 'merge.summary'], cleanup: 'commit.cleanup' },
  rewrite: (args, { config, branch }) =>
    /^--(abort|continue|quit)$/.test(args[0])
      ? args
      : [...(config.get(`branch.${branch}.mergeOptions`)?.match(/\S+/g) ?? []), ...args],
  missing: ['--verify-signatures', '-s subtree'],
  *run(repo, options, operands, { given, isOff }) {
    const resumes = options.abort || options.continue || options.quit;
    if (resumes && given.length + operands.length > 1)
      throw new UsageError('--abort, --continue and --quit expect no arguments');
    if (options.quit) return endOperation(repo);
    if (resumes && !repo.own.has('MERGE_HEAD'))
      throw fatal(`There is no merge ${options.abort ? 'to abort' : 'in progress'} (MERGE_HEAD missing).`);
    if (options.continue) return yield* commit.main(repo, []);
    if (options.abort) {
      const stash = takeMergeAutostash(repo);
      yield* abandon(repo, repo.head ?? '', 'HEAD');
      return stash ? yield* applyAutostash(repo, stash) : 0;
    }
    refuseOpenMerge(repo, 'Merging');
    const text = yield* givenMessage(repo, options);
    return yield* mergeInto(repo, yield* sourcesOf(repo, operands), {
      ...options,
      text,
      declinesSigning: isOff('gpgSign'),
    });
  },
});
