import { checkType, withMissing } from '../errors.ts';

type Implementation = (...args: unknown[]) => unknown;

export class MockTracker {
  readonly timers = withMissing('mock.timers', {}, 'enable tick');
  readonly #restorers: (() => void)[] = [];

  /** Takes `(original?, replacement?, options?)`. */
  fn(...args: unknown[]) {
    const [original = () => {}, ...rest] = typeof args[0] === 'object' ? [undefined, ...args] : args;
    return this.#create(original as Implementation, rest);
  }

  #create(original: Implementation, given: unknown[], undo?: () => void) {
    const { times } = (given.find((arg) => typeof arg === 'object') ?? {}) as { times?: number };
    const once: Implementation[] = [];
    let implementation = (given.find((arg) => typeof arg === 'function') as Implementation) ?? original;
    const mock = {
      calls: [] as { arguments: unknown[]; this: unknown; result?: unknown; error?: unknown }[],
      callCount: (): number => mock.calls.length,
      resetCalls(): void {
        mock.calls = [];
      },
      mockImplementation(next: Implementation): void {
        implementation = next;
      },
      mockImplementationOnce(next: Implementation, call?: number): void {
        once[call ?? mock.calls.length] = next;
      },
      restore(): void {
        implementation = original;
        undo?.();
      },
    };
    function mocked(this: unknown, ...args: unknown[]): unknown {
      const chosen = once[mock.calls.length] ?? implementation;
      const call: (typeof mock.calls)[number] = { arguments: args, this: this, result: undefined, error: undefined };
      delete once[mock.calls.length];
      try {
        call.result = chosen.apply(this, args);
        return call.result;
      } catch (error) {
        call.error = error;
        throw error;
      } finally {
        if (mock.calls.push(call) === times) mock.restore();
      }
    }
    this.#restorers.unshift(mock.restore);
    return Object.assign(mocked, { mock });
  }

  method(object: Record<string, Implementation>, name: string, ...rest: unknown[]) {
    const original = object[name];
    checkType(typeof original === 'function', 'methodName', 'method', original);
    const mocked = this.#create(original, rest, () => Object.assign(object, { [name]: original }));
    object[name] = mocked;
    return mocked;
  }

  restoreAll(): void {
    for (const restore of this.#restorers) restore();
  }

  reset(): void {
    this.restoreAll();
    this.#restorers.length = 0;
  }
}
