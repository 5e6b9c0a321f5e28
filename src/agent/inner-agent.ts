import type { LanguageModel } from 'ai';
import { type BashOutcome, type BashRunner, showCommand } from '../tools/bash/runner.ts';
import { createContextTool } from '../tools/context.ts';
import { type AnyTool, defineTextTool, type ExecuteOptions } from '../tools/tool.ts';
import { endLine } from '../tools/truncate.ts';
import { ModelFailure } from './failures.ts';
import { runLoop } from './loop.ts';

export interface InnerSettings {
  readonly model: LanguageModel;
  readonly maxCommands: number;
  readonly maxSeconds: number;
  readonly guard: boolean;
  readonly contextPath: string | undefined;
}

export interface InnerReport {
  readonly commands: readonly (BashOutcome & { readonly command: string })[];
  /** The model's last words. */
  readonly answer: string;
  /** Why it did not get as far as an answer, if it did not. */
  readonly failure?: string;
}

/** Runs an agent that has only `bash` and `store_bash_context`, within a budget of commands and time. */
export async function runInnerAgent(
  runner: BashRunner,
  settings: InnerSettings,
  instructions: string,
  prompt: string,
  options: ExecuteOptions,
): Promise<InnerReport> {
  const { model, maxCommands, maxSeconds, guard, contextPath } = settings;
  const controller = new AbortController();
  const stop = (): void => controller.abort();
  const timer = setTimeout(stop, maxSeconds * 1000);
  options.abortSignal?.addEventListener('abort', stop);
  const commands: InnerReport['commands'][number][] = [];

  const bash = defineTextTool<{ command: string }>({
    name: 'bash',
    description: `Run a bash command. You may run at most ${maxCommands}.`,
    fields: { command: { type: 'string', description: 'The command.' } },
    async run({ command }) {
      if (commands.length >= maxCommands)
        throw new Error(`You have used all ${maxCommands} commands. Give your answer now.`);
      const outcome = await runner.run({ command, unguarded: !guard }, { ...options, abortSignal: controller.signal });
      commands.push({ ...outcome, command: showCommand(command) });
      return { output: `${endLine(outcome.output)}[exit code ${outcome.exitCode}]` };
    },
  });

  try {
    const { ending, text } = await runLoop({
      model,
      instructions,
      tools: [bash, createContextTool(runner.sandbox, { path: contextPath })] as AnyTool[],
      messages: [{ role: 'user', content: prompt }],
      // Beside the commands, there is room for notes and the answer.
      maxSteps: maxCommands + 4,
      contextLength: 128_000,
      signal: controller.signal,
      runTool: async (tool, { input }) => tool.toModelOutput({ output: await tool.execute(input) }).value,
    });
    const failure =
      ending === 'limit'
        ? 'It ran out of steps.'
        : ending === 'stopped'
          ? 'It was stopped, or ran out of time.'
          : undefined;
    return { commands, answer: text.trim(), failure };
  } catch (error) {
    if (!(error instanceof ModelFailure)) throw error;
    return { commands, answer: '', failure: error.message };
  } finally {
    clearTimeout(timer);
    options.abortSignal?.removeEventListener('abort', stop);
  }
}
