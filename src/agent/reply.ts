// One request to the model, and the reading of its stream.
import {
  type AssistantModelMessage,
  type LanguageModel,
  type LanguageModelUsage,
  type ModelMessage,
  streamText,
  wrapLanguageModel,
} from 'ai';
import { explainFailure, ModelFailure } from './failures.ts';
import type { ModelCall } from './model-options.ts';
import type { ModelPrompt } from './prompt.ts';

const WAITING_EVERY_MS = 10_000;
const CACHED = { anthropic: { cacheControl: { type: 'ephemeral' } } };

export interface ToolCall {
  readonly toolCallId: string;
  readonly toolName: string;
  readonly input: unknown;
}

export interface Reply {
  text: string;
  /** The calls to answer. There are none after a failure or a stop. */
  calls: ToolCall[];
  /** The last of the calls, where the limit of tokens ended the reply. It must not run. */
  cutOffCall?: ToolCall;
  /** The reply as the conversation keeps it, where it is whole. */
  message?: AssistantModelMessage;
  usage?: LanguageModelUsage;
  failure?: ModelFailure;
}

/** Marks the instructions and the last message for Claude's cache. OpenRouter reads these marks too; others ignore them. */
function withCacheMarks({ instructions, providerOptions }: ModelCall, messages: ModelMessage[]) {
  if (providerOptions?.anthropic?.cacheControl) return { instructions, messages };
  const last = messages[messages.length - 1];
  return {
    instructions: { role: 'system', content: instructions, providerOptions: CACHED } as const,
    messages: messages.with(-1, { ...last, providerOptions: { ...CACHED, ...last.providerOptions } }),
  };
}

/**
 * Lets only the abort signal end a provider's stream. When a stream is also cancelled, OpenRouter's provider leaves a
 * rejection unhandled, which ends a Node process.
 */
function withoutCancel(model: LanguageModel): LanguageModel {
  if (typeof model === 'string') return model;
  return wrapLanguageModel({
    model,
    middleware: {
      async wrapStream({ doStream }) {
        const result = await doStream();
        return { ...result, stream: result.stream.pipeThrough(new TransformStream(), { preventCancel: true }) };
      },
    },
  });
}

/** Reports a wait while no text comes, and aborts its signal when nothing at all has come for too long. */
function watchSilence({ maxSilenceSeconds = 180, onModelEvent }: ModelCall) {
  const controller = new AbortController();
  const giveUp = (): void => controller.abort(new ModelFailure('timeout', `nothing came for ${maxSilenceSeconds} s`));
  let deadline: ReturnType<typeof setTimeout> | undefined;
  let ticker: ReturnType<typeof setInterval> | undefined;
  return {
    signal: controller.signal,
    heard(isText: boolean): void {
      clearTimeout(deadline);
      deadline = setTimeout(giveUp, Math.min(maxSilenceSeconds * 1000, 2 ** 31 - 1));
      if (ticker && !isText) return;
      clearInterval(ticker);
      let ticks = 0;
      const report = (): void => {
        ticks++;
        onModelEvent?.({ type: 'waiting', seconds: (ticks * WAITING_EVERY_MS) / 1000 });
      };
      ticker = setInterval(report, WAITING_EVERY_MS);
    },
    end(): void {
      clearTimeout(deadline);
      clearInterval(ticker);
      // After an error in the stream, the connection may still be open.
      controller.abort();
    },
  };
}

/** OpenAI sends a refusal in a field of its own, which the SDK does not pass on. */
const refusalIn = (chunk: unknown): string =>
  (chunk as { choices?: { delta?: { refusal?: string } }[] } | null)?.choices?.[0]?.delta?.refusal ?? '';

function failureOfEnding(finishReason: string, rawReason: string | undefined): ModelFailure | undefined {
  if (finishReason === 'content-filter') return new ModelFailure(rawReason === 'refusal' ? 'refused' : 'filtered');
  if (['stop', 'tool-calls', 'length'].includes(finishReason)) return undefined;
  if (rawReason === 'error') return new ModelFailure('model', 'the provider ended the answer with an error');
  // Each provider has a word of its own for a stream that just stopped, but none of them gives a raw reason then.
  return finishReason === 'error' || rawReason === undefined ? new ModelFailure('dropped') : undefined;
}

/**
 * Marks the call that the limit of tokens cut off, and moves it to the end of the reply. `call` has no half-written
 * input.
 */
function markCutOff(reply: Reply, call: ToolCall): void {
  const isOther = (part: object): boolean => !('toolCallId' in part && part.toolCallId === call.toolCallId);
  const content = Array.isArray(reply.message?.content) ? reply.message.content : [];
  const stored = content.find((part) => !isOther(part));
  reply.cutOffCall = call;
  reply.calls = [...reply.calls.filter(isOther), call];
  reply.message = {
    ...reply.message,
    role: 'assistant',
    content: [...content.filter(isOther), { ...stored, type: 'tool-call', ...call }],
  };
}

/**
 * Makes one request, without retries. It never throws: a failure is in the reply, with the text that came before it.
 */
export async function readReply(call: ModelCall, { tools, messages }: ModelPrompt): Promise<Reply> {
  const silence = watchSilence(call);
  const reply: Reply = { text: '', calls: [] };
  let lastCall: ToolCall | undefined;
  let refusal = '';
  let ending: [reason: string, rawReason: string | undefined] = ['other', undefined];
  try {
    silence.heard(false);
    const result = streamText({
      model: withoutCancel(call.model),
      ...withCacheMarks(call, messages),
      tools,
      providerOptions: call.providerOptions,
      abortSignal: AbortSignal.any([call.signal, silence.signal]),
      maxRetries: 0,
      include: { rawChunks: true },
      onError() {},
    });
    for await (const part of result.stream) {
      silence.heard(part.type === 'text-delta');
      if (part.type === 'error') throw part.error;
      if (part.type === 'raw') refusal += refusalIn(part.rawValue);
      if (part.type === 'tool-input-start') lastCall = { toolCallId: part.id, toolName: part.toolName, input: {} };
      if (part.type === 'tool-call') reply.calls.push(part);
      if (part.type === 'finish') {
        ending = [part.finishReason, part.rawFinishReason];
        reply.usage = part.totalUsage;
      }
      if (part.type === 'text-delta' && part.text) {
        reply.text += part.text;
        call.onText?.(part.text);
      }
    }
    silence.signal.throwIfAborted();
    const failure = refusal ? new ModelFailure('refused', refusal) : failureOfEnding(...ending);
    if (failure) throw failure;
    reply.message = (await result.responseMessages).find((message) => message.role === 'assistant');
  } catch (error) {
    const cause = silence.signal.aborted ? silence.signal.reason : error;
    const failure = call.signal.aborted ? undefined : explainFailure(cause, Boolean(reply.text || lastCall));
    return { ...reply, calls: [], failure };
  } finally {
    silence.end();
  }
  if (ending[0] !== 'length') return reply;
  lastCall ??= reply.calls.at(-1);
  if (lastCall) markCutOff(reply, lastCall);
  else reply.failure = new ModelFailure('cut-off');
  return reply;
}
