import { ancestorsOf } from '../../../fs/paths.ts';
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
  readonly #general: string[] | undefined;
  readonly #files = new Map<string, IgnoreRules | undefined>();

  /** `extra` patterns come first. Unless `standard`, they are all that counts. */
  constructor(repo: Repository, extra: readonly string[] = [], standard = true) {
    const own = repo.config.expandHome(repo.config.get('core.excludesFile') ?? '~/.config/git/ignore');
    this.#repo = repo;
    this.#extra = new IgnoreRules(extra.join('\n'));
    this.#general = standard ? [repo.common.pathOf('info/exclude').replace(repo.absolute(''), ''), own] : undefined;
  }

  /** The rule that decides about a path whose directories are not ignored. */
  ruleFor(path: string, isDirectory: boolean): Verdict | undefined {
    const extra = this.#extra.match(path, isDirectory);
    if (extra || !this.#general) return extra && { ...extra, source: '' };
    const nested = ancestorsOf(path)
      .reverse()
      .map((directory) => [`${directory}/.gitignore`, path.slice(directory.length + 1)]);
    for (const [source, rest] of [...nested, ...['.gitignore', ...this.#general].map((name) => [name, path])]) {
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
      const text = readIfFile(this.#repo.fs, source[0] === '/' ? source : this.#repo.absolute(source));
      this.#files.set(source, text ? new IgnoreRules(text) : undefined);
    }
    return this.#files.get(source);
  }
}
