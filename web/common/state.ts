import { useEffect, useState } from 'preact/hooks';

/** A value that components can watch. */
export class State<Value> {
  #value: Value;
  readonly #listeners = new Set<(value: Value) => void>();

  constructor(value: Value) {
    this.#value = value;
  }

  get value(): Value {
    return this.#value;
  }

  set(value: Value): void {
    this.#value = value;
    for (const listener of this.#listeners) listener(value);
  }

  /** Calls the listener now and at each change, until the function that it gives is called. */
  watch(listener: (value: Value) => void): () => void {
    this.#listeners.add(listener);
    listener(this.#value);
    return () => this.#listeners.delete(listener);
  }
}

export function useValue<Value>(state: State<Value>): Value {
  const [, setSeen] = useState(state.value);
  useEffect(() => state.watch((value) => setSeen(() => value)), [state]);
  return state.value;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
