import { checkStringLength, type Process } from '../../kernel/index.ts';
import { nextCharacter, toLower, toUpper } from '../../text/characters.ts';
import type { Match, Regex } from '../../text/regex/index.ts';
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

/** The text after `s`, or nothing where no match was replaced. */
export function substitute(proc: Process, rule: Substitution, regex: Regex, text: string): string | undefined {
  let match = regex.exec(text);
  for (let count = 1; match && count < rule.occurrence; count++) match = regex.next(text, match);
  if (!match) return undefined;
  let result = '';
  let copied = 0;
  for (; match; match = rule.global ? regex.next(text, match) : null) {
    result += text.slice(copied, match.start) + expand(rule.replacement, match);
    copied = match.end;
    checkStringLength(proc.limits, result.length + text.length - copied);
  }
  return result + text.slice(copied);
}
