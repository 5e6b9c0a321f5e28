// Gets one reply from the model: it waits and tries again, or mends the request, where that can help.
import type { ModelMessage } from 'ai';
import type { ModelFailure } from './failures.ts';
import type { ModelCall } from './model-options.ts';
import type { PromptBuilder } from './prompt.ts';
import { type Reply, readReply } from './reply.ts';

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
      prompts.noteOverflow(failure.details.contextLength);
      prompt = prompts.build(call, task);
      overflows++;
      return prompt.isNewlyCompacted && overflows <= MOST_OVERFLOWS ? 0 : undefined;
    }
    const delayMs = failure.details.retryAfterMs ?? Math.min(FIRST_DELAY_MS * 2 ** retries, LONGEST_DELAY_MS);
    retries++;
    return failure.isTransient && delayMs <= LONGEST_DELAY_MS && retries <= maxRetries ? delayMs : undefined;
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
    // Claude rejects old thinking after every compaction, so that retry is not reported.
    if (!failure.isAboutThinking)
      call.onModelEvent?.({ type: 'retry', kind, message, attempt, delayMs, discardedText: text });
    await sleep(delayMs, signal);
    if (signal.aborted) return { text: '', calls: [] };
  }
}
