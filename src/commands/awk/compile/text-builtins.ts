// The built-in functions on text.
import { checkStringLength } from '../../../kernel/index.ts';
import { memoize } from '../../../text/cache.ts';
import { characterCount, hasSurrogates, toLower, toUpper } from '../../../text/characters.ts';
import type { Match, Regex } from '../../../text/regex/index.ts';
import { sprintf } from '../runtime/format.ts';
import { ELEMENT_SIZE } from '../runtime/memory.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { type Splitter, splitAtMatches, splitIntoMatches } from '../runtime/splitters.ts';
import { AwkArray, InputText, scalarOf, toNumber } from '../runtime/values.ts';
import { type Expression, node, WHOLE_RECORD } from '../syntax/tree.ts';
import { type Compiled, numeric, textual } from './compiled.ts';
import type { ExpressionCompiler } from './expressions.ts';

export type Builtin = (compiler: ExpressionCompiler, args: readonly Expression[]) => Compiled;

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
function replace(runtime: Runtime, regex: Regex, template: Template, subject: string, which: number) {
  let text = '';
  let copied = 0;
  let count = 0;
  for (let match = regex.exec(subject); match; match = count === which ? null : regex.next(subject, match)) {
    if (++count < which) continue;
    text += subject.slice(copied, match.start);
    for (const part of template) text += typeof part === 'string' ? part : (match.groups[part] ?? '');
    copied = match.end;
    checkStringLength(runtime.proc.limits, text.length);
  }
  return { text: runtime.made(text + subject.slice(copied)), count };
}

const substitution =
  (which: number): Builtin =>
  (compiler, [pattern, replacement, target = WHOLE_RECORD]) => {
    const { runtime } = compiler;
    const regex = compiler.regex(pattern);
    const template = compiler.text(replacement);
    const place = compiler.place(target);
    return numeric(() => {
      const [sought, parts, found] = [regex(), parseSubTemplate(template()), place()];
      const { text, count } = replace(runtime, sought, parts, runtime.text(scalarOf(found.value, target.text)), which);
      if (count > 0) found.value = text;
      return count;
    });
  };

function splitting(compiler: ExpressionCompiler, args: readonly Expression[], splitter: () => Splitter): Compiled {
  const { runtime } = compiler;
  const subject = compiler.text(args[0]);
  const fieldArray = compiler.array(args[1]);
  const gapArray = args.length > 3 ? compiler.array(args[3]) : undefined;
  const fill = (array: AwkArray, texts: string[], first: number): void => {
    array.clear();
    texts.forEach((text, i) => {
      array.put(first + i, new InputText(text));
    });
    runtime.memory.allowance -= texts.length * ELEMENT_SIZE;
  };
  return numeric(() => {
    const text = subject();
    const fields: string[] = [];
    const gaps: string[] = [];
    if (text !== '') runtime.split(splitter(), text, 0, fields, Infinity, gapArray && gaps);
    fill(fieldArray(), fields, 1);
    if (gapArray) fill(gapArray(), gaps, 0);
    return fields.length;
  });
}

/** A loop over a text's characters asks about the same text again and again, so each call site keeps its last. */
function rememberCharacters(): (text: string) => string | string[] {
  let last = '';
  let characters: string | string[] = '';
  return (text) => {
    if (text !== last) characters = hasSurrogates(text) ? Array.from(text) : text;
    last = text;
    return characters;
  };
}

const positionIn = (text: string, offset: number): number => characterCount(text.slice(0, offset)) + 1;

function describeGroups(runtime: Runtime, array: AwkArray, text: string, { groups }: Match, regex: Regex): void {
  regex.groupStarts(text).forEach((start, i) => {
    const group = groups[i];
    if (start === undefined || group === undefined) return;
    array.put(i, new InputText(group));
    array.put(`${i}${runtime.subscriptSeparator}start`, positionIn(text, start));
    array.put(`${i}${runtime.subscriptSeparator}length`, characterCount(group));
  });
}

