// Most words are only text and ordinary parameters, such as `"$dir"/$name.txt`, and need no more than joining.
import { checkStringLength } from '../../kernel/index.ts';
import { fieldSeparators } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';
import { NAMEREF } from '../state/variables.ts';
import { isName } from '../syntax/names.ts';
import type { WordPart } from '../syntax/tree.ts';
import { mayBeGlob } from './pathnames.ts';
import { separatorsOf } from './separators.ts';
import type { Tilde } from './tildes.ts';

/**
 * Gives a word's text, or nothing where the full expansion is needed. It has no side effects, so the caller can then
 * fall back to that.
 */
export type Plain = (sh: ShellState) => string | undefined;

/** For `$name` and `$1`. */
export function compilePlainValue(name: string): Plain | undefined {
  if (/^[1-9]$/.test(name)) {
    const index = Number(name) - 1;
    return (sh) => sh.args.at(index);
  }
  if (!isName(name)) return undefined;
  return (sh) => {
    const variable = sh.variables.get(name);
    if (variable === undefined || variable.flags & NAMEREF) return undefined;
    const { value } = variable;
    return typeof value === 'string' ? value : typeof value === 'number' ? String(value) : undefined;
  };
}

const ifLeftWhole =
  (read: Plain): Plain =>
  (sh) => {
    const text = read(sh);
    return text && separatorsOf(fieldSeparators(sh)).leavesWhole(text) ? text : undefined;
  };

function compilePart(part: WordPart | Tilde, splits: boolean): Plain | undefined {
  if (part.type === 'double') return compilePlain(part.parts, false);
  if (part.type === 'text') {
    const { text } = part;
    return splits && !part.quoted && mayBeGlob(text) ? undefined : () => text;
  }
  if (part.type !== 'parameter' || part.operation || part.indirect || part.subscript !== undefined) return undefined;
  const read = compilePlainValue(part.name);
  return read && splits ? ifLeftWhole(read) : read;
}

/** With `splits`, the word is an argument, and its text counts only if splitting and globbing would not change it. */
export function compilePlain(parts: readonly (WordPart | Tilde)[], splits: boolean): Plain | undefined {
  const pieces = parts.map((part) => compilePart(part, splits));
  if (!pieces.every((piece) => piece !== undefined)) return undefined;
  if (pieces.length === 1) return pieces[0];
  return (sh) => {
    let text = '';
    for (let i = 0; i < pieces.length; i++) {
      const piece = pieces[i](sh);
      if (piece === undefined) return undefined;
      checkStringLength(sh.proc.limits, text.length + piece.length);
      text += piece;
    }
    return text;
  };
}
