import type { Task } from '../../../kernel/index.ts';
import { singleQuote } from '../../../text/quote.ts';
import { plural } from '../../../text/sizes.ts';
import { failure, GitError } from '../errors.ts';
import { reachableFrom } from '../history/ancestry.ts';
import { subjectOf } from '../history/message.ts';
import { requireObject } from '../history/revisions.ts';
import { walk } from '../history/walk.ts';
import type { Repository } from '../repository.ts';
import { defineSubcommand, defineSubcommandGroup } from '../subcommand.ts';
import { switchTo } from '../work/switching.ts';
import { show } from './show.ts';

type Verdict = 'good' | 'bad' | 'skip';

/** With this status, a script says that it cannot judge the commit. */
const CANNOT_TELL = 125;

const marked = ({ own }: Repository, verdict: Verdict): string[] =>
  own
    .list('refs/bisect')
    .filter((name) => name.startsWith(verdict))
    .map((name) => own.read(`refs/bisect/${name}`)?.trim() ?? '');

function checkStarted(repo: Repository): void {
  if (!repo.own.has('BISECT_START')) throw new GitError('You need to start by "git bisect start"');
}

function* mark(repo: Repository, verdict: Verdict, names: string[]): Task {
  for (const name of names) {
    const oid = yield* requireObject(repo, name, 'commit');
    repo.refs.point(`refs/bisect/${verdict === 'bad' ? verdict : `${verdict}-${oid}`}`, oid);
    repo.own.append('BISECT_LOG', `git bisect ${verdict} ${oid}\n`);
  }
}

/** Checks out the commit that halves the suspects, and tells whether one is left to test. */
function* narrow(repo: Repository): Task<boolean> {
  const { objects } = repo;
  const [[bad], good, skipped] = [marked(repo, 'bad'), marked(repo, 'good'), marked(repo, 'skip')];
  if (!bad || good.length === 0) {
    let missing = 'both good and bad commits';
    if (bad) missing = 'good commit(s), bad commit known';
    else if (good.length > 0) missing = `bad commit, ${plural(good.length, 'good commit')} known`;
    repo.print(`status: waiting for ${missing}\n`);
    return false;
  }
  const history = yield* reachableFrom(objects, [bad]);
  if (good.some((oid) => oid === bad || !history.has(oid)))
    throw failure('the good commits must be ancestors of the bad one');
  const tips = [{ oid: bad, name: bad }, ...good.map((oid) => ({ oid, name: oid, excluded: true }))];
  const suspects = (yield* walk(repo, { tips })).map(({ commit }) => commit.oid).reverse();
  if (suspects.length === 1) {
    repo.print(`${bad} is the first bad commit\n`);
    yield* show.main(repo, ['--stat', '--summary', bad]);
    return false;
  }
  let best: { oid: string; weight: number; imbalance: number } | undefined;
  for (const oid of suspects.filter((one) => one !== bad && !skipped.includes(one))) {
    const earlier = yield* reachableFrom(objects, [oid]);
    const weight = suspects.filter((one) => earlier.has(one)).length;
    const imbalance = Math.abs(2 * weight - suspects.length);
    if (!best || imbalance < best.imbalance || (imbalance === 1 && best.weight === 1))
      best = { oid, weight, imbalance };
    if (imbalance <= 1 && weight > 1) break;
  }
  if (!best)
    throw new GitError(
      `There are only 'skip'ped commits left to test.\nThe first bad commit could be any of:\n${suspects.join('\n')}`,
      2,
    );
  const power = Math.floor(Math.log2(suspects.length));
  const steps = suspects.length * 3 > 2 ** power * 4 ? power : power - 1;
  repo.print(
    `Bisecting: ${plural(suspects.length - best.weight - 1, 'revision')} left to test after this (roughly ${plural(steps, 'step')})\n`,
  );
  yield* switchTo(repo, best.oid, { detach: true, force: false, quiet: true });
  repo.print(`[${best.oid}] ${subjectOf(objects.commit(best.oid).message)}\n`);
  return true;
}

export const bisect = defineSubcommandGroup('bisect', 'Find the commit that brought a fault.', [
  defineSubcommand({
    name: 'bisect log',
    summary: 'List the verdicts so far.',
    *run(repo) {
      checkStarted(repo);
      repo.print(repo.own.read('BISECT_LOG') ?? '');
    },
  }),
  defineSubcommand({
    name: 'bisect start',
    summary: 'Start a search.',
    usage: '[BAD [GOOD]...]',
    *run(repo, _, names) {
      if (!repo.own.has('BISECT_START')) repo.own.write('BISECT_START', `${repo.branch ?? repo.head}\n`);
      repo.own.remove('refs/bisect');
      repo.own.write('BISECT_LOG', 'git bisect start\n');
      yield* mark(repo, 'bad', names.slice(0, 1));
      yield* mark(repo, 'good', names.slice(1));
      yield* narrow(repo);
    },
  }),
  ...(['good', 'bad', 'skip'] as const).map((verdict) =>
    defineSubcommand({
      name: `bisect ${verdict}`,
      summary: `Mark commits as ${verdict}.`,
      usage: '[COMMIT]...',
      *run(repo, _, names) {
        checkStarted(repo);
        yield* mark(repo, verdict, names.length > 0 ? names : ['HEAD']);
        yield* narrow(repo);
      },
    }),
  ),
  defineSubcommand({
    name: 'bisect run',
    summary: 'Let a command judge each commit.',
    usage: 'COMMAND [ARG]...',
    operands: [1],
    stopAtOperand: true,
    *run(repo, _, argv) {
      if (!marked(repo, 'bad')[0] || !marked(repo, 'good')[0])
        throw failure('bisect run needs a good and a bad commit');
      const command = argv.map(singleQuote).join(' ');
      do {
        repo.print(`running  ${command}\n`);
        const status = yield* repo.runShell(command, []);
        if (status > CANNOT_TELL) throw failure(`bisect run failed: exit code ${status} from ${command}`);
        const verdict = status === CANNOT_TELL ? 'skip' : 'bad';
        yield* mark(repo, status === 0 ? 'good' : verdict, ['HEAD']);
      } while (yield* narrow(repo));
      // Git 2.39 ends this without a newline.
      repo.print('bisect found first bad commit');
    },
  }),
  defineSubcommand({
    name: 'bisect reset',
    summary: 'End the search, and go back.',
    operands: [0, 0],
    *run(repo) {
      const start = repo.own.read('BISECT_START')?.trim();
      if (!start) return repo.print('We are not bisecting.\n');
      yield* switchTo(repo, start, { detach: false, force: false, quiet: false });
      repo.own.remove('refs/bisect', 'BISECT_START', 'BISECT_LOG');
    },
  }),
]);
