import type { FileChange, Sandbox } from '../sandbox/index.ts';
import { type Fields, parseInput, type Schema, schemaOf } from './schema.ts';

export interface ExecuteOptions {
  readonly abortSignal?: AbortSignal;
  /** Hears of each command before it runs. Recovery and goal mode run several in one call. */
  readonly onCommand?: (command: string) => void;
  /** Gets a command's output as it is written. While a promise that it returns is pending, the command is held back. */
  readonly onOutput?: (text: string) => unknown;
}

/** A plain object that goes straight into `tools:` of the AI SDK. `execute` answers bad input with a result. */
export interface Tool<Input = never, Output = unknown> {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: Schema<Input>;
  execute(input: Input, options?: ExecuteOptions): Promise<Output>;
  toModelOutput(result: { output: Output }): { type: 'text'; value: string };
}

/** A tool of any kind, for lists of them. */
export type AnyTool = Tool<unknown, unknown>;

export interface ReportsChanges {
  /** The files that the call changed, where there are any. */
  readonly changes?: readonly FileChange[];
}

export interface TextResult extends ReportsChanges {
  readonly output: string;
  readonly isError?: true;
}

/** Where tools keep cut output and logs. */
export const SCRATCH = '/tmp/tabshell';

/** Runs some work and adds the files that it changed to its result. */
export async function withChanges<Result extends object>(
  sandbox: Sandbox,
  work: () => Promise<Result>,
): Promise<Result & ReportsChanges> {
  const before = await sandbox.checkpoint();
  const result = await work();
  // A call that replaces more than the limits allow can push out its own checkpoint; its result still counts.
  const all = await sandbox.diff(before, undefined, { patches: false }).catch(() => []);
  const changes = all.filter(({ path }) => path !== SCRATCH && !path.startsWith(`${SCRATCH}/`));
  return changes.length > 0 ? { ...result, changes } : result;
}

/** A tool whose result is a text. What `run` throws becomes a result too. */
export function defineTextTool<Input extends object>(definition: {
  name: string;
  description: string;
  fields: Fields;
  run(input: Input, options: ExecuteOptions): Promise<TextResult>;
}): Tool<Input, TextResult> {
  const inputSchema = schemaOf<Input>(definition.fields);
  return {
    name: definition.name,
    description: definition.description,
    inputSchema,
    async execute(given, options = {}) {
      const input = parseInput(inputSchema, given);
      if (typeof input === 'string') return { output: input, isError: true };
      try {
        return await definition.run(input, options);
      } catch (error) {
        return { output: `Error: ${error instanceof Error ? error.message : error}`, isError: true };
      }
    },
    toModelOutput: ({ output }) => ({ type: 'text', value: output.output }),
  };
}
