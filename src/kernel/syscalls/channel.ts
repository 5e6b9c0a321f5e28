import type { FileTree } from '../../fs/tree.ts';
import { CommandError } from '../errors.ts';
import type { HostConnection } from '../host.ts';
import type { Process } from '../process.ts';
import { type Task, WaitQueue } from '../task.ts';
import { packParcel } from './parcel.ts';
import { BY_MAILBOX, type CallMessage, NO_ANSWER, SWITCH_ROUTE, type ToKernel, type ToProgram } from './protocol.ts';
import { ViewFeed, type ViewFeedOwner, type ViewState } from './view-feed.ts';

const [DIRECT, RELAYED] = [0, 1];
const NONSENSE = 'the program sent a message that is no system call';

const isCall = (message: unknown): message is CallMessage => Array.isArray(message) && Number.isInteger(message[0]);

/** Unpacks the short form of a write: see `ToKernel`. */
function writeIn(text: string): CallMessage {
  const bytes = new Uint8Array(text.length - 1);
  for (let index = 0; index < bytes.length; index++) bytes[index] = text.charCodeAt(index + 1);
  return [NO_ANSWER, 'write', text.charCodeAt(0), bytes, true];
}

/** The kernel's end of the connection to a program. A guest's worker keeps its channel from one run to the next. */
export class ProgramChannel implements ViewFeedOwner {
  /** Wakes when messages have come or the other end has died. */
  readonly changed = new WaitQueue();
  /** Follows the files for a program that keeps a view of them. */
  viewFeed: ViewFeed | undefined;
  /** What the program said of its view before its last call by mailbox. */
  viewState: ViewState = { changed: [], serial: 0 };
  /** Whether the worker has declared that it must be ended after one run. */
  isSingleUse = false;
  readonly #connection: HostConnection;
  #inbox: CallMessage[] = [];
  /** The messages that wait for their turn, by route: the worker's own port, and the relay through its frame. */
  readonly #arrived: ToKernel[][] = [[], []];
  /** The route whose messages are next in order. */
  #currentRoute = DIRECT;
  #doorbell: Int32Array | undefined;
  #mailbox: MessagePort | undefined;
  #failure: string | undefined;

  constructor(connection: HostConnection) {
    this.#connection = connection;
    connection.port.onmessage = ({ data }: MessageEvent<ToKernel>) => this.#arrive(DIRECT, [data]);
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
    if ('id' in message && message.id === BY_MAILBOX) this.#mailbox?.postMessage(packParcel(message));
    else this.#connection.port.postMessage(message);
    if (!this.#doorbell) return;
    Atomics.add(this.#doorbell, 0, 1);
    Atomics.notify(this.#doorbell, 0);
  }

  followFiles(tree: FileTree): ViewFeed {
    this.viewFeed ??= new ViewFeed(tree);
    return this.viewFeed;
  }

  /** Sends the files to a worker that has no run yet, so that its run starts sooner. */
  sendFilesAhead(tree: FileTree): void {
    this.send({ files: this.followFiles(tree).update(this.viewState, true) });
  }

  /** Removes and gives the calls that have come. Throws `CommandError` if there are none and the other end has died. */
  takeCalls(): CallMessage[] {
    const calls = this.#inbox;
    if (calls.length === 0 && this.#failure !== undefined) throw new CommandError(this.#failure);
    this.#inbox = [];
    return calls;
  }

  /** Sets whether the channel keeps a Node process from exiting. */
  hold(held: boolean): void {
    const port: MessagePort & { ref?(): void; unref?(): void } = this.#connection.port;
    port[held ? 'ref' : 'unref']?.();
  }

  close(): void {
    this.viewFeed?.stop();
    this.#mailbox?.close();
    this.#connection.close();
  }

  #arrive(route: number, messages: readonly ToKernel[]): void {
    for (const message of messages) this.#arrived[route].push(message);
    while (this.#arrived[this.#currentRoute].length > 0) {
      const queue = this.#arrived[this.#currentRoute];
      const end = queue.indexOf(SWITCH_ROUTE);
      for (const message of queue.splice(0, end < 0 ? Infinity : end + 1))
        if (message !== SWITCH_ROUTE) this.#receive(message);
      if (end >= 0) this.#currentRoute = this.#currentRoute === DIRECT ? RELAYED : DIRECT;
    }
    this.changed.wakeAll();
  }

  #receiveBatch(batch: unknown): void {
    for (const call of Array.isArray(batch) ? batch : [undefined]) {
      if (isCall(call)) this.#inbox.push(call);
      else {
        this.#failure = NONSENSE;
        return;
      }
    }
  }

  #openMailbox(mailbox: MessagePort): void {
    this.isSingleUse = true;
    this.#mailbox = mailbox;
    mailbox.onmessage = ({ data }: MessageEvent<ToKernel[]>) => this.#arrive(RELAYED, data);
  }

  /** JavaScript in a frame can send anything. This checks only the form of a message; arguments.ts checks the rest. */
  #receive(message: ToKernel): void {
    if (isCall(message)) this.#inbox.push(message);
    else if (typeof message === 'string' && message !== '') this.#inbox.push(writeIn(message));
    else if (typeof message !== 'object' || message === null) this.#failure = NONSENSE;
    else if ('batch' in message) this.#receiveBatch(message.batch);
    else if ('viewState' in message) this.viewState = message.viewState;
    else if (this.isSingleUse) this.#failure = NONSENSE;
    else if ('doorbell' in message) this.#doorbell = message.doorbell;
    else if ('isSingleUse' in message) this.#openMailbox(message.mailbox);
  }
}
