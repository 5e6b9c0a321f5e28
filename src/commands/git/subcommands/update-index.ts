import { fatal } from '../errors.ts';
import { ASSUME_UNCHANGED, SKIP_WORKTREE } from '../store/index-file.ts';
import { FILE, PROGRAM } from '../store/trees.ts';
import { defineSubcommand } from '../subcommand.ts';
import { stage } from '../work/files.ts';
import { pathFromTop } from '../work/pathspec.ts';

export const updateIndex = defineSubcommand({
  name: 'update-index',
  summary: 'Set the marks of tracked files.',
  usage: '[PATH]...',
  options: {
    chmod: { value: 'MODE', choices: ['+x', '-x'], help: 'stage them with this mode' },
    assumeUnchanged: { help: 'overlook their changes' },
    skipWorktree: { help: 'overlook their changes' },
    watch: { long: ['no-assume-unchanged', 'no-skip-worktree'], help: 'see their changes again' },
  },
  *run(repo, { chmod, assumeUnchanged, skipWorktree, watch }, operands) {
    for (const path of operands.map((typed) => pathFromTop(repo, typed))) {
      if (!repo.index.has(path)) throw fatal(`Unable to mark file ${path}`);
      if (!assumeUnchanged && !skipWorktree && !watch) yield* stage(repo, path);
      const entry = repo.index.entries.get(path);
      if (entry)
        repo.index.set(path, {
          ...entry,
          mode: chmod ? (chmod === '+x' ? PROGRAM : FILE) : entry.mode,
          blind: assumeUnchanged ? ASSUME_UNCHANGED : skipWorktree ? SKIP_WORKTREE : 0,
        });
    }
    repo.index.save();
  },
});
