import type { LanguageModel } from 'ai';
import { check, checkKeys } from '../sandbox/host/arguments.ts';
import { BAD_INPUT } from '../tools/bash/create.ts';
import {
  type BashOutcome,
  type BashRequest,
  type BashRunner,
  plainOutcome,
  showCommand,
} from '../tools/bash/runner.ts';
import { ContextStore, type Situation } from '../tools/context.ts';
import type { BashTool, ExecuteOptions } from '../tools/index.ts';
import { parseInput, schemaOf } from '../tools/schema.ts';
import { withChanges } from '../tools/tool.ts';
import { endLine } from '../tools/truncate.ts';
import { type InnerReport, type InnerSettings, runInnerAgent } from './inner-agent.ts';

export interface RecoveryOptions {
  readonly model: LanguageModel;
  /** Only a command that fails within this time is recovered; 5 by default. */
  readonly failedWithinSeconds?: number;
  /** The inner agent's budget: 6 commands and 60 seconds by default. */
  readonly maxCommands?: number;
  readonly maxSeconds?: number;
  /** `false` frees the inner agent from the tool's guard. */
  readonly guard?: boolean;
  /** The file of `store_bash_context`. */
  readonly contextPath?: string;
}

export interface Goal {
  readonly goal?: string;
  readonly constraints?: string;
  readonly verify?: string;
}

const GOAL_FIELDS = {
  goal: {
    type: 'string',
    optional: true,
    description: 'What the command is for. Without a command, a helper reaches this goal by itself.',
  },
  constraints: { type: 'string', optional: true, description: 'With a goal: what the helper must or must not do.' },
  verify: { type: 'string', optional: true, description: 'With a goal: how to check that it was reached.' },
} as const;

const RECOVERY_INSTRUCTIONS = `A bash command failed. You may correct a mistake in how it was invoked or in its environment, such as a
wrong flag, path, program name or directory. Run only a command that does what the original was meant to do. Never change source
files, tests or data to make it pass.
If the failure is itself the answer, as when a test, check or probe failed and its output has details that the caller needs, run
nothing and answer exactly NOOP.
If the corrected command works, let it be your last command, and answer with one sentence on what was wrong. If you cannot correct
it, answer FAILED. Keep a lesson that will be needed again with store_bash_context.`;

const GOAL_INSTRUCTIONS = `Reach the goal with bash commands, within the constraints. Let your last command be one that verifies the result.
Then answer briefly with what you found. If you cannot reach the goal, start your answer with FAILED and say why.
Keep a lesson that will be needed again with store_bash_context.`;

const sections = (entries: Record<string, string | undefined>): string =>
  Object.entries(entries)
    .filter(([, text]) => text)
    .map(([title, text = '']) => `${title}:\n${endLine(text)}`)
    .join('\n');

const succeeded = ({ commands, answer, failure }: InnerReport): boolean =>
  !failure && !/^(NOOP|FAILED)\b/.test(answer) && commands.at(-1)?.exitCode === 0;

const listCommands = ({ commands }: InnerReport): string =>
  commands.map(({ command, exitCode }) => `$ ${command}  [exit code ${exitCode}]\n`).join('');

/** The two jobs that an inner agent does for a tool. */
class Helper {
  readonly #runner: BashRunner;
  readonly #settings: InnerSettings;
  readonly #store: ContextStore;

  constructor(runner: BashRunner, settings: InnerSettings) {
    this.#runner = runner;
    this.#settings = settings;
    this.#store = new ContextStore(runner.sandbox, settings.contextPath);
  }

  async recover(
    request: BashRequest,
    failed: BashOutcome,
    goal: string | undefined,
    options: ExecuteOptions,
  ): Promise<BashOutcome> {
    const command = showCommand(request.command);
    const directory = await this.#runner.cwd();
    const context = await this.#contextFor({ command, goal, output: failed.output, directory });
    const prompt = sections({
      Command: command,
      Directory: directory,
      'Exit code': String(failed.exitCode),
      Output: failed.output,
      Goal: goal,
      'Stored context': context,
    });
    const report = await this.#attempt(RECOVERY_INSTRUCTIONS, prompt, options);
    const last = report.commands.at(-1);
    if (!last || !succeeded(report)) return failed;
    const summary = `[The command failed with exit code ${failed.exitCode} and was recovered. ${report.answer}]\n${sections({ 'Commands run': listCommands(report), 'Stored context': context })}`;
    return { ...last, output: `${summary}\nOutput:\n${last.output}`, stderr: summary + last.stderr };
  }

