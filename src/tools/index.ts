export type { ApprovalRequest } from './approval.ts';
export { type BashTool, type BashToolOptions, createBashTool } from './bash/create.ts';
export type { BashResult, ProfileName, ProfileTypes } from './bash/profiles.ts';
export type { GuardRule } from './bash/rules.ts';
export { type ContextNote, createContextTool } from './context.ts';
export { createFileTools } from './files/index.ts';
export { type McpResult, toMcpResult } from './mcp-result.ts';
export { jsonSchemaOf, type Schema } from './schema.ts';
export type { AnyTool, ExecuteOptions, ModelOutput, TextResult, Tool } from './tool.ts';
