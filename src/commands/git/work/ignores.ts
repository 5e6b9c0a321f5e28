import { ancestorsOf } from '../../../fs/paths.ts';
import { decode } from '../../../text/codec.ts';
import { type IgnoreRule, IgnoreRules } from '../../../text/gitignore.ts';
import type { Repository } from '../repository.ts';
import { prefixOf } from '../store/entries.ts';
import { readIfFile } from '../store/folder.ts';

export interface IgnoreMatch extends IgnoreRule {
  /** The file that holds the rule. */
  readonly source: string;
}

/** The rules of one file. Its patterns count from `prefix`, which is empty or a directory with its slash. */
interface IgnoreFile {
  readonly source: string;
  readonly prefix: string;
  readonly rules: IgnoreRules;
}

/** What `.gitignore` files, `info/exclude` and the user's own list say about paths. */
export class Ignores {
  readonly #repo: Repository;
  readonly #extra: IgnoreRules | undefined;
  readonly #perDirectory: string;
  readonly #general: string[];
  readonly #filesByPrefix = new Map<string, readonly IgnoreFile[]>();

  /** The `extra` patterns overrule all files. Without `standard`, the usual files are not read. */
  constructor(
    repo: Repository,
    extra: readonly string[] = [],
    standard = true,
    perDirectory = standard ? '.gitignore' : '',
  ) {
    const own = repo.config.path('core.excludesFile') ?? `${repo.config.userFolder}/ignore`;
    this.#repo = repo;
    this.#perDirectory = perDirectory;
    this.#extra = extra.length > 0 ? new IgnoreRules(extra.join('\n')) : undefined;
    this.#general = standard ? [repo.common.pathOf('info/exclude').replace(repo.absolute(''), ''), own] : [];
  }

  /** The rule that decides about a path whose directories are not ignored. */
  ruleFor(path: string, isDirectory: boolean): IgnoreMatch | undefined {
    const extra = this.#extra?.match(path, isDirectory);
    if (extra) return { ...extra, source: '' };
    for (const { source, prefix, rules } of this.#filesFor(prefixOf(path))) {
      const rule = rules.match(path.slice(prefix.length), isDirectory);
      if (rule) return { ...rule, source };
    }
    return undefined;
  }

  /** The rule that decides about any path, and the path or directory that it names. */
  explain(path: string, isDirectory: boolean): (IgnoreMatch & { path: string }) | undefined {
    for (const directory of ancestorsOf(path)) {
      const rule = this.ruleFor(directory, true);
      if (rule && !rule.negated) return { ...rule, path: directory };
    }
    const rule = this.ruleFor(path, isDirectory);
    return rule && { ...rule, path };
  }

  /** The files that apply in a directory, the strongest first. */
  #filesFor(prefix: string): readonly IgnoreFile[] {
    let files = this.#filesByPrefix.get(prefix);
    if (!files) {
      const above = prefix
        ? this.#filesFor(prefixOf(prefix.slice(0, -1)))
        : this.#general.flatMap((source) => this.#read(source, ''));
      files = this.#perDirectory ? [...this.#read(prefix + this.#perDirectory, prefix), ...above] : above;
      this.#filesByPrefix.set(prefix, files);
    }
    return files;
  }

  /** Gives an empty list where the file is missing or empty. */
  #read(source: string, prefix: string): IgnoreFile[] {
    const repo = this.#repo;
    const path = source[0] === '/' ? source : repo.absolute(source);
    const node = repo.fs.find(path, false);
    if (node?.type === 'symlink' && !this.#general.includes(source)) {
      repo.tell(`warning: unable to access '${source}': Too many levels of symbolic links`);
      return [];
    }
    // A file that is marked as absent from the work tree is read from the index.
    const hidden = repo.exists && !node ? repo.index.entries.get(source) : undefined;
    const text = hidden?.blind
      ? decode(repo.objects.bodyAtOnce(hidden.oid, 'blob'))
      : node && readIfFile(repo.fs, path);
    if (!text) return [];
    return [{ source, prefix, rules: new IgnoreRules(text, { ignoreCase: repo.config.flag('core.ignoreCase') }) }];
  }
}
