// The built-in functions that may have to wait, and so cannot be part of a plain closure.
import type { Step, Task } from '../../../kernel/index.ts';
import type { Machine } from '../runtime/machine.ts';
import { ELEMENT_SIZE } from '../runtime/memory.ts';
import { AwkArray, type Value } from '../runtime/values.ts';
import { type Expression, node } from '../syntax/tree.ts';
import type { ExpressionCompiler } from './expressions.ts';

type WaitingBuiltin = (
  compiler: ExpressionCompiler,
  machine: Machine,
  args: readonly Expression[],
) => () => Step<number>;

const NOTHING = node('string', '');

function copyOf(value: Value): Value {
  if (!(value instanceof AwkArray)) return value;
  const copy = new AwkArray();
  for (const [key, cell] of value) copy.put(key, copyOf(cell.value));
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
      const keys = yield* machine.sortKeys(array, order() || (givesKeys ? '@ind_str_asc' : '@val_type_asc'));
      const values = keys.map((key) => (givesKeys ? String(key) : copyOf(array.get(key)?.value)));
      sorted.clear();
      for (const [i, value] of values.entries()) sorted.put(i + 1, value);
      machine.runtime.memory.allowance -= values.length * ELEMENT_SIZE;
      return values.length;
    };
  };

export const WAITING_BUILTINS: Readonly<Record<string, WaitingBuiltin | undefined>> = {
  asort: sorting(false),
  asorti: sorting(true),

  system(compiler, { streams }, [arg]) {
    const command = compiler.text(arg);
    return () => streams.system(command());
  },

  close(compiler, { streams }, [stream, which = NOTHING]) {
    const [name, end] = [stream, which].map((arg) => compiler.text(arg));
    return () => streams.close(name(), end());
  },

  fflush(compiler, { streams }, [stream = NOTHING]) {
    const name = compiler.text(stream);
    return () => streams.flush(name());
  },
};
