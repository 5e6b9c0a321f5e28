import type { AgentEvent } from 'tabshell/agent';
import { State } from '../common/state.ts';

export type Usage = Extract<AgentEvent, { type: 'usage' }>;

/** What the page says about the model beside the conversation. None of it is saved. */
export class ModelStatus {
  /** What the agent waits for. It is empty when there is nothing to explain, and undefined while a tool runs. */
  readonly activity = new State<string | undefined>('');
  readonly usage = new State<Usage | undefined>(undefined);
  readonly isCompacted = new State(false);
  #hasProgress = false;

  /** Shows the progress of a model in the tab, which says more than the length of the wait. */
  report(progress: string): void {
    this.#hasProgress = true;
    this.activity.set(progress);
  }

  hear(event: AgentEvent): void {
    if (event.type === 'usage') this.usage.set(event);
    if (event.type === 'compacted') this.isCompacted.set(true);
    if (event.type === 'waiting' && !this.#hasProgress) this.activity.set(`Waiting for the model: ${event.seconds} s`);
    if (event.type === 'retry' && event.delayMs > 0)
      this.activity.set(`Retry ${event.attempt}, after ${Math.ceil(event.delayMs / 1000)} s`);
    if (event.type === 'tool-call') this.activity.set(undefined);
    if (['text', 'tool-result', 'plan'].includes(event.type)) this.activity.set('');
  }

  endTurn(): void {
    this.#hasProgress = false;
    this.activity.set('');
  }

  clear(): void {
    this.usage.set(undefined);
    this.isCompacted.set(false);
  }
}
