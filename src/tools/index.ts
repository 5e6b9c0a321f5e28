export { type BashTool, type BashToolOptions, createBashTool } from './bash/create.ts';
export type { BashResult, ProfileName, ProfileTypes } from './bash/profiles.ts';
export type { GuardRule } from './bash/rules.ts';
export type { ApprovalRequest } from './bash/runner.ts';
export { type ContextNote, createContextTool } from './context.ts';
export { createFileTools } from './files/index.ts';
export { jsonSchemaOf, type Schema } from './schema.ts';
export type { AnyTool, ExecuteOptions, TextResult, Tool } from './tool.ts';
