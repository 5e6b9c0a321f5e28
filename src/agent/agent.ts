import type { ModelMessage } from 'ai';
import { check } from '../sandbox/host/arguments.ts';
import type { Checkpoint, FileChange, UndoOptions, UndoResult } from '../sandbox/index.ts';
import { type AnyTool, isScratch, type ModelOutput, newAuthor, type ReportsChanges, textOf } from '../tools/tool.ts';
import { type AgentOptions, checkAgentOptions } from './agent-options.ts';
import { BRIEF_INSTRUCTIONS } from './brief.ts';
import { type AgentEvent, type Ending, EventQueue, type Subtask } from './events.ts';
import { ModelFailure } from './failures.ts';
import { runLoop, type ToolCall } from './loop.ts';
import { Planner, planningInstructions } from './planner.ts';
import { PromptBuilder } from './prompt.ts';
import { type AgentProgress, callsIn, messagesBefore, type RewindPoint, withAllResults } from './rewind.ts';
import { createToolbox, type Toolbox } from './toolbox.ts';
import { TurnText } from './turn-text.ts';

const INSTRUCTIONS = `You work in a sandbox with bash and a file system. Look before you change anything, check your work by running it,
and base your answers on what the tools showed. Be brief.`;
const PREFER_FILE_TOOLS = 'To read, write and search files, prefer the file tools to bash.';

export class Agent {
  /** The conversation so far. It is plain data, and valid however a run has ended. */
  readonly messages: ModelMessage[];
  #options: AgentOptions;
  #toolbox: Toolbox;
  #prompts = new PromptBuilder();
  readonly #planner = new Planner();
  #points: readonly RewindPoint[] = [];
  #rewound: AgentProgress['rewound'];
  /** Set while a run or a rewind is under way. */
  #controller: AbortController | undefined;

  /** @internal */
  constructor(options: AgentOptions) {
    const { messages = [], progress } = options;
    this.#options = options;
    this.#toolbox = createToolbox(options, this.#planner.tools);
    this.messages = withAllResults(messages, progress?.calls ?? []);
    if (progress) this.#resume(progress);
  }

  get plan(): readonly Subtask[] {
    return this.#planner.subtasks;
  }

  /** The plan, the shell's directory and the rewind points. Save it with `messages`, at any time. */
  get progress(): AgentProgress {
    return { plan: this.plan, cwd: this.#toolbox.runner.cwd, calls: this.#points, rewound: this.#rewound };
  }

  /** Changes the model or other options between runs. The shell starts anew, in the same directory. */
  configure(changes: Partial<Omit<AgentOptions, 'sandbox' | 'messages' | 'progress'>>): void {
    const options = { ...this.#options, ...changes };
    checkAgentOptions(options);
    const { cwd } = this.#toolbox.runner;
    this.#toolbox = createToolbox(options, this.#planner.tools);
    this.#toolbox.runner.moveTo(cwd);
    this.#options = options;
    this.#prompts = new PromptBuilder();
  }

  /** Runs one turn of the conversation. The last event is `done`. Leaving the loop early stops the agent. */
  async *run(prompt: string, { signal }: { signal?: AbortSignal } = {}): AsyncGenerator<AgentEvent> {
    check(typeof prompt === 'string' && prompt.trim() !== '', 'prompt', 'a text that is not empty');
    const controller = this.#becomeBusy();
    const stop = (): void => controller.abort();
    if (signal?.aborted) stop();
    signal?.addEventListener('abort', stop);
    this.#rewound = undefined;
    this.messages.push({ role: 'user', content: prompt });
    const queue = new EventQueue<AgentEvent>();
    const work = this.#work(queue, controller.signal);
    try {
      yield* queue.until(work);
    } finally {
      stop();
      await work.catch(() => {});
      signal?.removeEventListener('abort', stop);
      this.#points = this.#points.map(({ result: _result, ...point }) => point);
      this.#controller = undefined;
    }
    yield { type: 'done', ending: await work };
  }

  stop(): void {
    this.#controller?.abort();
  }

  canRewind(id: string): boolean {
    return this.#points.some((point) => point.id === id);
  }

  /**
   * Goes back to just before a tool call: the conversation, the plan, the shell's directory, and what this call and
   * the later ones did to files. Their jobs end. `dryRun` only says what would change.
   */
  async rewind(id: string, { dryRun = false } = {}): Promise<UndoResult<FileChange>> {
    const index = this.#points.findIndex((point) => point.id === id);
    check(index >= 0, 'toolCallId', 'the id of a call that this agent has made');
    const point = this.#points[index];
    const authors = this.#points.slice(index).map(({ author }) => author);
    return this.#whileBusy(async () => {
      const messages = messagesBefore(this.messages, point);
      if (dryRun) return this.#undo(point.checkpoint, { authors, dryRun });
      const checkpoint = await this.#options.sandbox.checkpoint();
      const rewound = { author: newAuthor(), checkpoint, messages: [...this.messages], progress: this.progress };
      const result = await this.#undo(point.checkpoint, { authors, author: rewound.author });
      this.messages.splice(0, Infinity, ...messages);
      this.#resume({ plan: point.plan, cwd: point.cwd, calls: this.#points.slice(0, index), rewound });
      return result;
    });
  }

