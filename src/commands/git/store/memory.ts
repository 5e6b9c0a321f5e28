// Large data, taken a block at a time and counted against the memory limit.
import { BLOCK_SIZE, type Process, type Task } from '../../../kernel/index.ts';

/** Content as a list of pieces, so that a file's own chunks can be used without joining them. */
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

/** The bodies of objects that were read lately. They count as memory, and are all dropped when there are too many. */
export class RecentBodies<Key> {
  readonly #bodies = new Map<Key, Uint8Array>();
  readonly #memory: Reservation;
  readonly #room: number;

  constructor(proc: Process, mostBytes: number) {
    this.#memory = new Reservation(proc);
    this.#room = Math.min(mostBytes, proc.limits.memoryBytes / 16);
  }

  get(key: Key): Uint8Array | undefined {
    return this.#bodies.get(key);
  }

  keep(key: Key, body: Uint8Array): void {
    if (body.length > this.#room || this.#bodies.has(key)) return;
    if (this.#memory.size + body.length > this.#room) this.clear();
    this.#memory.add(body.length);
    this.#bodies.set(key, body);
  }

  clear(): void {
    this.#bodies.clear();
    this.#memory.release();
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
      const block = bytes.length > BLOCK_SIZE ? bytes.subarray(at, at + BLOCK_SIZE) : bytes;
      use(block);
      if (proc.due(1 + (block.length >> 10))) yield;
    }
  }
}
