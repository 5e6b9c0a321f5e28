// What passes between a program outside the kernel and the process that stands for it.
import type { ErrorCode } from '../../fs/errors.ts';
import type { DescriptorFacts } from './descriptor-facts.ts';
import type { CallName } from './table.ts';
import type { ViewUpdate } from './view-calls.ts';
import type { TreeUpdate, ViewState } from './view-feed.ts';

/** The first message of each run. */
export interface RunStart<Request = unknown> {
  /** What the program's own command passes. */
  readonly request: Request;
  /** The name that starts its messages. */
  readonly name: string;
  readonly env: ReadonlyMap<string, string>;
  readonly pid: number;
  readonly umask: number;
  readonly descriptors: ReadonlyMap<number, DescriptorFacts>;
  readonly ignoredSignals: readonly number[];
}

export interface CallAnswer {
  readonly id: number;
  readonly value?: unknown;
  readonly failure?: readonly [code: ErrorCode, path: string | undefined, reason: string];
  /** Another process has changed some file since the last answer. */
  readonly filesChanged: boolean;
  /** How many more bytes the files can take. */
  readonly freeBytes: number;
  /** Signals that the program catches, each given once. It confirms them with `signalsTaken`. */
  readonly signals: readonly number[];
  /** An answer that goes through the mailbox brings the files as they are after the call. */
  readonly view?: ViewUpdate;
}

/** A worker that waits for its first run may get the files ahead of it. */
export type ToProgram = CallAnswer | { readonly start: RunStart } | { readonly files: TreeUpdate };

/** The id of a call whose answer nobody waits for. */
export const NO_ANSWER = 0;

/** The id of a call whose answer goes through the mailbox. The state of the program's view is sent just before it. */
export const BY_MAILBOX = -1;

export type CallMessage = readonly [id: number, name: CallName, ...args: unknown[]];

/** A frame's worker has a second way to the kernel, by its frame. This says that its next message takes the other way. */
export const SWITCH_ROUTE = false;

export type ToKernel =
  | CallMessage
  /** Calls that travel together, and are served in order. */
  | { readonly batch: readonly CallMessage[] }
  /** A program that blocks its thread sends this once. The kernel adds 1 to it with each message that it sends. */
  | { readonly doorbell: Int32Array }
  /** A worker whose program can change the worker's own code says so before it runs any. It serves one run only. */
  | { readonly isSingleUse: true; readonly mailbox: MessagePort }
  | { readonly viewState: ViewState }
  | typeof SWITCH_ROUTE
  /** A short write in a flood, by way of the frame: the descriptor and then each byte, as characters. */
  | string;
