import { CHARACTER_CLASSES, nextCharacter } from '../characters.ts';

export type GlobNode =
  | { kind: 'text'; text: string }
  /** One character: `?`, a bracket, or a letter in either case. */
  | { kind: 'one'; set: RegExp }
  | { kind: 'star' }
  | { kind: 'group'; operator: string; branches: GlobNode[][] };

export interface GlobOptions {
  /** Understand `?(…)`, `*(…)`, `+(…)`, `@(…)` and `!(…)`. */
  extended?: boolean;
  ignoreCase?: boolean;
}

const ANY = /./suy;
const MAX_GROUP_DEPTH = 200;

const escapePoint = (char: string): string => `\\u{${char.codePointAt(0)?.toString(16)}}`;

export function parseGlob(pattern: string, options: GlobOptions, depth = 0): GlobNode[] {
  const nodes: GlobNode[] = [];
  const flags = options.ignoreCase ? 'iuy' : 'uy';
  for (let at = 0; at < pattern.length; ) {
    const char = pattern[at];
    const last = nodes.at(-1);
    const opensGroup = options.extended && pattern[at + 1] === '(' && '?*+@!'.includes(char) && depth < MAX_GROUP_DEPTH;
    const group = opensGroup ? splitGroup(pattern, at + 2) : undefined;
    const bracket = char === '[' ? parseBracket(pattern, at) : undefined;
    if (group) {
      const branches = group.branches.map((branch) => parseGlob(branch, options, depth + 1));
      nodes.push({ kind: 'group', operator: char, branches });
      at = group.end;
    } else if (bracket) {
      nodes.push({ kind: 'one', set: new RegExp(bracket.source, flags) });
      at = bracket.end;
    } else if (char === '*' || char === '?') {
      if (char === '?') nodes.push({ kind: 'one', set: ANY });
      else if (last?.kind !== 'star') nodes.push({ kind: 'star' });
      at++;
    } else {
      if (char === '\\' && at + 1 < pattern.length) at++;
      const text = pattern.slice(at, nextCharacter(pattern, at));
      at += text.length;
      if (options.ignoreCase && text.toLowerCase() !== text.toUpperCase()) {
        nodes.push({ kind: 'one', set: new RegExp(escapePoint(text), flags) });
      } else if (last?.kind === 'text') last.text += text;
      else nodes.push({ kind: 'text', text });
    }
  }
  return nodes;
}

function splitGroup(pattern: string, start: number): { branches: string[]; end: number } | undefined {
  const branches: string[] = [];
  let branchStart = start;
  let depth = 0;
  for (let at = start; at < pattern.length; at++) {
    const char = pattern[at];
    if (char === '\\') at++;
    else if (char === '[') at = (parseBracket(pattern, at)?.end ?? at + 1) - 1;
    else if (char === '(') depth++;
    else if (char === ')' && depth > 0) depth--;
    else if (char === ')' || (char === '|' && depth === 0)) {
      branches.push(pattern.slice(branchStart, at));
      if (char === ')') return { branches, end: at + 1 };
      branchStart = at + 1;
    }
  }
  return undefined;
}

/** Translates the bracket at `start` into RegExp source; an unclosed one is no bracket. */
function parseBracket(pattern: string, start: number): { source: string; end: number } | undefined {
  let at = start + 1;
  const negated = pattern[at] === '!' || pattern[at] === '^';
  if (negated) at++;
  const first = at;
  const take = (): string => {
    const symbol = pattern[at] === '[' && /^\[([.=])(.)\1\]/su.exec(pattern.slice(at, at + 6));
    if (symbol) {
      at += symbol[0].length;
      return symbol[2];
    }
    if (pattern[at] === '\\' && at + 1 < pattern.length) at++;
    const char = pattern.slice(at, nextCharacter(pattern, at));
    at += char.length;
    return char;
  };
  let members = '';
  while (at < pattern.length) {
    if (pattern[at] === ']' && at > first) return { source: `[${negated ? '^' : ''}${members}]`, end: at + 1 };
    const named = pattern[at] === '[' && /^\[:([a-z]*):\]/.exec(pattern.slice(at, at + 16));
    if (named) {
      members += CHARACTER_CLASSES.get(named[1]) ?? '';
      at += named[0].length;
      continue;
    }
    const low = take();
    if (pattern[at] === '-' && at + 1 < pattern.length && pattern[at + 1] !== ']') {
      at++;
      const high = take();
      if ((low.codePointAt(0) ?? 0) <= (high.codePointAt(0) ?? 0))
        members += `${escapePoint(low)}-${escapePoint(high)}`;
    } else members += escapePoint(low);
  }
  return undefined;
}
