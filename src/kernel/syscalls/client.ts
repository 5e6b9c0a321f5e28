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

/** Gives the next message on a port, if one has come, without going back to the event loop. Only Node can. */
export type ReceiveNow = (port: MessagePort) => unknown;

/** A slow way to wait for one message, for JavaScript in a frame. What is posted to `port` comes out of `take`. */
export interface MailboxEnd {
  readonly port: MessagePort;
  /** Whether `take` works here. The first look at this is slow. */
  readonly canWait: boolean;
  take(): Uint8Array;
  /** Sends a message out of `port`, in an array with others. That is slower to arrive, but far cheaper. */
  relay(message: unknown): void;
}

/** So many writes in a row are a flood. */
const FLOOD = 32;
/** A string of less than this is cheaper to send than bytes, and the frame joins it to the next. */
const SHORT_WRITE = 1024;

function resultOf<Value>({ value, failure }: CallAnswer): Value {
  if (failure) throw new SystemError(...failure);
  return value as Value;
}

/** A program's end of its line to the kernel. Calls are served in the order in which they are sent. */
export class KernelClient {
  /** Hears of every answer, before its caller does. */
  onAnswer: ((answer: CallAnswer) => void) | undefined;
  /** Hears of files that come ahead of the first run. */
  onFiles: ((update: TreeUpdate) => void) | undefined;
  readonly #port: MessagePort;
  readonly #onStart: (start: RunStart<never>) => void;
  readonly #blocking: { readonly receiveNow: ReceiveNow; readonly doorbell: Int32Array } | undefined;
  readonly #waiting = new Map<number, (answer: CallAnswer) => void>();
  #mailbox: MailboxEnd | undefined;
  /** While posts are being held, those that have not left yet. */
  #heldPosts: CallMessage[] | undefined;
  #writesInARow = 0;
  #lastId = NO_ANSWER;

  /** `onStart` says by its own type which request it expects. */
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

  /** Until `releasePosts`, posts travel with the next call that waits. A kill loses those that have not left. */
  holdPosts(): void {
    this.#heldPosts ??= [];
  }

  releasePosts(): void {
    const batch = this.#heldPosts ?? [];
    this.#heldPosts = undefined;
    if (batch.length > 0) this.#send(batch.length === 1 ? batch[0] : { batch });
  }

  /** The promise stays pending if the process ends first. */
  call<Name extends CallName>(name: Name, ...args: CallArguments<Name>): Promise<CallResult<Name>> {
    return new Promise<CallAnswer>((resolve) => this.#ask(name, args, resolve)).then(resultOf<CallResult<Name>>);
  }

  /** Stops the thread until the answer has come. */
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
      else Atomics.wait(doorbell, 0, rings);
    }
    return resultOf(answer);
  }

  /** Stops the thread until the answer has come. `onView` gets the files as they are after the call. */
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
