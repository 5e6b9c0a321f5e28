// What passes between the host and the engine. `Engine` declares the requests, which go by comlink. Events go over the
// same port, so an event that the engine sends before an answer arrives before it.
import type { FlatChanges } from '../fs/flat.ts';
import type { PackedChanges } from '../fs/wire.ts';
import type { NetworkRules } from '../kernel/host.ts';
import type { Limits } from '../kernel/limits.ts';
import type { Policy } from '../kernel/policy.ts';
import type { ClaimChange, MountRequest } from './mounts/protocol.ts';

export type EnvVariables = Readonly<Record<string, string>>;
export type StreamName = 'stdout' | 'stderr';

export interface EngineBootRequest {
  readonly limits: Partial<Limits>;
  readonly network: NetworkRules | undefined;
  readonly env: EnvVariables;
  readonly cwd: string;
  /** The names of the host's custom commands. */
  readonly commands: readonly string[];
  /** The mounts of the engine that this one replaces or is a fork of. */
  readonly mounts: readonly MountRequest[];
  /** Files to start from, and the highest inode number that they ever had. */
  readonly saved: { readonly files: PackedChanges; readonly lastIno: number } | undefined;
  /** For a fork: the chunks that `saved` lacks, each with its own id and its parent's. */
  readonly sharedChunks?: readonly (readonly [own: number, parent: number])[];
}

/** A shell's directory and exported variables. A relative `cwd` starts at the sandbox's. */
export interface ShellEnvironment {
  readonly cwd?: string;
  readonly env?: EnvVariables;
}

export interface TerminalSize {
  readonly columns: number;
  readonly rows: number;
}

export interface RunRequest extends ShellEnvironment {
  /** The host's id for this call. It also names the call's streams in events and in `writeInput`. */
  readonly id: number;
  /** A script, or a program with its arguments. */
  readonly command: string | readonly string[];
  /**
   * The id of the open shell to run in, whose earlier call must have ended. Without it, the call gets a fresh process.
   */
  readonly shell?: number;
  /** The whole input, or `open` if it comes by `writeInput`. Without it, the call reads /dev/null. */
  readonly stdin?: Uint8Array | 'open';
  readonly policy?: Policy;
  readonly author?: string;
  /** The id of the newest checkpoint when the call was made. */
  readonly checkpoint?: number;
  /** Start the script as a job of the shell that writes to this file, and end at once. */
  readonly log?: string;
}

/** Whether an author is among some authors, where `a` also covers `a/b`. */
export const isByAuthors = (author: string | undefined, authors: readonly string[]): boolean =>
  author !== undefined && authors.some((name) => author === name || author.startsWith(`${name}/`));

export interface RunReply {
  readonly exitCode: number;
  readonly refusals: readonly string[];
  readonly missingPrograms: readonly string[];
  /** For a request with `log`: the job's pid, unless the job could not start. */
  readonly pid?: number;
  /** The lasting shell's directory and exported variables, where they changed. */
  readonly state?: ShellEnvironment;
}

/** What comes with a change set. */
export interface ChangeNotes {
  readonly author?: string;
  /** How many of the set's first records and removals come from a mount's source. No author made those. */
  readonly baseline?: readonly [changed: number, removed: number];
  readonly claims?: readonly ClaimChange[];
}

export type EngineEvent =
  | {
      /** The host must `acknowledge` these bytes, or the writer stops at `OUTPUT_WINDOW`. */
      readonly type: 'output';
      readonly stream: number;
      readonly pieces: readonly (readonly [StreamName, Uint8Array])[];
    }
  /** A program waits for a terminal's input. */
  | { readonly type: 'reading'; readonly stream: number; readonly echo: boolean; readonly byLine: boolean }
  /** The host must unpack every set, in order, because a chunk is sent only once. */
  | ({ readonly type: 'changes'; readonly changes: PackedChanges } & ChangeNotes)
  /** The host must answer with `acceptConnection` or `failConnection`. */
  | { readonly type: 'connect'; readonly connection: number; readonly service: string }
  /** The host must stop the service. This does not come if the engine is lost. */
  | { readonly type: 'disconnect'; readonly connection: number }
  /** An event for `sandbox.on`. */
  | { readonly type: 'notice'; readonly name: string; readonly detail: unknown };

/** What a worker sends beside comlink's replies. */
export interface WorkerMessage {
  readonly ready?: true;
  readonly event?: EngineEvent;
  readonly changes?: FlatChanges;
  readonly notes?: ChangeNotes;
}

/** The engine stops a writer once this much output has not been acknowledged. */
export const OUTPUT_WINDOW = 512 * 1024;

/** comlink drops an error's fields, so a failed file operation comes back as a value. */
export type FileReply<Value> =
  { readonly value: Value } | { readonly code: string; readonly message: string; readonly path: string | undefined };

/** How a program that runs on the host was started. */
export interface Invocation {
  readonly name: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: EnvVariables;
  /** The `author` of the call that runs it. */
  readonly author?: string;
}

/** The service through which the engine runs the host's custom commands. */
export const COMMAND_SERVICE = 'command';

/** The service through which the engine runs programs in an attached runtime. */
export const RUNTIME_SERVICE = 'runtime';
