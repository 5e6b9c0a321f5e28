import { type BashOutcome, type BashRunner, showCommand } from '../tools/bash/runner.ts';
import { createContextTool } from '../tools/context.ts';
import { type AnyTool, defineTextTool, type ExecuteOptions } from '../tools/tool.ts';
import { endLine } from '../tools/truncate.ts';
import { ModelFailure } from './failures.ts';
import { runLoop } from './loop.ts';
import type { ModelOptions } from './model-call.ts';
import { NOTICE } from './prompt.ts';

export interface InnerSettings extends ModelOptions {
  readonly maxCommands: number;
  readonly maxSeconds: number;
  readonly guard: boolean;
  readonly contextPath: string | undefined;
}

export interface InnerTask {
  readonly instructions: string;
  readonly prompt: string;
  /** The verdicts to choose from. Only `succeeded` counts as a success. */
  readonly verdicts: readonly string[];
  /** The author of its commands' changes. Its notes keep the caller's author, so they outlast a clean-up. */
  readonly author: string;
  /** Says why a command that gave exit code 0 is still no success, if it is not. */
  objection?(command: string): string | undefined;
}

export interface InnerReport {
  readonly commands: readonly (BashOutcome & { readonly command: string })[];
  /** Its verdict was `succeeded`, and its last command bears that out. */
  readonly succeeded: boolean;
  /** What it reported, or why it did not get that far. */
  readonly summary: string;
}

const ASK_FOR_VERDICT = `${NOTICE}Give your verdict by calling report_result.`;

/** A time limit whose clock stands still while the person is being asked. */
class Countdown {
  readonly #onEnd: () => void;
  #leftMs: number;
  #startedAt = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(ms: number, onEnd: () => void) {
    this.#leftMs = ms;
    this.#onEnd = onEnd;
  }

  run(): void {
    if (this.#timer !== undefined) return;
    this.#startedAt = performance.now();
    this.#timer = setTimeout(this.#onEnd, Math.min(this.#leftMs, 2 ** 31 - 1));
  }

  pause(): void {
    if (this.#timer === undefined) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#leftMs -= performance.now() - this.#startedAt;
  }
}

function whyNotSucceeded(last: InnerReport['commands'][number] | undefined, task: InnerTask): string | undefined {
  if (!last) return 'you have run no command';
  if (last.exitCode !== 0) return `your last command gave exit code ${last.exitCode}`;
  const objection = task.objection?.(last.command);
  return objection && `your last command proves nothing: ${objection}`;
}

/** Runs an agent that has only `bash`, `store_bash_context` and `report_result`, within a budget of commands and time. */
export async function runInnerAgent(
  runner: BashRunner,
  settings: InnerSettings,
  task: InnerTask,
  options: ExecuteOptions,
): Promise<InnerReport> {
  const { maxCommands, maxSeconds, guard, contextPath } = settings;
  const controller = new AbortController();
  const { signal } = controller;
  const stop = (): void => controller.abort();
  const countdown = new Countdown(maxSeconds * 1000, stop);
  const commands: InnerReport['commands'][number][] = [];
  let verdict: Omit<InnerReport, 'commands'> | undefined;
  let reminders = 0;

  const bash = defineTextTool<{ command: string }>({
    name: 'bash',
    description: `Run a bash command. You may run at most ${maxCommands}.`,
    fields: { command: { type: 'string', description: 'The command.' } },
    async run({ command }) {
      if (commands.length >= maxCommands)
        throw new Error(`You have used all ${maxCommands} commands. Call report_result now.`);
      const onCommand = (started: string): void => {
        countdown.run();
        options.onCommand?.(started);
      };
      const outcome = await runner.run(
        { command, unguarded: !guard },
        { ...options, author: task.author, abortSignal: signal, onCommand },
      );
      commands.push({ ...outcome, command: showCommand(command) });
      return { output: `${endLine(outcome.output)}[exit code ${outcome.exitCode}]` };
    },
  });
  const report = defineTextTool<{ verdict: string; summary: string }>({
    name: 'report_result',
    description: 'Give your verdict. This ends your work.',
    fields: {
      verdict: { type: 'string', choices: task.verdicts, description: 'How it went.' },
      summary: { type: 'string', description: 'What was wrong, or what you found.' },
    },
    async run({ verdict: word, summary }) {
      const succeeded = word === 'succeeded';
      const fault = succeeded && whyNotSucceeded(commands.at(-1), task);
      if (fault) throw new Error(`That is no success, because ${fault}.`);
      verdict = { succeeded, summary: summary.trim() };
      return { output: 'Noted.' };
    },
  });
  const notes = createContextTool(runner.sandbox, { path: contextPath, approve: runner.settings.approve });

  async function runTool(
    tool: AnyTool,
    { input }: { input: unknown },
  ): Promise<ReturnType<AnyTool['toModelOutput']> | string> {
    if (verdict && tool !== notes) return 'Not run: you have given your verdict.';
    // The clock goes on when a command starts, which is after any approval.
    countdown.pause();
    const output = await tool
      .execute(input, { author: options.author, abortSignal: signal })
      .finally(() => countdown.run());
    return tool.toModelOutput({ output });
  }

  if (options.abortSignal?.aborted) stop();
  options.abortSignal?.addEventListener('abort', stop);
  countdown.run();
  try {
    const { ending, text } = await runLoop({
      ...settings,
      instructions: task.instructions,
      tools: [bash, notes, report] as AnyTool[],
      messages: [{ role: 'user', content: task.prompt }],
      // Beside the commands, there is room for notes and the verdict.
      maxSteps: maxCommands + 5,
      signal,
      runTool,
      isOver: () => verdict !== undefined,
      nudge: () => (reminders++ === 0 ? ASK_FOR_VERDICT : undefined),
    });
    const causes = { limit: 'It ran out of steps.', stopped: 'It was stopped, or ran out of time.' };
    const summary =
      ending === 'limit' || ending === 'stopped' ? causes[ending] : `It gave no verdict, and said: ${text}`;
    return { commands, succeeded: false, summary, ...verdict };
  } catch (error) {
    if (!(error instanceof ModelFailure)) throw error;
    return { commands, succeeded: false, summary: error.message };
  } finally {
    countdown.pause();
    options.abortSignal?.removeEventListener('abort', stop);
  }
}