  /** Takes back the last rewind, until the next turn. The jobs that it ended stay ended. */
  async undoRewind(): Promise<UndoResult<FileChange>> {
    const rewound = this.#rewound;
    if (!rewound) throw new Error('There has been no rewind since the last turn.');
    return this.#whileBusy(async () => {
      const result = await this.#undo(rewound.checkpoint, { authors: [rewound.author] });
      this.messages.splice(0, Infinity, ...rewound.messages);
      this.#resume(rewound.progress);
      return result;
    });
  }

  async #undo(from: Checkpoint, options: UndoOptions): Promise<UndoResult<FileChange>> {
    const { changes, kept } = await this.#options.sandbox.undo(from, options);
    return { changes: changes.filter(({ path }) => !isScratch(path)), kept: kept.filter((path) => !isScratch(path)) };
  }

  #resume({ plan, cwd, calls, rewound }: AgentProgress): void {
    this.#planner.subtasks = plan;
    this.#toolbox.runner.moveTo(cwd);
    this.#points = calls;
    this.#rewound = rewound;
  }

  #becomeBusy(): AbortController {
    if (this.#controller) throw new Error('The agent is running: wait for it, or call stop() and let the run end.');
    this.#controller = new AbortController();
    return this.#controller;
  }

  #whileBusy<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#becomeBusy();
    return work().finally(() => {
      this.#controller = undefined;
    });
  }

  async #work(queue: EventQueue<AgentEvent>, signal: AbortSignal): Promise<Ending> {
    const { maxLoops = 20, maxSteps = 100, instructions, brief } = this.#options;
    const { tools } = this.#toolbox;
    const planner = this.#planner;
    const turnText = new TurnText((text) => queue.push({ type: 'text', text }));
    planner.startTurn({
      onPlan: (subtasks) => queue.push({ type: 'plan', subtasks }),
      onLastWords: (text) => turnText.addWhole(text),
    });
    try {
      const { ending } = await runLoop({
        ...this.#options,
        prompts: this.#prompts,
        instructions: [
          brief ? BRIEF_INSTRUCTIONS : INSTRUCTIONS,
          tools.some(({ name }) => name === 'read_file') && PREFER_FILE_TOOLS,
          planningInstructions(tools),
          instructions,
        ]
          .filter(Boolean)
          .join('\n'),
        tools,
        messages: this.messages,
        maxSteps: maxLoops === 'auto' ? maxSteps : maxLoops,
        signal,
        onModelEvent: (event) => queue.push(event),
        onText: (text) => turnText.add(text),
        runTool: async (tool, call) => {
          turnText.endParagraph();
          if (!planner.tools.includes(tool)) return this.#runTool(tool, call, queue, signal);
          return tool.toModelOutput({ output: await tool.execute(call.input) });
        },
        isOver: () => planner.isOver,
        nudge() {
          turnText.endParagraph();
          return planner.nudge();
        },
      });
      return ending;
    } catch (error) {
      if (!(error instanceof ModelFailure)) throw error;
      queue.push({ type: 'error', kind: error.kind, message: error.message });
      return 'error';
    }
  }

  /** Adds a rewind point for a tool call, which must be in the conversation's last message. */
  async #addPoint({ toolCallId, toolName }: ToolCall): Promise<RewindPoint> {
    const step = this.messages.length - 1;
    const previous = this.#points.findLast((point) => point.step === step)?.position ?? -1;
    const position = callsIn(this.messages[step]).findIndex(
      (call, index) => index > previous && call.toolCallId === toolCallId && call.toolName === toolName,
    );
    const id = this.canRewind(toolCallId) ? `${toolCallId}#${step}.${position}` : toolCallId;
    const { plan, cwd } = this.progress;
    const checkpoint = await this.#options.sandbox.checkpoint();
    const point = { id, author: newAuthor(), checkpoint, plan, cwd, step, position, toolCallId };
    this.#points = [...this.#points, point];
    return point;
  }

  async #runTool(
    tool: AnyTool,
    call: ToolCall,
    queue: EventQueue<AgentEvent>,
    signal: AbortSignal,
  ): Promise<ModelOutput> {
    const point = await this.#addPoint(call);
    const { id, author, checkpoint: before } = point;
    queue.push({ type: 'tool-call', id, name: tool.name, input: call.input });
    const started = performance.now();
    let output: unknown;
    let forModel: ModelOutput;
    try {
      output = await tool.execute(call.input, {
        abortSignal: signal,
        author,
        onCommand: (command) => queue.push({ type: 'command', id, command }),
        onOutput(piece) {
          queue.push({ type: 'output', id, text: piece });
          return queue.drained();
        },
      });
      forModel = tool.toModelOutput({ output });
    } catch (error) {
      forModel = { type: 'text', value: `Error: ${error instanceof Error ? error.message : error}` };
      output = { output: forModel.value, isError: true };
    }
    const ms = performance.now() - started;
    const text = textOf(forModel);
    const changes = (output as ReportsChanges | undefined)?.changes ?? [];
    const after = await this.#options.sandbox.checkpoint();
    this.#points = this.#points.with(-1, { ...point, result: text });
    queue.push({ type: 'tool-result', id, output, text, ms, changes, before, after, author });
    return forModel;
  }
}

export function createAgent(options: AgentOptions): Agent {
  checkAgentOptions(options);
  return new Agent(options);
}
