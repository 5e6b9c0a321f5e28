import type { ModelMessage } from 'ai';
import { check, checkKeys } from '../sandbox/host/arguments.ts';
import type { Checkpoint, Sandbox } from '../sandbox/index.ts';
import { type BashToolOptions, createBashTool } from '../tools/bash/create.ts';
import { createContextTool } from '../tools/context.ts';
import { createFileTools } from '../tools/files/index.ts';
import type { AnyTool, ReportsChanges } from '../tools/tool.ts';
import { BRIEF_INSTRUCTIONS, briefTools } from './brief.ts';
import { type AgentEvent, type Ending, EventQueue, type Subtask } from './events.ts';
import { ModelFailure } from './failures.ts';
import { runLoop, type ToolCall } from './loop.ts';
import { checkModelOptions, MODEL_OPTIONS, type ModelOptions } from './model-call.ts';
import { NUDGE, PLANNING_INSTRUCTIONS, Planner } from './planner.ts';
import { PromptBuilder } from './prompt.ts';
import { type RecoveryOptions, withRecovery } from './recovery.ts';

export interface AgentOptions extends ModelOptions {
  readonly sandbox: Sandbox;
  /** The names of the built-in tools to offer; all by default. */
  readonly selectedTools?: readonly string[];
  /** The most model calls in one run; 20 by default. With `auto`, the model works through a plan. */
  readonly maxLoops?: number | 'auto';
  /** The hard cap for `auto`; 100 by default. */
  readonly maxSteps?: number;
  /** Added to the built-in instructions. */
  readonly instructions?: string;
  readonly bash?: BashToolOptions;
  readonly recovery?: boolean | Partial<RecoveryOptions>;
  /** Tools of your own. */
  readonly tools?: readonly AnyTool[];
  /** For small models: short instructions, and only `bash`, briefly described, unless `selectedTools` names more. */
  readonly brief?: boolean;
  /** A conversation to go on with. */
  readonly messages?: readonly ModelMessage[];
}

const INSTRUCTIONS = `You work in a sandbox with bash and a file system. Look before you change anything, check your work by running it,
and base your answers on what the tools showed. Be brief.`;
const PREFER_FILE_TOOLS = 'To read, write and search files, prefer the file tools to bash.';

function chooseTools({
  model,
  sandbox,
  selectedTools,
  bash: bashOptions,
  recovery,
  contextLength,
  brief,
}: AgentOptions): AnyTool[] {
  const recoveryOptions = typeof recovery === 'object' ? recovery : {};
  const plain = createBashTool(sandbox, { contextLength, ...bashOptions });
  const bash = recovery ? withRecovery(plain, { model, ...recoveryOptions }) : plain;
  const all: AnyTool[] = [
    bash,
    ...Object.values(createFileTools(sandbox)),
    createContextTool(sandbox, { path: recoveryOptions.contextPath }),
  ];
  const find = (name: string): AnyTool => {
    const tool = name === 'bash' ? bash : all.find((one) => one.name === name);
    check(tool !== undefined, `selectedTools: "${name}"`, `one of ${all.map((one) => one.name).join(', ')}`);
    return tool;
  };
  const chosen = selectedTools ? [...new Set(selectedTools.map(find))] : brief ? [bash] : all;
  return brief ? briefTools(chosen, bash) : chosen;
}

export class Agent {
  /** The conversation so far. It is plain data, and valid however a run has ended. */
  readonly messages: ModelMessage[];
  #options: AgentOptions;
  #tools: readonly AnyTool[];
  #prompts = new PromptBuilder();
  readonly #planner = new Planner();
  readonly #beforeCalls = new Map<string, { checkpoint: Checkpoint; subtasks: readonly Subtask[] }>();
  #controller: AbortController | undefined;

  /** @internal */
  constructor(options: AgentOptions) {
    this.#options = options;
    this.#tools = chooseTools(options);
    this.messages = [...(options.messages ?? [])];
  }

  get plan(): readonly Subtask[] {
    return this.#planner.subtasks;
  }

  /** Changes the model or other options between runs. The conversation and its rewind points stay; the shell starts anew. */
  configure(changes: Partial<Omit<AgentOptions, 'sandbox' | 'messages'>>): void {
    this.#options = { ...this.#options, ...changes };
    this.#tools = chooseTools(this.#options);
    this.#prompts = new PromptBuilder();
  }

  /** Takes a turn. The last event is `done`; leaving the loop early stops the agent. */
  async *run(prompt: string, { signal }: { signal?: AbortSignal } = {}): AsyncGenerator<AgentEvent> {
    check(typeof prompt === 'string' && prompt.trim() !== '', 'prompt', 'a text that is not empty');
    this.#checkIdle();
    const controller = new AbortController();
    const stop = (): void => controller.abort();
    this.#controller = controller;
    if (signal?.aborted) stop();
    signal?.addEventListener('abort', stop);
    this.messages.push({ role: 'user', content: prompt });
    const queue = new EventQueue<AgentEvent>();
    const work = this.#work(queue, controller.signal);
    try {
      yield* queue.until(work);
    } finally {
      stop();
      await work.catch(() => {});
      signal?.removeEventListener('abort', stop);
      this.#controller = undefined;
    }
    yield { type: 'done', ending: await work };
  }

