import type { ModelMessage } from 'ai';
import { BYTES_PER_TOKEN } from '../tools/bash/profiles.ts';

/** The share of the context that the conversation may fill; the rest is for instructions and the answer. */
const FILL = 0.7;
const KEPT_CHARACTERS = 200;

/** The conversation as it is sent: the oldest tool results are shortened until it fits. The newest always stays whole. */
export function compact(messages: readonly ModelMessage[], contextLength: number): ModelMessage[] {
  let excess = JSON.stringify(messages).length - contextLength * FILL * BYTES_PER_TOKEN;
  return messages.map((message, index) => {
    if (excess <= 0 || message.role !== 'tool' || index === messages.length - 1) return message;
    const content = message.content.map((part) => {
      if (part.type !== 'tool-result' || part.output.type !== 'text' || part.output.value.length < 2 * KEPT_CHARACTERS)
        return part;
      const { value } = part.output;
      const note = `\n[${value.length - KEPT_CHARACTERS} characters of this old output were dropped to save room. Run it again if you need them.]`;
      excess -= value.length - KEPT_CHARACTERS - note.length;
      return {
        ...part,
        output: { type: 'text' as const, value: value.slice(0, KEPT_CHARACTERS).toWellFormed() + note },
      };
    });
    return { ...message, content };
  });
}
