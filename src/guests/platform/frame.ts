import type { WorkerHandle } from './platform.ts';

const POLICY = "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval'; worker-src blob:";
const START_TIMEOUT_MS = 10_000;

/** All that runs in the frame itself. A blob's module worker would not start there, so it is a classic one. */
const LAUNCHER = `onmessage = ({ data, ports: [line, reports] }) => {
  onmessage = null;
  const worker = new Worker(URL.createObjectURL(new Blob([data], { type: 'text/javascript' })));
  worker.onerror = (event) => reports.postMessage(event.message || 'its script did not load');
  worker.postMessage(null, [line]);
  reports.postMessage(null);
};`;

/**
 * Runs a script in a worker of a sandboxed frame, which has no network and an origin of its own. The worker's first
 * message brings the port that leads to the handle's endpoint.
 */
export function startInFrame(script: string, onFailure: (cause: string) => void): WorkerHandle {
  if (typeof document === 'undefined') throw new Error('it needs a frame, so the sandbox must be created in a page');
  const [line, reports] = [new MessageChannel(), new MessageChannel()];
  const timer = setTimeout(
    () => onFailure("its frame did not start: see the page's Content Security Policy"),
    START_TIMEOUT_MS,
  );
  reports.port1.onmessage = ({ data }) => (data === null ? clearTimeout(timer) : onFailure(String(data)));
  line.port1.start();

  const frame = document.createElement('iframe');
  frame.setAttribute('sandbox', 'allow-scripts');
  frame.style.display = 'none';
  frame.srcdoc = `<meta http-equiv="Content-Security-Policy" content="${POLICY}"><script>${LAUNCHER}</script>`;
  frame.addEventListener('load', () => frame.contentWindow?.postMessage(script, '*', [line.port2, reports.port2]), {
    once: true,
  });
  // Outside the body, which a page's framework may empty.
  document.documentElement.append(frame);
  return {
    endpoint: line.port1,
    hold() {},
    terminate() {
      clearTimeout(timer);
      frame.remove();
      line.port1.close();
      reports.port1.close();
    },
  };
}
