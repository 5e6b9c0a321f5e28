// The messages between a program outside the kernel and the process that stands for it.
//
// A run starts with `RunStart` from the kernel. The program then sends calls, which the kernel starts in the order of
// sending. A call with a positive id gets one `CallAnswer`, unless the process ends first; calls that wait are answered
// out of order. The run ends with the call `exit` or `crash`, or when the process is killed, and the program is not
// told of a kill. client.ts is the program's end, and channel.ts the kernel's.
import type { ErrorCode } from '../../fs/errors.ts';
import type { DescriptorFacts } from './descriptor-facts.ts';
import type { CallName } from './table.ts';
import type { ViewUpdate } from './view-calls.ts';
import type { TreeUpdate, ViewState } from './view-feed.ts';

/** The first message of each run. */
export interface RunStart<Request = unknown> {
  /** What the program's command passed to `serveProgram`, such as its parsed options. */
  readonly request: Request;
  /** The name that starts the program's error messages. */
  readonly name: string;
  readonly env: ReadonlyMap<string, string>;
  readonly pid: number;
  readonly umask: number;
  /** The descriptors that the program inherits. Any of 0, 1 and 2 may be missing. */
  readonly descriptors: ReadonlyMap<number, DescriptorFacts>;
  readonly ignoredSignals: readonly number[];
}

/** The outcome of one call, and news about the sandbox that travels with every answer. */
export interface CallAnswer {
  readonly id: number;
  readonly value?: unknown;
  /** Set if the call threw a `SystemError`. `value` is then missing. */
  readonly failure?: readonly [code: ErrorCode, path: string | undefined, reason: string];
  /** Another process has changed some file since the last answer. */
  readonly filesChanged: boolean;
  /** How many more bytes the files can take. */
  readonly freeBytes: number;
  /** The caught signals that have come since the last answer. The program confirms them with `signalsTaken`. */
  readonly signals: readonly number[];
  /** Set only in an answer that goes through the mailbox: the files as they are after the call. */
  readonly view?: ViewUpdate;
}

/** What the kernel sends. `files` fills the view of a spare worker before its first run. */
export type ToProgram = CallAnswer | { readonly start: RunStart } | { readonly files: TreeUpdate };

/** The id of a posted call, which gets no answer. `CallServer` describes what happens if such a call fails. */
export const NO_ANSWER = 0;

/** The id of a call whose answer goes through the mailbox. The state of the program's view is sent just before it. */
export const BY_MAILBOX = -1;

export type CallMessage = readonly [id: number, name: CallName, ...args: unknown[]];

/**
 * A frame's worker has two routes to the kernel: its own port, and a relay through its frame. This message says that
 * the next one takes the other route, so that the kernel can keep them in order.
 */
export const SWITCH_ROUTE = false;

export type ToKernel =
  | CallMessage
  /** Calls that travel together, and are served in order. */
  | { readonly batch: readonly CallMessage[] }
  /** A program that blocks its thread sends this once. The kernel increments and notifies it after each message. */
  | { readonly doorbell: Int32Array }
  /**
   * Sent first by a worker whose program could change the worker's own code. The kernel then uses it for one run only.
   */
  | { readonly isSingleUse: true; readonly mailbox: MessagePort }
  | { readonly viewState: ViewState }
  | typeof SWITCH_ROUTE
  /** A short write that the frame relays: the descriptor and then each byte, as one character each. */
  | string;