  stop(): void {
    this.#controller?.abort();
  }

  canRewind(toolCallId: string): boolean {
    return this.#beforeCalls.has(toolCallId);
  }

  /** Puts the files, the conversation and the plan back to just before a tool call. */
  async rewind(toolCallId: string): Promise<void> {
    this.#checkIdle();
    const before = this.#beforeCalls.get(toolCallId);
    check(before !== undefined, 'toolCallId', 'the id of a call that this agent has made');
    await this.#options.sandbox.restore(before.checkpoint);
    this.#planner.subtasks = before.subtasks;
    const ids = [...this.#beforeCalls.keys()];
    for (const id of ids.slice(ids.indexOf(toolCallId))) this.#beforeCalls.delete(id);

    // Calls that came before it in the same step stay, with their results.
    const isTheCall = (part: object): boolean => 'toolCallId' in part && part.toolCallId === toolCallId;
    const first = this.messages.findLastIndex(
      ({ role, content }) => role === 'assistant' && Array.isArray(content) && content.some(isTheCall),
    );
    const step = this.messages.splice(first).slice(0, 2);
    const kept = step.map((message) => {
      const parts = message.content as object[];
      return { ...message, content: parts.slice(0, parts.findIndex(isTheCall)) } as ModelMessage;
    });
    if (kept[1]?.content.length > 0) this.messages.push(...kept);
  }

  #checkIdle(): void {
    if (this.#controller) throw new Error('The agent is running: wait for it, or call stop() and let the run end.');
  }

  async #work(queue: EventQueue<AgentEvent>, signal: AbortSignal): Promise<Ending> {
    const { maxLoops = 20, maxSteps = 100, instructions, tools = [], brief } = this.#options;
    const planner = maxLoops === 'auto' ? this.#planner : undefined;
    Object.assign(this.#planner, { isOver: false, emit: (event: AgentEvent) => queue.push(event) });
    const hasFileTools = this.#tools.some(({ name }) => name === 'read_file');
    let nudges = 0;
    try {
      const { ending } = await runLoop({
        ...this.#options,
        prompts: this.#prompts,
        instructions: [
          brief ? BRIEF_INSTRUCTIONS : INSTRUCTIONS,
          hasFileTools && PREFER_FILE_TOOLS,
          planner && PLANNING_INSTRUCTIONS,
          instructions,
        ]
          .filter(Boolean)
          .join('\n'),
        tools: [...this.#tools, ...tools, ...(planner?.tools ?? [])],
        messages: this.messages,
        maxSteps: maxLoops === 'auto' ? maxSteps : maxLoops,
        signal,
        onModelEvent: (event) => queue.push(event),
        onText: (text) => queue.push({ type: 'text', text }),
        runTool: async (tool, call) =>
          planner?.tools.includes(tool)
            ? tool.toModelOutput({ output: await tool.execute(call.input) }).value
            : this.#runTool(tool, call, queue, signal),
        isOver: () => planner?.isOver === true,
        nudge: () => (planner?.hasOpenWork && nudges++ < 2 ? NUDGE : undefined),
      });
      return ending;
    } catch (error) {
      if (!(error instanceof ModelFailure)) throw error;
      queue.push({ type: 'error', kind: error.kind, message: error.message });
      return 'error';
    }
  }

  async #runTool(
    tool: AnyTool,
    { toolCallId: id, input }: ToolCall,
    queue: EventQueue<AgentEvent>,
    signal: AbortSignal,
  ): Promise<string> {
    const { sandbox } = this.#options;
    const before = await sandbox.checkpoint();
    this.#beforeCalls.delete(id);
    this.#beforeCalls.set(id, { checkpoint: before, subtasks: this.#planner.subtasks });
    queue.push({ type: 'tool-call', id, name: tool.name, input });
    const started = performance.now();
    let output: unknown;
    let text: string;
    try {
      output = await tool.execute(input, {
        abortSignal: signal,
        onCommand: (command) => queue.push({ type: 'command', id, command }),
        onOutput(piece) {
          queue.push({ type: 'output', id, text: piece });
          return queue.drained();
        },
      });
      text = tool.toModelOutput({ output }).value;
    } catch (error) {
      text = `Error: ${error instanceof Error ? error.message : error}`;
      output = { output: text, isError: true };
    }
    const ms = performance.now() - started;
    const changes = (output as ReportsChanges | undefined)?.changes ?? [];
    queue.push({ type: 'tool-result', id, output, text, ms, changes, before, after: await sandbox.checkpoint() });
    return text;
  }
}

export function createAgent(options: AgentOptions): Agent {
  const known = [
    ...MODEL_OPTIONS,
    'sandbox',
    'selectedTools',
    'maxLoops',
    'maxSteps',
    'instructions',
    'bash',
    'recovery',
    'tools',
    'brief',
    'messages',
  ];
  checkKeys(options, 'options', known);
  checkModelOptions(options);
  const { maxLoops = 1 } = options;
  check(
    maxLoops === 'auto' || (Number.isInteger(maxLoops) && maxLoops > 0),
    'maxLoops',
    "a whole number above 0, or 'auto'",
  );
  return new Agent(options);
}
