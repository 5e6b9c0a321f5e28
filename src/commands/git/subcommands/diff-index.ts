// The plumbing forms of `diff`, which show raw lines and no renames by default.

import type { OptionValues, Task } from '../../../kernel/index.ts';
import { asPlumbing, DIFF_OPTIONS } from '../diff/options.ts';
import type { Repository } from '../repository.ts';
import { defineSubcommand } from '../subcommand.ts';
import { runDiff } from './diff.ts';

export const RAW_DIFF_OPTIONS = {
  recursive: { short: 'r', long: false, help: 'enter subtrees' },
  ignoresMissing: { short: 'q', long: false, help: 'accepted: nothing is said of missing files' },
  quiet: { help: 'only tell by the status' },
  exitCode: { help: 'end with 1 where there are changes' },
  ...DIFF_OPTIONS,
} as const;

function compareRaw(
  repo: Repository,
  options: OptionValues<typeof RAW_DIFF_OPTIONS>,
  cached: boolean,
  revisions: string[],
  paths: string[],
): Task<number> {
  return runDiff(repo, { ...asPlumbing(options), cached }, [...revisions, ...paths], revisions.length);
}

export const diffIndex = defineSubcommand({
  name: 'diff-index',
  summary: 'Compare a commit with the index or the work tree.',
  usage: 'COMMIT [--] [PATH]...',
  operands: [1],
  options: { cached: { help: 'compare with the index' }, ...RAW_DIFF_OPTIONS },
  run: (repo, options, [commit, ...paths]) => compareRaw(repo, options, options.cached, [commit], paths),
});

export const diffFiles = defineSubcommand({
  name: 'diff-files',
  summary: 'Compare the index with the work tree.',
  usage: '[PATH]...',
  options: RAW_DIFF_OPTIONS,
  run: (repo, options, paths) => compareRaw(repo, options, false, [], paths),
});
