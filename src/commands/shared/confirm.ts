import type { Process, Task } from '../../kernel/index.ts';

/** Asks on stderr and reads the answer from standard input by default. */
export function* confirm(proc: Process, prompt: string, input = proc.stdin): Task<boolean> {
  proc.printError(prompt);
  return /^y/i.test((yield* input.readLine()) ?? '');
}
