// What `status` and `branch` say about where HEAD is, and about a merge, a rebase or the like that is under way.

import type { Task } from '../../../kernel/index.ts';
import { splitLines } from '../../../text/lines.ts';
import { plural } from '../../../text/sizes.ts';
import type { Paint } from '../colors.ts';
import { tidy } from '../history/message.ts';
import { describeStanding, standingOf } from '../remote/tracking.ts';
import type { Repository } from '../repository.ts';
import { shortName } from '../store/refs.ts';
import { lines } from '../wording.ts';

export const advice = (...tips: (string | false)[]): string => lines(tips.filter(Boolean), (tip) => `  (${tip})`);

function describeDetached(repo: Repository): string | undefined {
  const entry = repo.refs.log('HEAD').find(({ message }) => message.startsWith('checkout: moving from '));
  if (!entry) return undefined;
  const ref = repo.refs.expand(entry.message.replace(/.* to /, ''));
  const named = ref && ref !== 'HEAD' && repo.objects.peel(repo.refs.resolve(ref) ?? '') === entry.to;
  return `HEAD detached ${entry.to === repo.head ? 'at' : 'from'} ${named ? ref.replace(/^refs\/(tags|remotes)\//, '') : repo.objects.abbreviate(entry.to)}`;
}

const rebaseFact = (repo: Repository, name: string): string | undefined =>
  repo.own.read(`rebase-merge/${name}`)?.trim();

/** What `branch` lists in the place of a detached HEAD. */
export function labelDetached(repo: Repository): string {
  const [rebased, bisected] = [rebaseFact(repo, 'head-name'), repo.own.read('BISECT_START')?.trim()];
  if (rebased) return `no branch, rebasing ${shortName(rebased)}`;
  return bisected ? `no branch, bisect started on ${bisected}` : (describeDetached(repo) ?? 'no branch');
}

function describeRebase(repo: Repository, onto: string, conflicted: boolean): string {
  const [done, todo] = ['done', 'git-rebase-todo'].map((name) =>
    splitLines(tidy(rebaseFact(repo, name) ?? '', repo.commentChar))
      .filter(Boolean)
      .map((line) => line.replace(/(?<= [\da-f]{7})[\da-f]{33}/, '')),
  );
  const list = (steps: string[]): string => lines(steps, (step) => `   ${step}`);
  const ref = rebaseFact(repo, 'head-name') ?? '';
  const what = ref.startsWith('refs/') ? ` branch '${shortName(ref)}' on '${onto}'` : '';
  let text = `Last command${done.length === 1 ? '' : 's'} done (${plural(done.length, 'command')} done):\n${list(done.slice(-2))}`;
  if (done.length === 0) text = 'No commands done.\n';
  if (done.length > 2) text += advice('see more in file .git/rebase-merge/done');
  text +=
    todo.length === 0
      ? 'No commands remaining.\n'
      : `Next command${todo.length === 1 ? '' : 's'} to do (${plural(todo.length, 'remaining command')}):\n${list(todo.slice(0, 2))}${advice('use "git rebase --edit-todo" to view and edit')}`;
  if (!conflicted && !repo.own.has('MERGE_MSG')) {
    const tips = advice(
      'use "git commit --amend" to amend the current commit',
      'use "git rebase --continue" once you are satisfied with your changes',
    );
    return `${text}You are currently editing a commit ${what ? `while rebasing${what}` : 'during a rebase'}.\n${tips}\n`;
  }
  const tips = conflicted
    ? [
        'fix conflicts and then run "git rebase --continue"',
        'use "git rebase --skip" to skip this patch',
        'use "git rebase --abort" to check out the original branch',
      ]
    : ['all conflicts fixed: run "git rebase --continue"'];
  return `${text}You are currently rebasing${what}.\n${advice(...tips)}\n`;
}

function describeOperation(repo: Repository, conflicted: boolean): string {
  if (repo.own.has('MERGE_HEAD')) {
    return conflicted
      ? `You have unmerged paths.\n${advice('fix conflicts and run "git commit"', 'use "git merge --abort" to abort the merge')}\n`
      : `All conflicts fixed but you are still merging.\n${advice('use "git commit" to conclude merge')}\n`;
  }
  if (repo.own.has('rebase-apply')) {
    const tips = advice(
      'fix conflicts and then run "git am --continue"',
      'use "git am --skip" to skip this patch',
      'use "git am --abort" to restore the original branch',
    );
    return `You are in the middle of an am session.\n${tips}\n`;
  }
  const planned = repo.own.read('sequencer/todo')?.replace(/^pick/, 'cherry-pick');
  for (const [name, ref] of [
    ['cherry-pick', 'CHERRY_PICK_HEAD'],
    ['revert', 'REVERT_HEAD'],
  ]) {
    const oid = repo.refs.resolve(ref);
    if (!oid && !planned?.startsWith(name)) continue;
    const run = `run "git ${name} --continue"`;
    const settled = planned ? `${run} to continue` : `all conflicts fixed: ${run}`;
    const tips = advice(
      conflicted ? `fix conflicts and ${run}` : settled,
      `use "git ${name} --skip" to skip this patch`,
      `use "git ${name} --abort" to cancel the ${name} operation`,
    );
    const state =
      oid && !planned
        ? `You are currently ${name}ing commit ${repo.objects.abbreviate(oid)}`
        : `${name[0].toUpperCase()}${name.slice(1)} currently in progress`;
    return `${state}.\n${tips}\n`;
  }
  return '';
}

export function* describePlace(
  repo: Repository,
  conflicted: boolean,
  paint: Paint,
  noAheadBehind = false,
): Task<string> {
  const onto = rebaseFact(repo, 'onto');
  if (onto)
    return `interactive rebase in progress; onto ${repo.objects.abbreviate(onto)}\n${describeRebase(repo, repo.objects.abbreviate(onto), conflicted)}`;
  const standing = repo.head && (yield* standingOf(repo, repo.branch));
  const start = repo.own.read('BISECT_START')?.trim();
  const bisecting = start
    ? `You are currently bisecting, started from branch '${start}'.\n${advice('use "git bisect reset" to get back to the original branch')}\n`
    : '';
  const place = repo.branch
    ? `On branch ${paint('', repo.branch, 'branch')}`
    : (describeDetached(repo) ?? 'Not currently on any branch.');
  return `${place}\n${standing ? `${describeStanding(repo, { ...standing, isUncounted: noAheadBehind })}\n` : ''}${describeOperation(repo, conflicted)}${bisecting}`;
}
