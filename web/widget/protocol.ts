// What passes between a `<tab-shell>` element and its frame.
import type { ExecOptions, ExecResult, FileChange } from 'tabshell';

/** The frame posts READY to its parent, which answers CONNECT with a port. All else goes over that port. */
export const READY = 'tabshell:ready';
export const CONNECT = 'tabshell:connect';

export const ATTRIBUTES = [
  ...(['mode', 'theme', 'files', 'command', 'network'] as const),
  ...(['provider', 'endpoint', 'model', 'context', 'instructions', 'task'] as const),
];

/** The element's attributes as they were written, except that `endpoint` is absolute. */
export type WidgetConfig = Readonly<Partial<Record<(typeof ATTRIBUTES)[number], string>>>;

export type WidgetEvent = { readonly type: 'change'; readonly detail: readonly FileChange[] };

export interface WidgetApi {
  /** The host page makes the requests to its model, which reach it over `fetchPort`. */
  start(config: WidgetConfig, emit: (event: WidgetEvent) => void, fetchPort?: MessagePort): Promise<void>;
  setTheme(theme: string | null | undefined): void;
  exec(script: string, options?: Pick<ExecOptions, 'timeoutMs' | 'stdin' | 'cwd' | 'env'>): Promise<ExecResult>;
  type(command: string): Promise<number>;
  readFile(path: string, encoding?: 'utf8'): Promise<string | Uint8Array>;
  writeFile(path: string, content: string | Uint8Array): Promise<void>;
  readdir(path: string): Promise<string[]>;
}
