import { joinPath, withoutTrailingSlashes } from '../../../fs/paths.ts';
import { insist, type Process, type Task } from '../../../kernel/index.ts';
import { escapeGlob } from '../../../text/glob/index.ts';
import { readNameList } from '../../shared/name-lists.ts';
import type { GivenTarOptions } from './options.ts';
import { MemberPatterns } from './patterns.ts';

const VERSION_CONTROL =
  '.git .gitignore .gitattributes .gitmodules .svn .hg .hgignore .hgtags .bzr .bzrignore .bzrtags CVS .cvsignore RCS SCCS _darcs';
const BACKUPS = '.#* *~ #*#';

type Matcher = (name: string) => boolean;

export interface TarOperand {
  readonly name: string;
  readonly directory: string;
  readonly recursive: boolean;

  readonly excludes: Matcher;
}

export interface MemberSelection {
  readonly operands: TarOperand[];
  /** The operands as patterns, in the same order. */
  readonly wanted: MemberPatterns;
  /** The directory that is in force after the last option. */
  readonly directory: string;
  readonly excludes: Matcher;
  /** The positional options that have no effect, because no operand follows them. */
  readonly trailing: string[];
}

export function* readSelection(proc: Process, names: string[], given: GivenTarOptions): Task<MemberSelection> {
  const operands: TarOperand[] = [];
  const wanted = new MemberPatterns();
  const exclusions = new MemberPatterns();
  const style: { wildcards?: boolean; anchored?: boolean; ignoreCase?: boolean } = {};
  let trailing: string[] = [];
  let directory = '.';
  let recursive = true;
  let delimiter = '\n';

  const excludesSoFar = (): Matcher => {
    const count = exclusions.size;
    return (name) => exclusions.matching(name).some((index) => index < count);
  };

  function add(name: string): void {
    const { wildcards = false, anchored = true, ignoreCase } = style;
    const bare = withoutTrailingSlashes(name);
    wanted.add(wildcards ? bare : escapeGlob(bare), { anchored, recursive, ignoreCase });
    operands.push({ name, directory, recursive, excludes: excludesSoFar() });
    trailing = [];
  }

  function exclude(patterns: string[], option: string, wildcards = style.wildcards ?? true): void {
    const { anchored = false, ignoreCase } = style;
    for (const pattern of patterns)
      exclusions.add(wildcards ? pattern : escapeGlob(pattern), { anchored, recursive, ignoreCase });
    trailing.push(option);
  }

  function* readList(path: string, end: string): Task<string[]> {
    return (yield* insist(`${path}: Cannot open`, readNameList(proc, path, end))).filter(Boolean);
  }

  let taken = 0;
  for (const { key, value, position } of given) {
    while (taken < position) add(names[taken++]);
    if (key === 'addFile') add(value);
    else if (key === 'filesFrom') for (const name of yield* readList(value, delimiter)) add(name);
    else if (key === 'exclude') exclude([value], `--exclude ‘${value}’`);
    else if (key === 'excludeFrom') exclude(yield* readList(value, '\n'), `--exclude-from ‘${value}’`);
    else if (key === 'excludeVcs') exclude(VERSION_CONTROL.split(' '), '--exclude-vcs');
    else if (key === 'excludeBackups') exclude(BACKUPS.split(' '), '--exclude-backups', true);
    else if (key === 'null' || key === 'noNull') delimiter = key === 'null' ? '\0' : '\n';
    else if (key === 'recursion' || key === 'noRecursion') recursive = key === 'recursion';
    else if (key === 'wildcards' || key === 'noWildcards') style.wildcards = key === 'wildcards';
    else if (key === 'anchored' || key === 'noAnchored') style.anchored = key === 'anchored';
    else if (key === 'ignoreCase' || key === 'noIgnoreCase') style.ignoreCase = key === 'ignoreCase';
    else if (key === 'directory') {
      directory = value.startsWith('/') || directory === '.' ? value : joinPath(directory, value);
      trailing.push(`-C ‘${value}’`);
    }
  }
  for (const name of names.slice(taken)) add(name);
  return { operands, wanted, directory, excludes: excludesSoFar(), trailing };
}
