// Asking a model and running its tools, in turns. The tools run here rather than in the SDK, so that they run in
// order and every call has a result in the conversation, however a turn ends.
import { jsonSchema, type LanguageModel, type ModelMessage, streamText, type ToolResultPart } from 'ai';
import { jsonSchemaOf } from '../tools/schema.ts';
import type { AnyTool } from '../tools/tool.ts';
import { compact } from './compaction.ts';
import type { Ending } from './events.ts';
import { droppedStream, explainFailure } from './failures.ts';

export interface ToolCall {
  readonly toolCallId: string;
  readonly toolName: string;
  readonly input: unknown;
}

export interface Loop {
  readonly model: LanguageModel;
  readonly instructions: string;
  readonly tools: readonly AnyTool[];
  /** The conversation, to which the loop adds. */
  readonly messages: ModelMessage[];
  readonly maxSteps: number;
  readonly contextLength: number;
  readonly maxRetries?: number;
  readonly signal: AbortSignal;
  onText?(text: string): void;
  /** Runs a tool, and gives its result as the model reads it. */
  runTool(tool: AnyTool, call: ToolCall): Promise<string>;
  /** Whether a tool has ended the turn. */
  isOver?(): boolean;
  /** What to tell a model that has stopped too early, if it has. */
  nudge?(): string | undefined;
}

/** Each provider has a word of its own for a stream that just stopped, but none of them gives a raw reason then. */
const isProperEnd = ({ finishReason, rawFinishReason }: { finishReason: string; rawFinishReason?: string }): boolean =>
  ['stop', 'tool-calls', 'length'].includes(finishReason) ||
  (finishReason !== 'error' && rawFinishReason !== undefined);

async function askModel(loop: Loop): Promise<{ text: string; calls: ToolCall[] }> {
  const { model, instructions, messages, signal, maxRetries } = loop;
  const tools = loop.tools.map(({ name, description, inputSchema }) => [
    name,
    { description, inputSchema: jsonSchema(jsonSchemaOf(inputSchema)) },
  ]);
  const sent = compact(messages, loop.contextLength);
  const result = streamText({
    model,
    instructions,
    messages: sent,
    tools: Object.fromEntries(tools),
    abortSignal: signal,
    maxRetries,
    onError() {},
  });
  const calls: ToolCall[] = [];
  let text = '';
  let isWhole = false;
  try {
    for await (const part of result.stream) {
      if (part.type === 'error') throw part.error;
      if (part.type === 'tool-call') calls.push(part);
      if (part.type === 'finish') isWhole = isProperEnd(part);
      if (part.type !== 'text-delta') continue;
      text += part.text;
      loop.onText?.(part.text);
    }
  } catch (error) {
    isWhole = false;
    if (!signal.aborted) throw explainFailure(error, text !== '' || calls.length > 0);
  } finally {
    if (!isWhole && text.trim()) messages.push({ role: 'assistant', content: text });
  }
  if (!isWhole && !signal.aborted) throw droppedStream();
  if (isWhole) messages.push(...(await result.responseMessages).filter(({ role }) => role === 'assistant'));
  return { text, calls: isWhole ? calls : [] };
}

async function answerCall(loop: Loop, call: ToolCall): Promise<string> {
  const tool = loop.tools.find(({ name }) => name === call.toolName);
  if (loop.signal.aborted) return 'Not run: the user stopped the agent.';
  if (!tool)
    return `Error: there is no tool "${call.toolName}". The tools are ${loop.tools.map(({ name }) => name).join(', ')}.`;
  return loop.runTool(tool, call).catch((error) => `Error: ${error instanceof Error ? error.message : error}`);
}

/** Gives how it ended and the model's last words. Throws `ModelFailure`. */
export async function runLoop(loop: Loop): Promise<{ ending: Ending; text: string }> {
  for (let step = 0; step < loop.maxSteps; step++) {
    const { text, calls } = await askModel(loop);
    const results: ToolResultPart[] = [];
    for (const call of calls) {
      const value = await answerCall(loop, call);
      results.push({
        type: 'tool-result',
        toolCallId: call.toolCallId,
        toolName: call.toolName,
        output: { type: 'text', value },
      });
    }
    if (results.length > 0) loop.messages.push({ role: 'tool', content: results });
    if (loop.signal.aborted) return { ending: 'stopped', text };
    const nudge = calls.length === 0 ? loop.nudge?.() : undefined;
    if (nudge) loop.messages.push({ role: 'user', content: nudge });
    else if (calls.length === 0 || loop.isOver?.()) return { ending: 'answered', text };
  }
  return { ending: 'limit', text: '' };
}
