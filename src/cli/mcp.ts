import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Sandbox } from '../sandbox/index.ts';
import { type AnyTool, type BashToolOptions, createBashTool, createFileTools, toMcpResult } from '../tools/index.ts';

/** Serves the bash tool and the file tools until the client goes. */
export async function serveMcp(sandbox: Sandbox, options: BashToolOptions, version: string): Promise<void> {
  const bash = createBashTool(sandbox, options);
  const tools: AnyTool[] = [bash, ...Object.values(createFileTools(sandbox))];
  const closed = new Promise((resolve) => process.stdin.once('close', resolve).once('end', resolve));
  const connection = serveStdio(() => {
    const server = new McpServer({ name: 'tabshell', version });
    for (const tool of tools) {
      const { name, description, inputSchema, readOnly = false } = tool;
      const outputSchema = tool === bash ? bash.resultSchema : undefined;
      const annotations = { readOnlyHint: readOnly, openWorldHint: tool === bash && sandbox.network !== undefined };
      server.registerTool(name, { description, inputSchema, outputSchema, annotations }, async (input, { mcpReq }) =>
        toMcpResult(tool, await tool.execute(input, { abortSignal: mcpReq.signal })),
      );
    }
    return server;
  });
  await closed;
  await connection.close();
}
