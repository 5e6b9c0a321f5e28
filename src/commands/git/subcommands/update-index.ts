import { fatal } from '../errors.ts';
import { ASSUME_UNCHANGED, SKIP_WORKTREE } from '../store/index-file.ts';
import { FILE, PROGRAM } from '../store/trees.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { nodeAt, stage } from '../work/files.ts';
import { pathFromTop } from '../work/pathspec.ts';
import { unstagedChanges } from '../work/status.ts';

export const updateIndex = defineSubcommand({
  name: 'update-index',
  summary: 'Set the marks of tracked files.',
  usage: '[PATH]...',
  options: {
    chmod: { value: 'MODE', choices: ['+x', '-x'], help: 'stage them with this mode' },
    assumeUnchanged: { help: 'overlook their changes' },
    skipWorktree: { help: 'overlook their changes' },
    noAssumeUnchanged: { help: 'undo --assume-unchanged' },
    noSkipWorktree: { help: 'undo --skip-worktree' },
    add: { help: 'accept files that are not tracked yet' },
    refresh: { long: ['refresh', 'really-refresh'], help: 'name the files that differ from the index' },
    quiet: QUIET,
  },
  *run(repo, options, operands) {
    const { chmod } = options;
    const { index } = repo;
    const marks = (assumed: boolean, skipped: boolean): number =>
      (assumed ? ASSUME_UNCHANGED : 0) | (skipped ? SKIP_WORKTREE : 0);
    const [set, cleared] = [
      marks(options.assumeUnchanged, options.skipWorktree),
      marks(options.noAssumeUnchanged, options.noSkipWorktree),
    ];
    const stale = options.refresh && !options.quiet ? yield* unstagedChanges(repo) : [];
    repo.print(lines(stale, ({ path }) => `${path}: needs update`));
    for (const path of operands.map((typed) => pathFromTop(repo, typed))) {
      if (!index.has(path) && !(options.add && nodeAt(repo, path))) throw fatal(`Unable to mark file ${path}`);
      if (!set && !cleared) yield* stage(repo, path);
      const entry = index.entries.get(path);
      if (!entry) continue;
      const mode = chmod ? (chmod === '+x' ? PROGRAM : FILE) : entry.mode;
      index.set(path, { ...entry, mode, blind: ((entry.blind ?? 0) | set) & ~cleared });
    }
    index.save();
    return Number(stale.length > 0);
  },
});
