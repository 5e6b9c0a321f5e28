// What passes between the `node` command, the guest's worker and the runtime inside QuickJS.
import type { ReporterName } from './testing/figures.ts';

/** The release of Node whose behaviour the runtime follows. */
export const NODE_VERSION = '20.19.0';

export const NEEDS_WEBCONTAINER = 'needs WebContainer; this is the local node, which runs on QuickJS';

export type Main =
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
  readonly main: Main;
  /** What follows the executable in `process.argv`. */
  readonly argv: readonly string[];
  readonly preloads: readonly string[];
  readonly testReporter: ReporterName;
  readonly testNamePatterns: readonly string[];
}

export interface Launch extends NodeRequest {
  readonly env: Readonly<Record<string, string>>;
  readonly pid: number;
  readonly terminals: readonly boolean[];
}

/** What the worker does for the runtime between two turns of its event loop. */
export interface Wait {
  /** Until the next timer; `null` where there is none. */
  readonly ms: number | null;
}

/** What the worker calls inside QuickJS. */
export interface Hooks {
  /** Takes a `Launch`. */
  launch(json: string): void;
  /** Runs the next piece of work, or says what to wait for. The worker runs promise jobs after each. */
  step(): Wait | undefined;
  /** Takes a specifier and the importer's name, and gives a module's name. */
  resolveImport(json: string): string;
  /** Takes that name, and gives the module's text. */
  loadImport(json: string): string;
  onRejection(promise: object, reason: unknown, isHandled: boolean): void;
  onUncaught(error: unknown): void;
}
