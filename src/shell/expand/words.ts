// Words compiled to closures. A closure gives its result at once unless a command substitution makes it wait.
import { LimitError } from '../../kernel/index.ts';
import { andThen, type Step, type Task } from '../../kernel/task.ts';
import { memoize } from '../../text/cache.ts';
import { ArithmeticError, ShellError } from '../state/errors.ts';
import type { ShellState } from '../state/shell.ts';
import { parseArithmeticText, parseDocument, parseUnquoted } from '../syntax/fragments.ts';
import type { WordPart } from '../syntax/tree.ts';
import { type Calculation, SLOT } from './arithmetic/compile.ts';
import { calculate, compileExpression, runCalculation } from './arithmetic/evaluate.ts';
import { type Int, plainNumber } from './arithmetic/operators.ts';
import { compileParameter, type Text, type WordCompiler } from './parameters.ts';
import { compilePlain } from './plain.ts';
import { decodePrompt } from './prompt.ts';
import { type Emit, TextSink, type WordSink } from './sinks.ts';
import { expandTilde, markTildes, type Tilde, type TildeRule } from './tildes.ts';

export type { Text };

/** How unquoted text counts: as the script's own, or as the result of an expansion, which is split. */
type Unquoted = 'literal' | 'expanded';

function compilePart(part: WordPart | Tilde, quoted: boolean, unquoted: Unquoted): Emit {
  const put = (sink: WordSink, text: string): void => (quoted ? sink.quoted(text) : sink.expanded(text));
  switch (part.type) {
    case 'text': {
      const { text } = part;
      if (quoted || part.quoted) return (_sh, sink) => sink.quoted(text);
      return unquoted === 'literal' ? (_sh, sink) => sink.literal(text) : (_sh, sink) => sink.expanded(text);
    }
    case 'double':
      return compileDoubleQuoted(part.parts);
    case 'parameter':
      return compileParameter(part, quoted, compiler);
    case 'command':
    case 'backquote':
      return function* (sh, sink) {
        put(sink, yield* sh.callbacks.capture(sh, part.type === 'command' ? part.body : part.source));
      };
    case 'process':
      return (sh, sink) => sink.quoted(sh.callbacks.connect(sh, part.body, part.direction));
    case 'arithmetic': {
      const evaluate = compileArithmetic(part.parts);
      return (sh, sink) => andThen(evaluate(sh), (value) => put(sink, String(value)));
    }
    case 'tilde':
      return (sh, sink) => {
        const path = expandTilde(sh, part.user);
        return path === undefined ? sink.literal(`~${part.user}`) : sink.quoted(path);
      };
    case 'bad':
      return () => {
        throw new ShellError(`${part.raw}: bad substitution`);
      };
  }
}

function compileDoubleQuoted(parts: readonly WordPart[]): Emit {
  if (parts.length === 0) return (_sh, sink) => sink.quoted('');
  const emit = compileParts(parts, true);
  if (parts.length === 1 || !parts.some((part) => part.type === 'parameter' && (part.subscript ?? part.name) === '@'))
    return emit;
  // When "$@" is empty, a quoted word that holds only it and other empty expansions gives no field at all.
  return (sh, sink) => {
    let hasEmptyList = false;
    const quoted = (text: string): void => (text ? sink.quoted(text) : undefined);
    const list: WordSink['list'] = (items, star) => {
      hasEmptyList ||= items.length === 0 && !star;
      sink.list(items, star, true);
    };
    return andThen(emit(sh, { assigns: sink.assigns, literal: quoted, quoted, expanded: quoted, list }), () =>
      hasEmptyList ? undefined : sink.quoted(''),
    );
  };
}

/** Runs steps in order on one target, and becomes a task only from the first step that must wait. */
export function inOrder<Target>(
  steps: readonly ((sh: ShellState, target: Target) => Step<void>)[],
): (sh: ShellState, target: Target) => Step<void> {
  function* resume(sh: ShellState, target: Target, pending: Task, next: number): Task {
    yield* pending;
    for (let i = next; i < steps.length; i++) {
      const step = steps[i](sh, target);
      if (step) yield* step;
    }
  }
  if (steps.length === 1) return steps[0];
  return (sh, target) => {
    for (let i = 0; i < steps.length; i++) {
      const step = steps[i](sh, target);
      if (step) return resume(sh, target, step, i + 1);
    }
  };
}

export const compileParts = (
  parts: readonly (WordPart | Tilde)[],
  quoted = false,
  unquoted: Unquoted = 'literal',
): Emit => inOrder(parts.map((part) => compilePart(part, quoted, unquoted)));

