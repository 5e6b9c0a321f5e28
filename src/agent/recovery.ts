import { check, checkKeys } from '../sandbox/host/arguments.ts';
import { BAD_INPUT } from '../tools/bash/create.ts';
import {
  type BashOutcome,
  type BashRequest,
  type BashRunner,
  plainOutcome,
  showCommand,
} from '../tools/bash/runner.ts';
import { matchingNotes, type Situation } from '../tools/context.ts';
import type { BashTool, ExecuteOptions } from '../tools/index.ts';
import { parseInput, schemaOf } from '../tools/schema.ts';
import { withChanges } from '../tools/tool.ts';
import { endLine } from '../tools/truncate.ts';
import { type InnerReport, type InnerSettings, type InnerTask, runInnerAgent } from './inner-agent.ts';
import { checkModelOptions, MODEL_OPTIONS, type ModelOptions } from './model-options.ts';
import { whyNoProof } from './true-success.ts';

export interface RecoveryOptions extends ModelOptions {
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
  readonly constraints?: string | readonly string[];
  readonly verify?: string;
}

const PATHS_SHOWN = 8;

const GOAL_FIELDS = {
  goal: {
    type: 'string',
    optional: true,
    description: 'What the command is for. Without a command, a helper reaches this goal by itself.',
  },
  constraints: {
    type: 'strings',
    orOne: true,
    optional: true,
    description: 'With a goal: what the helper must or must not do.',
  },
  verify: { type: 'string', optional: true, description: 'With a goal: how to check that it was reached.' },
} as const;

const RECOVERY_INSTRUCTIONS = `A bash command failed. You may correct a mistake in how it was invoked or in its environment, such as a
wrong flag, path, program name or directory. Run only a command that does what the original was meant to do. Never change source
files, tests or data to make it pass.
If the failure is itself the answer, as when a test, check or probe failed and its output has details that the caller needs, run
nothing and report the verdict "noop".
If the corrected command works, let it be your last command, with nothing added that hides its exit code, and report "succeeded"
with one sentence on what was wrong. If you cannot correct it, report "failed".
Keep a lesson that will be needed again with store_bash_context. End by calling report_result.`;

const GOAL_INSTRUCTIONS = `Reach the goal with bash commands, within the constraints. Let your last command be one that verifies the result.
Keep a lesson that will be needed again with store_bash_context. End by calling report_result, with what you found or why you
could not reach the goal.`;

const sections = (entries: Record<string, string | undefined>): string =>
  Object.entries(entries)
    .filter(([, text]) => text)
    .map(([title, text = '']) => `${title}:\n${endLine(text)}`)
    .join('\n');

const listCommands = ({ commands }: InnerReport): string =>
  commands.map(({ command, exitCode }) => `$ ${command}  [exit code ${exitCode}]\n`).join('');

type AuthoredOptions = ExecuteOptions & { author: string };

function describeKept(kept: readonly string[]): string {
  if (kept.length === 0) return '';
  const paths = kept.slice(0, PATHS_SHOWN).join(', ') + (kept.length > PATHS_SHOWN ? ' and more' : '');
  return `[A helper's changes to ${paths} stay, because someone else has worked there since.]\n`;
}

/** The two tasks that an inner agent does for a tool: recovering a failed command, and reaching a goal. */
class InnerAgentTasks {
  readonly #runner: BashRunner;
  readonly #settings: InnerSettings;

  constructor(runner: BashRunner, settings: InnerSettings) {
    this.#runner = runner;
    this.#settings = settings;
  }

