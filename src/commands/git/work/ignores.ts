import { ancestorsOf, resolvePath } from '../../../fs/paths.ts';
import { decode } from '../../../text/codec.ts';
import { type IgnoreRule, IgnoreRules } from '../../../text/gitignore.ts';
import type { Repository } from '../repository.ts';
import { readIfFile } from '../store/folder.ts';

export interface Verdict extends IgnoreRule {
  /** The file that holds the rule. */
  readonly source: string;
}

/** What `.gitignore` files, `info/exclude` and the user's own list say about paths. */
export class Ignores {
  readonly #repo: Repository;
  readonly #extra: IgnoreRules;
  readonly #perDirectory: string;
  readonly #general: string[];
  readonly #files = new Map<string, IgnoreRules | undefined>();

  /** `extra` patterns come first. Unless `standard`, they are all that counts. */
  constructor(
    repo: Repository,
    extra: readonly string[] = [],
    standard = true,
    perDirectory = standard ? '.gitignore' : '',
  ) {
    const own = repo.config.path('core.excludesFile') ?? `${repo.config.userFolder}/ignore`;
    this.#repo = repo;
    this.#perDirectory = perDirectory;
    this.#extra = new IgnoreRules(extra.join('\n'));
    this.#general = standard ? [repo.common.pathOf('info/exclude').replace(repo.absolute(''), ''), own] : [];
  }

  /** The rule that decides about a path whose directories are not ignored. */
  ruleFor(path: string, isDirectory: boolean): Verdict | undefined {
    const extra = this.#extra.match(path, isDirectory);
    if (extra) return { ...extra, source: '' };
    const prefixes = this.#perDirectory
      ? [
          ...ancestorsOf(path)
            .reverse()
            .map((directory) => `${directory}/`),
          '',
        ]
      : [];
    const nested = prefixes.map((prefix) => [prefix + this.#perDirectory, path.slice(prefix.length)]);
    for (const [source, rest] of [...nested, ...this.#general.map((name) => [name, path])]) {
      const rule = this.#rulesIn(source)?.match(rest, isDirectory);
      if (rule) return { ...rule, source };
    }
    return undefined;
  }

  /** The rule that decides about any path, and the path or directory that it names. */
  explain(path: string, isDirectory: boolean): (Verdict & { path: string }) | undefined {
    for (const directory of ancestorsOf(path)) {
      const rule = this.ruleFor(directory, true);
      if (rule && !rule.negated) return { ...rule, path: directory };
    }
    const rule = this.ruleFor(path, isDirectory);
    return rule && { ...rule, path };
  }

  #rulesIn(source: string): IgnoreRules | undefined {
    if (!this.#files.has(source)) {
      const { fs, config } = this.#repo;
      const path = resolvePath(this.#repo.root, source);
      const isRefused = !this.#general.includes(source) && fs.find(path, false)?.type === 'symlink';
      if (isRefused) this.#repo.tell(`warning: unable to access '${source}': Too many levels of symbolic links`);
      const hidden = this.#repo.exists && !fs.find(path) ? this.#repo.index.entries.get(source) : undefined;
      const stored = hidden?.blind ? decode(this.#repo.objects.bodyAtOnce(hidden.oid, 'blob')) : undefined;
      const text = isRefused ? undefined : (readIfFile(fs, path) ?? stored);
      this.#files.set(source, text ? new IgnoreRules(text, { ignoreCase: config.flag('core.ignoreCase') }) : undefined);
    }
    return this.#files.get(source);
  }
}
