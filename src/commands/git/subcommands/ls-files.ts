import type { Task } from '../../../kernel/index.ts';
import { DIFF_OPTIONS } from '../diff/options.ts';
import { failure, fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { contentOf } from '../store/contents.ts';
import { isRegular, sameEntry } from '../store/entries.ts';
import { ASSUME_UNCHANGED, SKIP_WORKTREE } from '../store/index-format.ts';
import { defineSubcommand, NUL } from '../subcommand.ts';
import { octal } from '../wording.ts';
import { attributeOf } from '../work/attributes.ts';
import { blocksAt, nodeAt, readWorking } from '../work/files.ts';
import { Ignores } from '../work/ignores.ts';
import { lineEndsOf } from '../work/line-ends.ts';
import { Pathspec } from '../work/pathspec.ts';
import { findStrays } from '../work/untracked.ts';

/** The columns of `--eol`. */
function* describeLineEnds(repo: Repository, path: string): Task<string> {
  const entry = repo.index.entries.get(path);
  const stored = entry && isRegular(entry) ? yield* lineEndsOf(repo, [yield* contentOf(repo.objects, entry)]) : '';
  const present = nodeAt(repo, path)?.type === 'file' ? yield* lineEndsOf(repo, blocksAt(repo, path)) : '';
  const [text, eol] = ['text', 'eol'].map((name) => attributeOf(repo, path, name));
  const kind = text === 'auto' ? 'text=auto' : text || eol ? 'text' : '';
  const declared = text === false ? '-text' : kind + (eol ? ` eol=${eol}` : '');
  return `i/${stored.padEnd(5)} w/${present.padEnd(5)} attr/${declared.padEnd(17)}\t`;
}

export const lsFiles = defineSubcommand({
  name: 'ls-files',
  summary: 'List the files in the index and the work tree.',
  usage: '[PATH]...',
  needs: 'repository',
  options: {
    cached: { short: 'c', help: 'list tracked files' },
    stage: { short: 's', help: 'show modes, ids and stages' },
    unmerged: { short: 'u', help: 'list the stages of conflicts' },
    modified: { short: 'm', help: 'list changed files' },
    deleted: { short: 'd', help: 'list deleted files' },
    others: { short: 'o', help: 'list untracked files' },
    ignored: { short: 'i', help: 'keep only ignored files' },
    exclude: { short: 'x', value: 'PATTERN', repeats: true, help: 'ignore PATTERN' },
    excludeFrom: { short: 'X', value: 'FILE', repeats: true, help: 'ignore the patterns in FILE' },
    excludePerDirectory: { value: 'NAME', help: 'heed the file NAME in each directory' },
    abbrev: DIFF_OPTIONS.abbrev,
    excludeStandard: { help: 'heed .gitignore and the like' },
    directory: { help: 'name an untracked directory, not its files' },
    tags: { short: 't', long: false, help: 'put a letter for its state before each file' },
    marks: { short: 'v', long: false, help: 'as -t, in lower case where it is assumed unchanged' },
    deduplicate: { help: 'list each name once' },
    noEmptyDirectory: { help: 'with --directory, leave out empty ones' },
    eol: { help: 'show the line ends in the index and the work tree' },
    fullName: { help: 'name files from the top' },
    errorUnmatch: { help: 'fail where a path matches nothing' },
    nul: NUL,
  },
  *run(repo, options, operands) {
    const { stage, unmerged, modified, deleted, others, ignored, directory } = options;
    const { index } = repo;
    const spec = Pathspec.orHere(repo, operands);
    const ignores = new Ignores(
      repo,
      [...options.excludeFrom.map((file) => repo.fs.readText(file)), ...options.exclude],
      options.excludeStandard,
      options.excludePerDirectory,
    );
    const listed = new Set<string>();
    function* list(path: string, tag: string, lead = ''): Task {
      if (options.deduplicate && !lead && listed.has(path)) return;
      listed.add(path);
      const facts =
        (options.tags || options.marks ? `${tag} ` : '') +
        lead +
        (options.eol ? yield* describeLineEnds(repo, path) : '');
      yield* repo.proc.stdout.write(facts + repo.record(options.fullName ? path : repo.relative(path), options.nul));
    }
    if (ignored && !others && !options.cached) throw fatal('ls-files -i must be used with either -o or -c');
    if (others) {
      const strays = yield* findStrays(repo, spec, {
        ignores,
        listsIgnored: ignored,
        listsEmpty: !options.noEmptyDirectory,
        fold: directory ? 'untracked' : undefined,
      });
      for (const path of ignored ? strays.ignored : strays.untracked) yield* list(path, '?');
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
          if (reasons[i])
            yield* list(
              path,
              tag,
              stage || unmerged
                ? `${octal(entry.mode)} ${repo.objects.abbreviate(entry.oid, options.abbrev ?? 40)} ${number}\t`
                : '',
            );
      }
    }
    const unmatched = options.errorUnmatch && spec.unmatched([...listed]);
    if (unmatched)
      throw failure(`pathspec '${unmatched}' did not match any file(s) known to git\nDid you forget to 'git add'?`);
  },
});
