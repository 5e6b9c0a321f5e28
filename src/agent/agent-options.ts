import type { ModelMessage } from 'ai';
import { check, checkKeys, isStrings } from '../sandbox/host/arguments.ts';
import type { Sandbox } from '../sandbox/index.ts';
import type { Approve } from '../tools/approval.ts';
import type { BashToolOptions } from '../tools/bash/create.ts';
import type { AnyTool } from '../tools/tool.ts';
import { checkModelOptions, MODEL_OPTIONS, type ModelOptions } from './model-options.ts';
import type { RecoveryOptions } from './recovery.ts';
import type { AgentProgress } from './rewind.ts';

export interface AgentOptions extends ModelOptions {
  readonly sandbox: Sandbox;
  /** The names of the built-in tools to offer; all by default. */
  readonly selectedTools?: readonly string[];
  /** The most model calls in one run; 20 by default. With `auto`, the model works through a plan. */
  readonly maxLoops?: number | 'auto';
  /** The hard cap for `auto`; 100 by default. */
  readonly maxSteps?: number;
  /** Added to the built-in instructions. */
  readonly instructions?: string;
  readonly bash?: BashToolOptions;
  readonly recovery?: boolean | Partial<RecoveryOptions>;
  /** Tools of your own. */
  readonly tools?: readonly AnyTool[];
  /** Asked before each call that can change anything: a command, a write to a file, or a tool of your own. */
  readonly approve?: Approve;
  /** For small models: short instructions, and only `bash`, briefly described, unless `selectedTools` names more. */
  readonly brief?: boolean;
  /** A conversation to go on with. */
  readonly messages?: readonly ModelMessage[];
  /** What `agent.progress` was for those messages. */
  readonly progress?: AgentProgress;
}

const OPTIONS = [
  'sandbox',
  'selectedTools',
  'maxLoops',
  'maxSteps',
  'instructions',
  'bash',
  'recovery',
  'tools',
  'approve',
  'brief',
  'messages',
  'progress',
];

export function checkAgentOptions(options: AgentOptions): void {
  checkKeys(options, 'options', [...MODEL_OPTIONS, ...OPTIONS]);
  checkModelOptions(options);
  const { maxLoops = 1, selectedTools = [], approve, progress } = options;
  check(
    maxLoops === 'auto' || (Number.isInteger(maxLoops) && maxLoops > 0),
    'maxLoops',
    "a whole number above 0, or 'auto'",
  );
  check(isStrings(selectedTools), 'selectedTools', 'an array of names');
  check(approve === undefined || typeof approve === 'function', 'approve', 'a function');
  check(
    progress === undefined || [progress?.plan, progress?.calls].every(Array.isArray),
    'progress',
    'what agent.progress gave',
  );
}
