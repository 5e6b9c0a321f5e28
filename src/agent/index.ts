export { type Agent, type AgentOptions, createAgent } from './agent.ts';
export type { AgentEvent, Ending, FailureKind, ModelEvent, Subtask } from './events.ts';
export { type Goal, type RecoveryOptions, withRecovery } from './recovery.ts';
export { type Script, type ScriptedStep, scriptedModel } from './scripted-model.ts';
