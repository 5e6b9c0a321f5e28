import { ancestorsOf, isWithin, relativePath, resolvePath, upwardsFrom } from '../../../fs/paths.ts';
import { IgnoreRules } from '../../../text/gitignore.ts';
import { compileGlob } from '../../../text/glob/index.ts';
import { addToGroup } from '../../../text/groups.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { parseFlag } from '../store/config-file.ts';
import { directoriesOf, GITLINK, type PathFilter } from '../store/entries.ts';
import { attributeOf } from './attributes.ts';
import { nodeAt } from './files.ts';

interface Pattern {
  readonly typed: string;
  /** The pattern as a path from the top of the work tree, without a slash at its end. */
  readonly path: string;
  /** Every path that the pattern matches starts with this. */
  readonly stem: string;
  /** It can match only `path` itself and what lies below that. */
  readonly isLiteral: boolean;
  /** It names the top of the work tree, with no further condition. */
  readonly matchesAll: boolean;
  readonly excludes: boolean;
  matches(path: string): boolean;
}

/** A path as the user typed it, counted from the top of the work tree instead. */
export function pathFromTop(repo: Repository, typed: string, prefix = repo.prefix): string {
  let absolute = resolvePath(repo.absolute(prefix), typed);
  // An absolute path may reach the work tree through a link.
  const alias =
    typed[0] === '/' &&
    !isWithin(repo.root, absolute) &&
    upwardsFrom(absolute).findLast((above) => repo.fs.find(above) === repo.fs.find(repo.root));
  if (alias) absolute = repo.root + absolute.slice(alias.length);
  if (!isWithin(repo.root, absolute)) throw fatal(`${typed}: '${typed}' is outside repository at '${repo.root}'`);
  return absolute === repo.root ? '' : relativePath(repo.root, absolute);
}

