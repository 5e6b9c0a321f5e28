// The tree that every dialect is parsed into.
import { CHARACTER_CLASSES } from '../characters.ts';

export type RegexDialect = 'basic' | 'extended' | 'emacs' | 'awk' | 'perl' | 'rust' | 'fixed';

export interface RegexOptions {
  readonly dialect: RegexDialect;
  readonly ignoreCase?: boolean;
  /** `^` and `$` match at newlines too, and `.` and `[^x]` match no newline. */
  readonly multiline?: boolean;
  /** A match must be the whole text (or line, with `multiline`), or have no word character on either side. */
  readonly whole?: 'line' | 'word';
  /** Any match will do, not only the longest. This keeps more patterns on the native engine. */
  readonly testOnly?: boolean;
  /** The C locale: each byte is a character. Pass texts through `splitIntoBytes`. */
  readonly bytes?: boolean;
  /** Reads `\n`, `\t`, `\x41` and the like as characters, as sed does. */
  readonly escapes?: boolean;
  /** Accepts a misplaced `*`, `{` or `)`, as grep does. */
  readonly lenient?: boolean;
}

export class RegexSyntaxError extends Error {
  /** The part of the pattern that is at fault. */
  readonly span: readonly [start: number, end: number];

  constructor(message: string, span: readonly [number, number] = [0, 0]) {
    super(message);
    this.span = span;
  }
}

export type Assertion =
  | 'textStart'
  | 'textEnd'
  | 'lineStart'
  | 'lineEnd'
  | 'boundary'
  | 'notBoundary'
  | 'wordStart'
  | 'wordEnd'
  | 'notAfterWord'
  | 'notBeforeWord';

/** `members` is the inside of a RegExp bracket with the `u` flag. */
export type SetNode = { readonly kind: 'set'; readonly members: string; readonly negated: boolean };
export type CharNode = { readonly kind: 'char'; readonly code: number };
type RepeatNode = {
  readonly kind: 'repeat';
  readonly body: RegexNode;
  readonly min: number;
  readonly max: number;
  readonly lazy?: boolean;
};

export type RegexNode =
  | CharNode
  | SetNode
  | RepeatNode
  | { readonly kind: 'sequence' | 'choice'; readonly items: readonly RegexNode[] }
  | { readonly kind: 'group'; readonly index: number; readonly body: RegexNode }
  | { readonly kind: 'assert'; readonly test: Assertion }
  | { readonly kind: 'backReference'; readonly index: number }
  | { readonly kind: 'look'; readonly opener: string; readonly body: RegexNode }
  | { readonly kind: 'atomic'; readonly body: RegexNode }
  /** Perl's `\K`: the match counts as starting here. */
  | { readonly kind: 'keep' };

export interface Pattern {
  readonly root: RegexNode;
  readonly groupCount: number;
  readonly groupNames: ReadonlyMap<string, number>;
  /** Left for the engine to do. */
  readonly ignoreCase: boolean;
  /** The members of the set that word boundaries go by. */
  readonly word: string;
}

export const WORD = CHARACTER_CLASSES.get('word') as string;
export const ASCII_WORD = '0-9A-Za-z_';

export const charNode = (code: number): CharNode => ({ kind: 'char', code });
export const setNode = (members: string, negated = false): SetNode => ({ kind: 'set', members, negated });
export const assertNode = (test: Assertion): RegexNode => ({ kind: 'assert', test });
export const sequenceOf = (items: RegexNode[]): RegexNode =>
  items.length === 1 ? items[0] : { kind: 'sequence', items };
export const choiceOf = (items: RegexNode[]): RegexNode => (items.length === 1 ? items[0] : { kind: 'choice', items });

export function spellCode(code: number): string {
  const isPlain = (code >= 48 && code <= 57) || ((code | 32) >= 97 && (code | 32) <= 122);
  return isPlain ? String.fromCharCode(code) : `\\u{${code.toString(16)}}`;
}

export const spellRange = (low: number, high: number): string =>
  low === high ? spellCode(low) : `${spellCode(low)}-${spellCode(high)}`;

export const childrenOf = (node: RegexNode): readonly RegexNode[] =>
  'items' in node ? node.items : 'body' in node ? [node.body] : [];

export const contains = (node: RegexNode, test: (node: RegexNode) => boolean): boolean =>
  test(node) || childrenOf(node).some((child) => contains(child, test));

/** Whether only a backtracking engine can match it. */
export const needsBacktracking = (root: RegexNode): boolean =>
  contains(root, ({ kind }) => kind === 'backReference' || kind === 'look' || kind === 'atomic');

/** Whether a match of it may pass by some of its children. */
export const isOptional = (node: RegexNode): boolean =>
  node.kind === 'choice' || (node.kind === 'repeat' && node.min === 0);

export function mayBeEmpty(node: RegexNode): boolean {
  if (node.kind === 'char' || node.kind === 'set') return false;
  if (node.kind === 'choice') return node.items.some(mayBeEmpty);
  return node.kind === 'look' || isOptional(node) || childrenOf(node).every(mayBeEmpty);
}

/**
 * Whether it is a repeat of which a turn may pass by such a group. JavaScript empties the groups at each turn, where
 * POSIX and Perl keep what an earlier one caught.
 */
export const forgets = (node: RegexNode, isWanted: (group: RegexNode) => boolean): boolean =>
  node.kind === 'repeat' && node.max > 1 && contains(node.body, (part) => isOptional(part) && contains(part, isWanted));
