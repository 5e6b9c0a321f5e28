// The plumbing forms of `diff`, which show raw lines and no renames by default.

import type { OptionValues, Task } from '../../../kernel/index.ts';
import { DIFF_OPTIONS, wantsOutput } from '../diff/options.ts';
import type { Repository } from '../repository.ts';
import { defineSubcommand } from '../subcommand.ts';
import { runDiff } from './diff.ts';

const OPTIONS = {
  quiet: { help: 'only tell by the status' },
  exitCode: { help: 'end with 1 where there are changes' },
  ...DIFF_OPTIONS,
} as const;

function compareRaw(
  repo: Repository,
  options: OptionValues<typeof OPTIONS>,
  cached: boolean,
  revisions: string[],
  paths: string[],
): Task<number> {
  const settings = {
    ...options,
    cached,
    noRenames: !options.findRenames,
    ...(!wantsOutput(options) && { raw: true, abbrev: 40 }),
  };
  return runDiff(repo, settings, [...revisions, ...paths], revisions.length);
}

export const diffIndex = defineSubcommand({
  name: 'diff-index',
  summary: 'Compare a commit with the index or the work tree.',
  usage: 'COMMIT [--] [PATH]...',
  operands: [1],
  options: { cached: { help: 'compare with the index' }, ...OPTIONS },
  run: (repo, options, [commit, ...paths]) => compareRaw(repo, options, options.cached, [commit], paths),
});

export const diffFiles = defineSubcommand({
  name: 'diff-files',
  summary: 'Compare the index with the work tree.',
  usage: '[PATH]...',
  options: OPTIONS,
  run: (repo, options, paths) => compareRaw(repo, options, false, [], paths),
});
