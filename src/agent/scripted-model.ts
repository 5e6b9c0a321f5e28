import type { LanguageModel } from 'ai';
import { NOTICE } from './prompt.ts';

type Model = Extract<LanguageModel, { specificationVersion: 'v3' }>;
type Prompt = Parameters<Model['doStream']>[0]['prompt'];
type Part = Awaited<ReturnType<Model['doStream']>>['stream'] extends ReadableStream<infer Item> ? Item : never;

/** One reply with a tool call. */
export interface ScriptedStep {
  readonly text?: string;
  readonly tool: string;
  readonly input: unknown;
}

/**
 * Yields a step, gets that tool's result back as text, and returns the last answer. It is run again from the start
 * for each reply, so it must depend on nothing but its arguments and those results.
 */
export type Script = (turn: {
  readonly prompt: string;
  readonly tools: readonly string[];
}) => Generator<ScriptedStep, string, string>;

const textOf = (message: Prompt[number]): string =>
  message.role === 'user' ? message.content.map((part) => (part.type === 'text' ? part.text : '')).join('') : '';

function replay(script: Script, prompt: Prompt, tools: readonly string[]): IteratorResult<ScriptedStep, string> {
  const start = prompt.findLastIndex((message) => message.role === 'user' && !textOf(message).startsWith(NOTICE));
  const steps = script({ prompt: textOf(prompt[start]), tools });
  let step = steps.next();
  for (const message of prompt.slice(start)) {
    for (const part of message.role === 'tool' ? message.content : []) {
      if (part.type === 'tool-result' && !step.done)
        step = steps.next('value' in part.output ? String(part.output.value) : '');
    }
  }
  return step;
}

function* partsOf(step: IteratorResult<ScriptedStep, string>): Generator<Part> {
  const text = step.done ? step.value : step.value.text;
  if (text) {
    yield { type: 'text-start', id: 'text' };
    for (const [delta] of text.matchAll(/\s*(?:\S+\s*){1,3}/g)) yield { type: 'text-delta', id: 'text', delta };
    yield { type: 'text-end', id: 'text' };
  }
  if (!step.done) {
    const toolCallId = `call_${Math.random().toString(36).slice(2)}`;
    yield { type: 'tool-call', toolCallId, toolName: step.value.tool, input: JSON.stringify(step.value.input) };
  }
  const inputTokens = { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 };
  const usage = { inputTokens, outputTokens: { total: 0, text: 0, reasoning: 0 } };
  yield { type: 'finish', finishReason: { unified: step.done ? 'stop' : 'tool-calls', raw: undefined }, usage };
}

/** A model that follows a script, for demos and tests. Its tool calls really run. `delayMs` paces its words. */
export function scriptedModel(script: Script, { delayMs = 0 } = {}): LanguageModel {
  const model: Model = {
    specificationVersion: 'v3',
    provider: 'tabshell',
    modelId: 'scripted',
    supportedUrls: {},
    doGenerate: () => Promise.reject(new Error('A scripted model only streams.')),
    async doStream({ prompt, tools = [], abortSignal }) {
      const parts = partsOf(
        replay(
          script,
          prompt,
          tools.map(({ name }) => name),
        ),
      );
      const stream = new ReadableStream<Part>({
        async pull(controller) {
          if (delayMs > 0) await new Promise((resolve) => setTimeout(resolve, delayMs));
          abortSignal?.throwIfAborted();
          const next = parts.next();
          if (next.done) controller.close();
          else controller.enqueue(next.value);
        },
      });
      return { stream };
    },
  };
  return model;
}
