// Cuts git at its pauses, by a kill and by a closed tab, and looks for the uncommitted work afterwards.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FAMILIES } from '../../../src/commands/catalog.ts';
import { recordOf } from '../../../src/fs/change-set.ts';
import { SIGKILL } from '../../../src/kernel/signals.ts';
import { SHELL_FAMILY } from '../../../src/shell/programs.ts';
import { createKernel, runCommand, runTask } from '../../support/kernel.ts';

/** How many pauses of each command are cut. With FUZZ_MINUTES, all are. */
const CUTS = process.env.FUZZ_MINUTES ? Infinity : 16;

const HISTORY = `git init -qb main r; cd r; echo '*.crlf text eol=crlf' > .gitattributes
  for f in a b c d edited staged moved.crlf; do seq 9 | sed "s/^/$f /" > $f; done; git add .; git commit -qm base
  git switch -qc mover; git mv moved.crlf z.crlf; git commit -qm move; git format-patch -1 --stdout > ../move.patch
  git switch -qc clash main; echo clash >> c; git commit -qam clash
  git switch -qc side main; echo s >> a; git commit -qam s1; git rm -q b; mkdir n; echo n > n/n; git add n; git commit -qm s2
  git format-patch -1 HEAD~ --stdout > ../side.patch
  git switch -q main; echo m >> c; git commit -qam m1; echo m >> d; git commit -qam m2
  git switch -qc ahead; git cherry-pick side~ side; git switch -q main
  echo WORK1 >> edited; echo WORK2 > untracked; echo WORK3 >> moved.crlf`;
const STAGED = 'echo WORK4 >> staged; git add staged';
const STOPPED = `${STAGED}; git rebase --autostash clash || true`;

/** Each command, and what runs before it. Those that discard work on request are given paths that hold none. */
const COMMANDS = [
  ['merge --autostash side', STAGED],
  ['merge --autostash ahead', STAGED],
  ['merge --autostash clash', STAGED],
  ['merge side'],
  ['merge --abort', 'git merge clash || true'],
  ['rebase --autostash side', STAGED],
  ['rebase --autostash clash', STAGED],
  ['rebase --autostash main~', STAGED],
  ['rebase --continue', `${STOPPED}; git add c`],
  ['rebase --skip', STOPPED],
  ['rebase --abort', STOPPED],
  ['rebase --quit', STOPPED],
  ['pull --no-rebase --autostash . side', STAGED],
  ['pull --rebase --autostash . side', STAGED],
  ['cherry-pick side~ side'],
  ['cherry-pick --abort', 'git cherry-pick clash || true'],
  ['revert --no-edit HEAD'],
  ['am ../side.patch'],
  ['apply ../move.patch'],
  ['checkout side', STAGED],
  ['checkout side -- a n', STAGED],
  ['switch -c new side', STAGED],
  ['restore --source side a b', STAGED],
  ['reset --keep side'],
  ['reset --merge side'],
  ['bisect start main main~2', STAGED],
  ['mv edited moved.crlf folder', 'mkdir folder'],
  ['rm a b'],
  ['clean -f junk', 'touch junk'],
  ['stash -u', STAGED],
  ['stash --keep-index', STAGED],
  ['stash --staged', STAGED],
  ['stash push edited', STAGED],
  ['stash pop --index', `${STAGED}; git stash -u`],
  ['stash branch new', `${STAGED}; git stash -u`],
  ['worktree add ../w side', STAGED],
];

/** The files as a reload would find them now. */
function stateOf({ tree }) {
  const changed = [...tree.inodes.values()].map(recordOf);
  return { files: { changed, removed: [] }, lastIno: Math.max(...changed.map(({ ino }) => ino)) };
}

const kernelOn = (saved) => createKernel({ families: [...FAMILIES, SHELL_FAMILY], saved });

