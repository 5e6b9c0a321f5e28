import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import type { Sandbox } from '../sandbox/index.ts';
import { type BashToolOptions, createBashTool, createFileTools, type TextResult, type Tool } from '../tools/index.ts';

/** Serves the bash tool and the file tools until the client goes. */
export async function serveMcp(sandbox: Sandbox, options: BashToolOptions, version: string): Promise<void> {
  const server = new McpServer({ name: 'tabshell', version });
  const bash = createBashTool(sandbox, options);
  server.registerTool(
    bash.name,
    { description: bash.description, inputSchema: bash.inputSchema, outputSchema: bash.resultSchema },
    async (input, { mcpReq }) => {
      const output = await bash.execute(input, { abortSignal: mcpReq.signal });
      return {
        content: [{ type: 'text', text: bash.toModelOutput({ output }).value }],
        structuredContent: { ...output },
      };
    },
  );
  const fileTools: Tool<unknown, TextResult>[] = Object.values(createFileTools(sandbox));
  for (const { name, description, inputSchema, execute } of fileTools) {
    server.registerTool(name, { description, inputSchema }, async (input, { mcpReq }) => {
      const { output, isError } = await execute(input, { abortSignal: mcpReq.signal });
      return { content: [{ type: 'text', text: output }], isError };
    });
  }
  const closed = new Promise((resolve) => process.stdin.once('close', resolve).once('end', resolve));
  await server.connect(new StdioServerTransport());
  await closed;
  await server.close();
}
