// The built-in functions that fill an array: split, patsplit, asort and asorti.
import type { Task } from '../../../kernel/index.ts';
import type { Machine } from '../runtime/machine.ts';
import { type Splitter, splitAtMatches, splitCsv, splitIntoMatches } from '../runtime/splitters.ts';
import { AwkArray, InputText, type Value } from '../runtime/values.ts';
import { type Expression, NOTHING, node } from '../syntax/tree.ts';
import type { ExpressionCompiler } from './expressions.ts';
import type { WaitingBuiltin } from './waiting-builtins.ts';

/** So many elements are made between pauses. */
const BATCH = 8192;

/** Sets an element for each item from `start` to `end`. The list may have holes. */
function putAll<Item>(
  { runtime }: Machine,
  array: AwkArray,
  items: readonly Item[],
  firstKey: number,
  toValue: (item: Item) => Value,
  start = 0,
  end = items.length,
): void {
  for (let i = start; i < end; i++) {
    if (!(i in items)) continue;
    const value = toValue(items[i]);
    runtime.memory.addElement(firstKey + i, value);
    array.put(firstKey + i, value);
  }
}

function* fill<Item>(
  machine: Machine,
  array: AwkArray,
  items: readonly Item[],
  firstKey: number,
  toValue: (item: Item) => Value,
): Task {
  array.clear();
  for (let start = 0; start < items.length; start += BATCH) {
    putAll(machine, array, items, firstKey, toValue, start, Math.min(start + BATCH, items.length));
    yield* machine.checkMemory();
    yield;
  }
}

const asInput = (text: string): InputText => new InputText(text);

function splitting(
  compiler: ExpressionCompiler,
  machine: Machine,
  args: readonly Expression[],
  splitter: () => Splitter,
): ReturnType<WaitingBuiltin> {
  const subject = compiler.text(args[0]);
  const fieldArray = compiler.array(args[1]);
  const gapArray = args.length > 3 ? compiler.array(args[3]) : undefined;
  function* splitInSteps(text: string): Task<number> {
    const fields: string[] = [];
    const gaps: string[] = [];
    if (text !== '') yield* machine.runtime.splitInSteps(splitter(), text, 0, fields, gapArray && gaps);
    yield* fill(machine, fieldArray(), fields, 1, asInput);
    if (gapArray) yield* fill(machine, gapArray(), gaps, 0, asInput);
    return fields.length;
  }
  return () => {
    const text = subject();
    if (text.length > BATCH || gapArray) return splitInSteps(text);
    const fields: string[] = [];
    if (text !== '') splitter()(text, 0, fields, Infinity);
    const array = fieldArray();
    array.clear();
    putAll(machine, array, fields, 1, asInput);
    return fields.length;
  };
}

export const split: WaitingBuiltin = (compiler, machine, args) => {
  if (!args[2] && machine.runtime.csv) return splitting(compiler, machine, args, () => splitCsv);
  const separator = args[2] ?? node('variable', 'FS');
  if (separator.kind === 'regex' && separator.text !== '') {
    const regex = compiler.regex(separator);
    return splitting(compiler, machine, args, () => splitAtMatches(regex()));
  }
  if (args[2]) compiler.expectPattern(separator);
  const text = separator.kind === 'regex' ? () => '' : compiler.text(separator);
  return splitting(compiler, machine, args, () => machine.runtime.patterns.splitterFor(text()));
};

export const patsplit: WaitingBuiltin = (compiler, machine, args) => {
  const regex = compiler.regex(args[2] ?? node('variable', 'FPAT'));
  return splitting(compiler, machine, args, () => splitIntoMatches(regex()));
};

function copyOf(machine: Machine, value: Value): Value {
  if (!(value instanceof AwkArray)) return value;
  const copy = new AwkArray();
  for (const [key, cell] of value) {
    machine.runtime.memory.addElement(key);
    copy.put(key, copyOf(machine, cell.value));
  }
  return copy;
}

const sorting =
  (givesKeys: boolean): WaitingBuiltin =>
  (compiler, machine, [from, to = from, how = NOTHING]) => {
    const [source, target] = [from, to].map((arg) => compiler.array(arg));
    const order = compiler.text(how);
    return function* (): Task<number> {
      const array = source();
      const sorted = target();
      const values: Value[] = [];
      for (const key of yield* machine.sortKeys(array, order() || (givesKeys ? '@ind_str_asc' : '@val_type_asc'))) {
        if (values.push(givesKeys ? String(key) : array.get(key)?.value) % BATCH === 0) yield;
      }
      yield* fill(machine, sorted, values, 1, (value) => copyOf(machine, value));
      return values.length;
    };
  };

export const asort = sorting(false);
export const asorti = sorting(true);
