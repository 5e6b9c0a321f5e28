import type { Files } from '../../fs/files.ts';
import { READ } from '../../fs/inode.ts';
import { joinPath } from '../../fs/paths.ts';
import { IgnoreRules } from '../../text/gitignore.ts';

/** The .gitignore files that hold in one directory of a walk: its own, then those above it. */
export class IgnoreFiles {
  readonly #prefix: string;
  readonly #rules: IgnoreRules | undefined;
  readonly #above: IgnoreFiles | undefined;

  constructor(fs: Files, directory: string, above: IgnoreFiles | undefined) {
    const path = joinPath(directory, '.gitignore');
    this.#prefix = joinPath(directory, '');
    this.#rules =
      fs.find(path)?.type === 'file' && fs.allows(path, READ) ? new IgnoreRules(fs.readText(path)) : undefined;
    this.#above = above;
  }

  ignores(path: string, isDirectory: boolean): boolean {
    const rule = this.#rules?.match(path.slice(this.#prefix.length), isDirectory);
    return rule ? !rule.negated : (this.#above?.ignores(path, isDirectory) ?? false);
  }
}
