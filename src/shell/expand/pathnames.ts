import { asSystemError, type SystemError } from '../../fs/errors.ts';
import { type Inode, permits, READ } from '../../fs/inode.ts';
import { LimitError } from '../../kernel/index.ts';
import { sortTexts } from '../../text/characters.ts';
import { compileGlob } from '../../text/glob/index.ts';
import { ShellError } from '../state/errors.ts';
import { getText } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';
import { matchesGlob } from './locale.ts';

export const WILDCARDS = '*?[(';
const WILDCARD = new RegExp(`[${WILDCARDS}]`);

/** A quick test that rules out most words. */
export const mayBeGlob = (text: string): boolean => WILDCARD.test(text);

/** The paths that a pattern stands for, or nothing where the word stays as it is. */
export function expandPathnames(sh: ShellState, pattern: string, word: string): string[] | undefined {
  const { extglob: extended, failglob, nullglob } = sh.options;
  const segments = pattern.split('/');
  if (segments.every((segment) => compileGlob(segment, { extended }).literal !== undefined)) return undefined;
  const ignored = splitIgnored(getText(sh, 'GLOBIGNORE') ?? '');
  const walker = new Walker(sh, sh.options.dotglob || ignored.length > 0);
  const paths = walker.walk(segments).filter((path) => !ignored.some((one) => isIgnored(sh, one, path)));
  if (walker.unknown) sh.report(`${word}: matches may be missing: ${walker.unknown.message}`);
  if (paths.length > 0) return sortTexts(paths);
  if (failglob) throw new ShellError(`no match: ${word}`);
  return nullglob ? [] : undefined;
}

const splitIgnored = (patterns: string): string[] => patterns.match(/(?:\[(?:\[:\w+:\]|[^\]])*\]|\\.|[^:])+/g) ?? [];

function isIgnored(sh: ShellState, pattern: string, path: string): boolean {
  const options = { extended: sh.options.extglob, ignoreCase: sh.options.nocaseglob };
  const names = path.split('/');
  const segments = pattern.split('/');
  // As in bash, a final star also takes in what lies below.
  const fits = segments.length === names.length || (segments.length < names.length && pattern.endsWith('*'));
  return (
    /(^|\/)\.\.?$/.test(path) ||
    (fits && segments.every((segment, i) => compileGlob(segment, options).matches(names[i])))
  );
}

class Walker {
  /** Why some place could not be looked at, though it may hold matches. */
  unknown: SystemError | undefined;
  readonly #sh: ShellState;
  readonly #showsHidden: boolean;

  constructor(sh: ShellState, showsHidden: boolean) {
    this.#sh = sh;
    this.#showsHidden = showsHidden;
  }

  walk(segments: readonly string[]): string[] {
    const { options } = this.#sh;
    let paths = [''];
    segments.forEach((segment, index) => {
      const isLast = index === segments.length - 1;
      const found: string[] = [];
      const { literal } = compileGlob(segment, { extended: options.extglob });
      if (segment === '**' && options.globstar) {
        if (segments[index + 1] === '**') return;
        const onlyDirectories = segments[index + 1] === '';
        for (const prefix of paths) {
          if (prefix ? this.#find(prefix) : !isLast) found.push(prefix);
          this.#descend(prefix, found, isLast ? 'all' : onlyDirectories ? 'directories' : 'real directories');
        }
      } else if (literal === undefined)
        for (const prefix of paths) this.#match(prefix, segment, isLast ? '' : '/', found);
      else {
        for (const prefix of paths) {
          if (!isLast) found.push(`${prefix}${literal}/`);
          else if (this.#find(prefix + literal, false)) found.push(prefix + literal);
        }
      }
      paths = found;
    });
    return paths;
  }

  #match(prefix: string, segment: string, suffix: string, found: string[]): void {
    const { extglob: extended, nocaseglob: ignoreCase, globskipdots } = this.#sh.options;
    const namesDot = /^\\?\./.test(segment) || (extended && /^[?*+@]\((?:.*\|)?\\?\./.test(segment));
    const names = this.#names(prefix);
    for (const name of namesDot && !globskipdots ? ['.', '..', ...names] : names) {
      if (
        (name[0] !== '.' || namesDot || this.#showsHidden) &&
        matchesGlob(this.#sh, name, segment, { extended, ignoreCase })
      )
        this.#keep(found, prefix + name + suffix);
    }
  }

  #descend(prefix: string, found: string[], wanted: 'all' | 'directories' | 'real directories'): void {
    for (const name of this.#names(prefix)) {
      if (name[0] === '.' && !this.#showsHidden) continue;
      const path = prefix + name;
      const isReal = this.#find(path, false)?.type === 'directory';
      if (wanted === 'all') this.#keep(found, path);
      else if (isReal || (wanted === 'directories' && this.#find(`${path}/`))) this.#keep(found, `${path}/`);
      if (isReal) this.#descend(`${path}/`, found, wanted);
    }
  }

  #names(prefix: string): readonly string[] {
    const inode = this.#find(prefix || '.');
    if (inode?.type !== 'directory' || !permits(inode, READ)) return [];
    if (inode.fault?.code === 'EIO') this.unknown = inode.fault;
    return inode.fault ? [] : inode.names();
  }

  #find(path: string, follow = true): Inode | undefined {
    try {
      return this.#sh.proc.fs.find(path, follow);
    } catch (error) {
      this.unknown = asSystemError(error);
      return undefined;
    }
  }

  #keep(found: string[], path: string): void {
    const { limits } = this.#sh.proc;
    if (found.push(path) > limits.words) throw new LimitError(limits, 'words');
  }
}
