// What passes between the `node` command, the guest's worker, and the code in inside/.
//
// inside/ implements Node's API, and runs in the same JavaScript engine as the user's program. worker/ runs outside
// that engine's sandbox on QuickJS, or beside the program in a frame, and makes the system calls.
import type { ReporterName } from './testing/figures.ts';

/** The release of Node whose behaviour we follow. */
export const NODE_VERSION = '20.19.0';

export const NEEDS_WEBCONTAINER = 'needs WebContainer: the local node does not have it';

/**
 * The globals that rewritten code calls. The stand-in for `import` has the same length, so that columns do not move.
 */
export const HOOK_NAMES = { import: '$imprt', suspend: '$suspend', iterate: '$iterate' };

/** Goes before the code of inside/, which must keep the built-in `Promise` even if a program replaces the global. */
export const KEPT_GLOBALS = 'const { Promise } = globalThis;';

/** Whether text can pass into or out of QuickJS as a C string. Any other text passes as JSON. */
export const crossesAsText = (text: string): boolean => text.isWellFormed() && !text.includes('\0');
/** The first character of a reply to QuickJS that is plain text, and not JSON. */
export const TEXT_REPLY = "'";

export type MainScript =
  | { readonly kind: 'file'; readonly path: string; readonly checkOnly: boolean }
  | {
      readonly kind: 'source';
      readonly name: '[eval]' | '[stdin]';
      readonly source: string;
      readonly print: boolean;
      readonly checkOnly: boolean;
      readonly type: 'module' | 'commonjs' | undefined;
    };

export interface NodeRequest {
  readonly main: MainScript;
  /** What follows the executable in `process.argv`. */
  readonly argv: readonly string[];
  /** node's own options, for `process.execArgv`. */
  readonly execArgv: readonly string[];
  /** What `--require` and `--import` name. */
  readonly preloads: readonly string[];
  readonly imports: readonly string[];
  /** Extra conditions for `exports` in package.json. */
  readonly conditions: readonly string[];
  readonly testReporter: ReporterName;
  readonly testNamePatterns: readonly string[];
  readonly ppid: number;
  /** The size of the terminal, if there is one. */
  readonly size: { readonly columns: number; readonly rows: number } | undefined;
}

export interface NodeLaunch extends NodeRequest {
  readonly env: Readonly<Record<string, string>>;
  readonly pid: number;
  readonly terminals: readonly boolean[];
}

/** Asks the worker to wait for an operation, a signal or a timer before the next turn of the event loop. */
export interface LoopWait {
  /** The time until the next timer, or `null` if there is none. */
  readonly ms: number | null;
}

/** The only way out of inside/. browser-engine.ts and quickjs-engine.ts each supply it. */
export interface Natives {
  /** Calls a member of `WorkerCalls`. A failed system call throws an `Error` whose `code` is the errno's name. */
  call(name: string, args: unknown[]): unknown;
  /** Runs a classic script in the global scope, and gives its value. `name` shows in stack frames. */
  evaluate(source: string, name: string): unknown;
}

/**
 * What the worker calls in inside/. After each call it must run promise jobs, and pass anything thrown to `onUncaught`.
 */
export interface InsideHooks {
  launch(): void;
  /** Runs the callbacks of `process.nextTick`, and says whether there were any. */
  runTicks(): boolean;
  /** Runs the next piece of work, or says what to wait for. */
  step(): LoopWait | undefined;
  onRejection(promise: object, reason: unknown, isHandled: boolean): void;
  onUncaught(error: unknown): void;
}
