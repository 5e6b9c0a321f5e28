// Shortens a conversation for sending. The conversation itself stays whole.
import type { ModelMessage, ToolResultPart } from 'ai';

/** Compaction starts when the messages fill this share of their room. The rest is for the answer. */
const FULL = 0.7;
/** Compaction cuts down to this share, so that many requests in a row can then begin with the same text. */
const TARGET = 0.5;
const KEPT_CHARACTERS = 200;
/** An image costs about 1,500 tokens, however many bytes it has. */
const IMAGE_CHARACTERS = 6000;

/** The characters of a part of a request that the model reads. */
export const sizeOf = (value: unknown): number =>
  JSON.stringify(value, (key, field) => {
    if (key === 'providerOptions') return undefined;
    return field?.mediaType ? ' '.repeat(IMAGE_CHARACTERS) : field;
  }).length;

function clip(text: string, kept: number): string {
  if (text.length < kept + KEPT_CHARACTERS) return text;
  const note = `\n[${text.length - kept} characters were dropped here to save room]\n`;
  return (text.slice(0, kept / 2) + note + text.slice(-kept / 2)).toWellFormed();
}

function clipStrings(value: unknown, kept: number): unknown {
  if (typeof value === 'string') return clip(value, kept);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => clipStrings(item, kept));
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, clipStrings(field, kept)]));
}

function clipOutput(output: ToolResultPart['output'], kept: number): ToolResultPart['output'] {
  if (output.type === 'text') return { ...output, value: clip(output.value, kept) };
  if (output.type !== 'content' || sizeOf(output) <= kept) return output;
  const texts = output.value.map((part) => (part.type === 'text' ? part.text : '[an image was dropped to save room]'));
  return { type: 'text', value: clip(texts.join('\n'), kept) };
}

/** The message with its tool inputs and results cut to about `kept` characters in all. */
function shorten(message: ModelMessage, kept: number): ModelMessage {
  const each = Math.max(KEPT_CHARACTERS, Math.floor(kept / message.content.length));
  if (message.role === 'tool') {
    const content = message.content.map((part) =>
      part.type === 'tool-result' ? { ...part, output: clipOutput(part.output, each) } : part,
    );
    return { ...message, content };
  }
  if (message.role !== 'assistant' || typeof message.content === 'string') return message;
  const content = message.content.map((part) =>
    part.type === 'tool-call' ? { ...part, input: clipStrings(part.input, each) } : part,
  );
  return { ...message, content };
}

/** Remembers what it has cut, because a provider's cache and Claude's thinking need the same text each time. */
export class Compactor {
  /** The form in which a message is sent, where that differs. `null` means that it is left out. */
  readonly #forms = new WeakMap<ModelMessage, ModelMessage | null>();

  formOf(message: ModelMessage): ModelMessage | null {
    const form = this.#forms.get(message);
    return form === undefined ? message : form;
  }

  /**
   * Makes the messages fit in `room` characters, and says whether it cut anything. `task` is the message that began
   * this turn: it is never cut.
   */
  fit(messages: readonly ModelMessage[], task: ModelMessage | undefined, room: number): boolean {
    const sent = messages.filter((message) => this.formOf(message));
    const sizeAsSent = (message: ModelMessage): number => sizeOf(this.formOf(message));
    const before = sent.reduce((sum, message) => sum + sizeAsSent(message), 0);
    // Where the task alone is too long, cutting the rest would lose it for nothing.
    if (before <= room * FULL || (task && sizeOf(task) > room)) return false;
    let size = before;
    const replace = (message: ModelMessage, form: ModelMessage | null): void => {
      const saved = sizeAsSent(message) - (form ? sizeOf(form) : 0);
      if (saved <= 0) return;
      size -= saved;
      this.#forms.set(message, form);
    };

    const newestStep = sent.at(-1)?.role === 'tool' ? sent.slice(-2) : sent.slice(-1);
    const older = sent.slice(0, -newestStep.length);
    // First any earlier prompt that could never fit, and the old tool inputs and results, oldest first.
    for (const message of older) {
      if (message.role === 'user' && typeof message.content === 'string' && sizeOf(message) > room)
        replace(message, { ...message, content: clip(message.content, KEPT_CHARACTERS) });
    }
    for (const message of older) if (size > room * TARGET) replace(message, shorten(message, 0));
    // Then the newest step, where it is too large by itself.
    for (const message of newestStep) if (size > room * FULL) replace(message, shorten(message, room * TARGET * 0.6));
    if (size <= room * FULL) return size < before;

    // Last, whole earlier turns and then this turn's steps are left out. A call always goes with its result.
    const turnStart = task ? older.indexOf(task) : -1;
    for (const [index, message] of older.entries()) {
      const isInThisTurn = turnStart >= 0 && index > turnStart;
      const canResumeHere = isInThisTurn ? message.role === 'assistant' : message.role === 'user';
      if (canResumeHere && size <= room * TARGET) break;
      if (message !== task) replace(message, null);
    }
    return size < before;
  }
}
