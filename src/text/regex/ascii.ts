// Tells which patterns can search undecoded bytes.
import { spellSet } from './spell.ts';
import { ASCII_WORD, contains, mayBeEmpty, type Pattern, type RegexNode, spellCode } from './tree.ts';

/** In a bracket's members: a character above ASCII, written as itself, as a code or as a class. */
const BEYOND_ASCII = /[^\0-\x7f]|\\(?:[pPsSDW]|u\w|u\{(?:[89a-f]\w|\w{3,})\}|x[89a-f])/;
/** The long s and the Kelvin sign are the only characters above ASCII that have an ASCII letter as another case. */
const FOLDED_TO_ASCII = '\u017f\u212a';

const isEdge = (node: RegexNode): boolean => node.kind === 'assert' && /^(text|line)/.test(node.test);

/**
 * Whether the pattern finds the same matches in a byte string as in the text that it spells. That is so where each
 * match is made of ASCII characters, and does not depend on what other characters stand beside it.
 */
export function matchesOnlyAscii({ root, ignoreCase, word }: Pattern): boolean {
  const foldsBeyondAscii = (source: string): boolean => ignoreCase && new RegExp(source, 'iu').test(FOLDED_TO_ASCII);
  const seesBeyondAscii = (node: RegexNode): boolean => {
    if (node.kind === 'char') return node.code > 127 || foldsBeyondAscii(spellCode(node.code));
    if (node.kind === 'set') return node.negated || BEYOND_ASCII.test(node.members) || foldsBeyondAscii(spellSet(node));
    if (node.kind === 'assert') return !isEdge(node) && (word !== ASCII_WORD || ignoreCase);
    return false;
  };
  // An empty match could fall between the bytes of a character, unless it is tied to the edge of a line.
  const isTiedToEdge = isEdge(root) || (root.kind === 'sequence' && root.items.some(isEdge));
  return (isTiedToEdge || !mayBeEmpty(root)) && !contains(root, seesBeyondAscii);
}
