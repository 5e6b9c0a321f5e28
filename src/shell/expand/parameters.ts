import { andThen, isTask, type Step } from '../../kernel/task.ts';
import { characterCount, sortTexts } from '../../text/characters.ts';
import { byteLength, joinRawBytes, splitIntoBytes } from '../../text/codec.ts';
import { compileGlob, escapeGlob, type Glob } from '../../text/glob/index.ts';
import { FatalError, ShellError } from '../state/errors.ts';
import { readPlace, resolveName, writePlace } from '../state/places.ts';
import { valueOfVariable } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';
import { DYNAMIC } from '../state/variables.ts';
import type { Operation, Parameter, WordPart } from '../syntax/tree.ts';
import type { Int } from './arithmetic/operators.ts';
import { inByteLocale, matchesByBytes, withLocaleCase } from './locale.ts';
import { meansAll } from './locate.ts';
import { changeCase, trim } from './operators.ts';
import { compilePlainValue } from './plain.ts';
import { compileFill, protectReplacement, replace } from './replace.ts';
import { type Emit, firstSeparator, type WordSink } from './sinks.ts';
import { slice } from './slices.ts';
import {
  type Expansion,
  indirectSubject,
  isSpecialParameter,
  mapExpansion,
  type Subject,
  specialSubject,
  variableSubject,
} from './subject.ts';
import { transform } from './transforms.ts';

export type Text = (sh: ShellState) => Step<string>;

/** How to compile the words inside `${…}`. Words hold parameters and parameters hold words, so this is passed in. */
export interface WordCompiler {
  /** The word of `${x:-word}`, which goes into the surrounding word piece by piece. */
  alternative(parts: readonly WordPart[], quoted: boolean): Emit;
  text(parts: readonly WordPart[], protect?: (text: string) => string): Text;
  arithmetic(parts: readonly WordPart[]): (sh: ShellState) => Step<Int>;
  prompt(sh: ShellState, text: string): Step<string>;
}

type Apply = (sh: ShellState, subject: Subject) => Step<Expansion>;
type Finish = (sh: ShellState, sink: WordSink, subject: Subject) => Step<void>;

function emit(sink: WordSink, value: Expansion, star: boolean | undefined, quoted: boolean): void {
  if (typeof value === 'object') sink.list(value, star === true, quoted);
  else if (quoted) sink.quoted(value ?? '');
  else if (value) sink.expanded(value);
}

/**
 * Whether `$@` is joined with the first character of IFS, as `$*` is. bash does that after some operators in an
 * assignment.
 */
const joinsAsStar = (sh: ShellState, sink: WordSink, { kind }: Operation, quoted: boolean): boolean =>
  sink.assigns === true && (quoted || ['trim', 'transform', 'names'].includes(kind)) && firstSeparator(sh) !== '';

function checkBound(sh: ShellState, { label, value }: Subject): void {
  if (value !== undefined || !sh.options.nounset) return;
  throw new FatalError(`${isSpecialParameter(label) ? '$' : ''}${label}: unbound variable`);
}

function compileSubject({ name, subscript, indirect }: Parameter): (sh: ShellState) => Step<Subject> {
  const plain = subscript === undefined ? compilePlainValue(name) : undefined;
  const place = { name, key: undefined };
  const direct = isSpecialParameter(name)
    ? (sh: ShellState): Subject => specialSubject(sh, name)
    : (sh: ShellState): Step<Subject> => {
        const value = plain?.(sh);
        return value === undefined ? variableSubject(sh, name, subscript) : { label: name, value, place };
      };
  return indirect ? (sh) => andThen(direct(sh), (subject) => indirectSubject(sh, subject)) : direct;
}

export function compileParameter(parameter: Parameter, quoted: boolean, words: WordCompiler): Emit {
  const { name, subscript, operation } = parameter;
  if (operation?.kind === 'names')
    return (sh, sink) => {
      const names = namesStartingWith(sh, name);
      const value = operation.star && !firstSeparator(sh) ? names.join('') : names;
      emit(sink, value, operation.star || joinsAsStar(sh, sink, operation, quoted), quoted);
    };
  if (operation?.kind === 'length' && meansAll(subscript))
    return (sh, sink) => emit(sink, countElements(sh, name), false, quoted);
  const findSubject = compileSubject(parameter);
  const finish =
    operation?.kind === 'default'
      ? compileDefault(operation, quoted, words)
      : compileValue(parameter, operation && compileOperation(operation, words), quoted);
  return (sh, sink) => {
    const subject = findSubject(sh);
    return isTask(subject) ? andThen(subject, (found) => finish(sh, sink, found)) : finish(sh, sink, subject);
  };
}

function compileValue({ name, subscript, operation }: Parameter, apply: Apply | undefined, quoted: boolean): Finish {
  const mayBeUnset = operation?.kind === 'length' && subscript !== undefined;
  return (sh, sink, subject) => {
    if (!mayBeUnset || !sh.variables.get(name)) checkBound(sh, subject);
    const star = subject.star || (operation && joinsAsStar(sh, sink, operation, quoted));
    const step = apply ? apply(sh, subject) : subject.value;
    if (operation?.kind === 'keys' && subject.star && !quoted && Array.isArray(step) && !firstSeparator(sh))
      return sink.expanded(step.join(' '));
    return isTask(step) ? andThen(step, (value) => emit(sink, value, star, quoted)) : emit(sink, step, star, quoted);
  };
}

