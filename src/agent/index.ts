export { type Agent, createAgent } from './agent.ts';
export type { AgentOptions } from './agent-options.ts';
export type { AgentEvent, Ending, FailureKind, ModelEvent, Subtask } from './events.ts';
export { withPromptedTools } from './prompted-tools.ts';
export { type Goal, type RecoveryOptions, withRecovery } from './recovery.ts';
export type { AgentProgress } from './rewind.ts';
export { type Script, type ScriptedStep, scriptedModel } from './scripted-model.ts';
