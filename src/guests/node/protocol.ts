// What passes between the `node` command, the guest's worker and the runtime inside the JavaScript engine.
import type { ReporterName } from './testing/figures.ts';

/** The release of Node whose behaviour the runtime follows. */
export const NODE_VERSION = '20.19.0';

export const NEEDS_WEBCONTAINER = 'needs WebContainer: the local node does not have it';

/** The names under which rewritten code reaches the runtime. `import` has a stand-in of its own length, so columns stay. */
export const HOOK_NAMES = { import: '$imprt', suspend: '$suspend', iterate: '$iterate' };

/** Goes before the runtime's code, which must keep the engine's promises where a program puts a library's in their place. */
export const KEPT_GLOBALS = 'const { Promise } = globalThis;';

/** Whether text can pass into or out of QuickJS as a C string. Any other text passes as JSON. */
export const crossesAsText = (text: string): boolean => text.isWellFormed() && !text.includes('\0');
/** Starts a reply to QuickJS that is such text, and not JSON. */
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
  /** The options before that. */
  readonly execArgv: readonly string[];
  /** What `--require` and `--import` name. */
  readonly preloads: readonly string[];
  readonly imports: readonly string[];
  /** For `exports` in package.json, beside Node's own. */
  readonly conditions: readonly string[];
  readonly testReporter: ReporterName;
  readonly testNamePatterns: readonly string[];
  readonly ppid: number;
  /** Of the terminal, if there is one. */
  readonly size: { readonly columns: number; readonly rows: number } | undefined;
}

export interface NodeLaunch extends NodeRequest {
  readonly env: Readonly<Record<string, string>>;
  readonly pid: number;
  readonly terminals: readonly boolean[];
}

/** What the worker does for the runtime between two turns of its event loop. */
export interface LoopWait {
  /** Until the next timer; `null` where there is none. */
  readonly ms: number | null;
}

/** All that the runtime has of the world outside. Each engine supplies it. */
export interface Natives {
  /** Calls a member of `HostCalls`. */
  call(name: string, args: unknown[]): unknown;
  /** Runs a classic script in the global scope, and gives its value. `name` shows in stack frames. */
  evaluate(source: string, name: string): unknown;
}

/** What the worker calls in the runtime. It lets promise jobs run after each call. */
export interface InsideHooks {
  launch(): void;
  /** Runs the callbacks of `process.nextTick`, and says whether there were any. */
  runTicks(): boolean;
  /** Runs the next piece of work, or says what to wait for. */
  step(): LoopWait | undefined;
  onRejection(promise: object, reason: unknown, isHandled: boolean): void;
  onUncaught(error: unknown): void;
}
