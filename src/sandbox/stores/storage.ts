/**
 * Where a sandbox is saved. This base class saves nothing, and keeps the values in memory.
 *
 * A subclass that saves fills the replica before the first engine starts, and follows it through `changeListeners`. It
 * keeps `host.saved` pending until each change is stored, and never rejects that promise: it reports a failure in
 * `problem` and by the `save` event, and the sandbox goes on in memory.
 */
export class SandboxStorage {
  /** Whether changes are being saved. */
  saving = false;
  /** Why changes are not being saved, although `persist` asked for it. */
  problem: string | undefined;
  /** With `persist`: some change has not reached the store yet. */
  unsaved = false;
  protected readonly values = new Map<string, unknown>();

  /** Gives a value of the host's own, such as a conversation, or `undefined`. Commands cannot see these values. */
  get(key: string): unknown {
    return this.values.get(key);
  }

  /**
   * Keeps a copy of the value, and rejects if it cannot be cloned. Settles once the store has it, or `problem` says why
   * not.
   */
  async set(key: string, value: unknown): Promise<void> {
    this.values.set(key, structuredClone(value));
  }

  /**
   * @internal The sandbox calls this when it is disposed. It waits for the running save, and lets another tab take
   * over.
   */
  async close(): Promise<void> {}
}
