import { WRITE } from '../../../fs/inode.ts';
import type { Task } from '../../../kernel/index.ts';
import { plural } from '../../../text/sizes.ts';
import { COLUMN_OPTION, columnStyle } from '../columns.ts';
import type { Delta } from '../diff/deltas.ts';
import { DIFF_OPTIONS, diffSettings, IGNORE_SUBMODULES } from '../diff/options.ts';
import { formatDeltas } from '../diff/report.ts';
import { fatal } from '../errors.ts';
import { commented } from '../history/message.ts';
import { STASH } from '../merge/stash-list.ts';
import { checkExclusive } from '../options.ts';
import type { Repository } from '../repository.ts';
import { defineSubcommand, NUL } from '../subcommand.ts';
import { formatLongStatus } from '../work/long-status.ts';
import { Pathspec } from '../work/pathspec.ts';
import { formatShortStatus } from '../work/short-status.ts';
import type { WorkTreeStatus } from '../work/status.ts';
import { readStatus } from '../work/status.ts';

export const STATUS_FORM_OPTIONS = {
  short: { short: 's', group: 'form', help: 'print a line for each file' },
  porcelain: {
    value: 'VERSION',
    implied: 'v1',
    choices: ['v1', '1', 'v2', '2'],
    group: 'form',
    help: 'as --short, for scripts',
  },
  long: { group: 'form', help: 'print the long form' },
  branch: { short: 'b', help: 'name the branch in the short form' },
  untrackedFiles: {
    short: 'u',
    value: 'MODE',
    implied: 'all',
    choices: ['no', 'normal', 'all'],
    help: 'list untracked files',
  },
  verbose: { short: 'v', repeats: true, help: 'show the staged changes too; twice, the others as well' },
  noAheadBehind: { help: 'do not count the commits that differ from the upstream' },
  nul: { ...NUL, long: 'null' },
} as const;

/** The patches that `-v` adds. */
export function* verbosePatches(
  repo: Repository,
  { staged, unstaged }: WorkTreeStatus,
  level: number,
  isComment = false,
): Task<string> {
  const patch = (deltas: Delta[], ...args: string[]): Task<string> =>
    formatDeltas(repo, deltas, diffSettings('-p', ...(isComment ? ['--no-color'] : []), ...args));
  if (level < 2) return level > 0 ? yield* patch(staged) : '';
  const title = (text: string): string => (isComment ? commented(text, repo.commentChar) : text);
  const first =
    staged.length > 0
      ? title(`${isComment ? '\n' : ''}Changes to be committed:\n`) +
        (yield* patch(staged, '--src-prefix=c/', '--dst-prefix=i/'))
      : '';
  const second =
    unstaged.length > 0
      ? title(`${'-'.repeat(50)}\nChanges not staged for commit:\n`) +
        (yield* patch(unstaged, '--src-prefix=i/', '--dst-prefix=w/'))
      : '';
  return first + second;
}

export const status = defineSubcommand({
  name: 'status',
  summary: 'Show what is staged, changed and untracked.',
  usage: '[PATH]...',
  options: {
    ...STATUS_FORM_OPTIONS,
    showStash: { help: 'count the stashes' },
    ignored: {
      value: 'MODE',
      implied: 'traditional',
      choices: ['traditional', 'matching', 'no'],
      help: 'list ignored files too',
    },
    ignoreSubmodules: IGNORE_SUBMODULES,
    column: COLUMN_OPTION,
    findRenames: DIFF_OPTIONS.findRenames,
    noRenames: DIFF_OPTIONS.noRenames,
  },
  defaults: { showStash: 'status.showStash' },
  *run(repo, options, operands, { isOff }) {
    const { index, config } = repo;
    const { long, nul, porcelain = nul && !options.short ? 'v1' : undefined } = options;
    checkExclusive({ '--long': long, '-z': nul });
    if (options.ignored === 'matching' && options.untrackedFiles === 'no')
      throw fatal('Unsupported combination of ignored and untracked-files arguments');
    const isConfigured = (key: 'short' | 'branch'): boolean =>
      !porcelain && !isOff(key) && config.flag(`status.${key}`);
    const noAheadBehind =
      options.noAheadBehind || (!porcelain && !isOff('noAheadBehind') && !config.flag('status.aheadBehind', true));
    const found = yield* readStatus(repo, new Pathspec(repo, operands), options);
    const mayRefresh = index.refreshed && !index.isContested && repo.proc.env.get('GIT_OPTIONAL_LOCKS') !== '0';
    if (mayRefresh && repo.fs.allows(repo.indexPath, WRITE) && repo.fs.allows(repo.own.path, WRITE)) index.save();
    if (options.short || porcelain || (!long && isConfigured('short')))
      return repo.print(
        yield* formatShortStatus(repo, found, {
          ...options,
          porcelain,
          noAheadBehind,
          branch: options.branch || isConfigured('branch'),
        }),
      );
    const stashes = options.showStash ? repo.refs.log(STASH).length : 0;
    repo.print(
      yield* formatLongStatus(repo, found, {
        noAheadBehind,
        columns: columnStyle(repo, 'status', options.column, isOff('column')),
      }),
    );
    repo.print(yield* verbosePatches(repo, found, options.verbose));
    repo.print(stashes ? `Your stash currently has ${plural(stashes, 'entry', 'entries')}\n` : '');
  },
});
