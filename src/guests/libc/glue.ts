// Small WebAssembly functions that stand between a program and JavaScript.
import { plainCallOf, suspendingImport } from '../../platform/suspension.ts';
import {
  assembleOnce,
  integers,
  KIND,
  NO_RESULT,
  name,
  OP,
  passOn,
  SECTION,
  signature,
  sized,
  VALUE_TYPES,
} from './assemble.ts';

type Callable = (...args: unknown[]) => unknown;

/** Turns anything that can be an import into a WebAssembly function, which is all that a table accepts. */
export function asWasmFunction(call: unknown, letters: string): unknown {
  const module = assembleOnce(letters, () => [
    [SECTION.type, [signature(letters)]],
    [SECTION.import, [[...name('js'), ...name('call'), KIND.function, 0]]],
    [SECTION.export, [[...name('call'), KIND.function, 0]]],
  ]);
  return new WebAssembly.Instance(module, { js: { call: call as WebAssembly.ImportValue } }).exports.call;
}

/** What each result of `onlyWhen` was made from. */
const guardedImports = new WeakMap<object, { test: unknown; call: unknown; count: number }>();

/**
 * Makes an import that takes `count` integers. It gives 0 unless `test` is true for them, and otherwise the result of
 * `call`. `test` is plain JavaScript, so a call that ends there avoids the cost of suspending.
 */
export function onlyWhen(test: (...args: number[]) => boolean, call: unknown, count = 0): unknown {
  const [testing, calling] = [0, 1].map((imported) => [...passOn(count), OP.call, imported]);
  const body = [0, ...testing, OP.if, VALUE_TYPES.i, ...calling, OP.else, OP.constant, 0, OP.end, OP.end];
  const module = assembleOnce(`onlyWhen ${count}`, () => [
    [SECTION.type, [signature(integers(count))]],
    [SECTION.import, ['test', 'call'].map((field) => [...name('js'), ...name(field), KIND.function, 0])],
    [SECTION.function, [[0]]],
    [SECTION.export, [[...name('run'), KIND.function, 2]]],
    [SECTION.code, [sized(body)]],
  ]);
  const { run } = new WebAssembly.Instance(module, { js: { test, call: call as WebAssembly.ImportValue } }).exports;
  guardedImports.set(run, { test, call, count });
  return run;
}

/**
 * Makes a WebAssembly function that calls `work` with its one argument, again and again until `goesOn` is false for the
 * result, and gives that result. Under JSPI, this pays for one entry where a loop in JavaScript would pay for many.
 */
export function repeating(work: unknown, goesOn: (result: number) => boolean): (argument: number) => number {
  const oneLocal = [1, 1, VALUE_TYPES.i];
  const turn = [OP.local, 0, OP.call, 0, OP.teeLocal, 1, OP.call, 1, OP.branchIf, 0];
  const module = assembleOnce('repeating', () => [
    [SECTION.type, [signature('i:i')]],
    [SECTION.import, ['work', 'goesOn'].map((field) => [...name('js'), ...name(field), KIND.function, 0])],
    [SECTION.function, [[0]]],
    [SECTION.export, [[...name('run'), KIND.function, 2]]],
    [SECTION.code, [sized([...oneLocal, OP.loop, NO_RESULT, ...turn, OP.end, OP.local, 1, OP.end])]],
  ]);
  const { exports } = new WebAssembly.Instance(module, { js: { work: work as WebAssembly.ImportValue, goesOn } });
  return exports.run as (argument: number) => number;
}

/**
 * An instance's imports are fixed, but each run has its own. This gives an import that forwards to `first`, and a
 * function that redirects it. A later target must be of the same kind as `first`: plain, suspending or made by
 * `onlyWhen`.
 */
export function forwardingTo(first: unknown): { forwarder: unknown; pointAt(next: unknown): void } {
  const guarded = guardedImports.get(first as object);
  if (guarded) {
    const [test, call] = [forwardingTo(guarded.test), forwardingTo(guarded.call)];
    return {
      forwarder: onlyWhen(test.forwarder as () => boolean, call.forwarder, guarded.count),
      pointAt(next) {
        const parts = guardedImports.get(next as object);
        test.pointAt(parts?.test);
        call.pointAt(parts?.call);
      },
    };
  }
  let target = (plainCallOf(first) ?? first) as Callable;
  const forward: Callable = (...args) => target(...args);
  return {
    forwarder: plainCallOf(first) ? suspendingImport(forward) : forward,
    pointAt(next) {
      target = (plainCallOf(next) ?? next) as Callable;
    },
  };
}
