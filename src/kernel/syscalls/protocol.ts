// What passes between a program outside the kernel and the process that stands for it.
import type { ErrorCode } from '../../fs/errors.ts';
import type { OpenOptions } from '../../fs/files.ts';
import type { FileFacts } from '../../fs/inode.ts';
import type { CallName } from './table.ts';

/** The events of `poll`, with Linux's numbers. */
export const POLL = { in: 0x1, out: 0x4, hangUp: 0x10, invalid: 0x20 };

/** What a program knows of a descriptor without asking again. */
export interface Opened {
  readonly facts: FileFacts;
  readonly isTerminal: boolean;
  readonly isSocket: boolean;
  /** How a regular file was opened. */
  readonly options?: OpenOptions;
}

/** The first message of each run. */
export interface Start<Request = unknown> {
  /** What the program's own command passes. */
  readonly request: Request;
  /** The name that starts its messages. */
  readonly name: string;
  readonly env: ReadonlyMap<string, string>;
  readonly pid: number;
  readonly umask: number;
  readonly descriptors: ReadonlyMap<number, Opened>;
  readonly ignoredSignals: readonly number[];
}

export interface Answer {
  readonly id: number;
  readonly value?: unknown;
  readonly failure?: readonly [code: ErrorCode, path: string | undefined, reason: string];
  /** Another process has changed some file since the last answer. */
  readonly filesChanged: boolean;
  /** How many more bytes the files can take. */
  readonly freeBytes: number;
  /** Signals that the program catches, each given once. It confirms them with `signalsTaken`. */
  readonly signals: readonly number[];
}

export type ToProgram = Answer | { readonly start: Start };

/** The id of a call whose answer nobody waits for. */
export const NO_ANSWER = 0;

export type CallMessage = readonly [id: number, name: CallName, ...args: unknown[]];

/** A program that blocks its thread sends a doorbell once. The kernel adds 1 to it with each message that it sends. */
export type ToKernel = CallMessage | { readonly doorbell: Int32Array };
