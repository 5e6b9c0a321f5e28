// What a call of `exec` takes and gives.
import type { Policy } from '../../kernel/policy.ts';
import type { EnvVariables, StreamName } from '../protocol.ts';
import { check, checkKeys, checkPlace, isData } from './arguments.ts';

export interface ExecOptions {
  /** 30,000 by default; `Infinity` for none. A time-out gives exit code 124. */
  readonly timeoutMs?: number;
  /** An abort gives exit code 130. */
  readonly signal?: AbortSignal;
  readonly stdin?: string | Uint8Array;
  readonly cwd?: string;
  readonly env?: EnvVariables;
  /** Gets output as it is written. While a promise that it returns is pending, a fast writer is held back. */
  readonly onOutput?: (text: string, stream: StreamName) => unknown;
  /** What to refuse, in this call and in all that it starts. */
  readonly policy?: Policy;
  /** A name of your choice for whoever makes this call. `diff` and `undo` can pick out the changes that carry it. */
  readonly author?: string;
}

export interface ExecResult {
  readonly stdout: string;
  readonly stderr: string;
  /** Both streams, in the order written. */
  readonly output: string;
  readonly exitCode: number;
  readonly timedOut: boolean;
  readonly durationMs: number;
  /** The output passed `limits.outputBytes`, so its middle is left out. */
  readonly truncated: boolean;
  /** The reasons for which the policy refused something. */
  readonly refusals: readonly string[];
  /** The programs that were asked for and do not exist. */
  readonly missingPrograms: readonly string[];
}

export function checkExec(command: unknown, options: ExecOptions): void {
  check(typeof command === 'string', 'script', 'a string');
  checkKeys(options, 'options', ['timeoutMs', 'signal', 'stdin', 'cwd', 'env', 'onOutput', 'policy', 'author']);
  checkPlace(options);
  const { timeoutMs = 1, signal, stdin = '', onOutput, policy = [], author = '' } = options;
  check(typeof timeoutMs === 'number' && timeoutMs > 0, 'timeoutMs', 'a number above 0');
  check(signal === undefined || typeof signal?.addEventListener === 'function', 'signal', 'an AbortSignal');
  check(typeof author === 'string', 'author', 'a string');
  check(isData(stdin), 'stdin', 'a string or Uint8Array');
  check(onOutput === undefined || typeof onOutput === 'function', 'onOutput', 'a function');
  check(
    Array.isArray(policy) && policy.every((rule) => typeof rule?.reason === 'string'),
    'policy',
    'an array of rules with a reason',
  );
}