function namesStartingWith(sh: ShellState, prefix: string): string[] {
  const entries = [...sh.variables.entries()].filter(([name]) => name.startsWith(prefix));
  return sortTexts(
    entries.filter(([, { value, flags }]) => value !== undefined || flags & DYNAMIC).map(([name]) => name),
  );
}

function countElements(sh: ShellState, written: string): string {
  const { name } = resolveName(sh, written);
  const value = valueOfVariable(sh, name, sh.variables.get(name));
  if (value === undefined && sh.options.nounset) throw new ShellError(`${written}: unbound variable`);
  return String(typeof value === 'object' ? value.size : value === undefined ? 0 : 1);
}

function compileDefault(
  { operator, orEmpty, word }: Operation & { kind: 'default' },
  quoted: boolean,
  words: WordCompiler,
): Finish {
  const alternative = operator === '-' || operator === '+' ? words.alternative(word, quoted) : undefined;
  const text = alternative ? undefined : words.text(word);
  return (sh, sink, { label, value, star, place }) => {
    const isList = typeof value === 'object';
    const isEmpty = isList
      ? value.every((item) => item === '') && (value.length < 2 || (star && quoted && !firstSeparator(sh)))
      : !value;
    const isMissing = orEmpty ? isEmpty : isList ? value.length === 0 : value === undefined;
    if (operator === '+' && isMissing) return emit(sink, isList && value.length === 0 ? value : '', star, quoted);
    if (operator !== '+' && !isMissing) return emit(sink, value, star, quoted);
    if (!text) {
      if (quoted && !(word.length === 1 && word[0].type === 'double' && operator === '+')) sink.quoted('');
      return alternative?.(sh, sink);
    }
    return andThen(text(sh), (given) => {
      if (operator === '?')
        throw new FatalError(`${label}: ${given || (orEmpty ? 'parameter null or not set' : 'parameter not set')}`);
      if (!place) throw new ShellError(`$${label}: cannot assign in this way`);
      if (isList) throw new ShellError(`${label}: bad array subscript`);
      writePlace(sh, place, given);
      emit(sink, readPlace(sh, place), false, quoted);
    });
  };
}

/** Applies a pattern to each text of an expansion, by bytes where the locale says so. */
function mapWithGlob(
  sh: ShellState,
  value: Expansion,
  pattern: string,
  ignoreCase: boolean,
  map: (text: string, glob: Glob) => Step<string>,
): Step<Expansion> {
  const options = { extended: sh.options.extglob, ignoreCase };
  const glob = compileGlob(pattern, options);
  if (typeof value === 'string' && !matchesByBytes(sh, value, pattern, glob)) return map(value, glob);
  return mapExpansion(sh, value, (text) =>
    matchesByBytes(sh, text, pattern, glob)
      ? andThen(map(splitIntoBytes(text), compileGlob(splitIntoBytes(pattern), options)), joinRawBytes)
      : map(text, glob),
  );
}

function compileOperation(operation: Exclude<Operation, { kind: 'default' | 'names' }>, words: WordCompiler): Apply {
  switch (operation.kind) {
    case 'length':
      return (sh, { value = '' }) => {
        if (typeof value === 'object') return String(value.length);
        return String(inByteLocale(sh, value) ? byteLength(value) : characterCount(value));
      };
    case 'keys':
      return (sh, { place, value }) => {
        const stored = place && valueOfVariable(sh, place.name, sh.variables.get(place.name));
        return typeof stored === 'object' ? stored.keys().map(String) : mapExpansion(sh, value, () => '0');
      };
    case 'trim':
    case 'case': {
      const pattern = words.text(operation.pattern, escapeGlob);
      const { kind, operator } = operation;
      return (sh, { value }) => {
        const map = (text: string, glob: Glob): string =>
          kind === 'trim'
            ? trim(text, operator, glob)
            : withLocaleCase(sh, text, (seen) => changeCase(seen, operator, glob));
        return value === undefined
          ? value
          : andThen(pattern(sh), (source) => mapWithGlob(sh, value, source, false, map));
      };
    }
    case 'replace': {
      const pattern = words.text(operation.pattern, (text) => escapeGlob(text).replace(/^[#%]/, '\\$&'));
      const replacement = words.text(operation.replacement, protectReplacement);
      return (sh, { value }) =>
        andThen(pattern(sh), (source) =>
          andThen(replacement(sh), (filler) => {
            const anchored = !operation.all && (source[0] === '#' || source[0] === '%');
            const scope = anchored ? source[0] : operation.all ? 'all' : 'first';
            const fill = compileFill(sh, filler);
            const map = (text: string, glob: Glob): Step<string> => replace(sh, text, glob, fill, scope);
            return mapWithGlob(sh, value, anchored ? source.slice(1) : source, sh.options.nocasematch, map);
          }),
        );
    }
    case 'slice': {
      const offset = words.arithmetic(operation.offset);
      const length = operation.length && words.arithmetic(operation.length);
      return (sh, subject) =>
        andThen(offset(sh), (start) =>
          length
            ? andThen(length(sh), (count) => slice(sh, subject, Number(start), Number(count)))
            : slice(sh, subject, Number(start), undefined),
        );
    }
    case 'transform':
      return (sh, subject) =>
        operation.letter === 'P'
          ? mapExpansion(sh, subject.value, (text) => words.prompt(sh, text))
          : transform(sh, subject, operation.letter);
  }
}
