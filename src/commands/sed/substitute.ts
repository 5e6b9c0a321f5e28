import { checkStringLength, type Process } from '../../kernel/index.ts';
import { nextCharacter, toLower, toUpper } from '../../text/characters.ts';
import type { Match } from '../../text/regex/index.ts';
import type { ReplacementRule } from '../../text/regex/replace.ts';
import type { ReplacementPart, Substitution } from './script.ts';

function expand(parts: readonly ReplacementPart[], { groups }: Match): string {
  let text = '';
  /** `U` or `L`, until `\E`. */
  let lasting = '';
  /** `u` or `l`, for the next character. */
  let once = '';
  for (const part of parts) {
    if (typeof part === 'object') {
      if (part.change === 'u' || part.change === 'l') once = part.change;
      else lasting = part.change === 'E' ? '' : part.change;
      continue;
    }
    let piece = typeof part === 'string' ? part : (groups[part] ?? '');
    if (lasting) piece = lasting === 'U' ? toUpper(piece) : toLower(piece);
    if (once && piece) {
      const end = nextCharacter(piece, 0);
      piece = (once === 'u' ? toUpper : toLower)(piece.slice(0, end)) + piece.slice(end);
      once = '';
    }
    text += piece;
  }
  return text;
}

export const rewriteFor = (
  { limits }: Process,
  { occurrence, global, replacement }: Substitution,
): ReplacementRule => ({
  first: occurrence,
  last: global ? Infinity : occurrence,
  expand: (match) => expand(replacement, match),
  checkLength: (length) => checkStringLength(limits, length),
});
