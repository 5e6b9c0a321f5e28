import type { ScriptedStep } from 'tabshell/agent';
import type { Preview } from '../../preview/preview.ts';

/** A command may have to download its program first. */
const TIMEOUT_SECONDS = 180;

export type Steps<Result> = Generator<ScriptedStep, Result, string>;

export interface Stage {
  readonly preview: Preview;
  /** A port that was free when the demo began. The steps are played again for each turn, so they cannot look for one. */
  readonly port: number;
}

export interface Demo {
  /** Made-up sample files, by path. */
  files(): Record<string, string>;
  /** A script that makes the folder ready. */
  readonly setup?: string;
  readonly plan: readonly string[];
  /** Gives the answer, built from what the commands printed. */
  steps(folder: string, stage: Stage): Steps<string>;
}

/** A script cannot adapt, so it ends where a command does not do what it expects. */
export class OffScript extends Error {}

/** Runs a command, and gives its output without the tool's notes. */
export function* run(command: string, text?: string, expectedStatus = 0): Steps<string> {
  const result = yield { text, tool: 'bash', input: { command, timeout: TIMEOUT_SECONDS } };
  const status = Number(/^\[exit code (\d+)\]$/m.exec(result)?.[1] ?? 0);
  if (status !== expectedStatus) throw new OffScript(`That command gave exit code ${status}, so the script ends here.`);
  return result.replace(/^(\[(exit code|files changed).*|\(no output\))$/gm, '').trim();
}

export function* done(number: number): Steps<void> {
  yield { tool: 'subtask_done', input: { number } };
}

export const rowsOf = (output: string): string[][] => output.split('\n').map((line) => line.trim().split(/\s+/));

export const table = (head: readonly string[], rows: readonly (readonly string[])[]): string =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

/** The same "random" choices every time. */
export function seededPicker(): <Item>(items: readonly Item[]) => Item {
  let state = 7;
  return (items) => {
    state = (state * 48_271) % 2_147_483_647;
    return items[state % items.length];
  };
}
