// Shows one page in two nested frames, neither of which has an origin. The policy of the outer one, which the inner one
// inherits, allows no request, and keeps the inner one from leaving for another address.
import type { Sandbox } from 'tabshell';
import { type PlainRequest, serveFetch } from '../common/port-fetch.ts';
import code from './inside/main.ts?script';
import type { Preview } from './preview.ts';
import type { PageMessage, PageStart } from './protocol.ts';
import { serve } from './server.ts';

const SANDBOX = 'allow-scripts allow-forms allow-modals';
const LOCAL = 'blob: data:';
const POLICY = [
  "default-src 'none'",
  "form-action 'none'",
  `script-src 'unsafe-inline' 'unsafe-eval' ${LOCAL}`,
  `style-src 'unsafe-inline' ${LOCAL}`,
  ...['img', 'font', 'media', 'connect'].map((kind) => `${kind}-src ${LOCAL}`),
].join('; ');

const INNER = `<script>{
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = ({ data, ports }) => {
    const exports = {};
    Function('exports', data.code)(exports);
    exports.start(data, port1, ports[0]);
  };
  parent.parent.postMessage(null, '*', [port2]);
}</script>`;

const OUTER = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}">
<script>addEventListener('securitypolicyviolation', ({ blockedURI }) => parent.postMessage(blockedURI, '*'))</script>
<iframe title="Page" sandbox="${SANDBOX}" srcdoc="${INNER}" style="position: fixed; inset: 0; width: 100%; height: 100%; border: 0"></iframe>`;

/** Edits come in bursts, which need only one reload. */
const RELOAD_AFTER_MS = 200;

/** Puts the page into `container`. Gives the function that takes it away, and ends its requests. */
export function showPage(
  container: HTMLElement,
  sandbox: Sandbox,
  preview: Preview,
  request: PlainRequest,
): () => void {
  const frame = Object.assign(document.createElement('iframe'), { title: 'Previewed page', srcdoc: OUTER });
  const closing = new AbortController();
  const stored = preview.storageOf(request.url);
  const readPaths = new Set<string>();
  const visit = {
    sandbox,
    page: request.url,
    jar: preview.cookies,
    onRead: (path: string) => void readPaths.add(path),
    onProblem: (text: string) => preview.report(text),
  };
  let control: MessagePort | undefined;
  let reloadTimer: ReturnType<typeof setTimeout> | undefined;

  function hear(message: PageMessage): void {
    if (message.type === 'navigate') preview.go({ ...message.request, url: String(message.request.url) });
    else if (message.type === 'address') preview.noteAddress(String(message.url));
    else if (message.type === 'problem') preview.report(String(message.text));
    else if (message.type === 'cookie') preview.cookies.take(String(message.text));
    else if (message.type === 'store')
      stored[message.name === 'localStorage' ? message.name : 'sessionStorage'] = message.items;
  }

  function connect(port: MessagePort): void {
    const { port1, port2 } = new MessageChannel();
    control = port;
    port.onmessage = ({ data }) => hear(data);
    serveFetch(port1, (url, init) =>
      serve(visit, url, { ...init, signal: AbortSignal.any([closing.signal, init.signal ?? closing.signal]) }),
    );
    port.postMessage({ code, request, stored, cookie: preview.cookies.header() } satisfies PageStart, [port2]);
  }

  function receive({ source, data, ports: [port] }: MessageEvent): void {
    const outer = frame.contentWindow;
    if (!outer || !source) return;
    if (source === outer) preview.report(`The page tried to go to ${data} in a way that the preview cannot follow.`);
    else if (outer.length === 0 || source !== outer[0] || !port) return;
    // A second greeting comes after `location.reload()`.
    else if (control) preview.reload();
    else connect(port);
  }

  addEventListener('message', receive, { signal: closing.signal });
  const stopWatching = sandbox.on('change', (changes) => {
    if (changes.some(({ path }) => readPaths.has(path)))
      reloadTimer ??= setTimeout(() => preview.reload(), RELOAD_AFTER_MS);
  });
  frame.setAttribute('sandbox', SANDBOX);
  container.replaceChildren(frame);
  return () => {
    closing.abort();
    clearTimeout(reloadTimer);
    stopWatching();
    control?.close();
    frame.remove();
  };
}
