// Asking a model and running its tools, in turns. The tools run here rather than in the SDK, so that they run in
// order and every call has a result in the conversation, however a turn ends.
import type { ToolResultPart } from 'ai';
import type { AnyTool } from '../tools/tool.ts';
import type { Ending } from './events.ts';
import { ModelFailure } from './failures.ts';
import { askModel } from './model-call.ts';
import type { ModelCall } from './model-options.ts';
import { PromptBuilder } from './prompt.ts';
import type { ToolCall } from './reply.ts';

export type { ToolCall };

type ToolOutput = ToolResultPart['output'];

export interface LoopOptions extends ModelCall {
  readonly maxSteps: number;
  /** Pass the same builder for each turn of a conversation, so that the provider's cache stays valid. */
  readonly prompts?: PromptBuilder;
  /** Runs a tool, and gives its result as the model reads it. */
  runTool(tool: AnyTool, call: ToolCall): Promise<string | ToolOutput>;
  /** Whether a tool has ended the turn. */
  isOver?(): boolean;
  /** What to tell a model that has stopped too early, if it has. */
  nudge?(): string | undefined;
}

const CUT_OFF =
  'Not run: this call was cut off at your limit of output tokens. Do the work in smaller calls, such as a file in several parts.';
const MOST_CUT_OFFS = 3;

async function answerCall(loop: LoopOptions, call: ToolCall): Promise<string | ToolOutput> {
  const tool = loop.tools.find(({ name }) => name === call.toolName);
  if (loop.signal.aborted) return 'Not run: the user stopped the agent.';
  if (!tool)
    return `Error: there is no tool "${call.toolName}". The tools are ${loop.tools.map(({ name }) => name).join(', ')}.`;
  return loop.runTool(tool, call).catch((error) => `Error: ${error instanceof Error ? error.message : error}`);
}

/** Runs one turn, and gives how it ended and the model's last text. Throws `ModelFailure`. */
export async function runLoop(loop: LoopOptions): Promise<{ ending: Ending; text: string }> {
  const { prompts = new PromptBuilder() } = loop;
  const task = loop.messages.at(-1);
  let cutOffsInARow = 0;
  for (let step = 0; step < loop.maxSteps; step++) {
    const { text, calls, cutOffCall } = await askModel(loop, prompts, task);
    const results: ToolResultPart[] = [];
    for (const call of calls) {
      const value = call === cutOffCall ? CUT_OFF : await answerCall(loop, call);
      results.push({
        type: 'tool-result',
        toolCallId: call.toolCallId,
        toolName: call.toolName,
        output: typeof value === 'string' ? { type: 'text', value } : value,
      });
    }
    if (results.length > 0) loop.messages.push({ role: 'tool', content: results });
    if (loop.signal.aborted) return { ending: 'stopped', text };
    cutOffsInARow = cutOffCall ? cutOffsInARow + 1 : 0;
    if (cutOffsInARow === MOST_CUT_OFFS) throw new ModelFailure('cut-off', 'its tool calls are too long');
    if (calls.length === 0 && !text.trim()) throw new ModelFailure('empty');
    const nudge = calls.length === 0 ? loop.nudge?.() : undefined;
    if (nudge) loop.messages.push({ role: 'user', content: nudge });
    else if (calls.length === 0 || loop.isOver?.()) return { ending: 'answered', text };
  }
  return { ending: 'limit', text: '' };
}
