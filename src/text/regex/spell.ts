// Writes a tree in the syntax of an engine.
import {
  type Assertion,
  contains,
  forgets,
  isOptional,
  mayBeEmpty,
  type Pattern,
  type RegexNode,
  RegexSyntaxError,
  type SetNode,
  spellCode,
} from './tree.ts';

export interface Spelling {
  readonly source: string;
  /** The engine's number for each group, which differs where the spelling adds groups of its own. */
  readonly slots: readonly number[];
  /** The empty group that marks `\K`. */
  readonly keepSlot: number | undefined;
}

type Assertions = Readonly<Record<Assertion, string>>;

/** Node 20's engine misses matches where a counted loop holds a positive look-ahead; a doubly negative one works. */
const followedBy = (source: string): string => `(?!(?!${source}))`;

/**
 * The engine skips ahead to a pattern's first character only past a negative look-around. So each assertion that can
 * start a pattern is written as one, which makes a search for `\bword` ten times as fast.
 */
function nativeAssertions(members: string): Assertions {
  const word = `[${members}]`;
  const notBoundary = `(?<=${word})${word}|(?<!${word})(?!${word})`;
  return {
    textStart: '^',
    textEnd: '$',
    // The `m` flag would take a carriage return for a newline.
    lineStart: '(?<!(?<!^|\\n))',
    lineEnd: '(?=\\n|$)',
    boundary: `(?!${notBoundary})`,
    notBoundary: followedBy(notBoundary),
    wordStart: `(?<!${word})${followedBy(word)}`,
    wordEnd: `(?<!(?<!${word}))(?!${word})`,
    notAfterWord: `(?<!${word})`,
    notBeforeWord: `(?!${word})`,
  };
}

const RE2_ASSERTIONS: Assertions = {
  textStart: '\\A',
  textEnd: '\\z',
  lineStart: '(?m:^)',
  lineEnd: '(?m:$)',
  boundary: '\\b',
  notBoundary: '\\B',
  wordStart: '\\b(?<!\\w)',
  wordEnd: '\\b(?<=\\w)',
  notAfterWord: '(?<!\\w)',
  notBeforeWord: '(?:\\b(?<=\\w)|\\B(?<!\\w))',
};

export const spellSet = ({ members, negated }: SetNode): string =>
  members === '' ? `[${negated ? '' : '^'}\\u{0}-\\u{10ffff}]` : `[${negated ? '^' : ''}${members}]`;

function spell({ root }: Pattern, assertions: Assertions): Spelling {
  const slots = [0];
  let slotCount = 0;
  let keepSlot: number | undefined;

  const inner = (node: RegexNode): string => (node.kind === 'choice' ? node.items.map(write).join('|') : write(node));

  /**
   * A reference to a group that took no part must fail, but JavaScript takes it as empty. An empty one matches
   * everywhere, so finding a place where it does not proves that the group has caught something.
   */
  function writeReference(self: RegexNode & { kind: 'backReference' }): string {
    const { index } = self;
    const isTarget = (node: RegexNode): boolean => node.kind === 'group' && node.index === index;
    if (contains(root, (node) => forgets(node, isTarget) && !contains(node, (part) => part === self))) {
      throw new RegexSyntaxError('a back-reference to a group that its repeat may skip is not supported');
    }
    const reference = `(?:\\${slots[index]})`;
    const isFilled = (node: RegexNode): boolean => isTarget(node) && !mayBeEmpty(node);
    const needsProof = contains(root, (node) => isOptional(node) && contains(node, isFilled));
    return needsProof ? followedBy(`${reference}*(?!${reference})`) + reference : reference;
  }

  function write(node: RegexNode): string {
    switch (node.kind) {
      case 'char':
        return spellCode(node.code);
      case 'set':
        return spellSet(node);
      case 'sequence':
        return node.items.map(write).join('');
      case 'choice':
        return `(?:${inner(node)})`;
      case 'group':
        slots[node.index] = ++slotCount;
        return `(${inner(node.body)})`;
      case 'repeat': {
        const { body, min, max, lazy } = node;
        const isAtom = body.kind === 'char' || body.kind === 'set' || body.kind === 'group';
        return `${isAtom ? write(body) : `(?:${inner(body)})`}{${min},${max === Infinity ? '' : max}}${lazy ? '?' : ''}`;
      }
      case 'assert':
        return assertions[node.test];
      case 'backReference':
        return writeReference(node);
      case 'look':
        if (node.opener === '?=' && !contains(node, ({ kind }) => kind === 'group'))
          return followedBy(inner(node.body));

        return `(${node.opener}${inner(node.body)})`;
      case 'atomic': {
        const slot = ++slotCount;
        return `(?:(?=(${inner(node.body)}))\\${slot})`;
      }
      case 'keep':
        keepSlot = ++slotCount;
        return '()';
    }
  }

  return { source: inner(root), slots, keepSlot };
}

export const spellNative = (pattern: Pattern): Spelling => spell(pattern, nativeAssertions(pattern.word));

export function spellRe2(pattern: Pattern): Spelling {
  const spelling = spell(pattern, RE2_ASSERTIONS);
  const source = spelling.source
    .replace(/\\u(?:\{(\w+)\}|(\w{4}))/g, '\\x{$1$2}')
    .replaceAll('{Script=', '{')
    .replace(/\{(Upp|Low)ercase\}/g, (_name, start) => (start === 'Upp' ? '{Lu}' : '{Ll}'));
  return { ...spelling, source };
}
