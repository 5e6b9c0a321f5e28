// What head and tail share.
import { CommandError, type Input, type Process, type Task } from '../../kernel/index.ts';
import { countByte, NO_BYTES } from '../../text/bytes.ts';
import { quoteArgument } from '../../text/quote.ts';
import { parseSize } from '../../text/sizes.ts';

/** What is counted: bytes, or lines with some delimiter. */
interface Unit {
  count(block: Uint8Array): number;
  /** The offset just after the first `count` of them, which the block must hold. */
  endOf(block: Uint8Array, count: number): number;
}

const BYTES: Unit = { count: (block) => block.length, endOf: (_block, count) => count };

const linesEndingIn = (delimiter: number): Unit => ({
  count: (block) => countByte(block, delimiter),
  endOf(block, count) {
    let end = 0;
    for (let i = 0; i < count; i++) end = block.indexOf(delimiter, end) + 1;
    return end;
  },
});

export const unitOf = (delimiter: number | undefined): Unit =>
  delimiter === undefined ? BYTES : linesEndingIn(delimiter);

export function parseCount(text: string, unit: string): number {
  const count = parseSize(text);
  if (count === undefined) throw new CommandError(`invalid number of ${unit}: ${quoteArgument(text)}`);
  return count;
}

/** Gives a function that prints an input's name, unless the output is already from that input. */
export function createTitler(proc: Process, enabled: boolean): (input: Input) => void {
  let current: Input | undefined;
  return (input) => {
    if (!enabled || input === current) return;
    proc.stdout.print(`${current ? '\n' : ''}==> ${input.name === '-' ? 'standard input' : input.name} <==\n`);
    current = input;
  };
}

/** Holds as many blocks of a stream as its last `count` bytes or lines need. */
export class HeldBlocks {
  readonly #proc: Process;
  readonly #delimiter: number | undefined;
  readonly #held: { block: Uint8Array; units: number }[] = [];
  #surplus: number;

  constructor(proc: Process, count: number, delimiter: number | undefined) {
    this.#proc = proc;
    this.#delimiter = delimiter;
    this.#surplus = -count;
  }

  /** Takes one more block; `false` at the end. */
  *readFrom(input: Input): Task<boolean> {
    const delimiter = this.#delimiter;
    const block = delimiter === undefined ? yield* input.read() : yield* input.readLineBytes(delimiter);
    if (!block) return false;
    const units = unitOf(delimiter).count(block) + (delimiter === undefined || block.at(-1) === delimiter ? 0 : 1);
    this.#proc.reserve(block.length);
    this.#held.push({ block, units });
    this.#surplus += units;
    return true;
  }

  /** Gives up the blocks that lie wholly before the last `count`. */
  dropSurplus(): Uint8Array[] {
    let spare = 0;
    while (spare < this.#held.length && this.#held[spare].units <= this.#surplus) {
      this.#surplus -= this.#held[spare++].units;
    }
    return this.#release(spare);
  }

  /** Call after `dropSurplus`. Returns the last `count` units, and the held bytes that come before them. */
  finish(): { before: Uint8Array; last: Uint8Array[] } {
    const [first = NO_BYTES, ...rest] = this.#release(this.#held.length);
    const start = this.#surplus > 0 ? unitOf(this.#delimiter).endOf(first, this.#surplus) : 0;
    return { before: first.subarray(0, start), last: [first.subarray(start), ...rest] };
  }

  #release(count: number): Uint8Array[] {
    const blocks = this.#held.splice(0, count).map(({ block }) => block);
    for (const block of blocks) this.#proc.reserve(-block.length);
    return blocks;
  }
}
