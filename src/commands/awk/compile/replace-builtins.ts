// sub, gsub and gensub.
import { andThen, type Step } from '../../../kernel/task.ts';
import { memoize } from '../../../text/cache.ts';
import type { Match, Regex } from '../../../text/regex/index.ts';
import { type ReplacedText, type ReplacementRule, replaceMatches } from '../../../text/regex/replace.ts';
import type { MemoryMeter } from '../execution/memory-meter.ts';
import { scalarOf, toNumber } from '../execution/values.ts';
import { WHOLE_RECORD } from '../syntax/tree.ts';
import type { WaitingBuiltin } from './expressions.ts';

/** A replacement in parts: literal text, and the numbers of the groups to insert. */
type Template = (string | number)[];

const SUB_ESCAPES = new Map<string, Template>([
  ['&', [0]],
  ['\\&', ['&']],
  ['\\\\&', ['\\', 0]],
  ['\\\\\\&', ['\\&']],
  ['\\\\\\\\', ['\\\\']],
]);

const parseSubTemplate = memoize((text) =>
  text.split(/(\\{4}|\\{0,3}&)/).flatMap((piece) => SUB_ESCAPES.get(piece) ?? [piece]),
);

/** `&` and `\1` to `\9` stand for groups. After any other backslash, the character stands for itself. */
function parseGensubEscape(piece: string): string | number {
  if (piece === '&') return 0;
  return /\d/.test(piece) ? Number(piece[1]) : piece[1];
}

const parseGensubTemplate = memoize((text) =>
  text.split(/(\\.|&)/s).map((piece, i) => (i % 2 === 0 ? piece : parseGensubEscape(piece))),
);

/** Replaces match number `which`, counted from 1, or every match if `which` is 0. */
function replace(
  memory: MemoryMeter,
  regex: Regex,
  template: Template,
  subject: string,
  which: number,
): Step<ReplacedText> {
  const rewrite: ReplacementRule = {
    first: which,
    last: which || Infinity,
    expand({ groups }: Match) {
      let text = '';
      for (const part of template) text += typeof part === 'string' ? part : (groups[part] ?? '');
      return text;
    },
    checkLength: (length) => memory.addText(length, 0),
  };
  return replaceMatches(regex, subject, rewrite);
}

const substitution =
  (which: number): WaitingBuiltin =>
  (compiler, { state }, [pattern, replacement, target = WHOLE_RECORD]) => {
    const regex = compiler.regex(pattern);
    const template = compiler.text(replacement);
    const place = compiler.place(target);
    return () => {
      const [sought, parts, found] = [regex(), parseSubTemplate(template()), place()];
      const subject = state.text(scalarOf(found.value, target.text));
      return andThen(replace(state.memory, sought, parts, subject, which), ({ text, count }) => {
        if (count > 0) found.value = state.countText(text);
        return count;
      });
    };
  };

export const sub = substitution(1);
export const gsub = substitution(0);

export const gensub: WaitingBuiltin = (compiler, { state }, [pattern, replacement, how, target = WHOLE_RECORD]) => {
  const regex = compiler.regex(pattern);
  const [template, choice, subject] = [replacement, how, target].map((arg) => compiler.text(arg));
  return () => {
    const [sought, parts, chosen] = [regex(), parseGensubTemplate(template()), choice()];
    const which = /^g/i.test(chosen) ? 0 : Math.max(Math.trunc(toNumber(chosen)), 1);
    return andThen(replace(state.memory, sought, parts, subject(), which), ({ text }) => state.countText(text));
  };
};
