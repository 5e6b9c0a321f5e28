import type { OptionValues, Task } from '../../../kernel/index.ts';
import { DIFF_OPTIONS } from '../diff/options.ts';
import { failure, fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { contentOf } from '../store/contents.ts';
import { type GitEntry, isRegular, sameEntry } from '../store/entries.ts';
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
  let kind = text || eol ? 'text' : '';
  if (text === 'auto') kind = 'text=auto';
  const declared = text === false ? '-text' : kind + (eol ? ` eol=${eol}` : '');
  return `i/${stored.padEnd(5)} w/${present.padEnd(5)} attr/${declared.padEnd(17)}\t`;
}

const OPTIONS = {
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
} as const;

type Options = OptionValues<typeof OPTIONS>;

class Listing {
  /** The paths so far, where an option needs them. */
  readonly listed = new Set<string>();
  readonly #repo: Repository;
  readonly #options: Options;

  constructor(repo: Repository, options: Options) {
    this.#repo = repo;
    this.#options = options;
  }

  *addUntracked(spec: Pathspec, ignores: Ignores): Task {
    const repo = this.#repo;
    const { ignored, noEmptyDirectory, directory, eol } = this.#options;
    const strays = yield* findStrays(repo, spec, {
      ignores,
      listsIgnored: ignored,
      listsEmpty: !noEmptyDirectory,
      fold: directory ? 'untracked' : undefined,
    });
    for (const path of ignored ? strays.ignored : strays.untracked) {
      this.#print(path, '?', '', eol ? yield* describeLineEnds(repo, path) : '');
      if (repo.proc.due()) yield;
    }
  }

  *addTracked(spec: Pathspec, ignores: Ignores): Task {
    const repo = this.#repo;
    const { entries, conflicts } = repo.index;
    const { ignored, modified, deleted, eol } = this.#options;
    for (const path of repo.index.paths()) {
      if (repo.proc.due()) yield;
      if (!spec.matches(path) || (ignored && ignores.explain(path, false)?.negated !== false)) continue;
      const present = modified || deleted ? yield* readWorking(repo, path) : undefined;
      const lineEnds = eol ? yield* describeLineEnds(repo, path) : '';
      const merged = entries.get(path);
      if (merged) this.#printEntry(path, merged, 0, present, lineEnds);
      else
        for (const [at, entry] of conflicts.get(path)?.entries() ?? [])
          if (entry) this.#printEntry(path, entry, at + 1, present, lineEnds);
    }
  }

  /** Prints one line for each reason that the options give for listing an entry. */
  #printEntry(path: string, entry: GitEntry, stage: number, present: GitEntry | undefined, lineEnds: string): void {
    const { index, objects } = this.#repo;
    const { cached, stage: showsStage, unmerged, modified, deleted, others, marks, abbrev = 40 } = this.#options;
    const blind = stage === 0 ? (index.entries.get(path)?.blind ?? 0) : 0;
    const facts =
      showsStage || unmerged ? `${octal(entry.mode)} ${objects.abbreviate(entry.oid, abbrev)} ${stage}\t` : '';
    const print = (tag: string): void =>
      this.#print(path, marks && blind & ASSUME_UNCHANGED ? tag.toLowerCase() : tag, facts, lineEnds);
    const listsAll = cached || showsStage || !(modified || deleted || others);
    if (stage > 0 && (unmerged || listsAll)) print('M');
    if (stage === 0 && !unmerged && listsAll) print(blind & SKIP_WORKTREE ? 'S' : 'H');
    if (deleted && !present) print('R');
    if (modified && !sameEntry(entry, present)) print('C');
  }

  #print(path: string, tag: string, facts: string, lineEnds: string): void {
    const repo = this.#repo;
    const { deduplicate, errorUnmatch, tags, marks, fullName, nul } = this.#options;
    if (deduplicate && !facts && this.listed.has(path)) return;
    if (deduplicate || errorUnmatch) this.listed.add(path);
    repo.print(
      (tags || marks ? `${tag} ` : '') + facts + lineEnds + repo.record(fullName ? path : repo.relative(path), nul),
    );
  }
}

export const lsFiles = defineSubcommand({
  name: 'ls-files',
  summary: 'List the files in the index and the work tree.',
  usage: '[PATH]...',
  needs: 'repository',
  options: OPTIONS,
  *run(repo, options, operands) {
    const spec = Pathspec.orHere(repo, operands);
    const ignores = new Ignores(
      repo,
      [...options.excludeFrom.map((file) => repo.fs.readText(file)), ...options.exclude],
      options.excludeStandard,
      options.excludePerDirectory,
    );
    if (options.ignored && !options.others && !options.cached)
      throw fatal('ls-files -i must be used with either -o or -c');
    const listing = new Listing(repo, options);
    if (options.others) yield* listing.addUntracked(spec, ignores);
    yield* listing.addTracked(spec, ignores);
    const unmatched = options.errorUnmatch && spec.unmatched([...listing.listed]);
    if (unmatched)
      throw failure(`pathspec '${unmatched}' did not match any file(s) known to git\nDid you forget to 'git add'?`);
  },
});
