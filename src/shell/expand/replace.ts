// `${text/pattern/replacement}`
import { checkStringLength, type Step, type Task } from '../../kernel/index.ts';
import { nextCharacter } from '../../text/characters.ts';
import type { Glob } from '../../text/glob/index.ts';
import type { ShellState } from '../state/shell.ts';

/** How much text is searched between chances to pause. */
const STRETCH = 16_384;

/** What takes the place of a match. */
type Fill = (match: string) => string;

/** One stretch with its matches replaced, and where the next begins. */
interface Replaced {
  readonly text: string;
  readonly next: number;
}

export const protectReplacement = (text: string): string => text.replace(/[\\&]/g, '\\$&');

/** `&` stands for the match unless a backslash protects it. */
export function compileFill(sh: ShellState, replacement: string): Fill {
  if (!replacement.includes('&') && !replacement.includes('\\')) return () => replacement;
  const between = [''];
  for (const [piece, escaped] of replacement.matchAll(/\\([\\&])|[^\\&]+|./gs)) {
    if (piece === '&' && sh.options.patsub_replacement) between.push('');
    else between[between.length - 1] += escaped ?? piece;
  }
  return (match) => {
    checkStringLength(sh.proc.limits, (between.length - 1) * match.length);
    let text = between[0];
    for (let i = 1; i < between.length; i++) text += match + between[i];
    return text;
  };
}

/** `scope` is `#`, `%`, `all` or `first`. */
export function replace(sh: ShellState, text: string, glob: Glob, fill: Fill, scope: string): Step<string> {
  if (glob.literal === '' && scope.length > 1) return text;
  if (scope === 'all' && text !== '')
    return text.length <= STRETCH ? replaceStretch(sh, text, 0, glob, fill).text : replaceLong(sh, text, glob, fill);
  let start = 0;
  if (scope === '%') start = glob.suffixStart(text, true);
  else if (scope !== '#' && text !== '') start = findMatch(text, 0, glob);
  if (start < 0) return text;
  const end = scope === '%' ? text.length : glob.matchEnd(text, start, true);
  return end < 0 ? text : text.slice(0, start) + fill(text.slice(start, end)) + text.slice(end);
}

function findMatch(text: string, from: number, glob: Glob): number {
  let start = glob.nextCandidate(text, from);
  while (start >= 0 && start < text.length && glob.matchEnd(text, start, false) < 0)
    start = glob.nextCandidate(text, nextCharacter(text, start));
  return start < text.length ? start : -1;
}

function* replaceLong(sh: ShellState, text: string, glob: Glob, fill: Fill): Task<string> {
  let result = '';
  for (let from = 0; from < text.length; ) {
    const replaced = replaceStretch(sh, text, from, glob, fill);
    checkStringLength(sh.proc.limits, result.length + replaced.text.length);
    result += replaced.text;
    from = replaced.next;
    if (sh.proc.due(32)) yield;
  }
  return result;
}

function replaceStretch(sh: ShellState, text: string, from: number, glob: Glob, fill: Fill): Replaced {
  const stop = Math.min(from + STRETCH, text.length);
  if (glob.literal !== undefined) return replaceLiteral(sh, text, from, stop, glob.literal, fill(glob.literal));
  const pieces: string[] = [];
  let length = 0;
  let copiedTo = from;
  let at = from;
  while (at < stop) {
    const start = glob.nextCandidate(text, at);
    if (start < 0 || start >= text.length) {
      at = text.length;
      break;
    }
    const end = glob.matchEnd(text, start, true);
    if (end >= 0) {
      const filled = fill(text.slice(start, end));
      length += filled.length;
      checkStringLength(sh.proc.limits, length);
      pieces.push(text.slice(copiedTo, start), filled);
      copiedTo = end;
    }
    at = end > start ? end : nextCharacter(text, start);
  }
  pieces.push(text.slice(copiedTo, at));
  return { text: pieces.join(''), next: at };
}

function replaceLiteral(
  sh: ShellState,
  text: string,
  from: number,
  stop: number,
  literal: string,
  filled: string,
): Replaced {
  const end = Math.min(stop + literal.length - 1, text.length);
  const pieces = text.slice(from, end).split(literal);
  const afterMatches = end - pieces[pieces.length - 1].length;
  const next = Math.max(afterMatches, stop);
  pieces[pieces.length - 1] = text.slice(afterMatches, next);
  checkStringLength(sh.proc.limits, (pieces.length - 1) * filled.length);
  return { text: pieces.join(filled), next };
}
