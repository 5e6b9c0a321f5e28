// `cherry-pick` and `revert`, which differ only in direction.

import { OptionParser, type OptionValues, type Task, UsageError } from '../../../kernel/index.ts';
import { splitLines } from '../../../text/lines.ts';
import { failure, GitError, hint } from '../errors.ts';
import { addTrailer, tidy } from '../history/message.ts';
import { oneline } from '../history/pretty.ts';
import {
  announceCommit,
  conflictNote,
  EDIT_OPTIONS,
  edit,
  endOperation,
  refuseUnmerged,
  signOff,
} from '../history/record.ts';
import { expandPrevious, requireObject, splitOperands } from '../history/revisions.ts';
import { walk, walkSettings } from '../history/walk.ts';
import type { Repository } from '../repository.ts';
import type { Commit } from '../store/objects.ts';
import { integer } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { formatLongStatus, stagedChanges } from '../work/status.ts';
import { WorkAtRisk } from '../work/update.ts';
import { STRATEGY_OPTION } from './branches.ts';
import { abandon, commitIndex, replay } from './replay.ts';

export const RESUME_OPTIONS = {
  continue: { help: 'go on once conflicts are settled' },
  skip: { help: 'leave out the present commit and go on' },
  abort: { help: 'go back to how things were' },
  quit: { help: 'stop, and keep what is done' },
} as const;

export const SEQUENCE_OPTIONS = {
  noCommit: { short: 'n', help: 'only stage the change' },
  mainline: { short: 'm', value: 'N', parse: integer, help: 'compare a merge with its parent N' },
  recordOrigin: { short: 'x', long: false, help: 'name the original commit in the message' },
  signoff: { short: 's', help: 'add a Signed-off-by trailer' },
  strategyOption: STRATEGY_OPTION,
  allowEmpty: { long: ['allow-empty', 'keep-redundant-commits'], help: 'keep a commit that changes nothing' },
  ...EDIT_OPTIONS,
  ...RESUME_OPTIONS,
} as const;

type Settings = OptionValues<typeof SEQUENCE_OPTIONS>;
type Name = 'cherry-pick' | 'revert';

const HEADS = { 'cherry-pick': 'CHERRY_PICK_HEAD', revert: 'REVERT_HEAD' };

function messageFor(
  repo: Repository,
  name: Name,
  { oid, message, parents }: Commit,
  { mainline, recordOrigin, signoff }: Settings,
): string {
  const reversal = parents.length > 1 && mainline ? `, reversing\nchanges made to ${parents[mainline - 1]}` : '';
  const picked = recordOrigin ? addTrailer(message, `(cherry picked from commit ${oid})`) : message;
  const text =
    name === 'revert' ? `Revert "${message.split('\n', 1)[0]}"\n\nThis reverts commit ${oid}${reversal}.\n` : picked;
  return signoff ? signOff(repo, text) : text;
}

function* step(repo: Repository, name: Name, commit: Commit, settings: Settings): Task<boolean> {
  const { noCommit, mainline, strategyOption: favor } = settings;
  refuseUnmerged(repo, name === 'revert' ? 'Reverting' : 'Cherry-picking', `${name} failed`);
  if (!noCommit && (yield* stagedChanges(repo)).length > 0)
    throw failure(
      `your local changes would be overwritten by ${name}.\n${hint('commit your changes or stash them to proceed.')}\nfatal: ${name} failed`,
      128,
    );
  const { report, conflicts } = yield* replay(repo, commit, { reverts: name === 'revert', favor, mainline });
  const message = messageFor(repo, name, commit, settings);
  repo.print(report);
  repo.own.write('MERGE_MSG', message + (conflicts.size > 0 ? conflictNote(conflicts.keys()) : ''));
  if (name === 'revert' ? noCommit || conflicts.size > 0 : !noCommit) repo.refs.point(HEADS[name], commit.oid);
  if (conflicts.size > 0) {
    repo.tell(
      `error: could not ${name === 'revert' ? name : 'apply'} ${oneline(repo, commit.oid).replace(' ', '... ')}`,
    );
    repo.tell(
      hint(
        `After resolving the conflicts, mark them with\n"git add/rm <pathspec>", then run\n"git ${name} --continue".\nYou can instead skip this commit with "git ${name} --skip".\nTo abort and get back to the state before "git ${name}",\nrun "git ${name} --abort".`,
      ),
    );
    return false;
  }
  if (noCommit) return true;
  if (!settings.allowEmpty && (yield* stagedChanges(repo)).length === 0) {
    if (name !== 'revert')
      repo.tell(
        "The previous cherry-pick is now empty. Keep it with 'git commit --allow-empty', or use 'git cherry-pick --skip'.",
      );
    repo.print(yield* formatLongStatus(repo));
    return false;
  }
  const text = settings.edit ? tidy(yield* edit(repo, 'MERGE_MSG', message), true) : message;
  const oid = yield* commitIndex(repo, text, name === 'revert' ? undefined : commit.author, name);
  endOperation(repo);
  yield* announceCommit(repo, oid, true);
  return true;
}

