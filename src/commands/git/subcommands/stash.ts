import type { OptionValues, Task } from '../../../kernel/index.ts';
import { UsageError } from '../../../kernel/index.ts';
import { byPath, compareTrees } from '../diff/deltas.ts';
import { DIFF_DEFAULTS, DIFF_OPTIONS, wantsOutput } from '../diff/options.ts';
import { formatDeltas, refine } from '../diff/report.ts';
import { failure, fatal, GitError } from '../errors.ts';
import { LOG_OPTIONS, logSettings, printReflog } from '../history/log-printer.ts';
import { endOperation } from '../history/record.ts';
import { requireObject } from '../history/revisions.ts';
import { dropStash, STASH } from '../merge/stash-list.ts';
import { applyStash, createStash } from '../merge/stashes.ts';
import { PATHSPEC_FILE_OPTIONS, pathsGiven } from '../options.ts';
import type { Repository } from '../repository.ts';
import { pathsOf } from '../store/entries.ts';
import { snapshotOf } from '../store/trees.ts';
import { defineSubcommand, defineSubcommandGroup, QUIET } from '../subcommand.ts';
import { removeWorking } from '../work/files.ts';
import { Ignores } from '../work/ignores.ts';
import { formatLongStatus } from '../work/long-status.ts';
import { Pathspec } from '../work/pathspec.ts';
import { switchTo } from '../work/switching.ts';
import { findStrays } from '../work/untracked.ts';
import { advance, overwrite } from '../work/update.ts';

interface Found {
  readonly oid: string;
  readonly name: string;
  readonly position: number | undefined;
}

function* findStash(repo: Repository, typed = '0'): Task<Found> {
  const name = /^\d+$/.test(typed) ? `${STASH}@{${typed}}` : typed;
  const position = /^(refs\/)?stash$/.test(name) ? '0' : /stash@\{(\d+)\}$/.exec(name)?.[1];
  if (position && !repo.refs.resolve(STASH))
    throw new GitError(typed === '0' ? 'No stash entries found.' : `error: ${name} is not a valid reference`);
  const oid = yield* requireObject(repo, name, 'commit', failure(`${name} is not a valid reference`));
  if (repo.objects.commit(oid).parents.length < 2) throw fatal(`'${name}' is not a stash-like commit`);
  return { oid, name, position: position ? Number(position) : undefined };
}

function listedAt({ name, position }: Found): number {
  if (position === undefined) throw failure(`'${name}' is not a stash reference`);
  return position;
}

function drop(repo: Repository, { oid, name, position }: Found, quiet: boolean): void {
  dropStash(repo, listedAt({ oid, name, position }));
  if (!quiet) repo.print(`Dropped ${name} (${oid})\n`);
}

function* restore(
  repo: Repository,
  found: Found,
  { index, quiet }: { index: boolean; quiet: boolean },
  drops: boolean,
): Task<number> {
  const clean = yield* applyStash(repo, found.oid, index, quiet);
  if (!quiet) repo.print(yield* formatLongStatus(repo));
  if (drops && clean) drop(repo, found, quiet);
  else if (drops) repo.print('The stash entry is kept in case you need it again.\n');
  return clean ? 0 : 1;
}

const PUSH_OPTIONS = {
  message: { short: 'm', value: 'TEXT', help: 'describe the stash' },
  includeUntracked: { short: 'u', help: 'take untracked files too' },
  all: { short: 'a', help: 'take ignored files too' },
  staged: { short: 'S', help: 'take only what is staged' },
  keepIndex: { short: 'k', help: 'leave what is staged' },
  ...PATHSPEC_FILE_OPTIONS,
  quiet: QUIET,
} as const;

function* push(
  repo: Repository,
  { message, includeUntracked, all, staged, keepIndex, quiet }: OptionValues<typeof PUSH_OPTIONS>,
  operands: string[],
): Task {
  const spec = new Pathspec(repo, operands);
  const ignores = new Ignores(repo, [], !all);
  const strays = includeUntracked || all ? (yield* findStrays(repo, spec, { ignores })).untracked : undefined;
  const unmatched = spec.unmatched([...repo.index.paths(), ...(strays ?? [])]);
  if (unmatched) throw failure(`pathspec '${unmatched}' did not match any file(s) known to git`);
  if (staged && (strays || operands.length > 0))
    throw new UsageError('--staged takes neither paths nor untracked files');
  const untracked = strays?.filter((path) => !path.endsWith('/')) ?? [];
  const oid = yield* createStash(repo, { spec, message, onlyStaged: staged, untracked: strays && untracked });
  if (!oid) return repo.print(quiet ? '' : 'No local changes to save\n');
  const title = repo.objects.commit(oid).message;
  repo.refs.update(STASH, oid, title);
  if (!quiet) repo.print(`Saved working directory and index state ${title}\n`);
  const committed = yield* snapshotOf(repo.objects, repo.head);
  if (staged) yield* advance(repo, repo.index.staged(), committed, 'merge');
  else
    yield* overwrite(
      repo,
      [...untracked, ...pathsOf(committed, repo.index.entries).filter(spec.matches)],
      keepIndex ? repo.index.staged() : committed,
    );
  if (strays) {
    const { untracked: left } = yield* findStrays(repo, spec, {
      ignores,
      fold: 'pure',
      listsIgnored: true,
      listsEmpty: true,
    });
    // A directory is removed here only if it is empty.
    for (const path of left) if (path.endsWith('/')) removeWorking(repo, path.slice(0, -1));
  }
  if (spec.isEmpty) repo.refs.update('HEAD', repo.head ?? '', 'reset: moving to HEAD');
  endOperation(repo);
}

