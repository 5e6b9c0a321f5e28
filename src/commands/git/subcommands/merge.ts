import { fatal, GitError } from '../errors.ts';
import { endOperation, givenMessage, MESSAGE_OPTIONS } from '../history/record.ts';
import { expandPrevious, refOf, requireObject } from '../history/revisions.ts';
import { MERGE_OPTIONS, mergeInto, mergeTitle, refuseOpenMerge } from '../merge/branches.ts';
import { abandon } from '../merge/replay.ts';
import type { Repository } from '../repository.ts';
import { shortName } from '../store/refs.ts';
import { defineSubcommand } from '../subcommand.ts';
import { commit } from './commit.ts';

function describeSource(repo: Repository, name: string): string {
  const kind = /^refs\/(heads|tags|remotes)\//.exec(refOf(repo, name) ?? '')?.[1] ?? '';
  const [, branch] = /^(.+?)(\^+|~\d*)$/.exec(name) ?? [];
  if (branch && repo.refs.resolve(`refs/heads/${branch}`)) return `branch '${branch}' (early part)`;
  return `${{ heads: 'branch', tags: 'tag', remotes: 'remote-tracking branch' }[kind] ?? 'commit'} '${name}'`;
}

export const merge = defineSubcommand({
  name: 'merge',
  summary: 'Join another branch into this one.',
  usage: '[COMMIT]',
  operands: [0, 1],
  options: {
    ...MESSAGE_OPTIONS,
    ...MERGE_OPTIONS,
    abort: { help: 'give up a merge with conflicts' },
    continue: { help: 'commit a merge whose conflicts are settled' },
    quit: { help: 'forget the merge, and keep the files' },
  },
  missing: ['more than one COMMIT', '--log'],
  *run(repo, options, [typed = '@{upstream}']) {
    if (options.quit) return endOperation(repo);
    if ((options.abort || options.continue) && !repo.own.has('MERGE_HEAD'))
      throw fatal(`There is no merge ${options.abort ? 'to abort' : 'in progress'} (MERGE_HEAD missing).`);
    if (options.continue) return yield* commit.main(repo, []);
    if (options.abort) return yield* abandon(repo, repo.head ?? '', 'HEAD');
    refuseOpenMerge(repo, 'Merging');
    const name = typed.includes('@{u') ? shortName(refOf(repo, typed) ?? typed) : expandPrevious(repo, typed);
    const theirs = yield* requireObject(
      repo,
      name,
      'commit',
      new GitError(`merge: ${name} - not something we can merge`),
    );
    const named = yield* requireObject(repo, name);
    const note = repo.objects.typeOf(named) === 'tag' ? `\n\n${repo.objects.tag(named).message}` : '';
    const title = (yield* givenMessage(repo, options)) ?? mergeTitle(repo, describeSource(repo, name)) + note;
    return yield* mergeInto(repo, { theirs, label: name, title, action: `merge ${name}` }, options);
  },
});
