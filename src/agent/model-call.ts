// Gets one reply from the model: it waits and tries again, or mends the request, where that can help.
import type { LanguageModel, ModelMessage, streamText } from 'ai';
import { check } from '../sandbox/host/arguments.ts';
import type { ModelEvent } from './events.ts';
import type { ModelFailure } from './failures.ts';
import type { PromptBuilder, PromptSource } from './prompt.ts';
import { type Reply, readReply } from './reply.ts';

export interface ModelOptions {
  readonly model: LanguageModel;
  /** Passed to the AI SDK with each request, such as `{ anthropic: { effort: 'low' } }`. */
  readonly providerOptions?: Parameters<typeof streamText>[0]['providerOptions'];
  /** In tokens; 128,000 by default. An overflow that the provider reports lowers it. */
  readonly contextLength?: number;
  /** How often a failed model call is tried again; 2 by default. */
  readonly maxRetries?: number;
  /** How long the provider may send nothing before the call fails; 180 by default. */
  readonly maxSilenceSeconds?: number;
}

export const MODEL_OPTIONS = ['model', 'providerOptions', 'contextLength', 'maxRetries', 'maxSilenceSeconds'] as const;

export function checkModelOptions(options: ModelOptions): void {
  const { model, providerOptions = {}, maxRetries = 0 } = options;
  const isObject = (value: unknown): boolean => typeof value === 'object' && value !== null;
  check(Boolean(model), 'model', 'a language model');
  check(
    isObject(providerOptions) && Object.values(providerOptions).every(isObject),
    'providerOptions',
    'an object with an object of options for each provider',
  );
  check(Number.isInteger(maxRetries) && maxRetries >= 0, 'maxRetries', 'a whole number, 0 or more');
  for (const name of ['contextLength', 'maxSilenceSeconds'] as const)
    check(typeof (options[name] ?? 1) === 'number' && (options[name] ?? 1) > 0, name, 'a number above 0');
}

export interface ModelCall extends ModelOptions, PromptSource {
  /** The conversation, to which the reply is added. */
  readonly messages: ModelMessage[];
  readonly signal: AbortSignal;
  onText?(text: string): void;
  onModelEvent?(event: ModelEvent): void;
}

const FIRST_DELAY_MS = 1000;
/** A provider that asks for a longer wait than this gets no retry. */
const LONGEST_DELAY_MS = 60_000;
const MOST_OVERFLOWS = 8;

function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, ms);
    signal.addEventListener('abort', wake);
  });
}

function reportUsage(call: ModelCall, prompts: PromptBuilder, { usage }: Reply): void {
  if (!usage?.inputTokens) return;
  prompts.noteUsage(usage.inputTokens);
  call.onModelEvent?.({
    type: 'usage',
    inputTokens: usage.inputTokens,
    cachedTokens: usage.inputTokenDetails.cacheReadTokens ?? 0,
    outputTokens: usage.outputTokens ?? 0,
    contextLength: prompts.contextLengthOf(call),
  });
}

/** Adds what the model said to the conversation, even when it throws `ModelFailure`. `task` began this turn. */
export async function askModel(
  call: ModelCall,
  prompts: PromptBuilder,
  task: ModelMessage | undefined,
): Promise<Reply> {
  const { messages, signal, maxRetries = 2 } = call;
  let prompt = prompts.build(call, task);
  let retries = 0;
  let overflows = 0;

  /** Makes the next attempt ready, and gives the wait before it. Gives nothing where no attempt can help. */
  function prepareRetry(failure: ModelFailure): number | undefined {
    if (
      (failure.isAboutThinking && prompts.dropThinking(messages)) ||
      (failure.mayBeAboutImages && prompts.dropImages(messages))
    ) {
      prompt = prompts.build(call, task);
      return 0;
    }
    if (failure.kind === 'context') {
      prompts.noteOverflow(failure.particulars.contextLength);
      prompt = prompts.build(call, task);
      return prompt.isNewlyCompacted && ++overflows <= MOST_OVERFLOWS ? 0 : undefined;
    }
    const delayMs = failure.particulars.retryAfterMs ?? Math.min(FIRST_DELAY_MS * 2 ** retries, LONGEST_DELAY_MS);
    return failure.isTransient && delayMs <= LONGEST_DELAY_MS && ++retries <= maxRetries ? delayMs : undefined;
  }

  for (let attempt = 1; ; attempt++) {
    if (prompt.isNewlyCompacted) call.onModelEvent?.({ type: 'compacted' });
    const reply = await readReply(call, prompt);
    reportUsage(call, prompts, reply);
    const { text, calls, failure } = reply;
    const delayMs = failure && prepareRetry(failure);
    if (!failure || delayMs === undefined) {
      if (text.trim() || calls.length > 0) messages.push(reply.message ?? { role: 'assistant', content: text });
      if (failure) throw failure;
      return reply;
    }
    const { kind, message } = failure;
    // Stale thinking is routine after a compaction, and needs nobody's attention.
    if (!failure.isAboutThinking)
      call.onModelEvent?.({ type: 'retry', kind, message, attempt, delayMs, discardedText: text });
    await sleep(delayMs, signal);
    if (signal.aborted) return { text: '', calls: [] };
  }
}
