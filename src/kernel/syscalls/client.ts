import { SystemError } from '../../fs/errors.ts';
import { unpackParcel } from './parcel.ts';
import {
  BY_MAILBOX,
  type CallAnswer,
  type CallMessage,
  NO_ANSWER,
  type RunStart,
  SWITCH_ROUTE,
  type ToKernel,
  type ToProgram,
} from './protocol.ts';
import type { CallArguments, CallName, CallResult } from './table.ts';
import type { ViewUpdate } from './view-calls.ts';
import type { TreeUpdate, ViewState } from './view-feed.ts';

/** Gives the next message on a port, if any has come, without a turn of the event loop. Only Node has this. */
export type ReceiveNow = (port: MessagePort) => unknown;

/** A slow way for JavaScript in a frame to wait for one message. platform/mailbox.ts implements it. */
export interface MailboxEnd {
  readonly port: MessagePort;
  /** Whether `take` works in this browser and page. The first read of this property is slow. */
  readonly canWait: boolean;
  /** Blocks the thread until a Blob has been posted to the other end of `port`, and gives its bytes. */
  take(): Uint8Array;
  /** Has the frame send a message out of `port`, batched with others. It arrives later, but costs far less. */
  relay(message: unknown): void;
}

/** After this many posted writes in a row, the rest are relayed through the frame. */
const FLOOD = 32;
/** A relayed write below this size travels as a string, which is cheaper and which the frame can join to the next. */
const SHORT_WRITE = 1024;

/** Most answers come sooner than this, and waking a sleeping thread would take as long as the call itself. */
const SPIN_MS = 0.2;

function waitForRing(doorbell: Int32Array, rings: number): void {
  const sleepsAt = performance.now() + SPIN_MS;
  while (performance.now() < sleepsAt) if (Atomics.load(doorbell, 0) !== rings) return;
  Atomics.wait(doorbell, 0, rings);
}

function resultOf<Value>({ value, failure }: CallAnswer): Value {
  if (failure) throw new SystemError(...failure);
  return value as Value;
}

/**
 * A program's end of its connection to the kernel. Calls are started in the order in which they are sent. A call that
 * fails throws, or rejects with, `SystemError`. Whoever made the port closes it.
 */
export class KernelClient {
  /** Called for every answer, before the code that made the call goes on. */
  onAnswer: ((answer: CallAnswer) => void) | undefined;
  /** Called with the files that the kernel sends before the first run. */
  onFiles: ((update: TreeUpdate) => void) | undefined;
  readonly #port: MessagePort;
  readonly #onStart: (start: RunStart<never>) => void;
  readonly #blocking: { readonly receiveNow: ReceiveNow; readonly doorbell: Int32Array } | undefined;
  readonly #waiting = new Map<number, (answer: CallAnswer) => void>();
  #mailbox: MailboxEnd | undefined;
  /** The posts that wait for `releasePosts`. Missing while posts are sent at once. */
  #heldPosts: CallMessage[] | undefined;
  #writesInARow = 0;
  #lastId = NO_ANSWER;

