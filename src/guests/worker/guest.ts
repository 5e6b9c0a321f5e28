import type { GuestAssets } from '../protocol.ts';
import type { GuestProcess } from '../system/process.ts';

/** What a guest's `guest.ts` exports as `start`. It runs once for each worker. */
export type StartGuest<Request = never> = (assets: GuestAssets) => Promise<Guest<Request>>;

export interface Guest<Request = never> {
  /** Gives the exit status. What it throws ends the worker, and is told to the user. */
  run(proc: GuestProcess<Request>): Promise<number>;
  /** Runs after each run has been answered. */
  prepare?(): void;
  /** What later workers get beside the assets. */
  readonly derived?: GuestAssets;
  /** Its calls come through JavaScript, across which JSPI cannot suspend. */
  readonly callsFromJavaScript?: boolean;
}
