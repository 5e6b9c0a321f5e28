// Short instructions and tool descriptions for a small model, which has little context and follows long ones badly.
import { schemaOf } from '../tools/schema.ts';
import type { AnyTool } from '../tools/tool.ts';

export const BRIEF_INSTRUCTIONS =
  "You work on the user's files by calling the tools. Use simple commands. To learn what a file says, cat it. When a result shows that the task is done, answer in one sentence.";

/** Offers `bash` with a short description and only the fields that a command needs. It still accepts the others. */
export function briefTools(tools: readonly AnyTool[], bash: AnyTool): AnyTool[] {
  const fields = Object.entries(bash.inputSchema.fields).filter(([name]) => name === 'command' || name === 'args');
  const inputSchema = schemaOf(
    Object.fromEntries(fields.map(([name, field]) => [name, { ...field, optional: name !== 'command' }])),
  );
  const description = "Run a bash command. The user's files are in the current directory: name them without a path.";
  return tools.map((tool) => (tool === bash ? { ...bash, description, inputSchema } : tool));
}
