import type { Checkpoint, FileChange } from '../sandbox/index.ts';

export interface Subtask {
  readonly title: string;
  readonly done: boolean;
}

export type FailureKind = 'auth' | 'rate-limit' | 'network' | 'dropped' | 'model';

/** Why a run ended: with an answer, by `stop`, at its limit of steps, or after an `error` event. */
export type Ending = 'answered' | 'stopped' | 'limit' | 'error';

export type AgentEvent =
  | { readonly type: 'text'; readonly text: string }
  | { readonly type: 'tool-call'; readonly id: string; readonly name: string; readonly input: unknown }
  /** A command starts. Recovery and goal mode run several in one call. */
  | { readonly type: 'command'; readonly id: string; readonly command: string }
  | { readonly type: 'output'; readonly id: string; readonly text: string }
  | {
      readonly type: 'tool-result';
      readonly id: string;
      readonly output: unknown;
      /** The result as the model reads it. */
      readonly text: string;
      readonly ms: number;
      readonly changes: readonly FileChange[];
      /** The files before and after the call, for `sandbox.diff`. */
      readonly before: Checkpoint;
      readonly after: Checkpoint;
    }
  | { readonly type: 'plan'; readonly subtasks: readonly Subtask[] }
  | { readonly type: 'error'; readonly kind: FailureKind; readonly message: string }
  | { readonly type: 'done'; readonly ending: Ending };

/** Hands events from the loop to whoever iterates over them. */
export class EventQueue<Event> {
  #events: Event[] = [];
  #wake: (() => void) | undefined;
  #drained: (() => void)[] = [];

  push(event: Event): void {
    this.#events.push(event);
    this.#wake?.();
  }

  /** Settles once the reader has taken all that is queued. A flood of output waits for this. */
  drained(): Promise<void> {
    return new Promise((resolve) => this.#drained.push(resolve));
  }

  async *until(finished: Promise<unknown>): AsyncGenerator<Event> {
    let isFinished = false;
    const finish = (): void => {
      isFinished = true;
      this.#wake?.();
    };
    finished.then(finish, finish);
    while (this.#events.length > 0 || !isFinished) {
      if (this.#events.length > 0) yield* this.#events.splice(0);
      else {
        for (const resolve of this.#drained.splice(0)) resolve();
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      }
    }
    await finished;
  }
}
