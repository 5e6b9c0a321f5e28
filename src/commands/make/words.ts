// Make's view of text: words, `%` patterns and references.
import type { Files } from '../../fs/files.ts';
import { sortTexts } from '../../text/characters.ts';
import { compileGlob } from '../../text/glob/index.ts';

export const wordsOf = (text: string): string[] => text.match(/[^ \t\n\r\f\v]+/g) ?? [];
export const directoryOf = (name: string): string => name.slice(0, name.lastIndexOf('/') + 1);
export const fileOf = (name: string): string => name.slice(name.lastIndexOf('/') + 1);
export const withoutDotSlash = (name: string): string => name.replace(/^(\.\/+)+(?=[^/])/, '');

/** File names, in which a backslash keeps a space, a colon or a bar. */
export const namesOf = (text: string): string[] =>
  (text.match(/(?:\\[ \t]|[^ \t\n])+/g) ?? []).map((name) => withoutDotSlash(name.replace(/\\([ \t:|])/g, '$1')));

/** The text before and after the first unquoted `%`. Without one there is only the first part. */
function splitPattern(pattern: string): [string, string?] {
  const at = pattern.search(/(?<!\\)%/);
  return at < 0
    ? [pattern.replaceAll('\\%', '%')]
    : [pattern.slice(0, at).replaceAll('\\%', '%'), pattern.slice(at + 1)];
}

export const isPattern = (text: string): boolean => splitPattern(text).length > 1;

/** What `%` stands for, where the word matches. */
export function stemOf(pattern: string, word: string): string | undefined {
  const [before, after] = splitPattern(pattern);
  if (after === undefined) return word === before ? '' : undefined;
  const fits = word.length >= before.length + after.length && word.startsWith(before) && word.endsWith(after);
  return fits ? word.slice(before.length, word.length - after.length) : undefined;
}

export const fillPattern = (pattern: string, stem: string): string => splitPattern(pattern).join(stem);

export function substitute(pattern: string, replacement: string, text: string): string {
  const hasStem = isPattern(pattern);
  const replaced = wordsOf(text).map((word) => {
    const stem = stemOf(pattern, word);
    return stem === undefined ? word : fillPattern(replacement, hasStem ? stem : '%');
  });
  return (replacement === '' ? replaced.filter(Boolean) : replaced).join(' ');
}

/** Where the bracket at `open` closes, or -1. Only brackets of its own kind nest. */
export function closingOf(text: string, open: number): number {
  const closer = text[open] === '(' ? ')' : '}';
  for (let at = open, depth = 0; at < text.length; at++) {
    if (text[at] === text[open]) depth++;
    else if (text[at] === closer && --depth === 0) return at;
  }
  return -1;
}

/** The index of the first of `characters` that is neither inside a `$(…)` nor after a backslash, or -1. */
export function findOutside(text: string, characters: string, from = 0): number {
  for (let at = from; at < text.length; at++) {
    if (text[at] === '\\' && (text[at + 1] === '\\' || characters.includes(text[at + 1]))) at++;
    else if (characters.includes(text[at])) return at;
    else if (text[at] === '$' && '({'.includes(text[++at])) at = Math.max(at, closingOf(text, at));
  }
  return -1;
}

/** The file's time, or nothing where it cannot be reached. */
export function timeOf(fs: Files, path: string): number | undefined {
  return fs.allows(path, 0) ? fs.stat(path).mtimeMs : undefined;
}

/** The existing files that a shell pattern names. */
export function wildcard(fs: Files, pattern: string): string[] {
  let paths = [''];
  for (const [index, segment] of pattern.split('/').entries()) {
    const glob = compileGlob(segment);
    paths = paths.flatMap((path) => {
      const prefix = index > 0 ? `${path}/` : '';
      if (glob.literal !== undefined) return [prefix + glob.literal];
      const names = fs.allows(`${prefix}.`, 4) ? fs.readdir(`${prefix}.`) : [];
      return names
        .filter((name) => (name[0] !== '.' || segment[0] === '.') && glob.matches(name))
        .map((name) => prefix + name);
    });
  }
  return sortTexts(paths.filter((path) => timeOf(fs, path) !== undefined));
}

/** The names in a rule or an `include`. A wildcard that matches nothing stays as it is. */
export const globbedNames = (fs: Files, text: string): string[] =>
  namesOf(text).flatMap((name) => {
    const found = /[*?[]/.test(name) ? wildcard(fs, name) : [];
    return found.length > 0 ? found : [name];
  });
