// The points that an agent can go back to, and the cutting and mending of its conversation.
import type { ModelMessage, ToolCallPart, ToolResultPart } from 'ai';
import type { Checkpoint } from '../sandbox/index.ts';
import type { Subtask } from './events.ts';

/** How things stood just before a tool call. */
export interface RewindPoint {
  /** The call's id in events. Unlike a provider's id, it is never used twice. */
  readonly id: string;
  /** The `author` of the call's changes. */
  readonly author: string;
  readonly checkpoint: Checkpoint;
  readonly plan: readonly Subtask[];
  readonly cwd: string;
  /** Where the call is: its message's index in the conversation, and its own among that message's calls. */
  readonly step: number;
  readonly position: number;
  readonly toolCallId: string;
  /** The result, until the conversation has it. A step's results are added together, after its last call. */
  readonly result?: string;
}

/** What an agent needs beside its messages in order to go on elsewhere, such as after a reload. It is plain data. */
export interface AgentProgress {
  readonly plan: readonly Subtask[];
  /** The directory of the lasting shell. */
  readonly cwd: string;
  readonly calls: readonly RewindPoint[];
  /** What the last rewind took away, until the next turn. */
  readonly rewound?: {
    readonly author: string;
    readonly checkpoint: Checkpoint;
    readonly messages: readonly ModelMessage[];
    readonly progress: AgentProgress;
  };
}

const INTERRUPTED =
  'The run was interrupted before this call had a result. It may have run wholly, in part or not at all.';

export const callsIn = (message: ModelMessage | undefined): ToolCallPart[] =>
  message?.role === 'assistant' && Array.isArray(message.content)
    ? message.content.filter((part) => part.type === 'tool-call')
    : [];

/** The conversation before a call. The calls that came before it in the same step stay, with their results. */
export function messagesBefore(
  messages: readonly ModelMessage[],
  { step, position, toolCallId }: RewindPoint,
): ModelMessage[] {
  const [reply, results] = messages.slice(step);
  const call = callsIn(reply)[position];
  if (call?.toolCallId !== toolCallId) throw new Error('That call is no longer where it was in agent.messages.');
  if (position === 0) return messages.slice(0, step);
  const parts = reply.content as object[];
  const kept = [
    { ...reply, content: parts.slice(0, parts.indexOf(call)) },
    { ...results, content: results.content.slice(0, position) },
  ];
  return [...messages.slice(0, step), ...(kept as ModelMessage[])];
}

/** Gives results to the calls of a conversation that was saved in the middle of a step. Providers refuse it otherwise. */
export function withAllResults(messages: readonly ModelMessage[], points: readonly RewindPoint[]): ModelMessage[] {
  const content = callsIn(messages.at(-1)).map(({ toolCallId, toolName }, position): ToolResultPart => {
    const point = points.find((one) => one.step === messages.length - 1 && one.position === position);
    return { type: 'tool-result', toolCallId, toolName, output: { type: 'text', value: point?.result ?? INTERRUPTED } };
  });
  return content.length > 0 ? [...messages, { role: 'tool', content }] : [...messages];
}
