// Builds each request so that it fits the context, and begins with the same text as the request before it.
import { jsonSchema, type ModelMessage, type ToolSet } from 'ai';
import { BYTES_PER_TOKEN } from '../tools/bash/profiles.ts';
import { jsonSchemaOf } from '../tools/schema.ts';
import type { AnyTool } from '../tools/tool.ts';
import { Compactor, sizeOf } from './compaction.ts';
import { hasImages, withImagesApart } from './images.ts';

/** Starts a message that the loop adds for the model. The person did not write it. */
export const NOTICE = '[Notice] ';

/** A count that implies more characters a token than this comes from a server that has cut the prompt short. */
const MOST_CHARACTERS_PER_TOKEN = 6;

export interface PromptSource {
  readonly instructions: string;
  readonly tools: readonly AnyTool[];
  readonly messages: readonly ModelMessage[];
  readonly contextLength?: number;
}

export interface ModelPrompt {
  readonly tools: ToolSet;
  readonly messages: ModelMessage[];
  /** Whether this prompt shortens something that the last request had whole. */
  readonly isNewlyCompacted: boolean;
}

const notice = (text: string): ModelMessage => ({ role: 'user', content: NOTICE + text });

/** OpenRouter keeps copies of the thinking in the options of the message and its parts, so those go too. */
function withoutThinking(message: ModelMessage): ModelMessage {
  if (message.role !== 'assistant' || typeof message.content === 'string') return message;
  const parts = message.content.filter((part) => part.type !== 'reasoning');
  return { role: 'assistant', content: parts.map((part) => ({ ...part, providerOptions: undefined })) };
}

/** Keep one builder for as long as the conversation, the model and the tools stay the same. */
export class PromptBuilder {
  readonly #compactor = new Compactor();
  /** Each tool's description as it was first sent, and as the model last heard it. */
  readonly #descriptions = new Map<string, { readonly first: string; latest: string }>();
  /** The notices that follow a message. */
  readonly #notices = new WeakMap<ModelMessage, ModelMessage[]>();
  readonly #sentWithoutThinking = new WeakSet<ModelMessage>();
  readonly #sentWithoutImages = new WeakSet<ModelMessage>();
  #charactersPerToken = BYTES_PER_TOKEN;
  #learnedContextLength = Infinity;
  #lastSize = 0;

  contextLengthOf({ contextLength = 128_000 }: PromptSource): number {
    return Math.min(contextLength, this.#learnedContextLength);
  }

  build(source: PromptSource, task: ModelMessage | undefined): ModelPrompt {
    const { instructions, messages } = source;
    const tools = source.tools.map((tool) => ({
      name: tool.name,
      description: this.#describe(tool, messages),
      schema: jsonSchemaOf(tool.inputSchema),
    }));
    const fixedSize = sizeOf([instructions, tools]);
    const room = this.contextLengthOf(source) * this.#charactersPerToken - fixedSize;
    const isNewlyCompacted = this.#compactor.fit(messages, task, room);
    const sent = messages.flatMap((message) => [...this.#asSent(message), ...(this.#notices.get(message) ?? [])]);
    if (messages.some((message) => !this.#compactor.formOf(message)))
      sent.unshift(notice('Earlier steps were dropped to save room. The files are as those steps left them.'));
    this.#lastSize = fixedSize + sizeOf(sent);
    const toolSet = tools.map(({ name, description, schema }) => [
      name,
      { description, inputSchema: jsonSchema(schema) },
    ]);
    return { tools: Object.fromEntries(toolSet), messages: sent, isNewlyCompacted };
  }

  /** Takes in how many tokens the provider counted in the last request. */
  noteUsage(inputTokens: number): void {
    this.#charactersPerToken = Math.min(this.#lastSize / inputTokens, MOST_CHARACTERS_PER_TOKEN);
  }

  /** Takes in that the last request was too long, so that the next is shorter. */
  noteOverflow(statedContextLength: number | undefined): void {
    if (statedContextLength) {
      this.#learnedContextLength = statedContextLength;
      this.#charactersPerToken = Math.min(this.#charactersPerToken, this.#lastSize / statedContextLength);
    } else this.#learnedContextLength = Math.floor((this.#lastSize / this.#charactersPerToken) * 0.9);
  }

  /** Leaves the thinking of these messages out of every later request. Says whether that is new for any of them. */
  dropThinking(messages: readonly ModelMessage[]): boolean {
    const replies = messages.filter((one) => one.role === 'assistant' && !this.#sentWithoutThinking.has(one));
    for (const reply of replies) this.#sentWithoutThinking.add(reply);
    return replies.length > 0;
  }

  /** Leaves the images of these messages out of every later request. Says whether that is new for any of them. */
  dropImages(messages: readonly ModelMessage[]): boolean {
    const results = messages.filter((one) => hasImages(one) && !this.#sentWithoutImages.has(one));
    for (const result of results) this.#sentWithoutImages.add(result);
    return results.length > 0;
  }

  #asSent(message: ModelMessage): ModelMessage[] {
    const form = this.#compactor.formOf(message);
    if (!form) return [];
    if (this.#sentWithoutThinking.has(message)) return [withoutThinking(form)];
    return withImagesApart(form, this.#sentWithoutImages.has(message) ? undefined : `${NOTICE}From the tool:`);
  }

  /** A description stays as it was first sent. Lines that have changed since, such as the network's, go in a notice. */
  #describe({ name, description }: AnyTool, messages: readonly ModelMessage[]): string {
    const known = this.#descriptions.get(name) ?? { first: description, latest: description };
    this.#descriptions.set(name, known);
    if (description !== known.latest) {
      const oldLines = known.latest.split('\n');
      const newLines = description.split('\n').filter((line) => !oldLines.includes(line));
      const last = messages[messages.length - 1];
      const text = `The tool ${name} has changed. Now:\n${newLines.join('\n') || description}`;
      this.#notices.set(last, [...(this.#notices.get(last) ?? []), notice(text)]);
      known.latest = description;
    }
    return known.first;
  }
}
