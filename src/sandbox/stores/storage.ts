/** Where a sandbox is saved. This base keeps everything in memory. */
export class SandboxStorage {
  /** Whether changes are being saved. */
  saving = false;
  /** Why they are not, although `persist` asked for it. */
  problem: string | undefined;
  /** With `persist`: some change has not reached the store yet. */
  unsaved = false;
  protected readonly values = new Map<string, unknown>();

  /** The host's own data, such as a conversation. Commands cannot see it. */
  get(key: string): unknown {
    return this.values.get(key);
  }

  /** The value must be cloneable. */
  async set(key: string, value: unknown): Promise<void> {
    this.values.set(key, structuredClone(value));
  }

  /** @internal */
  async close(): Promise<void> {}
}
