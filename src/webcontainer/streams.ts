import { asSystemError } from '../fs/errors.ts';
import type { KernelClient } from '../kernel/syscalls/client.ts';
import { POLL } from '../kernel/syscalls/descriptor-facts.ts';
import { concatBytes, NO_BYTES } from '../text/bytes.ts';

const INPUT_BLOCK = 256 * 1024;

/** Reads stdin for a program in the container, which is given its input before it asks for any. */
export class InputFeed {
  readonly #kernel: KernelClient;
  readonly #isTerminal: boolean;
  readonly #deliver: (bytes: Uint8Array) => void;
  /**
   * What was fed before the program began to read. If it never reads, this goes back to stdin, as `while read …; do
   * node …; done` needs.
   */
  #unclaimed: Uint8Array[] | undefined = [];
  #hasRoom = false;
  #isStopped = false;
  #reading: Promise<void> | undefined;

  /** `deliver` gets each block, and no bytes at the end. */
  constructor(kernel: KernelClient, isTerminal: boolean, deliver: (bytes: Uint8Array) => void) {
    this.#kernel = kernel;
    this.#isTerminal = isTerminal;
    this.#deliver = deliver;
  }

  /** The container has room for another block. */
  noteRoom(): void {
    this.#hasRoom = true;
    void this.#feed();
  }

  /** The program has begun to read. Only from now on is a terminal read for it. */
  noteReading(): void {
    this.#unclaimed = undefined;
    void this.#feed();
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#reading;
    if (this.#unclaimed?.length) this.#kernel.post('unread', 0, concatBytes(this.#unclaimed));
  }

  async #feed(): Promise<void> {
    if (!this.#hasRoom || (this.#unclaimed && this.#isTerminal)) return;
    this.#hasRoom = false;
    // Polling first means that no read is pending when `stop` is called, so no input is lost.
    await this.#kernel.call('poll', [[0, POLL.in]], Infinity);
    if (this.#isStopped) return;
    this.#reading = this.#kernel.call('read', 0, INPUT_BLOCK, false).then(
      (bytes) => {
        this.#unclaimed?.push(bytes);
        this.#deliver(bytes);
      },
      (error) => (asSystemError(error).code === 'EAGAIN' ? this.noteRoom() : this.#deliver(NO_BYTES)),
    );
  }
}
