// How JavaScript in a sandboxed frame's worker waits for a message without going back to its event loop.
//
// Such a worker shares no memory with any other thread. But a synchronous request tells it whether a blob: URL still
// works, and the frame can revoke one at any time. So the frame makes a URL for the message, and spells that URL's
// random digits by revoking flags: URLs that the worker knows already. One message costs 129 requests.
// Only the thread that has made such a URL can revoke it, so the worker cannot make its own flags when it needs them.

/** The first message that the frame's worker gets. */
export interface FrameStart {
  readonly toPage: MessagePort;
  /** Each Blob that is posted here reaches `Mailbox.take`. */
  readonly parcels: MessagePort;
  readonly flags: readonly string[];
}

const UUID_LENGTH = 36;
const BITS = 128;
/** The pause between two polls of the mailbox is this share of the time waited so far, within these bounds. */
const PAUSE = { share: 0.1, minMs: 2, maxMs: 50 };

/** There is a flag for each bit of the message's URL, and a last flag that says that a message is ready. */
const FLAG_COUNT = BITS + 1;

/** The flags for the next message: those that were revoked for the last one are replaced out of `stock`. */
const renewed = (flags: readonly string[], isRevoked: (bit: number) => boolean, stock: string[]): string[] =>
  flags.map((flag, bit) => (isRevoked(bit) ? (stock.pop() as string) : flag));

/** The frame's end of a mailbox. Making its flags takes longer than starting a worker, so later workers reuse it. */
export class MailboxSender {
  #flags: string[];
  /** Spare flags. They travel with each message, since the worker must know them before they are needed. */
  readonly #stock: string[] = [];
  readonly #empty = new Blob();
  #lastUrl = '';

  constructor() {
    this.#flags = Array.from({ length: FLAG_COUNT }, () => URL.createObjectURL(this.#empty));
  }

  /** The flags that will spell the next message. */
  get flags(): readonly string[] {
    return this.#flags;
  }

  send(message: Blob): void {
    while (this.#stock.length < FLAG_COUNT) this.#stock.push(URL.createObjectURL(this.#empty));
    this.dropLastMessage();
    this.#lastUrl = URL.createObjectURL(new Blob([this.#stock.join(''), message]));
    const digits = BigInt(`0x${this.#lastUrl.slice(-UUID_LENGTH).replaceAll('-', '')}`);
    const isSet = (bit: number): boolean => bit === BITS || ((digits >> BigInt(bit)) & 1n) === 1n;
    for (const [bit, flag] of this.#flags.entries()) if (isSet(bit)) URL.revokeObjectURL(flag);
    this.#flags = renewed(this.#flags, isSet, this.#stock);
  }

  dropLastMessage(): void {
    URL.revokeObjectURL(this.#lastUrl);
  }
}

let sleeper: Int32Array | undefined;

/** Stops this worker's thread. A WebAssembly memory can be shared memory even where `SharedArrayBuffer` is hidden. */
export function sleepNow(ms: number): void {
  sleeper ??= new Int32Array(new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }).buffer);
  Atomics.wait(sleeper, 0, 0, ms);
}

function fetchNow(url: string): ArrayBuffer | undefined {
  const request = new XMLHttpRequest();
  request.open('GET', url, false);
  request.responseType = 'arraybuffer';
  try {
    request.send();
    return request.response ?? undefined;
  } catch {
    return undefined;
  }
}

/** The worker's end of a mailbox. */
export class Mailbox {
  /** Give this port to the sender of the messages. */
  readonly port: MessagePort;
  /** Has the frame send a message out of `port`. Bound now, because `postMessage` is hidden before the program runs. */
  readonly relay: (message: unknown) => void = self.postMessage.bind(self);
  #flags: readonly string[];
  #canWait: boolean | undefined;

  constructor({ parcels, flags }: FrameStart) {
    this.port = parcels;
    this.#flags = flags;
  }

  /** False where the browser, or the page's policy, keeps the worker from reading the flags. */
  get canWait(): boolean {
    this.#canWait ??= fetchNow(this.#flags[BITS]) !== undefined;
    return this.#canWait;
  }

  /** Stops the thread until the next message has come. */
  take(): Uint8Array {
    const flags = this.#flags;
    for (const since = performance.now(); fetchNow(flags[BITS]); )
      sleepNow(Math.min(Math.max((performance.now() - since) * PAUSE.share, PAUSE.minMs), PAUSE.maxMs));
    const bits = flags.slice(0, BITS).map((flag) => (fetchNow(flag) ? 0 : 1));
    const digits = BigInt(`0b${bits.toReversed().join('')}`)
      .toString(16)
      .padStart(BITS / 4, '0');
    const uuid = digits.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
    const message = fetchNow(flags[0].slice(0, -UUID_LENGTH) + uuid);
    if (!message) throw new Error('This browser lost a message for a program that was waiting.');
    const { length } = flags[0];
    const stockText = new TextDecoder().decode(new Uint8Array(message, 0, length * FLAG_COUNT));
    const stock = flags.map((_flag, index) => stockText.slice(index * length, (index + 1) * length));
    this.#flags = renewed(flags, (bit) => bits[bit] !== 0, stock);
    return new Uint8Array(message, stockText.length);
  }
}
