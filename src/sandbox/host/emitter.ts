/** Listeners by the name of their event. */
export class Emitter {
  readonly #listeners = new Map<string, Set<(detail: never) => void>>();

  /** Gives the function that stops listening. */
  on(name: string, listener: (detail: never) => void): () => void {
    const listeners = this.#listeners.get(name) ?? new Set();
    this.#listeners.set(name, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  hasListeners(name: string): boolean {
    return (this.#listeners.get(name)?.size ?? 0) > 0;
  }

  emit(name: string, detail: unknown): void {
    // A listener that throws must not break the caller's own bookkeeping.
    for (const listener of this.#listeners.get(name) ?? []) queueMicrotask(() => listener(detail as never));
  }
}