  /** `onStart` is called at the start of each run, and must lead to a call of `exit`. Its request is not checked. */
  constructor(port: MessagePort, onStart: (start: RunStart<never>) => void, receiveNow?: ReceiveNow) {
    this.#port = port;
    this.#onStart = onStart;
    this.#blocking = receiveNow && { receiveNow, doorbell: new Int32Array(new SharedArrayBuffer(4)) };
    if (this.#blocking) this.#send({ doorbell: this.#blocking.doorbell });
    port.onmessage = ({ data }) => this.#receive(data);
  }

  /** Whether `callNow` works. */
  get canBlock(): boolean {
    return this.#blocking !== undefined;
  }

  /** Whether `callByMailbox` works. */
  get hasMailbox(): boolean {
    return this.#mailbox?.canWait === true;
  }

  /** Tells the kernel to end this worker after one run. */
  declareSingleUse(mailbox: MailboxEnd): void {
    this.#mailbox = mailbox;
    this.#port.postMessage({ isSingleUse: true, mailbox: mailbox.port } satisfies ToKernel, [mailbox.port]);
  }

  /** Makes a call without waiting. If it fails, the kernel tells the program later or ends it with a message. */
  post<Name extends CallName>(name: Name, ...args: CallArguments<Name>): void {
    if (this.#heldPosts) this.#heldPosts.push([NO_ANSWER, name, ...args]);
    else this.#send([NO_ANSWER, name, ...args]);
  }

  /** Holds posts back until `releasePosts` or the next call that waits. A kill loses the posts that are still held. */
  holdPosts(): void {
    this.#heldPosts ??= [];
  }

  releasePosts(): void {
    const batch = this.#heldPosts ?? [];
    this.#heldPosts = undefined;
    if (batch.length > 0) this.#send(batch.length === 1 ? batch[0] : { batch });
  }

  /** Makes a call and gives its result. The promise stays pending if the process ends first. */
  call<Name extends CallName>(name: Name, ...args: CallArguments<Name>): Promise<CallResult<Name>> {
    return new Promise<CallAnswer>((resolve) => this.#ask(name, args, resolve)).then(resultOf<CallResult<Name>>);
  }

  /** Makes a call, and blocks the thread until the answer has come. Needs `canBlock`. */
  callNow<Name extends CallName>(name: Name, ...args: CallArguments<Name>): CallResult<Name> {
    if (!this.#blocking) throw new Error('This thread cannot block.');
    const { receiveNow, doorbell } = this.#blocking;
    let answer: CallAnswer | undefined;
    this.#ask(name, args, (given) => {
      answer = given;
    });
    while (!answer) {
      const rings = Atomics.load(doorbell, 0);
      const message = receiveNow(this.#port);
      if (message) this.#receive(message as ToProgram);
      else waitForRing(doorbell, rings);
    }
    return resultOf(answer);
  }

  /** As `callNow`, but needs `hasMailbox`. `onView` gets the files as they are after the call. */
  callByMailbox(
    name: CallName,
    args: readonly unknown[],
    viewState: ViewState,
    onView: (view: ViewUpdate) => void,
  ): unknown {
    if (!this.#mailbox) throw new Error('This thread has no mailbox.');
    this.releasePosts();
    this.#send({ viewState });
    this.#send([BY_MAILBOX, name, ...args]);
    const answer = unpackParcel(this.#mailbox.take()) as CallAnswer;
    this.onAnswer?.(answer);
    onView(answer.view as ViewUpdate);
    return resultOf(answer);
  }

  #ask(name: CallName, args: readonly unknown[], onAnswer: (answer: CallAnswer) => void): void {
    this.#waiting.set(++this.#lastId, onAnswer);
    const call: CallMessage = [this.#lastId, name, ...args];
    this.#send(this.#heldPosts?.length ? { batch: [...this.#heldPosts.splice(0), call] } : call);
  }

  #send(message: ToKernel): void {
    const mailbox = this.#mailbox;
    const wasFlood = this.#writesInARow > FLOOD;
    const isWrite = mailbox && Array.isArray(message) && message[0] === NO_ANSWER && /^write/.test(message[1]);
    this.#writesInARow = isWrite ? this.#writesInARow + 1 : 0;
    if (this.#writesInARow > FLOOD) {
      // The frame's thread goes on if the program hangs, so the end of the flood is not lost.
      if (!wasFlood) this.#port.postMessage(SWITCH_ROUTE);
      const [, name, fd, bytes] = message as CallMessage as [number, string, number, Uint8Array];
      mailbox?.relay(name === 'write' && bytes.length < SHORT_WRITE ? String.fromCharCode(fd, ...bytes) : message);
    } else {
      if (wasFlood) mailbox?.relay(SWITCH_ROUTE);
      this.#port.postMessage(message);
    }
  }

  #receive(message: ToProgram): void {
    if ('start' in message) {
      this.#waiting.clear();
      this.#onStart(message.start as RunStart<never>);
      return;
    }
    if ('files' in message) {
      this.onFiles?.(message.files);
      return;
    }
    this.onAnswer?.(message);
    this.#waiting.get(message.id)?.(message);
    this.#waiting.delete(message.id);
  }
}
