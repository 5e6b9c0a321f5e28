import { failure, fatal } from '../errors.ts';
import { ASSUME_UNCHANGED, SKIP_WORKTREE } from '../store/index-file.ts';
import { sameEntry } from '../store/trees.ts';
import { defineSubcommand, NUL } from '../subcommand.ts';
import { octal } from '../wording.ts';
import { readWorking } from '../work/files.ts';
import { Ignores } from '../work/ignores.ts';
import { Pathspec } from '../work/pathspec.ts';
import { findStrays } from '../work/untracked.ts';

export const lsFiles = defineSubcommand({
  name: 'ls-files',
  summary: 'List the files in the index and the work tree.',
  usage: '[PATH]...',
  options: {
    cached: { short: 'c', help: 'list tracked files' },
    stage: { short: 's', help: 'show modes, ids and stages' },
    unmerged: { short: 'u', help: 'list the stages of conflicts' },
    modified: { short: 'm', help: 'list changed files' },
    deleted: { short: 'd', help: 'list deleted files' },
    others: { short: 'o', help: 'list untracked files' },
    ignored: { short: 'i', help: 'keep only ignored files' },
    exclude: { short: 'x', value: 'PATTERN', repeats: true, help: 'ignore PATTERN' },
    excludeStandard: { help: 'heed .gitignore and the like' },
    directory: { help: 'name an untracked directory, not its files' },
    tags: { short: 't', long: false, help: 'put a letter for its state before each file' },
    marks: { short: 'v', long: false, help: 'as -t, in lower case where it is assumed unchanged' },
    deduplicate: { help: 'list each name once' },
    fullName: { help: 'name files from the top' },
    errorUnmatch: { help: 'fail where a path matches nothing' },
    nul: NUL,
  },
  *run(repo, options, operands) {
    const { stage, unmerged, modified, deleted, others, ignored, directory } = options;
    const { index } = repo;
    const spec = Pathspec.orHere(repo, operands);
    const ignores = new Ignores(repo, options.exclude, options.excludeStandard);
    const listed = new Set<string>();
    const list = (path: string, tag: string, lead = ''): void => {
      if (options.deduplicate && !lead && listed.has(path)) return;
      listed.add(path);
      repo.print(
        (options.tags || options.marks ? `${tag} ` : '') +
          lead +
          repo.record(options.fullName ? path : repo.relative(path), options.nul),
      );
    };
    if (ignored && !others && !options.cached) throw fatal('ls-files -i must be used with either -o or -c');
    if (others) {
      const strays = yield* findStrays(repo, spec, {
        ignores,
        listsIgnored: ignored,
        listsEmpty: true,
        fold: directory ? 'untracked' : undefined,
      });
      for (const path of ignored ? strays.ignored : strays.untracked) list(path, '?');
    }
    const listsAll = options.cached || stage || !(unmerged || modified || deleted || others);
    for (const path of index.paths().filter(spec.matches)) {
      if (repo.proc.due(4)) yield;
      if (ignored && ignores.explain(path, false)?.negated !== false) continue;
      const present = modified || deleted ? yield* readWorking(repo, path) : undefined;
      for (const [number, entry] of [index.entries.get(path), ...(index.conflicts.get(path) ?? [])].entries()) {
        if (!entry) continue;
        const reasons = [unmerged ? number > 0 : listsAll, deleted && !present, modified && !sameEntry(entry, present)];
        const blind = entry === index.entries.get(path) ? (index.entries.get(path)?.blind ?? 0) : 0;
        const tags = `${number > 0 ? 'M' : blind & SKIP_WORKTREE ? 'S' : 'H'}RC`;
        for (const [i, tag] of [...(options.marks && blind & ASSUME_UNCHANGED ? tags.toLowerCase() : tags)].entries())
          if (reasons[i]) list(path, tag, stage || unmerged ? `${octal(entry.mode)} ${entry.oid} ${number}\t` : '');
      }
    }
    const unmatched = options.errorUnmatch && spec.unmatched([...listed]);
    if (unmatched)
      throw failure(`pathspec '${unmatched}' did not match any file(s) known to git\nDid you forget to 'git add'?`);
  },
});
