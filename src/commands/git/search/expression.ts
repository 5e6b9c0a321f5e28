// The patterns of `git grep`, joined by --and, --or, --not and parentheses.
import type { Match, Regex } from '../../../text/regex/index.ts';
import { fatal } from '../errors.ts';

export interface GrepPattern {
  readonly regex: Regex;
  /** It means the same within many lines as on one alone, so a search can leap over lines. */
  readonly leaps: boolean;
}

export type GrepToken = GrepPattern | 'and' | 'or' | 'not' | '(' | ')';

export interface GrepExpression {
  test(line: string): boolean;
  /** The patterns whose matches show. */
  readonly shown: readonly Regex[];
  /** Set where the expression is just one pattern. */
  readonly single?: GrepPattern;
}

/** The parts that `--or` joins at the top. */
export function parseAlternatives(all: readonly GrepToken[]): GrepExpression[] {
  const tokens = [...all];
  const takes = (token: GrepToken): boolean => tokens[0] === token && tokens.shift() !== undefined;
  const anyOf = (parts: GrepExpression[]): GrepExpression => ({
    test: (line) => parts.some((part) => part.test(line)),
    shown: parts.flatMap(({ shown }) => shown),
  });
  function single(): GrepExpression {
    if (takes('not')) {
      const { test } = single();
      return { test: (line) => !test(line), shown: [] };
    }
    const token = tokens.shift();
    if (typeof token === 'object')
      return { test: (line) => token.regex.test(line), shown: [token.regex], single: token };
    if (token !== '(') throw fatal('incomplete pattern expression');
    const inner = anyOf(alternatives());
    if (!takes(')')) throw fatal('unmatched parenthesis');
    return inner;
  }
  function both(): GrepExpression {
    const parts = [single()];
    while (takes('and')) parts.push(single());
    return parts.length === 1 ? parts[0] : { ...anyOf(parts), test: (line) => parts.every((part) => part.test(line)) };
  }
  function alternatives(): GrepExpression[] {
    const parts = [both()];
    while (takes('or') || (tokens.length > 0 && tokens[0] !== ')')) parts.push(both());
    return parts;
  }
  const parts = alternatives();
  if (tokens.length > 0) throw fatal('incomplete pattern expression');
  return parts;
}

/** Where the patterns match in a line, from left to right. */
export function matchesIn(line: string, patterns: readonly Regex[]): Match[] {
  const all: Match[] = [];
  for (const regex of patterns)
    for (let match = regex.exec(line); match; match = regex.next(line, match))
      if (match.end > match.start) all.push(match);
  let end = 0;
  return all
    .sort((a, b) => a.start - b.start || b.end - a.end)
    .filter((match) => {
      if (match.start < end) return false;
      end = match.end;
      return true;
    });
}
