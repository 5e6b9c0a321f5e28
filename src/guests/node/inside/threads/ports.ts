// `MessageChannel` within one program, and the port of a worker thread.
import EventEmitter from 'events/events.js';
import { defer } from '../loop.ts';

type Listener = (event: { data: unknown; type: string; target: MessagePort }) => void;

export class MessagePort extends EventEmitter {
  /** Takes a message to the other end. */
  _send: (message: unknown, transfer?: Transferable[]) => void = () => {};
  _onClose = (): void => {};
  _onHold = (_holds: boolean): void => {};
  readonly _inbox: unknown[] = [];
  readonly #wrappers = new Map<Listener, (data: unknown) => void>();
  #onmessage: Listener | null = null;
  #isClosed = false;

  constructor() {
    super();
    this.on('newListener', (name) => {
      if (name === 'message') for (const _message of this._inbox) this.#deliverLater();
    });
  }

  get [Symbol.toStringTag](): string {
    return 'MessagePort';
  }

  get onmessage(): Listener | null {
    return this.#onmessage;
  }

  set onmessage(listener: Listener | null) {
    if (this.#onmessage) this.removeEventListener('message', this.#onmessage);
    this.#onmessage = listener;
    if (listener) this.addEventListener('message', listener);
  }

  addEventListener(type: string, listener: Listener, options?: { once?: boolean }): void {
    const wrapper = (data: unknown): void => listener.call(this, { data, type, target: this });
    this.#wrappers.set(listener, wrapper);
    this[options?.once ? 'once' : 'on'](type, wrapper);
  }

  removeEventListener(type: string, listener: Listener): void {
    this.off(type, this.#wrappers.get(listener) ?? (() => {}));
  }

  postMessage(message: unknown, transfer?: Transferable[]): void {
    if (!this.#isClosed) this._send(message, transfer);
  }

  /** A port delivers as soon as it has a listener. */
  start(): void {}

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this._onClose();
    defer(() => this.emit('close'));
  }

  ref(): void {
    this._onHold(true);
  }

  unref(): void {
    this._onHold(false);
  }

  _receive(message: unknown): void {
    this._inbox.push(message);
    this.#deliverLater();
  }

  #deliverLater(): void {
    defer(
      () => this._inbox.length > 0 && this.listenerCount('message') > 0 && this.emit('message', this._inbox.shift()),
    );
  }
}

export class MessageChannel {
  readonly port1 = new MessagePort();
  readonly port2 = new MessagePort();

  constructor() {
    for (const [own, other] of [
      [this.port1, this.port2],
      [this.port2, this.port1],
    ]) {
      own._send = (message) => other._receive(structuredClone(message));
      own._onClose = () => other.close();
    }
  }
}
