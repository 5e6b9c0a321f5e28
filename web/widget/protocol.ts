// What passes between a `<tab-shell>` element and its frame.
import type { ExecOptions, ExecResult, FileChange } from 'tabshell';

/** The frame posts READY to its parent, which answers CONNECT with a port. All else goes over that port. */
export const READY = 'tabshell:ready';
export const CONNECT = 'tabshell:connect';

export interface WidgetConfig {
  readonly mode: string | null;
  readonly theme: string | null;
  readonly files: Record<string, string>;
  readonly command: string | null;
}

export type WidgetEvent = { readonly type: 'change'; readonly detail: readonly FileChange[] };

export interface WidgetApi {
  start(config: WidgetConfig, emit: (event: WidgetEvent) => void): Promise<void>;
  setTheme(theme: string | null): void;
  exec(script: string, options?: Pick<ExecOptions, 'timeoutMs' | 'stdin' | 'cwd' | 'env'>): Promise<ExecResult>;
  type(command: string): Promise<number>;
  readFile(path: string, encoding?: 'utf8'): Promise<string | Uint8Array>;
  writeFile(path: string, content: string | Uint8Array): Promise<void>;
  readdir(path: string): Promise<string[]>;
}