function parsePattern(repo: Repository, typed: string): Pattern {
  if (typed === '')
    throw fatal('empty string is not a valid pathspec. please use . instead if you meant to match all paths');
  const isSet = (kind: string): boolean => parseFlag(kind, repo.proc.env.get(`GIT_${kind}_PATHSPECS`) ?? '');
  const [, words, signs = '', rest] =
    /^(?::\(([^)]*)\)|:([/!^]*):?)?(.*)/s.exec(isSet('LITERAL') ? `:(literal)${typed}` : typed) ?? [];
  const magic =
    words?.split(',').filter(Boolean) ?? [...signs].map((sign): string => (sign === '/' ? 'top' : 'exclude'));
  if (isSet('ICASE')) magic.push('icase');
  const hasSyntax = magic.includes('literal') || magic.includes('glob');
  if (!hasSyntax && isSet('GLOB')) magic.push('glob');
  else if (!hasSyntax && isSet('NOGLOB')) magic.push('literal');
  if (magic.includes('literal') && magic.includes('glob'))
    throw fatal(`${typed}: 'literal' and 'glob' are incompatible`);
  const wanted = magic.flatMap((word) => /^attr:(.+)/.exec(word)?.[1].split(' ') ?? []);
  const hasAttributes = (other: string): boolean =>
    wanted.every((word) => {
      const [name, text] = word.replace(/^[-!]/, '').split('=');
      return attributeOf(repo, other, name) === (word[0] === '!' ? undefined : word[0] !== '-' && (text ?? true));
    });
  const unknown = magic.find((word) => !/^(top|exclude|icase|literal|glob|attr:.+)$/.test(word));
  if (unknown) throw fatal(`Invalid pathspec magic '${unknown}' in '${typed}'`);
  const ignoreCase = magic.includes('icase');
  const path = pathFromTop(repo, rest, magic.includes('top') ? '' : repo.prefix);
  const isWild = ignoreCase || (!magic.includes('literal') && /[*?[\\]/.test(rest));
  const rules = magic.includes('glob') && new IgnoreRules(`/${path}`, { ignoreCase });
  const glob = isWild && compileGlob(rest.endsWith('/') ? `${path}/*` : path, { ignoreCase });
  const wantsDirectory =
    rest.endsWith('/') &&
    nodeAt(repo, path)?.type !== 'directory' &&
    repo.exists &&
    repo.index.entries.get(path)?.mode !== GITLINK;
  const prefix = `${path}/`;
  const beforeWildcards = isWild ? path.split(/[*?[\\]/, 1)[0] : path;
  const matchesName = (other: string): boolean =>
    path === '' ||
    (other === path && !wantsDirectory) ||
    other.startsWith(prefix) ||
    (rules
      ? !!rules.match(other, false)
      : glob && (glob.matches(other) || (ignoreCase && ancestorsOf(other).some((above) => glob.matches(above)))));
  return {
    typed,
    path,
    stem: ignoreCase ? '' : beforeWildcards,
    isLiteral: !isWild && !rules && path !== '',
    matchesAll: path === '' && wanted.length === 0 && !magic.includes('exclude'),
    excludes: magic.includes('exclude'),
    matches: wanted.length > 0 ? (other) => matchesName(other) && hasAttributes(other) : matchesName,
  };
}

/** With more literal patterns than this, looking a path up among them is faster than trying each. */
const FEW_PATTERNS = 8;

/** The paths that a command is limited to. Without patterns, it matches all. */
export class Pathspec {
  readonly included: readonly Pattern[];
  readonly matches: PathFilter;
  readonly #excluded: readonly Pattern[];
  /** The included patterns are split in two: those that are looked up by their path, and those that are each tried. */
  readonly #byPath = new Map<string, Pattern[]>();
  readonly #tried: Pattern[] = [];
  /** The directories above the patterns in `#byPath`. */
  readonly #above: ReadonlySet<string>;

  constructor(repo: Repository, typed: readonly string[] = []) {
    const patterns = typed.map((text) => parsePattern(repo, text));
    this.included = patterns.filter(({ excludes }) => !excludes);
    this.#excluded = patterns.filter(({ excludes }) => excludes);
    for (const pattern of this.included) {
      if (!pattern.isLiteral || this.included.length <= FEW_PATTERNS) this.#tried.push(pattern);
      else addToGroup(this.#byPath, pattern.path, pattern);
    }
    this.#above = directoriesOf(this.#byPath.keys());
    const matches = (path: string): boolean =>
      (this.included.length === 0 || this.#candidatesFor(path).some((one) => one.matches(path))) &&
      !this.#excluded.some((one) => one.matches(path));
    this.matches = patterns.every(({ matchesAll }) => matchesAll)
      ? () => true
      : Object.assign(matches, { reaches: this.reaches.bind(this) });
  }

  /** For commands that by default keep to the working directory. */
  static orHere(repo: Repository, typed: readonly string[]): Pathspec {
    const spec = new Pathspec(repo, typed);
    return spec.included.length > 0 ? spec : new Pathspec(repo, ['.', ...typed]);
  }

  get isEmpty(): boolean {
    return this.included.length + this.#excluded.length === 0;
  }

  /** Whether anything in a directory might match. */
  reaches(directory: string): boolean {
    return (
      this.included.length === 0 ||
      this.#above.has(directory) ||
      this.#candidatesFor(directory).some(({ stem }) => directory.startsWith(stem) || stem.startsWith(`${directory}/`))
    );
  }

  /** The included patterns that match none of the paths. */
  unmatchedPatterns(paths: readonly string[]): Pattern[] {
    const left = new Set(this.included);
    for (const path of paths) {
      if (left.size === 0) break;
      for (const pattern of this.#candidatesFor(path))
        if (left.has(pattern) && pattern.matches(path)) left.delete(pattern);
    }
    return [...left];
  }

  /** The first pattern that matches none of the paths, as it was typed. */
  unmatched(paths: readonly string[]): string | undefined {
    return this.unmatchedPatterns(paths)[0]?.typed;
  }

  /** The included patterns that might match a path. */
  #candidatesFor(path: string): readonly Pattern[] {
    if (this.#byPath.size === 0) return this.#tried;
    const candidates = [...this.#tried];
    for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1))
      candidates.push(...(this.#byPath.get(path.slice(0, end)) ?? []));
    return candidates;
  }
}