/** The text of parts that hold no expansion. */
export function constantText(
  parts: readonly (WordPart | Tilde)[],
  protect?: (text: string) => string,
): string | undefined {
  let text = '';
  for (const part of parts) {
    let piece: string | undefined;
    if (part.type === 'text') piece = part.quoted && protect ? protect(part.text) : part.text;
    else if (part.type === 'double') piece = constantText(part.parts, protect);
    if (piece === undefined) return undefined;
    text += piece;
  }
  return text;
}

/** A word as one string: no splitting, and no pathnames. `protect` escapes what was quoted, to make a pattern. */
export function compileText(
  source: readonly WordPart[],
  protect?: (text: string) => string,
  tildes: TildeRule | 'none' = 'start',
): Text {
  const parts = tildes === 'none' ? source : markTildes(source, tildes);
  const constant = constantText(parts, protect);
  if (constant !== undefined) return () => constant;
  const [first] = parts;
  if (parts.length === 1 && first.type === 'command') return (sh) => sh.callbacks.capture(sh, first.body);
  const plain = protect ? undefined : compilePlain(parts, false);
  const emit = compileParts(parts);
  return (sh) => {
    const text = plain?.(sh);
    if (text !== undefined) return text;
    const sink = new TextSink(sh, protect);
    sink.assigns = tildes === 'value' || tildes === 'assignment';
    const pending = emit(sh, sink);
    return pending ? andThen(pending, () => sink.text) : sink.text;
  };
}

/**
 * bash expands arithmetic to text and then parses it. To parse only once, we compile a template with a slot for each
 * expansion, and use it whenever all expansions give plain numbers.
 */
export function compileArithmetic(source: readonly WordPart[]): (sh: ShellState) => Step<Int> {
  const parts = source.flatMap((part) => (part.type === 'double' ? part.parts : part));
  const template = parts.map((part) => (part.type === 'text' ? part.text : SLOT)).join('');
  const holes = parts
    .filter((part) => part.type !== 'text')
    .map((part) => compileText([{ type: 'double', parts: [part] }]));
  const slots = holes.map(() => 0);
  const fitsSlots = !/[\w#@\x01]\x01|\x01[\w#@[]|\[[^\]]*\x01/.test(template);
  let calculation: Calculation | undefined;
  if (holes.length === 0) {
    return (sh) => {
      calculation ??= compileExpression(template);
      return runCalculation(sh, calculation);
    };
  }
  const gather = inOrder<string[]>(
    holes.map((hole) => (sh, texts) => andThen(hole(sh), (text) => void texts.push(text))),
  );
  const evaluate = (sh: ShellState, texts: string[]): Step<Int> => {
    const fill = (text: string): string =>
      text.split(SLOT).reduce((filled, piece, i) => filled + (texts[i - 1] ?? '') + piece);
    for (let i = 0; i < texts.length; i++) slots[i] = plainNumber(texts[i]);
    if (!fitsSlots || slots.includes(-1)) return calculate(sh, fill(template));
    try {
      calculation ??= compileExpression(template, slots);
      return runCalculation(sh, calculation);
    } catch (error) {
      throw error instanceof ArithmeticError ? new ArithmeticError(fill(error.message)) : error;
    }
  };
  return (sh) => {
    const texts: string[] = [];
    const pending = gather(sh, texts);
    return pending ? andThen(pending, () => evaluate(sh, texts)) : evaluate(sh, texts);
  };
}

const keyTexts = memoize((source) => compileText(parseUnquoted(source)));
const indexTexts = memoize((source) => compileText(parseArithmeticText(source), undefined, 'none'));
const promptTexts = memoize((source) => compileText(parseDocument(source)));

let textDepth = 0;

/** Expands text that came from a variable. It may name that variable again, so the depth is limited. */
function expandStored(sh: ShellState, text: Text): Step<string> {
  if (textDepth >= sh.maxDepth) throw new LimitError(sh.proc.limits, 'syntaxDepth');
  textDepth++;
  try {
    return text(sh);
  } finally {
    textDepth--;
  }
}

export const expandSubscript = (sh: ShellState, source: string, associative: boolean): Step<string> =>
  expandStored(sh, (associative ? keyTexts : indexTexts)(source));

export const expandPrompt = (sh: ShellState, prompt: string): Step<string> =>
  expandStored(sh, promptTexts(decodePrompt(sh, prompt)));

const compiler: WordCompiler = {
  alternative: (parts, quoted) => compileParts(quoted ? parts : markTildes(parts, 'start'), quoted, 'expanded'),
  text: compileText,
  arithmetic: compileArithmetic,
  prompt: expandPrompt,
};
