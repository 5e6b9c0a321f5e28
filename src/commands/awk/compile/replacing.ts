// sub, gsub and gensub.
import { andThen, type Step } from '../../../kernel/task.ts';
import { memoize } from '../../../text/cache.ts';
import type { Match, Regex } from '../../../text/regex/index.ts';
import { type ReplacedText, type ReplacementRule, replaceMatches } from '../../../text/regex/replace.ts';
import type { Memory } from '../runtime/memory.ts';
import { scalarOf, toNumber } from '../runtime/values.ts';
import { WHOLE_RECORD } from '../syntax/tree.ts';
import type { WaitingBuiltin } from './waiting-builtins.ts';

/** Text, and the numbers of groups. */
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

const parseGensubTemplate = memoize((text) =>
  text
    .split(/(\\.|&)/s)
    .map((piece, i) => (i % 2 === 0 ? piece : piece === '&' ? 0 : /\d/.test(piece) ? Number(piece[1]) : piece[1])),
);

/** Replaces the match with the number `which`, or with 0 all of them. */
function replace(memory: Memory, regex: Regex, template: Template, subject: string, which: number): Step<ReplacedText> {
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
  (compiler, { runtime }, [pattern, replacement, target = WHOLE_RECORD]) => {
    const regex = compiler.regex(pattern);
    const template = compiler.text(replacement);
    const place = compiler.place(target);
    return () => {
      const [sought, parts, found] = [regex(), parseSubTemplate(template()), place()];
      const subject = runtime.text(scalarOf(found.value, target.text));
      return andThen(replace(runtime.memory, sought, parts, subject, which), ({ text, count }) => {
        if (count > 0) found.value = runtime.made(text);
        return count;
      });
    };
  };

export const sub = substitution(1);
export const gsub = substitution(0);

export const gensub: WaitingBuiltin = (compiler, { runtime }, [pattern, replacement, how, target = WHOLE_RECORD]) => {
  const regex = compiler.regex(pattern);
  const [template, choice, subject] = [replacement, how, target].map((arg) => compiler.text(arg));
  return () => {
    const [sought, parts, chosen] = [regex(), parseGensubTemplate(template()), choice()];
    const which = /^g/i.test(chosen) ? 0 : Math.max(Math.trunc(toNumber(chosen)), 1);
    return andThen(replace(runtime.memory, sought, parts, subject(), which), ({ text }) => runtime.made(text));
  };
};
