// How JavaScript in a sandboxed frame's worker waits for a message without going back to its event loop.
//
// Such a worker shares no memory with any other thread. But a synchronous request tells it whether a blob: URL still
// works, and the frame can revoke one at any time. So the frame makes a URL for the message, and spells that URL's
// random digits by revoking flags: URLs that the worker knows already. One message costs 129 requests.

/** The first message that the frame's worker gets. */
export interface FrameStart {
  /** Leads to the page. */
  readonly line: MessagePort;
  /** Each Blob that is posted here reaches `Mailbox.take`. */
  readonly parcels: MessagePort;
  readonly flags: readonly string[];
}

const UUID_LENGTH = 36;
const BITS = 128;
/** The pause between two looks at the mailbox is this share of the time waited so far, within these bounds. */
const PAUSE = { share: 0.1, minMs: 2, maxMs: 50 };

/** Runs in the frame. Gives the first flags: one for each bit, and a last one that says that they are set. */
export function serveMailbox(parcels: MessagePort): string[] {
  const empty = new Blob();
  const makeFlags = (): string[] => Array.from({ length: BITS + 1 }, () => URL.createObjectURL(empty));
  let flags = makeFlags();
  let spent: string[] = [];
  parcels.onmessage = ({ data }: MessageEvent<Blob>) => {
    const nextFlags = makeFlags();
    const url = URL.createObjectURL(new Blob([nextFlags.join(''), data]));
    const digits = BigInt(`0x${url.slice(-UUID_LENGTH).replaceAll('-', '')}`);
    const isSet = (_flag: string, bit: number): boolean => bit === BITS || ((digits >> BigInt(bit)) & 1n) === 1n;
    for (const flag of [...spent, ...flags.filter(isSet)]) URL.revokeObjectURL(flag);
    spent = [url, ...flags.filter((flag, bit) => !isSet(flag, bit))];
    flags = nextFlags;
  };
  return flags;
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

/** The worker's end. */
export class Mailbox {
  /** Hand it to whoever is to send the messages. */
  readonly port: MessagePort;
  /** Has the frame send a message out of `port`. It is bound here, before a program takes the global away. */
  readonly relay: (message: unknown) => void = self.postMessage.bind(self);
  #flags: readonly string[];

  private constructor({ parcels, flags }: FrameStart) {
    this.port = parcels;
    this.#flags = flags;
  }

  /** Gives nothing where the browser, or the page's policy, keeps the worker from reading the flags. */
  static open(start: FrameStart): Mailbox | undefined {
    return fetchNow(start.flags[BITS]) && new Mailbox(start);
  }

  /** Stops the thread until the next message has come. */
  take(): Uint8Array {
    const flags = this.#flags;
    for (const since = performance.now(); fetchNow(flags[BITS]); )
      sleepNow(Math.min(Math.max((performance.now() - since) * PAUSE.share, PAUSE.minMs), PAUSE.maxMs));
    const bits = flags.slice(0, BITS).map((flag) => (fetchNow(flag) ? 0 : 1));
    const digits = BigInt(`0b${bits.reverse().join('')}`)
      .toString(16)
      .padStart(BITS / 4, '0');
    const uuid = digits.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
    const message = fetchNow(flags[0].slice(0, -UUID_LENGTH) + uuid);
    if (!message) throw new Error('This browser lost a message for a program that was waiting.');
    const { length } = flags[0];
    const nextFlags = new TextDecoder().decode(new Uint8Array(message, 0, length * flags.length));
    this.#flags = flags.map((_flag, index) => nextFlags.slice(index * length, (index + 1) * length));
    return new Uint8Array(message, nextFlags.length);
  }
}
