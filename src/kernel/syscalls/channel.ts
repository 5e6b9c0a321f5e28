import { CommandError } from '../errors.ts';
import type { HostConnection } from '../host.ts';
import type { Process } from '../process.ts';
import { type Task, WaitQueue } from '../task.ts';
import type { CallMessage, ToKernel, ToProgram } from './protocol.ts';
import type { ViewFeed } from './view-calls.ts';

/** The kernel's end of the line to a program. A guest's worker keeps its line from one run to the next. */
export class ProgramChannel {
  readonly changed = new WaitQueue();
  /** Follows the files for a program that keeps a view of them. */
  viewFeed: ViewFeed | undefined;
  readonly #connection: HostConnection;
  #inbox: CallMessage[] = [];
  #doorbell: Int32Array | undefined;
  #failure: string | undefined;

  private constructor(connection: HostConnection) {
    this.#connection = connection;
    connection.port.onmessage = ({ data }: MessageEvent<ToKernel>) => {
      if ('doorbell' in data) this.#doorbell = data.doorbell;
      else this.#inbox.push(data);
      this.changed.wakeAll();
    };
    void connection.failed.then((cause) => {
      this.#failure = cause;
      this.changed.wakeAll();
    });
  }

  /** Connects to a service of the host. The caller must `close` the channel, in a `finally`. */
  static *open(proc: Process, service: string): Task<ProgramChannel> {
    const connecting = proc.kernel.host.connect(service);
    let channel: ProgramChannel | undefined;
    try {
      channel = new ProgramChannel(yield* proc.await(connecting));
      return channel;
    } catch (error) {
      throw error instanceof Error ? new CommandError(error.message, 126) : error;
    } finally {
      // A process that is killed while it waits must not leave the service running.
      if (!channel) connecting.then((connection) => connection.close()).catch(() => {});
    }
  }

  get failed(): boolean {
    return this.#failure !== undefined;
  }

  send(message: ToProgram): void {
    this.#connection.port.postMessage(message);
    if (!this.#doorbell) return;
    Atomics.add(this.#doorbell, 0, 1);
    Atomics.notify(this.#doorbell, 0);
  }

  /** The calls that have come. Once there are no more, it throws if the other end has died. */
  takeCalls(): CallMessage[] {
    const calls = this.#inbox;
    if (calls.length === 0 && this.#failure !== undefined) throw new CommandError(this.#failure);
    this.#inbox = [];
    return calls;
  }

  /** Whether the line should keep Node running. */
  hold(held: boolean): void {
    const port: MessagePort & { ref?(): void; unref?(): void } = this.#connection.port;
    port[held ? 'ref' : 'unref']?.();
  }

  close(): void {
    this.viewFeed?.stop();
    this.#connection.close();
  }
}