function* runSteps(
  repo: Repository,
  name: Name,
  oids: readonly string[],
  settings: Settings,
  origin: string,
): Task<number> {
  for (const [i, oid] of oids.entries()) {
    try {
      if (yield* step(repo, name, repo.objects.commit(oid), settings)) continue;
    } catch (error) {
      throw error instanceof WorkAtRisk ? new GitError(`${error.message}\nfatal: ${name} failed`, 128) : error;
    }
    if (oids.length === 1 && !repo.own.has('sequencer')) return 1;
    const { mainline, strategyOption, recordOrigin, signoff, noCommit } = settings;
    repo.own.write('sequencer/head', `${origin}\n`);
    repo.own.write(
      'sequencer/todo',
      lines(oids.slice(i), (left) => `${name === 'revert' ? name : 'pick'} ${oneline(repo, left)}`),
    );
    repo.own.write(
      'sequencer/arguments',
      lines(
        [
          mainline && `-m${mainline}`,
          strategyOption && `-X${strategyOption}`,
          recordOrigin && '-x',
          signoff && '-s',
          noCommit && '-n',
        ].filter(Boolean),
      ),
    );
    return 1;
  }
  repo.own.remove('sequencer');
  return 0;
}

function* resume(repo: Repository, name: Name, settings: Settings): Task<number> {
  const { own } = repo;
  const stopped = Object.values(HEADS).some((head) => own.has(head));
  const origin = own.read('sequencer/head')?.trim() ?? repo.head ?? '';
  if (!stopped && !own.has('sequencer') && !settings.quit)
    throw failure(`no cherry-pick or revert in progress\nfatal: ${name} failed`, 128);
  if (settings.abort || settings.skip) yield* abandon(repo, settings.abort ? origin : (repo.head ?? ''));
  if (settings.abort || settings.quit) {
    own.remove('sequencer', HEADS[name]);
    return 0;
  }
  const status = settings.continue && stopped ? yield* repo.runGit(['commit', '--no-edit', '--cleanup=strip']) : 0;
  if (status !== 0) return status;
  const oids: string[] = [];
  for (const line of splitLines(own.read('sequencer/todo') ?? '').slice(1))
    oids.push(yield* requireObject(repo, line.split(' ')[1]));
  return yield* runSteps(
    repo,
    name,
    oids,
    new OptionParser(SEQUENCE_OPTIONS).parse(splitLines(own.read('sequencer/arguments') ?? '')).values,
    origin,
  );
}

export function* runSequence(repo: Repository, name: Name, settings: Settings, operands: string[]): Task<number> {
  if (settings.continue || settings.skip || settings.abort || settings.quit) return yield* resume(repo, name, settings);
  if (operands.length === 0) throw new UsageError('no commit given');
  const tips = (yield* splitOperands(
    repo,
    operands.map((text) => expandPrevious(repo, text)),
    operands.length,
  )).groups.flat();
  const oids: string[] = [];
  if (!tips.some(({ excluded }) => excluded))
    for (const { oid } of tips) oids.push(yield* requireObject(repo, oid, 'commit'));
  else
    for (const { commit } of yield* walk(repo, { tips }, walkSettings(...(name === 'revert' ? [] : ['--reverse']))))
      oids.push(commit.oid);
  if (oids.length === 0) throw failure(`empty commit set passed\nfatal: ${name} failed`, 128);
  if (oids.length > 1 && repo.own.has('sequencer'))
    throw failure(`${name} is already in progress\nfatal: ${name} failed`, 128);
  return yield* runSteps(repo, name, oids, settings, repo.head ?? '');
}