const mapping =
  (convert: (text: string) => string): Builtin =>
  (compiler, [subject]) => {
    const text = compiler.text(subject);
    return textual(() => compiler.runtime.made(convert(text())));
  };

export const TEXT_BUILTINS: Readonly<Record<string, Builtin>> = {
  tolower: mapping(toLower),
  toupper: mapping(toUpper),
  sub: substitution(1),
  gsub: substitution(0),

  length(compiler, [subject = WHOLE_RECORD]) {
    const value = subject.kind === 'field' ? compiler.text(subject) : compiler.value(subject);
    const charactersOf = rememberCharacters();
    return numeric(() => {
      const measured = value();
      return measured instanceof AwkArray ? measured.size : charactersOf(compiler.runtime.text(measured)).length;
    });
  },

  substr(compiler, args) {
    const text = compiler.text(args[0]);
    const position = compiler.integer(args[1]);
    const length = args[2] ? compiler.integer(args[2]) : () => Infinity;
    const charactersOf = rememberCharacters();
    return textual(() => {
      const characters = charactersOf(text());
      const start = Math.max(position() || 1, 1) - 1;
      const part = characters.slice(start, start + Math.max(length(), 0));
      return typeof part === 'string' ? part : part.join('');
    });
  },

  index(compiler, args) {
    const [subject, sought] = args.map((arg) => compiler.text(arg));
    return numeric(() => {
      const text = subject();
      const offset = compiler.runtime.ignoreCase ? toLower(text).indexOf(toLower(sought())) : text.indexOf(sought());
      return offset < 0 ? 0 : positionIn(text, offset);
    });
  },

  sprintf(compiler, args) {
    const { runtime } = compiler;
    const format = compiler.text(args[0]);
    const values = args.slice(1).map((arg) => compiler.scalar(arg));
    return textual(() =>
      runtime.made(
        sprintf(
          runtime,
          format(),
          values.map((value) => value()),
        ),
      ),
    );
  },

  match(compiler, args) {
    const { runtime } = compiler;
    const subject = compiler.text(args[0]);
    const pattern = compiler.regex(args[1]);
    const array = args[2] && compiler.array(args[2]);
    const start = runtime.global('RSTART');
    const length = runtime.global('RLENGTH');
    return numeric(() => {
      const text = subject();
      const regex = pattern();
      const match = regex.exec(text);
      array?.().clear();
      if (array && match) describeGroups(runtime, array(), text, match, regex);
      length.value = match ? characterCount(match.groups[0] as string) : -1;
      start.value = match ? positionIn(text, match.start) : 0;
      return start.value;
    });
  },

  gensub(compiler, [pattern, replacement, how, target = WHOLE_RECORD]) {
    const regex = compiler.regex(pattern);
    const [template, choice, subject] = [replacement, how, target].map((arg) => compiler.text(arg));
    return textual(() => {
      const [sought, parts, chosen] = [regex(), parseGensubTemplate(template()), choice()];
      const which = /^g/i.test(chosen) ? 0 : Math.max(Math.trunc(toNumber(chosen)), 1);
      return replace(compiler.runtime, sought, parts, subject(), which).text;
    });
  },

  split(compiler, args) {
    const separator = args[2] ?? node('variable', 'FS');
    if (separator.kind === 'regex' && separator.text !== '') {
      const regex = compiler.regex(separator);
      return splitting(compiler, args, () => splitAtMatches(regex()));
    }
    if (args[2]) compiler.expectPattern(separator);
    const text = separator.kind === 'regex' ? () => '' : compiler.text(separator);
    return splitting(compiler, args, () => compiler.runtime.patterns.splitterFor(text()));
  },

  patsplit(compiler, args) {
    const regex = compiler.regex(args[2] ?? node('variable', 'FPAT'));
    return splitting(compiler, args, () => splitIntoMatches(regex()));
  },
};
