// Runs a script in workers of a sandboxed frame, which has no network, no storage and an origin of its own.
import launcher from './frame-launcher.ts?script';
import type { WorkerHandle } from './platform.ts';

/** A blob: URL leads only to what the frame or its worker has made itself. mailbox.ts needs to read those. */
const POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; worker-src blob:; connect-src blob:";
/** The worker's own code gets private copies of these globals, because the program may replace or delete them. */
const KEPT_GLOBALS =
  'self, Promise, setTimeout, clearTimeout, performance, Date, Intl, URL, Blob, crypto, MessageChannel, TextEncoder, TextDecoder, XMLHttpRequest, FileReaderSync';
const PING_MS = 1000;
/**
 * A frame that misses this many pings has crashed or never started. It cannot be busy: guest code runs only in its
 * workers.
 */
const MAX_MISSED_PINGS = 7;
/** A frame without workers stays for this long, in case another is wanted. */
const LINGER_MS = 1000;

/** What the page asks of the frame. `start` comes with two ports: the worker's way to the page, and its control. */
export type FrameRequest = 'ping' | 'start';

/** What the frame says on a worker's control port. */
export type WorkerReport = 'started' | { readonly failure: string };

class SandboxedFrame {
  readonly #element = document.createElement('iframe');
  readonly #requests = new MessageChannel();
  /** For each worker, the function to call when it fails. */
  readonly #workers = new Set<(cause: string) => void>();
  readonly #pinging: ReturnType<typeof setInterval>;
  readonly #onRemoved: () => void;
  #lingering: ReturnType<typeof setTimeout> | undefined;
  #missedPings = 0;

  constructor(script: string, onRemoved: () => void) {
    const element = this.#element;
    const source = `{const exports = {}, {${KEPT_GLOBALS}} = globalThis;(function () {${script}\n})()}`;
    const begin = (): void => element.contentWindow?.postMessage(source, '*', [this.#requests.port2]);
    this.#onRemoved = onRemoved;
    this.#requests.port1.onmessage = () => {
      this.#missedPings = 0;
    };
    this.#pinging = setInterval(() => this.#ping(), PING_MS);
    element.setAttribute('sandbox', 'allow-scripts');
    element.style.display = 'none';
    element.srcdoc = `<meta http-equiv="Content-Security-Policy" content="${POLICY}"><script>${launcher}</script>`;
    element.addEventListener('load', begin, { once: true });
    // The frame goes outside the body, which a page's framework may empty.
    document.documentElement.append(element);
  }

  startWorker(onFailure: (cause: string) => void): Promise<WorkerHandle | undefined> {
    const [toWorker, control] = [new MessageChannel(), new MessageChannel()];
    let hasStarted = false;
    return new Promise((resolve) => {
      const terminate = (): void => {
        if (!this.#workers.delete(fail)) return;
        control.port1.postMessage(null);
        control.port1.close();
        toWorker.port1.close();
        if (this.#workers.size === 0) this.#lingering = setTimeout(() => this.#remove(), LINGER_MS);
      };
      const fail = (cause: string): void => {
        terminate();
        if (hasStarted) onFailure(cause);
        else resolve(undefined);
      };
      control.port1.onmessage = ({ data }: MessageEvent<WorkerReport>) => {
        if (data !== 'started') return fail(String(data.failure));
        hasStarted = true;
        toWorker.port1.start();
        resolve({ endpoint: toWorker.port1, hold() {}, terminate });
      };
      clearTimeout(this.#lingering);
      this.#workers.add(fail);
      this.#requests.port1.postMessage('start' satisfies FrameRequest, [toWorker.port2, control.port2]);
    });
  }

  #ping(): void {
    this.#missedPings++;
    if (this.#missedPings <= MAX_MISSED_PINGS) {
      this.#requests.port1.postMessage('ping' satisfies FrameRequest);
      return;
    }
    for (const fail of this.#workers) fail('the browser ended its frame, most likely for lack of memory');
    this.#remove();
  }

  #remove(): void {
    clearInterval(this.#pinging);
    clearTimeout(this.#lingering);
    this.#element.remove();
    this.#requests.port1.close();
    this.#onRemoved();
  }
}

/** The frames by owner and script. Owners share none, because the workers of one frame can reach each other. */
const frames = new WeakMap<object, Map<string, SandboxedFrame>>();

/** See `Platform.startInFrame`. The worker's first message is a `FrameStart`. */
export async function startInFrame(
  owner: object,
  script: string,
  onFailure: (cause: string) => void,
): Promise<WorkerHandle | undefined> {
  if (typeof document === 'undefined') return undefined;
  const own = frames.get(owner) ?? new Map<string, SandboxedFrame>();
  const frame = own.get(script) ?? new SandboxedFrame(script, () => own.delete(script));
  frames.set(owner, own.set(script, frame));
  return frame.startWorker(onFailure);
}
