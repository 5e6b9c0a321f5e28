// Decides how far the native engine can be trusted with a pattern.
import { explore } from './automaton.ts';
import { isLiteral } from './parse.ts';
import { childrenOf, contains, forgets, type Pattern, type RegexNode } from './tree.ts';

/** The steps that one match may take at worst: about a tenth of a second. */
const STEP_BUDGET = 4e7;
/** The steps that each character of a block may take at worst. */
const BULK_STEPS = 1500;
/** A repeat with more counts to choose from than this is taken as open-ended. */
const FEW_COUNTS = 16;

const isGroup = (node: RegexNode): boolean => node.kind === 'group';
const isOpen = (node: RegexNode): boolean => node.kind === 'repeat' && node.max - node.min > FEW_COUNTS;
const isBranch = (node: RegexNode): boolean =>
  node.kind === 'choice' || (node.kind === 'repeat' && node.max > node.min);

/** A backtracker takes about `ways` × n^`degree` / `degree`! steps on a text of length n. */
interface Growth {
  readonly degree: number;
  readonly ways: number;
}

export interface Plan {
  /** The longest text on which the native engine is both right and quick; -1 where there is none. */
  readonly nativeLimit: number;
  /** On texts up to this long it is so quick that a whole block of them needs no pause. */
  readonly bulkLimit: number;
}

export function planFor(pattern: Pattern, wantsLongest: boolean): Plan {
  const growth = growthOf(pattern, wantsLongest);
  if (!growth) return { nativeLimit: -1, bulkLimit: Infinity };
  const { degree, ways } = growth;
  const bulkLimit = degree > 1 ? longestWithin(BULK_STEPS * degree, degree - 1, ways) : Infinity;
  if (degree > 1) return { nativeLimit: Math.max(longestWithin(STEP_BUDGET, degree, ways) - degree, -1), bulkLimit };
  return { nativeLimit: ways < 1000 ? Infinity : Math.floor(STEP_BUDGET / ways) - 1, bulkLimit };
}

/** Nothing where the native engine may be wrong, or take exponential time. */
function growthOf({ root, ignoreCase }: Pattern, wantsLongest: boolean): Growth | undefined {
  // Lists of words can be huge, and come sorted so that the longest wins.
  const core = root.kind === 'sequence' ? root.items.filter(({ kind }) => kind !== 'assert') : [root];
  const words = core.length === 1 && core[0].kind === 'choice' && core[0].items.every(isLiteral);
  if (!contains(root, isBranch) || (words && (!wantsLongest || isLongestFirst(childrenOf(core[0])))))
    return { degree: 1, ways: 1 };

  if (wantsLongest && contains(root, (node) => forgets(node, isGroup))) return undefined;
  const { ambiguous, stopsShort } = explore(root, ignoreCase);
  if (wantsLongest && stopsShort) return undefined;
  const starts = isAnchored(root) ? 0 : 1;
  if (!ambiguous) return { degree: starts + Math.min(countOpen(root, true), 1), ways: 1 };
  const loopsAmbiguously = (node: RegexNode): boolean =>
    node.kind === 'repeat' &&
    node.max > 1 &&
    contains(node.body, isBranch) &&
    (isOpen(node) || countWays(node) > 1000) &&
    explore({ ...node, min: 0, max: Infinity }, ignoreCase).ambiguous;
  return contains(root, loopsAmbiguously)
    ? undefined
    : { degree: starts + countOpen(root, true), ways: countWays(root) };
}

const isLongestFirst = (words: readonly RegexNode[]): boolean =>
  words.every((word, i) => i === 0 || childrenOf(word).length <= childrenOf(words[i - 1]).length);

function isAnchored(node: RegexNode): boolean {
  if (node.kind === 'assert') return node.test === 'textStart';
  if (node.kind === 'choice') return node.items.every(isAnchored);
  return node.kind !== 'repeat' && childrenOf(node).slice(0, 1).some(isAnchored);
}

/** How many open-ended repeats one way through can have to give back. After the last item nothing can fail. */
function countOpen(node: RegexNode, isLast: boolean): number {
  if (node.kind === 'repeat') {
    const inside = countOpen(node.body, false);
    if (!isOpen(node)) return inside * node.max;
    return isLast && inside === 0 ? 0 : 1;
  }
  const children = childrenOf(node);
  if (node.kind === 'choice') return children.reduce((most, item) => Math.max(most, countOpen(item, isLast)), 0);
  return children.reduce((sum, item, i) => sum + countOpen(item, isLast && i === children.length - 1), 0);
}

/** How many ways lead through, apart from the counts of open-ended repeats. */
function countWays(node: RegexNode): number {
  if (node.kind === 'repeat') return isOpen(node) ? 1 : (node.max - node.min + 1) * countWays(node.body) ** node.max;
  const counts = childrenOf(node).map(countWays);
  return node.kind === 'choice' ? counts.reduce((a, b) => a + b) : counts.reduce((a, b) => a * b, 1);
}

/** A text of length n can be cut at `degree` places in about n^degree / degree! ways. */
function longestWithin(steps: number, degree: number, ways: number): number {
  let budget = steps / ways;
  for (let i = 2; i <= Math.min(degree, 20); i++) budget *= i;
  return Math.floor(budget ** (1 / degree));
}
