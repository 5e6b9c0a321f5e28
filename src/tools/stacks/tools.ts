// A tool in the forms that other agent libraries take. None of them is imported: the types are met by shape.
import { type McpResult, toMcpResult } from '../mcp-result.ts';
import { jsonSchemaOf } from '../schema.ts';
import type { AnyTool } from '../tool.ts';

type ImageType = 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';
type Part = McpResult['content'][number];
type ImagePart = Extract<Part, { type: 'image' }>;
type TextPart = Extract<Part, { type: 'text' }>;

type ObjectSchema = {
  type: 'object';
  properties: Record<string, Record<string, unknown>>;
  required: string[];
};

const schemaFor = (tool: AnyTool): ObjectSchema => jsonSchemaOf(tool.inputSchema) as ObjectSchema;
const dataUrl = ({ mimeType, data }: ImagePart): string => `data:${mimeType};base64,${data}`;

/** Runs a tool. A result with an image is a list of parts, and any other is text. */
async function run<Image>(
  tool: AnyTool,
  input: unknown,
  signal: AbortSignal | null | undefined,
  toImage: (part: ImagePart) => Image,
): Promise<string | (TextPart | Image)[]> {
  const { content } = toMcpResult(tool, await tool.execute(input, { abortSignal: signal ?? undefined }));
  if (content.every((part) => part.type === 'text')) return content.map(({ text }) => text).join('');
  return content.map((part) => (part.type === 'text' ? part : toImage(part)));
}

type AnthropicImage = { type: 'image'; source: { type: 'base64'; media_type: ImageType; data: string } };

export interface AnthropicTool {
  name: string;
  description: string;
  input_schema: ObjectSchema;
  parse(input: unknown): unknown;
  run(input: unknown, context?: { signal?: AbortSignal | null }): Promise<string | (TextPart | AnthropicImage)[]>;
}

/** For `tools` of the Anthropic SDK's `toolRunner`. */
export const toAnthropicTool = (tool: AnyTool): AnthropicTool => ({
  name: tool.name,
  description: tool.description,
  input_schema: schemaFor(tool),
  parse: (input) => input,
  run: (input, context) =>
    run(tool, input, context?.signal, ({ mimeType, data }): AnthropicImage => {
      return { type: 'image', source: { type: 'base64', media_type: mimeType as ImageType, data } };
    }),
});

export interface OpenAiToolOptions {
  name: string;
  description: string;
  parameters: ObjectSchema & { additionalProperties: true };
  /** OpenAI's strict mode allows no optional fields. */
  strict: false;
  execute(input: unknown, context?: unknown, details?: { signal?: AbortSignal }): Promise<unknown>;
}

/** For `tool()` of the OpenAI Agents SDK. */
export const toOpenAiTool = (tool: AnyTool): OpenAiToolOptions => ({
  name: tool.name,
  description: tool.description,
  parameters: { ...schemaFor(tool), additionalProperties: true },
  strict: false,
  execute: (input, _context, details) =>
    run(tool, input, details?.signal, (part) => ({ type: 'image', image: dataUrl(part) })),
});

export interface LangChainToolFields {
  name: string;
  description: string;
  schema: ObjectSchema;
  func(input: unknown, manager?: unknown, config?: { signal?: AbortSignal }): Promise<unknown>;
}

/** For LangChain's `new DynamicStructuredTool()`. */
export const toLangChainTool = (tool: AnyTool): LangChainToolFields => ({
  name: tool.name,
  description: tool.description,
  schema: schemaFor(tool),
  func: (input, _manager, config) =>
    run(tool, input, config?.signal, (part) => ({ type: 'image_url', image_url: { url: dataUrl(part) } })),
});
