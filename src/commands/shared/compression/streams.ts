// What all compressed formats share: where their bytes come from and go to, and how they report damage.
import type { Input, Task } from '../../../kernel/index.ts';

/** The data is damaged, or is not in the format that was expected. The message is for the user. */
export class FormatError extends Error {}

/** For catch blocks: returns a `FormatError`, and throws any other error on. */
export function asFormatError(error: unknown): FormatError {
  if (error instanceof FormatError) return error;
  throw error;
}

/** Takes the next block of output, and may keep it: the caller never changes the bytes afterwards. */
export type ByteSink = (bytes: Uint8Array) => Task;

/** Returns the next bytes, and leaves them in the input. */
export function* peek(input: Input, count: number): Task<Uint8Array> {
  const bytes = yield* input.readExactly(count);
  input.unread(bytes);
  return bytes;
}

/** Passes the rest of the input on unchanged. */
export function* copyRest(input: Input, sink: ByteSink): Task {
  for (let block = yield* input.read(); block; block = yield* input.read()) yield* sink(block);
}

/** The level that `--fast` or `--best` stands for, or without them `usual`. */
export function chosenLevel({ fast, best }: { fast: boolean; best: boolean }, usual: number): number {
  if (fast) return 1;
  return best ? 9 : usual;
}
