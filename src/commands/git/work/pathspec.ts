import { ancestorsOf, isWithin, relativePath, resolvePath } from '../../../fs/paths.ts';
import { IgnoreRules } from '../../../text/gitignore.ts';
import { compileGlob } from '../../../text/glob/index.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';

interface Pattern {
  readonly typed: string;
  /** From the top, without a slash at its end. */
  readonly path: string;
  /** All that it matches starts with this. */
  readonly stem: string;
  readonly excludes: boolean;
  matches(path: string): boolean;
}

/** A path as the user typed it, counted from the top of the work tree instead. */
export function pathFromTop(repo: Repository, typed: string, prefix = repo.prefix): string {
  const absolute = resolvePath(repo.absolute(prefix), typed);
  if (!isWithin(repo.root, absolute)) throw fatal(`${typed}: '${typed}' is outside repository at '${repo.root}'`);
  return absolute === repo.root ? '' : relativePath(repo.root, absolute);
}

function parsePattern(repo: Repository, typed: string): Pattern {
  if (typed === '')
    throw fatal('empty string is not a valid pathspec. please use . instead if you meant to match all paths');
  const [, words, signs = '', rest] = /^(?::\(([^)]*)\)|:([/!^]*):?)?(.*)/s.exec(typed) ?? [];
  const magic = words?.split(',') ?? [...signs].map((sign) => (sign === '/' ? 'top' : 'exclude'));
  const unknown = magic.find((word) => !/^(top|exclude|icase|literal|glob)$/.test(word));
  if (unknown) throw fatal(`Invalid pathspec magic '${unknown}' in '${typed}'`);
  const ignoreCase = magic.includes('icase');
  const path = pathFromTop(repo, rest, magic.includes('top') ? '' : repo.prefix);
  const isWild = ignoreCase || (!magic.includes('literal') && /[*?[\\]/.test(rest));
  const rules = magic.includes('glob') && new IgnoreRules(`/${path}`, { ignoreCase });
  const glob = isWild && compileGlob(rest.endsWith('/') ? `${path}/*` : path, { ignoreCase });
  const matches = (other: string): boolean =>
    path === '' ||
    other === path ||
    other.startsWith(`${path}/`) ||
    (rules
      ? !!rules.match(other, false)
      : glob && (glob.matches(other) || (ignoreCase && ancestorsOf(other).some((above) => glob.matches(above)))));
  return {
    typed,
    path,
    stem: ignoreCase ? '' : isWild ? path.split(/[*?[\\]/, 1)[0] : path,
    excludes: magic.includes('exclude'),
    matches,
  };
}

/** The paths that a command is limited to. Without patterns, all. */
export class Pathspec {
  readonly included: readonly Pattern[];
  readonly #excluded: readonly Pattern[];

  constructor(repo: Repository, typed: readonly string[] = []) {
    const patterns = typed.map((text) => parsePattern(repo, text));
    this.included = patterns.filter(({ excludes }) => !excludes);
    this.#excluded = patterns.filter(({ excludes }) => excludes);
  }

  /** For commands that by default keep to the working directory. */
  static orHere(repo: Repository, typed: readonly string[]): Pathspec {
    const spec = new Pathspec(repo, typed);
    return spec.included.length > 0 ? spec : new Pathspec(repo, ['.', ...typed]);
  }

  get isEmpty(): boolean {
    return this.included.length + this.#excluded.length === 0;
  }

  readonly matches = (path: string): boolean =>
    (this.included.length === 0 || this.included.some((one) => one.matches(path))) &&
    !this.#excluded.some((one) => one.matches(path));

  /** Whether anything in a directory might match. */
  reaches(directory: string): boolean {
    return (
      this.included.length === 0 ||
      this.included.some(({ stem }) => directory.startsWith(stem) || stem.startsWith(`${directory}/`))
    );
  }

  /** The first pattern that matches none of the paths. */
  unmatched(paths: readonly string[]): string | undefined {
    return this.included.find(({ matches }) => !paths.some(matches))?.typed;
  }
}
