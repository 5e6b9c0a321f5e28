// A pattern that opens with a repeat, such as `.*foo`, gives the native engine no first character to skip ahead to, and
// makes it read the same run again from each place. The functions here avoid both.
import { contains, type Pattern, type RegexNode, sequenceOf } from './tree.ts';

/** The parts that every match goes through, in their order. */
function stepsOf(node: RegexNode): readonly RegexNode[] {
  if (node.kind === 'group') return stepsOf(node.body);
  return node.kind === 'sequence' ? node.items.flatMap(stepsOf) : [node];
}

function guarded(node: RegexNode, isFollowed: boolean): RegexNode {
  switch (node.kind) {
    case 'group':
      return { ...node, body: guarded(node.body, isFollowed) };
    case 'choice':
      return { ...node, items: node.items.map((item) => guarded(item, isFollowed)) };
    case 'sequence': {
      const goesOn = isFollowed || node.items.length > 1;
      return { ...node, items: node.items.map((item, i) => (i === 0 ? guarded(item, goesOn) : item)) };
    }
    case 'repeat': {
      const { body, min, max } = node;
      const isRun = max === Infinity && (body.kind === 'char' || body.kind === 'set');
      return isRun && (isFollowed || min > 1) ? sequenceOf([{ kind: 'look', opener: '?<!', body }, node]) : node;
    }
    default:
      return node;
  }
}

/**
 * Keeps a match from starting inside a run of what the pattern opens with. A search that has failed at one place in such
 * a run fails at all later ones, so this changes no result, as long as the first place is tried without it.
 */
export function startingAtRuns(pattern: Pattern): Pattern {
  // With a back-reference, a shorter run may match where a longer one did not.
  const refersBack = contains(pattern.root, ({ kind }) => kind === 'backReference');
  return refersBack ? pattern : { ...pattern, root: guarded(pattern.root, false) };
}

/** The longest text that every match holds, if the pattern opens with a repeat and that text is worth a search. */
export function requiredText({ root, ignoreCase }: Pattern): string | undefined {
  const steps = stepsOf(root);
  if (ignoreCase || steps.find(({ kind }) => kind !== 'assert')?.kind !== 'repeat') return undefined;
  let longest = '';
  let text = '';
  for (const step of steps) {
    text = step.kind === 'char' ? text + String.fromCodePoint(step.code) : '';
    if (text.length > longest.length) longest = text;
  }
  // One letter, digit or space is on most lines.
  return /^[\w ]?$/.test(longest) ? undefined : longest;
}
