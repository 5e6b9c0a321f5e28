import { andThen, type Step, type Task } from '../../kernel/task.ts';
import type { ShellState } from '../state/shell.ts';
import { parseUnquoted } from '../syntax/fragments.ts';
import type { Word, WordPart } from '../syntax/tree.ts';
import { expandBraces } from './braces.ts';
import { compilePlain } from './plain.ts';
import { FieldSink } from './sinks.ts';
import { markTildes, type Tilde } from './tildes.ts';
import { compileParts, compileText, constantText, inOrder } from './words.ts';

export type CompiledFields = (sh: ShellState) => Step<string[]>;
export type AddFields = (sh: ShellState, sink: FieldSink) => Step<void>;

const ASSIGNMENT = /^[A-Za-z_]\w*(?:\[.*\])?\+?=/s;
const NEEDS_PARSING = /[$`'"\\~*?[(]/;

const withTildes = (parts: readonly WordPart[], raw: string): readonly (WordPart | Tilde)[] =>
  markTildes(parts, ASSIGNMENT.test(raw) ? 'assignment' : 'start');

function compileBraceless(parts: readonly WordPart[], raw: string, declares: boolean): AddFields {
  if (declares && ASSIGNMENT.test(raw)) {
    const text = compileText(parts, undefined, 'assignment');
    return (sh, sink) => {
      const step = text(sh);
      return typeof step === 'string' ? sink.push(step) : andThen(step, (field) => sink.push(field));
    };
  }
  const marked = withTildes(parts, raw);
  const isPattern = marked.some(
    (part) => part.type === 'text' && !part.quoted && /[*?(]|\[./.test(raw) && /[*?[(]/.test(part.text),
  );
  const constant = isPattern || marked.length === 0 ? undefined : constantText(marked);
  if (constant !== undefined) return (_sh, sink) => sink.push(constant);
  const plain = marked.length > 0 ? compilePlain(marked, true) : undefined;
  const emit = compileParts(marked);
  return (sh, sink) => {
    const field = plain?.(sh);
    if (field !== undefined) return sink.push(field);
    const pending = emit(sh, sink);
    return pending ? andThen(pending, () => sink.endField()) : sink.endField();
  };
}

/** `declares` marks an argument of `declare` and its kin, where an assignment is neither split nor globbed. */
export function compileWord({ parts, raw, braces }: Word, declares = false): AddFields {
  const whole = compileBraceless(parts, raw, declares);
  if (!braces) return whole;
  function* addEach(sh: ShellState, sink: FieldSink, sources: readonly string[]): Task {
    for (const source of sources) {
      if (NEEDS_PARSING.test(source))
        yield* compileBraceless(parseUnquoted(source, sh.line), source, false)(sh, sink) ?? [];
      else if (source !== '') sink.push(source);
      if (sh.proc.due()) yield;
    }
  }
  return (sh, sink) => {
    const sources = sh.options.braceexpand ? expandBraces(raw, braces, sh.proc.limits) : [raw];
    return sources.length === 1 && sources[0] === raw ? whole(sh, sink) : addEach(sh, sink, sources);
  };
}

/**
 * The fast path for a command's words. The function that it gives has no side effects, and gives nothing where a word
 * needs the full expansion.
 */
export function compilePlainFields(words: readonly Word[]): (sh: ShellState) => string[] | undefined {
  const plains = words.map(({ parts, raw, braces, elements }) =>
    braces || elements || parts.length === 0 ? undefined : compilePlain(withTildes(parts, raw), true),
  );
  return (sh) => {
    const fields: string[] = [];
    let size = 0;
    for (let i = 0; i < plains.length; i++) {
      const field = plains[i]?.(sh);
      if (field === undefined) return undefined;
      size += field.length;
      fields.push(field);
    }
    return size <= sh.proc.limits.memoryBytes ? fields : undefined;
  };
}

export function collectFields(steps: readonly AddFields[]): CompiledFields {
  const addAll = inOrder(steps);
  return (sh) => {
    const sink = new FieldSink(sh);
    const pending = addAll(sh, sink);
    return pending ? andThen(pending, () => sink.fields) : sink.fields;
  };
}

export const compileFields = (words: readonly Word[]): CompiledFields =>
  collectFields(words.map((word) => compileWord(word)));
