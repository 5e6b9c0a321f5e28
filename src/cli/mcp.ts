import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Sandbox } from '../sandbox/index.ts';
import { type AnyTool, type BashToolOptions, createBashTool, createFileTools, toMcpResult } from '../tools/index.ts';
import type { MountedRoot } from './root.ts';

/** Serves the bash tool and the file tools until the client goes. */
export async function serveMcp(
  sandbox: Sandbox,
  options: BashToolOptions,
  version: string,
  root?: MountedRoot,
): Promise<void> {
  const bash = createBashTool(sandbox, options);
  const tools: AnyTool[] = [bash, ...Object.values(createFileTools(sandbox))];
  const closed = new Promise((resolve) => process.stdin.once('close', resolve).once('end', resolve));
  const connection = serveStdio(() => {
    const server = new McpServer({ name: 'tabshell', version });
    for (const tool of tools) {
      const { name, inputSchema, readOnly = false } = tool;
      const description = root && !readOnly ? `${tool.description}\n${root.notice}` : tool.description;
      const outputSchema = tool === bash ? bash.resultSchema : undefined;
      const annotations = { readOnlyHint: readOnly, openWorldHint: tool === bash && sandbox.network !== undefined };
      server.registerTool(name, { description, inputSchema, outputSchema, annotations }, async (input, { mcpReq }) => {
        const result = toMcpResult(tool, await tool.execute(input, { abortSignal: mcpReq.signal }));
        const problems = root && !readOnly ? await root.save() : [];
        if (problems.length === 0) return result;
        return { content: [...result.content, { type: 'text', text: problems.join('\n') }], isError: true };
      });
    }
    return server;
  });
  await closed;
  await connection.close();
}
