// A pattern that opens with a repeat, such as `.*foo`, gives the native engine no first character to skip ahead to, and
// makes it read the same run again from each place. These two facts about such a pattern avoid that.
import { contains, type Pattern, type RegexNode } from './tree.ts';

/** The parts that every match goes through, in their order. */
function stepsOf(node: RegexNode): readonly RegexNode[] {
  if (node.kind === 'group') return stepsOf(node.body);
  return node.kind === 'sequence' ? node.items.flatMap(stepsOf) : [node];
}

/**
 * What the pattern repeats without limit at its start, such as the `.` of `.*foo`. Where a search fails at one place in a
 * run of these, it fails at all later places in that run.
 */
export function openingRun({ root }: Pattern): RegexNode | undefined {
  const [first, second] = stepsOf(root);
  if (first?.kind !== 'repeat' || first.max !== Infinity) return undefined;
  const canFailLate = second !== undefined || first.min > 1;
  const isOneCharacter = first.body.kind === 'char' || first.body.kind === 'set';
  // With a back-reference, a shorter run may match where a longer one did not.
  const refersBack = contains(root, ({ kind }) => kind === 'backReference');
  return canFailLate && isOneCharacter && !refersBack ? first.body : undefined;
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
  return longest.length > 1 ? longest : undefined;
}
