import type { FileChange, Sandbox } from '../sandbox/index.ts';
import { parseInput, type Schema, type SchemaFields, schemaOf } from './schema.ts';

export interface ExecuteOptions {
  readonly abortSignal?: AbortSignal;
  /** The `author` of the call's changes, for `sandbox.undo`. By default each call gets a new one. */
  readonly author?: string;
  /** Hears of each command before it runs. Recovery and goal mode run several in one call. */
  readonly onCommand?: (command: string) => void;
  /** Gets a command's output as it is written. While a promise that it returns is pending, the command is held back. */
  readonly onOutput?: (text: string) => unknown;
}

export type TextOutput = { type: 'text'; value: string };

/** A result as the AI SDK gives it to a model. */
export type ModelOutput =
  | TextOutput
  | {
      type: 'content';
      value: ({ type: 'text'; text: string } | { type: 'image-data'; data: string; mediaType: string })[];
    };

export const textOf = ({ value }: ModelOutput): string =>
  typeof value === 'string' ? value : value.map((part) => (part.type === 'text' ? part.text : '')).join('');

/** A plain object that goes straight into `tools:` of the AI SDK. `execute` answers bad input with a result. */
export interface Tool<Input = never, Output = unknown, ForModel extends ModelOutput = TextOutput> {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: Schema<Input>;
  /** It changes nothing, so it needs no approval. */
  readonly readOnly?: boolean;
  execute(input: Input, options?: ExecuteOptions): Promise<Output>;
  toModelOutput(result: { output: Output }): ForModel;
}

/** A tool of any kind, for lists of them. */
export type AnyTool = Tool<unknown, unknown, ModelOutput>;

export interface ReportsChanges {
  /** The files that the call changed, where there are any. */
  readonly changes?: readonly FileChange[];
}

export interface TextResult extends ReportsChanges {
  readonly output: string;
  readonly isError?: true;
  /** The image that `read_file` has read, in base64. */
  readonly image?: { readonly mediaType: string; readonly data: string };
}

/** Where tools keep cut output and logs. */
export const SCRATCH = '/tmp/tabshell';

export const isScratch = (path: string): boolean => path === SCRATCH || path.startsWith(`${SCRATCH}/`);

/** A name that no other call has, in this visit or an earlier one. */
export const newAuthor = (): string => `call-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;

/** Runs some work under the call's author, and adds the files that this author changed to its result. */
export async function withChanges<Result extends object>(
  sandbox: Sandbox,
  options: ExecuteOptions,
  work: (options: ExecuteOptions & { author: string }) => Promise<Result>,
): Promise<Result & ReportsChanges> {
  const { author = newAuthor() } = options;
  const before = await sandbox.checkpoint();
  const result = await work({ ...options, author });
  // A call that replaces more than the limits allow can push out its own changes; its result still counts.
  const all = await sandbox.diff(before, undefined, { patches: false, authors: [author] }).catch(() => []);
  const changes = all.filter(({ path }) => !isScratch(path));
  return changes.length > 0 ? { ...result, changes } : result;
}

/** A tool whose result is a text. What `run` throws becomes a result too. */
export function defineTextTool<Input extends object>(definition: {
  name: string;
  description: string;
  fields: SchemaFields;
  readOnly?: boolean;
  run(input: Input, options: ExecuteOptions): Promise<TextResult>;
}): Tool<Input, TextResult> {
  const inputSchema = schemaOf<Input>(definition.fields);
  return {
    name: definition.name,
    description: definition.description,
    inputSchema,
    readOnly: definition.readOnly,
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
