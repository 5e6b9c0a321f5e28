import { ancestorsOf, isWithin, relativePath, resolvePath, upwardsFrom } from '../../../fs/paths.ts';
import { IgnoreRules } from '../../../text/gitignore.ts';
import { compileGlob } from '../../../text/glob/index.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { parseFlag } from '../store/config-file.ts';
import { GITLINK } from '../store/trees.ts';
import { attributeOf } from './attributes.ts';
import { nodeAt } from './files.ts';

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
  if (!magic.includes('literal') && !magic.includes('glob'))
    magic.push(...(isSet('GLOB') ? ['glob'] : isSet('NOGLOB') ? ['literal'] : []));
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
  const matchesName = (other: string): boolean =>
    path === '' ||
    (other === path && !wantsDirectory) ||
    other.startsWith(`${path}/`) ||
    (rules
      ? !!rules.match(other, false)
      : glob && (glob.matches(other) || (ignoreCase && ancestorsOf(other).some((above) => glob.matches(above)))));
  return {
    typed,
    path,
    stem: ignoreCase ? '' : isWild ? path.split(/[*?[\\]/, 1)[0] : path,
    excludes: magic.includes('exclude'),
    matches: (other) => matchesName(other) && hasAttributes(other),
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
