import { type BashOutcome, type BashRunner, showCommand } from '../tools/bash/runner.ts';
import { createContextTool } from '../tools/context.ts';
import { type AnyTool, defineTextTool, type ExecuteOptions, type ModelOutput } from '../tools/tool.ts';
import { endLine } from '../tools/truncate.ts';
import type { Ending } from './events.ts';
import { ModelFailure } from './failures.ts';
import { runLoop } from './loop.ts';
import type { ModelOptions } from './model-options.ts';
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
  /**
   * The author of the commands' changes. Notes are written under the caller's author, so that they outlast a clean-up.
   */
  readonly author: string;
  /** Says why a command that gave exit code 0 is still no success, if it is not. */
  objection?(command: string): string | undefined;
}

export interface InnerReport {
  readonly commands: readonly (BashOutcome & { readonly command: string })[];
  /** The agent's verdict was `succeeded`, and its last command confirms that. */
  readonly succeeded: boolean;
  /** The agent's summary, or why it gave none. */
  readonly summary: string;
}

const NO_VERDICT_CAUSES: Partial<Record<Ending, string>> = {
  limit: 'It ran out of steps.',
  stopped: 'It was stopped, or ran out of time.',
};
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

/** One run of an inner agent, with its budget of commands and time. */
class InnerAgent {
  readonly #runner: BashRunner;
  readonly #settings: InnerSettings;
  readonly #task: InnerTask;
  readonly #options: ExecuteOptions;
  readonly #controller = new AbortController();
  readonly #stop = (): void => this.#controller.abort();
  readonly #countdown: Countdown;
  readonly #notesTool: AnyTool;
  readonly #commands: InnerReport['commands'][number][] = [];
  #verdict: Omit<InnerReport, 'commands'> | undefined;
  #wasReminded = false;

  constructor(runner: BashRunner, settings: InnerSettings, task: InnerTask, options: ExecuteOptions) {
    this.#runner = runner;
    this.#settings = settings;
    this.#task = task;
    this.#options = options;
    this.#countdown = new Countdown(settings.maxSeconds * 1000, this.#stop);
    this.#notesTool = createContextTool(runner.sandbox, {
      path: settings.contextPath,
      approve: runner.settings.approve,
    });
  }

  async run(): Promise<InnerReport> {
    const { abortSignal } = this.#options;
    const commands = this.#commands;
    if (abortSignal?.aborted) this.#stop();
    abortSignal?.addEventListener('abort', this.#stop);
    this.#countdown.run();
    try {
      const { ending, text } = await runLoop({
        ...this.#settings,
        instructions: this.#task.instructions,
        tools: [this.#createBashTool(), this.#notesTool, this.#createReportTool()],
        messages: [{ role: 'user', content: this.#task.prompt }],
        // Beside the commands, there is room for notes and the verdict.
        maxSteps: this.#settings.maxCommands + 5,
        signal: this.#controller.signal,
        runTool: (tool, { input }) => this.#runTool(tool, input),
        isOver: () => this.#verdict !== undefined,
        nudge: () => this.#remindOnce(),
      });
      const summary = NO_VERDICT_CAUSES[ending] ?? `It gave no verdict, and said: ${text}`;
      return { commands, succeeded: false, summary, ...this.#verdict };
    } catch (error) {
      if (!(error instanceof ModelFailure)) throw error;
      return { commands, succeeded: false, summary: error.message };
    } finally {
      this.#countdown.pause();
      abortSignal?.removeEventListener('abort', this.#stop);
    }
  }

  #remindOnce(): string | undefined {
    if (this.#wasReminded) return undefined;
    this.#wasReminded = true;
    return ASK_FOR_VERDICT;
  }

  async #runTool(tool: AnyTool, input: unknown): Promise<ModelOutput | string> {
    if (this.#verdict && tool !== this.#notesTool) return 'Not run: you have given your verdict.';
    // The clock goes on when a command starts, which is after any approval.
    this.#countdown.pause();
    const output = await tool
      .execute(input, { author: this.#options.author, abortSignal: this.#controller.signal })
      .finally(() => this.#countdown.run());
    return tool.toModelOutput({ output });
  }

  #createBashTool(): AnyTool {
    const { maxCommands, guard } = this.#settings;
    const onCommand = (command: string): void => {
      this.#countdown.run();
      this.#options.onCommand?.(command);
    };
    const options = { ...this.#options, author: this.#task.author, abortSignal: this.#controller.signal, onCommand };
    return defineTextTool<{ command: string }>({
      name: 'bash',
      description: `Run a bash command. You may run at most ${maxCommands}.`,
      fields: { command: { type: 'string', description: 'The command.' } },
      run: async ({ command }) => {
        if (this.#commands.length >= maxCommands)
          throw new Error(`You have used all ${maxCommands} commands. Call report_result now.`);
        const outcome = await this.#runner.run({ command, unguarded: !guard }, options);
        this.#commands.push({ ...outcome, command: showCommand(command) });
        return { output: `${endLine(outcome.output)}[exit code ${outcome.exitCode}]` };
      },
    });
  }

  #createReportTool(): AnyTool {
    return defineTextTool<{ verdict: string; summary: string }>({
      name: 'report_result',
      description: 'Give your verdict. This ends your work.',
      fields: {
        verdict: { type: 'string', choices: this.#task.verdicts, description: 'How it went.' },
        summary: { type: 'string', description: 'What was wrong, or what you found.' },
      },
      run: async ({ verdict, summary }) => {
        const succeeded = verdict === 'succeeded';
        const fault = succeeded && whyNotSucceeded(this.#commands.at(-1), this.#task);
        if (fault) throw new Error(`That is no success, because ${fault}.`);
        this.#verdict = { succeeded, summary: summary.trim() };
        return { output: 'Noted.' };
      },
    });
  }
}

/** Runs an agent that has only `bash`, `store_bash_context` and `report_result`. A failure of the model is in the report. */
export const runInnerAgent = (
  runner: BashRunner,
  settings: InnerSettings,
  task: InnerTask,
  options: ExecuteOptions,
): Promise<InnerReport> => new InnerAgent(runner, settings, task, options).run();
