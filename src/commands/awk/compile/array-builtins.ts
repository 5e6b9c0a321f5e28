// The built-in functions that fill an array: split, patsplit, asort and asorti.
import type { Task } from '../../../kernel/index.ts';
import type { AwkInterpreter } from '../execution/interpreter.ts';
import { type Splitter, splitAtMatches, splitCsv, splitIntoMatches } from '../execution/splitters.ts';
import { AwkArray, type AwkValue, InputText } from '../execution/values.ts';
import { type AwkExpression, NOTHING, node } from '../syntax/tree.ts';
import type { ExpressionCompiler, WaitingBuiltin } from './expressions.ts';

/** How many elements are made between pauses. */
const BATCH = 8192;

/** Sets an element for each item from `start` to `end`. The list may have holes. */
function putAll<Item>(
  { state }: AwkInterpreter,
  array: AwkArray,
  items: readonly Item[],
  firstKey: number,
  toValue: (item: Item) => AwkValue,
  start = 0,
  end = items.length,
): void {
  for (let i = start; i < end; i++) {
    if (!(i in items)) continue;
    const value = toValue(items[i]);
    state.memory.addElement(firstKey + i, value);
    array.put(firstKey + i, value);
  }
}

function* fill<Item>(
  interpreter: AwkInterpreter,
  array: AwkArray,
  items: readonly Item[],
  firstKey: number,
  toValue: (item: Item) => AwkValue,
): Task {
  array.clear();
  for (let start = 0; start < items.length; start += BATCH) {
    putAll(interpreter, array, items, firstKey, toValue, start, Math.min(start + BATCH, items.length));
    yield* interpreter.checkMemory();
    yield;
  }
}

const asInput = (text: string): InputText => new InputText(text);

function splitting(
  compiler: ExpressionCompiler,
  interpreter: AwkInterpreter,
  args: readonly AwkExpression[],
  splitter: () => Splitter,
): ReturnType<WaitingBuiltin> {
  const subject = compiler.text(args[0]);
  const fieldArray = compiler.array(args[1]);
  const gapArray = args.length > 3 ? compiler.array(args[3]) : undefined;
  function* splitInSteps(text: string): Task<number> {
    const fields: string[] = [];
    const gaps: string[] = [];
    if (text !== '') yield* interpreter.state.splitInSteps(splitter(), text, 0, fields, gapArray && gaps);
    yield* fill(interpreter, fieldArray(), fields, 1, asInput);
    if (gapArray) yield* fill(interpreter, gapArray(), gaps, 0, asInput);
    return fields.length;
  }
  return () => {
    const text = subject();
    if (text.length > BATCH || gapArray) return splitInSteps(text);
    const fields: string[] = [];
    if (text !== '') splitter()(text, 0, fields, Infinity);
    const array = fieldArray();
    array.clear();
    putAll(interpreter, array, fields, 1, asInput);
    return fields.length;
  };
}

export const split: WaitingBuiltin = (compiler, interpreter, args) => {
  if (!args[2] && interpreter.state.csv) return splitting(compiler, interpreter, args, () => splitCsv);
  const separator = args[2] ?? node('variable', 'FS');
  if (separator.kind === 'regex' && separator.text !== '') {
    const regex = compiler.regex(separator);
    return splitting(compiler, interpreter, args, () => splitAtMatches(regex()));
  }
  if (args[2]) compiler.expectPattern(separator);
  const text = separator.kind === 'regex' ? () => '' : compiler.text(separator);
  return splitting(compiler, interpreter, args, () => interpreter.state.patterns.splitterFor(text()));
};

export const patsplit: WaitingBuiltin = (compiler, interpreter, args) => {
  const regex = compiler.regex(args[2] ?? node('variable', 'FPAT'));
  return splitting(compiler, interpreter, args, () => splitIntoMatches(regex()));
};

function copyOf(interpreter: AwkInterpreter, value: AwkValue): AwkValue {
  if (!(value instanceof AwkArray)) return value;
  const copy = new AwkArray();
  for (const [key, cell] of value) {
    interpreter.state.memory.addElement(key);
    copy.put(key, copyOf(interpreter, cell.value));
  }
  return copy;
}

const sorting =
  (givesKeys: boolean): WaitingBuiltin =>
  (compiler, interpreter, [from, to = from, how = NOTHING]) => {
    const [source, target] = [from, to].map((arg) => compiler.array(arg));
    const order = compiler.text(how);
    return function* (): Task<number> {
      const array = source();
      const sorted = target();
      const values: AwkValue[] = [];
      for (const key of yield* interpreter.sortKeys(array, order() || (givesKeys ? '@ind_str_asc' : '@val_type_asc'))) {
        values.push(givesKeys ? String(key) : array.get(key)?.value);
        if (values.length % BATCH === 0) yield;
      }
      yield* fill(interpreter, sorted, values, 1, (value) => copyOf(interpreter, value));
      return values.length;
    };
  };

export const asort = sorting(false);
export const asorti = sorting(true);
