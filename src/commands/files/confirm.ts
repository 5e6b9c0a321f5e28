import type { Process, Task } from '../../kernel/index.ts';

/** Asks on stderr and reads the answer from standard input. */
export function* confirm(proc: Process, prompt: string): Task<boolean> {
  proc.printError(prompt);
  return /^y/i.test((yield* proc.stdin.readLine()) ?? '');
}
