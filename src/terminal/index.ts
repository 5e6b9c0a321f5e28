export { type AttachedTerminal, type AttachOptions, attachTerminal } from './attach.ts';
export type { Screen } from './display.ts';
