import type { Checkpoint, FileChange } from '../sandbox/index.ts';

export interface Subtask {
  readonly title: string;
  readonly done: boolean;
}

/** Why a request failed, or why its answer is no use. `docs/agent.md` explains each. */
export type FailureKind =
  | 'auth'
  | 'forbidden'
  | 'quota'
  | 'rate-limit'
  | 'overloaded'
  | 'network'
  | 'timeout'
  | 'dropped'
  | 'context'
  | 'cut-off'
  | 'filtered'
  | 'refused'
  | 'empty'
  | 'model';

/** What happens between the loop and the provider. */
export type ModelEvent =
  /** The model has written no text for this long. It comes every ten seconds. */
  | { readonly type: 'waiting'; readonly seconds: number }
  | {
      readonly type: 'retry';
      readonly kind: FailureKind;
      readonly message: string;
      readonly attempt: number;
      readonly delayMs: number;
      /** The text that the failed attempt had sent. It is not part of the conversation. */
      readonly discardedText: string;
    }
  /** Old parts of the conversation are sent shortened from now on. */
  | { readonly type: 'compacted' }
  /** What the provider counted for one request. */
  | {
      readonly type: 'usage';
      readonly inputTokens: number;
      /** The part of the input that came from the provider's cache. */
      readonly cachedTokens: number;
      readonly outputTokens: number;
      readonly contextLength: number;
    };

/** Why a run ended: with an answer, by `stop`, at its limit of steps, or after an `error` event. */
export type Ending = 'answered' | 'stopped' | 'limit' | 'error';

export type AgentEvent =
  | ModelEvent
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
      /** Pass this in `authors` of `sandbox.diff` to get only the call's own changes. */
      readonly author: string;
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
