// What the shell does before each prompt.
import { settle, type Task } from '../kernel/index.ts';
import { describeJob } from './builtins/jobs.ts';
import { expandPrompt } from './expand/words.ts';
import { isDone } from './state/jobs.ts';
import { getText } from './state/read.ts';
import type { ShellState } from './state/shell.ts';
import { store } from './state/write.ts';

const DEFAULT_PROMPT = '\\e[1;34m\\w\\e[0m\\$ ';

const knownSizes = new WeakMap<ShellState, string>();

/**
 * Sets COLUMNS and LINES, but only when the terminal's size has changed, so that values which the user set are kept.
 */
export function noteTerminalSize(sh: ShellState): void {
  const { columns, rows } = sh.proc.call.terminal?.terminal ?? {};
  if (!columns || knownSizes.get(sh) === `${columns} ${rows}`) return;
  knownSizes.set(sh, `${columns} ${rows}`);
  store(sh, 'COLUMNS', undefined, String(columns));
  store(sh, 'LINES', undefined, String(rows));
}

/** Reports the jobs that have ended, and gives the prompt. */
export function* preparePrompt(sh: ShellState): Task<string> {
  noteTerminalSize(sh);
  const ended = sh.jobs.list.filter(isDone);
  for (const job of ended) sh.proc.printError(`${describeJob(sh, job)}\n`);
  for (const job of ended) sh.jobs.remove(job);
  return yield* settle(expandPrompt(sh, getText(sh, 'PS1') ?? DEFAULT_PROMPT));
}
