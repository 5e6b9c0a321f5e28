// Large data, taken a block at a time and counted against the memory limit.
import { BLOCK_SIZE, type Process, type Task } from '../../../kernel/index.ts';

/** Content in pieces, so that a file's own chunks serve without a copy. */
export type Blocks = readonly Uint8Array[];

export const sizeOf = (blocks: Blocks): number => blocks.reduce((sum, { length }) => sum + length, 0);

/** Memory that is reserved bit by bit, and given back at once. */
export class Reservation {
  readonly #proc: Process;
  size = 0;

  constructor(proc: Process) {
    this.#proc = proc;
  }

  add(bytes: number): void {
    this.#proc.reserve(bytes);
    this.size += bytes;
  }

  release(): void {
    this.#proc.reserve(-this.size);
    this.size = 0;
  }
}

/** Runs a task that works on `bytes`, which count as memory meanwhile. */
export function* holding<Result>(proc: Process, bytes: Uint8Array, task: Task<Result>): Task<Result> {
  proc.reserve(bytes.length);
  const result = yield* task;
  proc.reserve(-bytes.length);
  return result;
}

export function* byBlock(proc: Process, blocks: Blocks, use: (block: Uint8Array) => unknown): Task {
  for (const bytes of blocks) {
    for (let at = 0; at < bytes.length; at += BLOCK_SIZE) {
      const block = bytes.subarray(at, at + BLOCK_SIZE);
      use(block);
      if (proc.due(1 + (block.length >> 10))) yield;
    }
  }
}
