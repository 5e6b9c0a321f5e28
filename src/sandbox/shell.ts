import { resolvePath } from '../fs/paths.ts';
import { check } from './host/arguments.ts';
import { checkExec, type ExecOptions, type ExecResult } from './host/exec-options.ts';
import type { LastingShell } from './host/lasting-shell.ts';
import { resultOf } from './host/running-call.ts';
import type { EnvVariables } from './protocol.ts';

export interface ShellOptions {
  readonly cwd?: string;
  readonly env?: EnvVariables;
}

/** A shell whose directory, variables and functions last. Its calls run in order, and it survives whatever they do. */
export class Shell {
  readonly #shell: LastingShell;

  /** @internal */
  constructor(shell: LastingShell) {
    this.#shell = shell;
  }

  /** The directory after the last call. */
  get cwd(): string {
    return resolvePath('/', this.#shell.state.cwd ?? '/');
  }

  /** As `sandbox.exec`. `env` holds for this call alone; `cwd` is a `cd`, and lasts. */
  async exec(script: string, options: ExecOptions = {}): Promise<ExecResult> {
    checkExec(script, options);
    return resultOf(await this.#shell.run({ command: script }, options));
  }

  /** Starts a script as a background job that writes to the file `log`. Killing the pid ends all that it started. */
  async start(
    script: string,
    { log, ...options }: Pick<ExecOptions, 'env' | 'policy' | 'author'> & { log: string },
  ): Promise<{ pid: number }> {
    checkExec(script, options);
    check(typeof log === 'string', 'log', 'a path');
    const { pid, stderr } = await (await this.#shell.run({ command: script, log }, options)).result;
    if (pid === undefined) throw new Error(`The job did not start: ${stderr.trim()}`);
    return { pid };
  }

  /** Ends the shell and hangs up on its jobs. */
  close(): void {
    this.#shell.close();
  }
}