async function bash(saved, script) {
  const kernel = kernelOn(saved);
  const { stdout, stderr, exitCode } = await runCommand(['bash', '-ec', script], { kernel });
  expect(exitCode, stderr).toBe(0);
  return { stdout, state: stateOf(kernel) };
}

/** Runs git with a pause wherever it offers one, and kills it at pause number `cut`. */
async function runGit(saved, command, cut = Infinity) {
  const kernel = kernelOn(saved);
  const states = [];
  let pauses = 0;
  const { exitCode, stderr } = await runTask(
    function* (proc) {
      proc.fs.chdir('r');
      proc.due = () => {
        if (pauses++ !== cut) return false;
        states.push(stateOf(kernel));
        proc.kill(SIGKILL);
        return true;
      };
      return yield* proc.become(proc.resolve(['git', ...command.split(' ')]));
    },
    { kernel },
  );
  return { exitCode, stderr, pauses, states: [...states, stateOf(kernel)] };
}

async function* cutsOf(saved, command) {
  const whole = await runGit(saved, command);
  expect(whole.exitCode, whole.stderr).toBeLessThan(command.includes('clash') || command.includes('--cont') ? 2 : 1);
  const all = Array.from({ length: whole.pauses }, (_, i) => i);
  const size = Math.min(CUTS, all.length);
  const [chosen] = fc.sample(fc.subarray(all, { minLength: size, maxLength: size }), { seed: 14, numRuns: 1 });
  yield ['no cut', whole.states[0]];
  for (const cut of chosen) {
    const { exitCode, states } = await runGit(saved, command, cut);
    expect(exitCode).toBe(128 + SIGKILL);
    yield [`tab closed at pause ${cut}`, states[0]];
    yield [`killed at pause ${cut}`, states[1]];
  }
}

// A rebase or merge that has stopped for the user keeps its autostash where git does.
const FIND_WORK = `cd r; { grep -rh --exclude-dir=.git WORK . || true
  for stash in $(git stash list --format=%H) $(test -f .git/REBASE_HEAD && cat .git/rebase-merge/autostash) \\
    $(test -f .git/MERGE_HEAD && cat .git/MERGE_AUTOSTASH); do
    git stash show -p -u $stash
  done; } | grep -o 'WORK.' | sort -u`;

const history = bash(undefined, HISTORY);

test.each(COMMANDS)('a cut git %s keeps the uncommitted work', async (command, before = '') => {
  const { state } = await bash((await history).state, `cd r; ${before}`);
  const work = `WORK1\nWORK2\nWORK3\n${before.includes(STAGED) ? 'WORK4\n' : ''}`;
  for await (const [cut, after] of cutsOf(state, command))
    expect((await bash(after, FIND_WORK)).stdout, cut).toBe(work);
});

test.each(['', 'mkdir copy'])('a cut clone can be tried again (%s)', async (before) => {
  const { state } = await bash((await history).state, before);
  for await (const [cut, after] of cutsOf(state, 'clone . ../copy')) {
    const retry = cut === 'no cut' ? '' : 'git clone -q r copy;';
    expect((await bash(after, `${retry} git -C copy status -s; ls -A /tmp; tail -1 copy/d`)).stdout, cut).toBe('m\n');
  }
});

test('a killed worktree add can be tried again', async () => {
  const command = 'worktree add -qb new ../w side';
  for await (const [cut, after] of cutsOf((await history).state, command))
    if (cut.startsWith('killed')) expect((await bash(after, `git -C r ${command}; cat w/n/n`)).stdout).toBe('n\n');
});

test('an autostash leaves the list once it is applied, and other stashes stay', async () => {
  const script = `cd r; git stash push -q -m mine edited
    { git merge --autostash side; git rebase --autostash clash || git stash list > ../stopped; git rebase --abort; } > /dev/null
    git stash list; cat ../stopped`;
  expect((await bash((await history).state, script)).stdout).toBe('stash@{0}: On main: mine\n'.repeat(2));
});
