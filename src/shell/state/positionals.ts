/** `$1`, `$2` and the rest. A value never changes, so subshells share it, and `shift` takes no time however many there are. */
export class Positionals {
  readonly length: number;
  #list: readonly string[];
  #start: number;

  /** The parameters are the items of `list` from `start` on. Nobody may change the list afterwards. */
  constructor(list: readonly string[], start = 0) {
    this.#list = list;
    this.#start = start;
    this.length = Math.max(0, list.length - start);
  }

  /** Index 0 is `$1`. */
  at(index: number): string | undefined {
    return this.#list[this.#start + index];
  }

  get all(): readonly string[] {
    if (this.#start > 0) this.#list = this.#list.slice(this.#start);
    this.#start = 0;
    return this.#list;
  }

  shifted(count: number): Positionals {
    return new Positionals(this.#list, this.#start + count);
  }
}
