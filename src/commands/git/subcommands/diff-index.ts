import { DIFF_OPTIONS } from '../diff/options.ts';
import { defineSubcommand } from '../subcommand.ts';
import { diff } from './diff.ts';

export const diffIndex = defineSubcommand({
  name: 'diff-index',
  summary: 'Compare a commit with the index or the work tree.',
  usage: 'COMMIT [--] [PATH]...',
  operands: [1],
  options: {
    cached: { help: 'compare with the index' },
    quiet: { help: 'only tell by the status' },
    nameOnly: DIFF_OPTIONS.nameOnly,
    nameStatus: DIFF_OPTIONS.nameStatus,
    check: DIFF_OPTIONS.check,
  },
  run(repo, options, [commit, ...paths]) {
    const flags = [
      options.cached && '--cached',
      options.quiet && '--quiet',
      options.nameOnly && '--name-only',
      options.nameStatus && '--name-status',
      options.check ? '--check' : '--raw',
    ];
    return diff.main(repo, [
      '--no-renames',
      '--abbrev=40',
      ...flags.flatMap((flag) => flag || []),
      commit,
      '--',
      ...paths,
    ]);
  },
});