const ONE_STASH = { usage: '[STASH]', operands: [0, 1] } as const;
const APPLY_OPTIONS = { index: { help: 'restore what was staged too' }, quiet: QUIET } as const;

export const stash = defineSubcommandGroup('stash', 'Put changes aside, and bring them back.', [
  defineSubcommand({
    name: 'stash push',
    summary: 'Put changes aside.',
    usage: '[PATH]...',
    options: PUSH_OPTIONS,
    missing: ['-p'],
    *run(repo, options, operands, { dashes }) {
      if (dashes !== 0 && operands.length > 0 && !repo.proc.argv.includes('push'))
        throw fatal(`subcommand wasn't specified; 'push' can't be assumed due to unexpected token '${operands[0]}'`);
      yield* push(repo, options, yield* pathsGiven(repo, options, operands));
    },
  }),
  defineSubcommand({
    name: 'stash save',
    summary: 'As push, with a message.',
    usage: '[WORD]...',
    options: PUSH_OPTIONS,
    run: (repo, options, words) => push(repo, { ...options, message: words.join(' ') || options.message }, []),
  }),
  ...['apply', 'pop'].map((action) =>
    defineSubcommand({
      name: `stash ${action}`,
      summary: `Bring a stash back, and ${action === 'pop' ? 'drop' : 'keep'} it.`,
      ...ONE_STASH,
      options: APPLY_OPTIONS,
      *run(repo, options, [typed]) {
        const found = yield* findStash(repo, typed);
        if (action === 'pop') listedAt(found);
        return yield* restore(repo, found, options, action === 'pop');
      },
    }),
  ),
  defineSubcommand({
    name: 'stash branch',
    summary: 'Bring a stash back on a new branch.',
    usage: 'NAME [STASH]',
    operands: [1, 2],
    *run(repo, _, [create, typed]) {
      const found = yield* findStash(repo, typed);
      yield* switchTo(repo, repo.objects.commit(found.oid).parents[0], {
        create,
        detach: false,
        force: false,
        quiet: false,
      });
      return yield* restore(repo, found, { index: true, quiet: false }, found.position !== undefined);
    },
  }),
  defineSubcommand({
    name: 'stash create',
    summary: 'Make the commit of a stash, and change nothing.',
    usage: '[WORD]...',
    *run(repo, _, words) {
      const oid = yield* createStash(repo, { spec: new Pathspec(repo), message: words.join(' ') });
      if (oid) repo.print(`${oid}\n`);
    },
  }),
  defineSubcommand({
    name: 'stash store',
    summary: 'List such a commit among the stashes.',
    usage: 'COMMIT',
    operands: [1, 1],
    options: { message: PUSH_OPTIONS.message, quiet: QUIET },
    *run(repo, { message = 'Created via "git stash store".' }, [name]) {
      repo.refs.update(STASH, yield* requireObject(repo, name, 'commit'), message);
    },
  }),
  defineSubcommand({
    name: 'stash drop',
    summary: 'Forget a stash.',
    ...ONE_STASH,
    options: { quiet: QUIET },
    *run(repo, { quiet }, [typed]) {
      drop(repo, yield* findStash(repo, typed), quiet);
    },
  }),
  defineSubcommand({
    name: 'stash clear',
    summary: 'Forget all stashes.',
    operands: [0, 0],
    *run(repo) {
      repo.refs.delete(STASH);
    },
  }),
  defineSubcommand({
    name: 'stash list',
    summary: 'List the stashes.',
    numberOption: 'maxCount',
    options: LOG_OPTIONS,
    *run(repo, options, _, details) {
      if (repo.refs.resolve(STASH))
        yield* printReflog(repo, ['stash'], {
          ...logSettings(repo, options, details),
          firstParent: !options.cc,
          format: options.format ?? options.pretty ?? (options.oneline ? undefined : '%gd: %gs'),
        });
    },
  }),
  defineSubcommand({
    name: 'stash show',
    summary: 'Show the changes in a stash.',
    ...ONE_STASH,
    options: {
      ...DIFF_OPTIONS,
      includeUntracked: { short: 'u', help: 'show untracked files too' },
      onlyUntracked: { help: 'show only untracked files' },
    },
    defaults: { ...DIFF_DEFAULTS, includeUntracked: 'stash.showIncludeUntracked' },
    *run(repo, options, [typed], { given }) {
      const { oid, parents } = repo.objects.commit((yield* findStash(repo, typed)).oid);
      const usual = {
        stat: repo.config.flag('stash.showStat', true) ? '' : undefined,
        patch: repo.config.flag('stash.showPatch'),
      };
      const settings = wantsOutput(options)
        ? options
        : { ...options, ...(given.some(({ key }) => !key.includes('Untracked')) ? { patch: true } : usual) };
      const extra =
        options.includeUntracked || options.onlyUntracked
          ? yield* compareTrees(repo.objects, undefined, parents[2])
          : [];
      const deltas = [
        ...(options.onlyUntracked ? [] : yield* compareTrees(repo.objects, parents[0], oid)),
        ...extra,
      ].sort(byPath);
      repo.print(yield* formatDeltas(repo, yield* refine(repo, deltas, settings), settings));
    },
  }),
]);
