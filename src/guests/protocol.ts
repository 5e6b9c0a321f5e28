// What passes between the engine and a guest's worker, over a port of their own, and between that worker and the host.
import type { ErrorCode } from '../fs/errors.ts';
import type { Quota } from '../fs/tree.ts';
import type { PackedChanges } from '../fs/wire.ts';

/** A guest's large files. One that is named `wasm` arrives compiled. */
export type Assets = Record<string, Uint8Array | WebAssembly.Module>;

/** What each guest's `assets.ts` exports as `urls`. A build that leaves the guest out exports none. */
export type AssetUrls = Readonly<Record<string, string>> | undefined;

export interface Boot {
  readonly name: string;
  readonly assets: Assets;
  readonly port: MessagePort;
}

/** The worker's one message to the host. `derived` joins the assets of later workers, to spare them the work. */
export interface Booted {
  readonly derived?: Assets;
  readonly failure?: string;
}

export interface RuntimeProgress {
  readonly name: string;
  readonly state: 'loading' | 'ready' | 'failed';
  readonly loaded: number;
  /** In bytes; 0 where the server does not say. */
  readonly total: number;
}

export const guestService = (name: string): string => `guest:${name}`;

export type OutputFd = 1 | 2;
export type Piece = readonly [OutputFd, Uint8Array];

export interface Invocation<Request = unknown> {
  /** What the guest's own command passes. */
  readonly request: Request;
  readonly env: ReadonlyMap<string, string>;
  /** Empty where the directory has been removed. */
  readonly cwd: string;
  readonly umask: number;
  readonly pid: number;
  /** Which of stdin, stdout and stderr are terminals. */
  readonly terminals: readonly boolean[];
}

export interface MirrorSetup {
  readonly quota: Quota;
  readonly firstIno: number;
  /** The names in /usr/bin. */
  readonly programs: readonly string[];
}

export interface Failure {
  readonly error: ErrorCode;
}

export interface Child {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly umask: number;
  readonly env: ReadonlyMap<string, string>;
  /** Without it, the child reads the guest's own input. */
  readonly input?: Uint8Array;
  /** Where stdout and stderr go: into the first or second captured output, or to the guest's own 1 or 2. */
  readonly outputs: readonly ('first' | 'second' | OutputFd)[];
  readonly timeoutMs?: number;
}

export interface ChildResult {
  /** Negative for a signal. */
  readonly status: number;
  readonly first: Uint8Array;
  readonly second: Uint8Array;
  readonly timedOut: boolean;
}

/** What a guest can ask of the engine, by name: the argument and the answer. */
export interface Questions {
  /** The next block; no bytes at the end. Input often names files that its writer has just made: hence `refresh`. */
  stdin: [refresh: boolean, Uint8Array];
  /** All that is left. It brings the mirror up to date. */
  wholeStdin: [unknown, Uint8Array];
  /** All that a path gives, be it a pipe or a device. */
  read: [path: string, Uint8Array | Failure];
  /** Is answered once all output so far has been written. */
  room: [null, null];
  /** Waits, then brings the mirror up to date. */
  sleep: [ms: number, null];
  /** Runs a program of the sandbox to its end, then brings the mirror up to date. */
  run: [Child, ChildResult | Failure];
}

export type Question = keyof Questions;

export interface GuestChanges {
  readonly changes: PackedChanges;
  /** The files that were only ever opened for appending. */
  readonly appended: readonly number[];
}

export type ToGuest =
  | { readonly type: 'run'; readonly invocation: Invocation }
  | { readonly type: 'changes'; readonly changes: PackedChanges; readonly setup?: MirrorSetup }
  | { readonly type: 'answer'; readonly id: number; readonly answer: unknown }
  | { readonly type: 'written'; readonly bytes: number };

export type FromGuest =
  | { readonly type: 'output'; readonly pieces: readonly Piece[]; readonly bytes: number }
  | ({ readonly type: 'changes' } & GuestChanges)
  | { readonly type: 'ask'; readonly id: number; readonly question: Question; readonly argument: unknown }
  | { readonly type: 'unread'; readonly bytes: Uint8Array }
  | { readonly type: 'exit'; readonly status: number }
  | { readonly type: 'crash'; readonly cause: string };