  async recover(
    request: BashRequest,
    failed: BashOutcome,
    goal: string | undefined,
    options: AuthoredOptions,
  ): Promise<BashOutcome> {
    const command = showCommand(request.command);
    const directory = this.#runner.cwd;
    const context = await this.#contextFor({ command, goal, output: failed.output, directory });
    const prompt = sections({
      Command: command,
      Directory: directory,
      'Exit code': String(failed.exitCode),
      Output: failed.output,
      Goal: goal,
      'Stored context': context,
    });
    const objection = (corrected: string): string | undefined =>
      whyNoProof({ command, exitCode: failed.exitCode }, corrected);
    const task = { instructions: RECOVERY_INSTRUCTIONS, prompt, verdicts: ['succeeded', 'noop', 'failed'], objection };
    const report = await this.#attempt(task, options);
    const last = report.commands.at(-1);
    if (!last || !report.succeeded) {
      const note = describeKept(report.kept);
      return note
        ? { ...failed, output: endLine(failed.output) + note, stderr: endLine(failed.stderr) + note }
        : failed;
    }
    const summary = `[The command failed with exit code ${failed.exitCode} and was recovered. ${report.summary}]\n${sections({ 'Commands run': listCommands(report), 'Stored context': context })}`;
    return { ...last, output: `${summary}\nOutput:\n${last.output}`, stderr: summary + last.stderr };
  }

  async reach({ goal, constraints = [], verify }: Goal, options: AuthoredOptions): Promise<BashOutcome> {
    const directory = this.#runner.cwd;
    const context = await this.#contextFor({ goal, directory });
    const prompt = sections({
      Goal: goal,
      Constraints: typeof constraints === 'string' ? constraints : constraints.map((one) => `- ${one}\n`).join(''),
      'How to verify': verify,
      Directory: directory,
      'Stored context': context,
    });
    const report = await this.#attempt(
      { instructions: GOAL_INSTRUCTIONS, prompt, verdicts: ['succeeded', 'failed'] },
      options,
    );
    const details = sections({
      'Commands run': listCommands(report),
      'Last output': report.commands.at(-1)?.output,
      Findings: report.summary,
      'Stored context': context,
    });
    return report.succeeded
      ? plainOutcome(`[The goal was reached.]\n${details}`, 0)
      : plainOutcome(
          `[The goal was not reached, and the helper's changes were taken back.]\n${describeKept(report.kept)}${details}`,
          1,
        );
  }

  /** Runs the inner agent. Unless it succeeds, what its commands did is undone, and its jobs end. Its notes stay. */
  async #attempt(
    task: Omit<InnerTask, 'author'>,
    options: AuthoredOptions,
  ): Promise<InnerReport & { kept: readonly string[] }> {
    const { sandbox, cwd } = this.#runner;
    const author = `${options.author}/helper`;
    const before = await sandbox.checkpoint();
    const report = await runInnerAgent(this.#runner, this.#settings, { ...task, author }, options);
    if (report.succeeded || report.commands.length === 0) return { ...report, kept: [] };
    const { kept } = await sandbox.undo(before, { authors: [author], author: options.author });
    this.#runner.moveTo(cwd);
    return { ...report, kept };
  }

  #contextFor(situation: Situation & { directory: string }): Promise<string> {
    return matchingNotes(this.#runner.sandbox, situation, this.#settings.contextPath).then(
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
  checkKeys(options, 'options', [
    ...MODEL_OPTIONS,
    'failedWithinSeconds',
    'maxCommands',
    'maxSeconds',
    'guard',
    'contextPath',
  ]);
  checkModelOptions(options);
  const { failedWithinSeconds = 5, maxCommands = 6, maxSeconds = 60, guard = true, contextPath } = options;
  const { runner, parse, present } = tool.parts;
  const helper = new InnerAgentTasks(runner, { ...options, maxCommands, maxSeconds, guard, contextPath });
  const { fields } = tool.inputSchema;
  const inputSchema = schemaOf<Partial<Input> & Goal>({
    ...fields,
    command: { ...fields.command, optional: true },
    ...GOAL_FIELDS,
  });

  async function run(given: unknown, executeOptions: AuthoredOptions): Promise<BashOutcome> {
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
    async execute(input, executeOptions = {}) {
      const work = async (authored: AuthoredOptions): Promise<BashOutcome> => ({
        ...(await run(input, authored)),
        changes: undefined,
      });
      return present(await withChanges(runner.sandbox, executeOptions, work));
    },
  };
}