  async reach({ goal, constraints, verify }: Goal, options: ExecuteOptions): Promise<BashOutcome> {
    const directory = await this.#runner.cwd();
    const context = await this.#contextFor({ goal, directory });
    const prompt = sections({
      Goal: goal,
      Constraints: constraints,
      'How to verify': verify,
      Directory: directory,
      'Stored context': context,
    });
    const report = await this.#attempt(GOAL_INSTRUCTIONS, prompt, options);
    const reached = succeeded(report);
    const details = sections({
      'Commands run': listCommands(report),
      'Last output': report.commands.at(-1)?.output,
      Findings: report.failure ?? report.answer,
      'Stored context': context,
    });
    return plainOutcome(
      `[The goal was ${reached ? 'reached' : 'not reached, and the files are as they were'}.]\n${details}`,
      reached ? 0 : 1,
    );
  }

  /** Runs the inner agent. Unless it succeeds, the files go back to what they were; only its notes stay. */
  async #attempt(instructions: string, prompt: string, options: ExecuteOptions): Promise<InnerReport> {
    const { sandbox } = this.#runner;
    const before = await sandbox.checkpoint();
    const report = await runInnerAgent(this.#runner, this.#settings, instructions, prompt, options);
    if (succeeded(report) || report.commands.length === 0) return report;
    const notes = await sandbox.fs.readFile(this.#store.path).catch(() => undefined);
    await sandbox.restore(before);
    if (notes) await sandbox.fs.writeFiles([{ path: this.#store.path, content: notes }]);
    return report;
  }

  #contextFor(situation: Situation): Promise<string> {
    return this.#store.matching(situation).then(
      (notes) => notes.map(({ id, note }) => `- ${id}: ${note}\n`).join(''),
      (error: Error) => `It could not be read: ${error.message}`,
    );
  }
}

/** Wraps a bash tool so that an inner agent corrects quick failures, and reaches a `goal` that comes without a command. */
export function withRecovery<Input, Output>(
  tool: BashTool<Input, Output>,
  options: RecoveryOptions,
): BashTool<Partial<Input> & Goal, Output> {
  check(tool?.parts !== undefined, 'tool', 'what createBashTool gives');
  checkKeys(options, 'options', ['model', 'failedWithinSeconds', 'maxCommands', 'maxSeconds', 'guard', 'contextPath']);
  check(Boolean(options.model), 'model', 'a language model');
  const { model, failedWithinSeconds = 5, maxCommands = 6, maxSeconds = 60, guard = true, contextPath } = options;
  const { runner, parse, present } = tool.parts;
  const helper = new Helper(runner, { model, maxCommands, maxSeconds, guard, contextPath });
  const { fields } = tool.inputSchema;
  const inputSchema = schemaOf<Partial<Input> & Goal>({
    ...fields,
    command: { ...fields.command, optional: true },
    ...GOAL_FIELDS,
  });

  async function run(given: unknown, executeOptions: ExecuteOptions): Promise<BashOutcome> {
    const input = parseInput(inputSchema, given);
    if (typeof input === 'string') return plainOutcome(`${input}\n`, BAD_INPUT);
    const { goal, constraints, verify, ...rest } = input;
    if (goal && !('command' in rest && rest.command))
      return helper.reach({ goal, constraints, verify }, executeOptions);
    const request = parse(rest);
    if (typeof request === 'string') return plainOutcome(`${request}\n`, BAD_INPUT);

    // Time spent waiting for an approval does not count.
    let started = performance.now();
    const onCommand = (command: string): void => {
      started = performance.now();
      executeOptions.onCommand?.(command);
    };
    const outcome = await runner.run(request, { ...executeOptions, onCommand });
    const isFinal =
      outcome.exitCode === 0 || outcome.refused || outcome.timedOut || executeOptions.abortSignal?.aborted;
    return isFinal || performance.now() - started > failedWithinSeconds * 1000
      ? outcome
      : helper.recover(request, outcome, goal, executeOptions);
  }

  return {
    ...tool,
    get description() {
      return `${tool.description}\nA helper corrects a command that fails at once by a mistake of invocation. Give "goal" without "command" to let it do a small job.`;
    },
    inputSchema,
    execute: async (input, executeOptions = {}) =>
      present(
        await withChanges(runner.sandbox, async () => ({ ...(await run(input, executeOptions)), changes: undefined })),
      ),
  };
}
