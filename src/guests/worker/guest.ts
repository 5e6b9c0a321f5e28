import type { GuestAssets } from '../protocol.ts';
import type { GuestProcess } from '../system/process.ts';

/** What a guest's `guest.ts` exports as `start`. It runs once for each worker. */
export type StartGuest<Request = never> = (assets: GuestAssets) => Promise<Guest<Request>>;

/** A program in its worker. The worker serves one run at a time. */
export interface Guest<Request = never> {
  /**
   * Runs the program as `proc`, and gives its exit status. The kernel closes any descriptors that are left open.
   * It must let `RestartForInput` pass, and is then called again. Any other error is shown to the user and ends the
   * worker.
   */
  run(proc: GuestProcess<Request>): Promise<number>;
  /**
   * Gets ready for the next run. Called after each `run`, even one that threw, once the kernel has been told the
   * result.
   */
  prepare?(): void;
  /** Assets that `start` has made, such as a compiled module. Later workers of this guest get them too. */
  readonly derived?: GuestAssets;
  /**
   * Set this if the program makes system calls from JavaScript, which JSPI cannot suspend. A browser then gives it a
   * view.
   */
  readonly callsFromJavaScript?: boolean;
}
