// A tool's result as MCP and WebMCP give it to a client.
import type { AnyTool, ReportsChanges, TextResult } from './tool.ts';

const CHANGES_SENT = 20;

export type McpResult = {
  content: ({ type: 'text'; text: string } | { type: 'image'; data: string; mimeType: string })[];
  /** Only for a tool that has a `resultSchema`. */
  structuredContent?: Record<string, unknown>;
  isError?: true;
};

/** Some clients show the model `structuredContent` in place of the text, so its list of changes is bounded too. */
export function toMcpResult(tool: AnyTool, output: unknown): McpResult {
  const { value } = tool.toModelOutput({ output });
  const parts = typeof value === 'string' ? [{ type: 'text', text: value } as const] : value;
  const content = parts.map((part) =>
    part.type === 'text' ? part : ({ type: 'image', data: part.data, mimeType: part.mediaType } as const),
  );
  if (!('resultSchema' in tool)) return { content, ...((output as TextResult).isError && { isError: true }) };
  const result = output as ReportsChanges;
  const moreChanges = (result.changes?.length ?? 0) - CHANGES_SENT;
  const bounded = moreChanges > 0 && { changes: result.changes?.slice(0, CHANGES_SENT), moreChanges };
  return { content, structuredContent: { ...result, ...bounded } };
}
