// Runs a script in a worker of a sandboxed frame, which has no network, no storage and an origin of its own.
import launcher from './frame-launcher.ts?script';
import type { WorkerHandle } from './platform.ts';

/** A blob: URL leads only to what the frame or its worker has made itself. mailbox.ts needs to read those. */
const POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; worker-src blob:; connect-src blob:";
/** The worker's own code keeps these, whatever the program that it runs does to the globals. */
const KEPT_GLOBALS =
  'self, Promise, setTimeout, clearTimeout, performance, Date, Intl, URL, Blob, crypto, MessageChannel, TextEncoder, TextDecoder, XMLHttpRequest, FileReaderSync';
const PING_MS = 1000;
/** A frame runs no guest code on its own thread, so one that misses this many pings has crashed or never started. */
const MAX_MISSED_PINGS = 7;

/** What the frame tells the page. */
export type FrameReport = 'started' | 'alive' | { readonly failure: string };

/**
 * Gives nothing where the frame cannot start: outside a page, or under a Content Security Policy that forbids inline
 * scripts, `eval` or blob workers. The worker's first message is a `FrameStart`.
 */
export function startInFrame(script: string, onFailure: (cause: string) => void): Promise<WorkerHandle | undefined> {
  if (typeof document === 'undefined') return Promise.resolve(undefined);
  const [line, reports] = [new MessageChannel(), new MessageChannel()];
  const frame = document.createElement('iframe');
  let hasStarted = false;
  let missedPings = 0;
  let pinging: ReturnType<typeof setInterval> | undefined;

  function terminate(): void {
    clearInterval(pinging);
    frame.remove();
    line.port1.close();
    reports.port1.close();
  }

  return new Promise((resolve) => {
    function fail(cause: string): void {
      terminate();
      if (hasStarted) onFailure(cause);
      else resolve(undefined);
    }
    reports.port1.onmessage = ({ data }: MessageEvent<FrameReport>) => {
      missedPings = 0;
      if (typeof data === 'object') fail(String(data.failure));
      if (data !== 'started') return;
      hasStarted = true;
      line.port1.start();
      resolve({ endpoint: line.port1, hold() {}, terminate });
    };
    pinging = setInterval(() => {
      if (++missedPings > MAX_MISSED_PINGS) fail('the browser ended its frame, most likely for lack of memory');
      else reports.port1.postMessage(null);
    }, PING_MS);

    const source = `{const exports = {}, {${KEPT_GLOBALS}} = globalThis;(function () {${script}\n})()}`;
    const begin = (): void => frame.contentWindow?.postMessage(source, '*', [line.port2, reports.port2]);
    frame.setAttribute('sandbox', 'allow-scripts');
    frame.style.display = 'none';
    frame.srcdoc = `<meta http-equiv="Content-Security-Policy" content="${POLICY}"><script>${launcher}</script>`;
    frame.addEventListener('load', begin, { once: true });
    // Outside the body, which a page's framework may empty.
    document.documentElement.append(frame);
  });
}
