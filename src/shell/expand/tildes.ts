import { HOME } from '../../fs/locations.ts';
import { getText } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';
import type { WordPart } from '../syntax/tree.ts';

export interface Tilde {
  readonly type: 'tilde';
  readonly user: string;
}

/** Where a tilde counts: at the start, in a value also after each `:`, and in `name=value` after the `=` too. */
export type TildeRule = 'start' | 'value' | 'assignment';

export function markTildes(parts: readonly WordPart[], rule: TildeRule): readonly (WordPart | Tilde)[] {
  if (!parts.some((part) => part.type === 'text' && part.text.includes('~'))) return parts;
  return parts.flatMap((part, index): (WordPart | Tilde)[] => {
    if (part.type !== 'text' || part.quoted || !part.text.includes('~')) return [part];
    const { text } = part;
    const valueStart = index > 0 ? -1 : rule === 'assignment' ? text.indexOf('=') + 1 : 0;
    const marked: (WordPart | Tilde)[] = [];
    let copiedTo = 0;
    for (const { index: at, 0: prefix } of text.matchAll(/~[^/:]*/g)) {
      const counts = at === valueStart || (rule !== 'start' && text[at - 1] === ':');
      if (!counts || (at + prefix.length === text.length && index < parts.length - 1)) continue;
      if (at > copiedTo) marked.push({ ...part, text: text.slice(copiedTo, at) });
      marked.push({ type: 'tilde', user: prefix.slice(1) });
      copiedTo = at + prefix.length;
    }
    return copiedTo < text.length ? [...marked, { ...part, text: text.slice(copiedTo) }] : marked;
  });
}

export function expandTilde(sh: ShellState, user: string): string | undefined {
  if (user === '') return getText(sh, 'HOME') ?? HOME;
  if (user === '+' || user === '-') return getText(sh, user === '+' ? 'PWD' : 'OLDPWD');
  if (user === 'root' || user === 'user') return user === 'root' ? '/root' : HOME;
  if (!/^[-+]?\d+$/.test(user)) return undefined;
  return [sh.directory, ...sh.directoryStack].at(user[0] === '-' ? Number(user) - 1 : Number(user));
}

/** A path with `~` for the home directory. */
export function abbreviateHome(sh: ShellState, path: string): string {
  const home = getText(sh, 'HOME') ?? '';
  return home.length > 1 && (path === home || path.startsWith(`${home}/`)) ? `~${path.slice(home.length)}` : path;
}
