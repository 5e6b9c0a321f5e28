// How the images in tool results reach a model.
import type { FilePart, ModelMessage, ToolResultPart } from 'ai';

const NOT_SEEN = '[The provider did not accept the image, so you cannot see it.]';

export const hasImages = (message: ModelMessage): boolean =>
  message.role === 'tool' && message.content.some((part) => 'output' in part && part.output.type === 'content');

/**
 * Most APIs take only text in a tool's result, and would get an image as a text of base64. So the images follow in a
 * user's message that starts with `label`. With no label they are left out.
 */
export function withImagesApart(message: ModelMessage, label: string | undefined): ModelMessage[] {
  if (message.role !== 'tool' || !hasImages(message)) return [message];
  const images: FilePart[] = [];
  const asText = (result: ToolResultPart): ToolResultPart => {
    if (result.output.type !== 'content') return result;
    const texts = result.output.value.map((part) => {
      if (part.type !== 'image-data') return part.type === 'text' ? part.text : '';
      images.push({ type: 'file', data: part.data, mediaType: part.mediaType });
      return label ? '[The image follows.]' : NOT_SEEN;
    });
    return { ...result, output: { type: 'text', value: texts.join('\n') } };
  };
  const results = {
    ...message,
    content: message.content.map((part) => (part.type === 'tool-result' ? asText(part) : part)),
  };
  if (!label || images.length === 0) return [results];
  return [results, { role: 'user', content: [{ type: 'text', text: label }, ...images] }];
}
