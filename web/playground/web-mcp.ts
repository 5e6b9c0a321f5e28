import type { AnyTool, ApprovalRequest } from 'tabshell/tools';
import { approve } from '../agent/approvals.ts';
import type { Workspace } from '../common/workspace.ts';

interface ModelContext {
  registerTool(tool: {
    name: string;
    description: string;
    inputSchema: object;
    annotations: { readOnlyHint: boolean };
    execute(input: unknown, options?: { signal?: AbortSignal }): Promise<unknown>;
  }): unknown;
}

/** Offers the tools to the browser's own agent, where the browser has WebMCP. */
export async function registerWebMcp(workspace: Workspace): Promise<void> {
  const { modelContext } = document as { modelContext?: ModelContext };
  if (!modelContext) return;
  const { createBashTool, createFileTools, jsonSchemaOf, toMcpResult } = await import('tabshell/tools');
  const { sandbox } = workspace;
  const options = { approve: (request: ApprovalRequest) => approve(workspace, 'browser', request) };
  const tools: AnyTool[] = [createBashTool(sandbox, options), ...Object.values(createFileTools(sandbox, options))];
  for (const tool of tools) {
    await modelContext.registerTool({
      name: tool.name,
      description: tool.description,
      inputSchema: jsonSchemaOf(tool.inputSchema),
      annotations: { readOnlyHint: tool.readOnly === true },
      execute: async (input, call) => toMcpResult(tool, await tool.execute(input, { abortSignal: call?.signal })),
    });
  }
}
