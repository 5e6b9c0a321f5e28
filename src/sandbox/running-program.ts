import { toBytes } from '../text/codec.ts';
import { check, isData } from './host/arguments.ts';
import type { ExecOptions, ExecResult } from './host/exec-options.ts';
import { type RunningCall, resultOf } from './host/running-call.ts';

export interface SandboxSpawnOptions extends Omit<ExecOptions, 'stdin'> {
  /** `true` keeps the input open for `write`, until `endInput`. */
  readonly stdin?: ExecOptions['stdin'] | true;
}

/** A program that `sandbox.spawn` has started. */
export class RunningProgram {
  /** Settles when the program has ended, with what `execFile` would give. */
  readonly result: Promise<ExecResult>;
  readonly #call: RunningCall;

  /** @internal */
  constructor(call: RunningCall) {
    this.#call = call;
    this.result = resultOf(call);
  }

  /** Needs `stdin: true`. Settles when the program has room for more. Input for a program that has ended is dropped. */
  async write(data: string | Uint8Array): Promise<void> {
    check(isData(data), 'data', 'a string or Uint8Array');
    await this.#call.writeInput(new Uint8Array(toBytes(data)));
  }

  endInput(): Promise<void> {
    return this.#call.writeInput(null);
  }

  /** Sends a signal to the program and to all that it has started. */
  kill(signal: string | number = 'SIGTERM'): void {
    this.#call.signal(String(signal));
  }
}
