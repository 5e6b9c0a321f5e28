import { CommandError } from './errors.ts';
import type { HostConnection } from './host.ts';
import type { Process } from './process.ts';
import { PARK, type Task, WaitQueue } from './task.ts';

/** A host connection as a process uses it: messages are queued until it asks for them. */
export class Channel<Incoming, Outgoing> {
  readonly changed = new WaitQueue();
  /** Hears of each message as it arrives, whatever the process is doing. */
  onMessage: ((message: Incoming) => void) | undefined;
  readonly #connection: HostConnection;
  readonly #inbox: Incoming[] = [];
  #failure: string | undefined;

  constructor(connection: HostConnection) {
    this.#connection = connection;
    connection.port.onmessage = ({ data }) => {
      this.#inbox.push(data);
      this.onMessage?.(data);
      this.changed.wakeAll();
    };
    void connection.failed.then((cause) => {
      this.#failure = cause;
      this.changed.wakeAll();
    });
  }

  /** Connects to a service. The caller must `close` the channel, in a `finally`. */
  static *open<Incoming, Outgoing>(proc: Process, service: string): Task<Channel<Incoming, Outgoing>> {
    const connecting = proc.kernel.host.connect(service);
    let channel: Channel<Incoming, Outgoing> | undefined;
    try {
      channel = new Channel(yield* proc.await(connecting));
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

  send(message: Outgoing, transfer: Transferable[] = []): void {
    this.#connection.port.postMessage(message, transfer);
  }

  /** The next message, if one has come. */
  poll(): Incoming | undefined {
    if (this.#inbox.length === 0 && this.#failure !== undefined) throw new CommandError(this.#failure);
    return this.#inbox.shift();
  }

  *receive(proc: Process): Task<Incoming> {
    for (;;) {
      const message = this.poll();
      if (message !== undefined) return message;
      this.changed.add(proc);
      yield PARK;
    }
  }

  /** Whether the line should keep Node running. */
  hold(held: boolean): void {
    const port: MessagePort & { ref?(): void; unref?(): void } = this.#connection.port;
    port[held ? 'ref' : 'unref']?.();
  }

  close(): void {
    this.#connection.close();
  }
}
