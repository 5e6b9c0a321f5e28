import type { Sandbox } from 'tabshell';
import type { AnyTool } from 'tabshell/tools';

interface ModelContext {
  registerTool(tool: {
    name: string;
    description: string;
    inputSchema: object;
    execute(input: unknown, options?: { signal?: AbortSignal }): Promise<unknown>;
  }): unknown;
}

/** Offers the tools to the browser's own agent, where the browser has WebMCP. */
export async function registerWebMcp(sandbox: Sandbox): Promise<void> {
  const { modelContext } = document as { modelContext?: ModelContext };
  if (!modelContext) return;
  const { createBashTool, createFileTools, jsonSchemaOf } = await import('tabshell/tools');
  const tools: AnyTool[] = [createBashTool(sandbox), ...Object.values(createFileTools(sandbox))];
  for (const { name, description, inputSchema, execute } of tools) {
    await modelContext.registerTool({
      name,
      description,
      inputSchema: jsonSchemaOf(inputSchema),
      execute: (input, options) => execute(input, { abortSignal: options?.signal }),
    });
  }
}
