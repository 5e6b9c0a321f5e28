import type { FileChange } from '../sandbox/index.ts';

export interface ApprovalRequest {
  /** The name of the tool that asks. */
  readonly tool: string;
  /** The command. For another tool, its name and what it works on. */
  readonly command: string;
  readonly cwd: string;
  /** The reasons of the `ask` rules that it matches. */
  readonly reasons: readonly string[];
  /** What a tool that writes a file would change, with the patch. What a command will change is not known. */
  readonly changes?: readonly FileChange[];
  readonly signal: AbortSignal | undefined;
}

export type Approve = (request: ApprovalRequest) => boolean | Promise<boolean>;

export interface ApprovalOptions {
  /** Asked before anything is changed. */
  readonly approve?: Approve;
}
