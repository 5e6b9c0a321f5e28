// embed.js: defines `<tab-shell>` on any page.
import { proxy, type Remote, transfer, wrap } from 'comlink';
import { type Send, serveFetch } from '../common/port-fetch.ts';
import { ATTRIBUTES, CONNECT, READY, type WidgetApi, type WidgetConfig, type WidgetEvent } from './protocol.ts';

/** A module has no `currentScript`, and a classic script may not say `import.meta`. A stack trace names either. */
const SCRIPT_URL =
  (document.currentScript as HTMLScriptElement | null)?.src ||
  /https?:\/\/.*(?=:\d+:\d+)/.exec(`${new Error().stack}`)?.[0];
const FRAME_URL = new URL('widget.html', SCRIPT_URL);
const START_DEADLINE_MS = 60_000;
/** The frame posts READY before it has loaded, so after `load` only the message's delivery is waited for. */
const GREETING_GRACE_MS = 3000;
const STYLE =
  ':host{display:block;height:420px}:host([hidden]){display:none}iframe{display:block;width:100%;height:100%;border:0;border-radius:inherit}' +
  'p{box-sizing:border-box;height:100%;margin:0;padding:14px;font:14px system-ui;border:1px solid #bd2030;border-radius:inherit;overflow:auto}';

/** Gives the port once this frame, and no other, says that it is ready. */
function shakeHands(frame: HTMLIFrameElement, signal: AbortSignal): Promise<MessagePort> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new Error(`tab-shell: ${FRAME_URL} did not load`));
    frame.addEventListener('load', () => setTimeout(giveUp, GREETING_GRACE_MS));
    const listen = ({ source, origin, data }: MessageEvent): void => {
      if (source !== frame.contentWindow || origin !== FRAME_URL.origin || data !== READY) return;
      removeEventListener('message', listen);
      const { port1, port2 } = new MessageChannel();
      frame.contentWindow?.postMessage(CONNECT, FRAME_URL.origin, [port2]);
      resolve(port1);
    };
    addEventListener('message', listen, { signal });
  });
}

/**
 * The time from when the element enters a document until it leaves. Leaving unloads the frame, and ends the sandbox.
 */
class FrameSession {
  readonly controller = new AbortController();
  begin!: (api: Promise<Remote<WidgetApi>>) => void;
  readonly #api = new Promise<Remote<WidgetApi>>((resolve) => {
    this.begin = resolve;
  });
  readonly #pending = new Set<(reason: unknown) => void>();

  use<Result>(work: (api: Remote<WidgetApi>) => Result | Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.controller.signal.throwIfAborted();
      this.#pending.add(reject);
      this.#api
        .then(work)
        .then(resolve, reject)
        .finally(() => this.#pending.delete(reject));
    });
  }

  end(): void {
    const reason = new Error('tab-shell was removed from the page');
    this.controller.abort(reason);
    for (const reject of this.#pending) reject(reason);
  }
}

class TabShell extends HTMLElement {
  static observedAttributes = ['theme'];
  /** Makes the agent's requests to its model. It is declared only, so that a value from before embed.js ran stays. */
  declare fetch?: Send;
  readonly #shadow = this.attachShadow({ mode: 'open' });
  #session = new FrameSession();

  /** Settles once the sandbox is up. Calls need not wait for it. */
  get ready(): Promise<void> {
    return this.#session.use(() => {});
  }

  exec(...args: Parameters<WidgetApi['exec']>): ReturnType<WidgetApi['exec']> {
    return this.#session.use((api) => api.exec(...args));
  }

  /** Runs a command in the visible terminal, by itself, and gives its status when it has ended. */
  type(command: string): Promise<number> {
    return this.#session.use((api) => api.type(command));
  }

  readFile(path: string, encoding?: 'utf8'): Promise<string | Uint8Array> {
    return this.#session.use<string | Uint8Array>((api) => api.readFile(path, encoding));
  }

  writeFile(path: string, content: string | Uint8Array): Promise<void> {
    return this.#session.use((api) => api.writeFile(path, content));
  }

  readdir(path = '.'): Promise<string[]> {
    return this.#session.use((api) => api.readdir(path));
  }

  connectedCallback(): void {
    const frame = Object.assign(document.createElement('iframe'), {
      title: this.title || 'tabshell',
      src: `${FRAME_URL}#${encodeURIComponent(origin)}`,
    });
    const style = Object.assign(document.createElement('style'), { textContent: STYLE });
    this.#shadow.replaceChildren(style, frame);
    if (this.#session.controller.signal.aborted) this.#session = new FrameSession();
    const { signal } = this.#session.controller;
    const late = new Promise<never>((_resolve, reject) => {
      setTimeout(() => reject(new Error('tab-shell: the sandbox did not start in time')), START_DEADLINE_MS);
    });
    this.#session.begin(Promise.race([this.#start(frame, signal), late]));
    this.ready.then(
      () => this.dispatchEvent(new CustomEvent('ready')),
      (error: Error) => {
        if (signal.aborted) return;
        frame.replaceWith(Object.assign(document.createElement('p'), { role: 'alert', textContent: error.message }));
        this.dispatchEvent(new ErrorEvent('error', { error, message: error.message }));
      },
    );
  }

  disconnectedCallback(): void {
    this.#session.end();
  }

  attributeChangedCallback(): void {
    this.#session.use((api) => api.setTheme(this.getAttribute('theme'))).catch(() => {});
  }

  #readConfig(): WidgetConfig {
    const config: WidgetConfig = Object.fromEntries(
      ATTRIBUTES.map((name) => [name, this.getAttribute(name) ?? undefined]),
    );
    const { endpoint } = config;
    return endpoint && URL.canParse(endpoint, this.baseURI)
      ? { ...config, endpoint: new URL(endpoint, this.baseURI).href }
      : config;
  }

  /** The page asks its model itself, so its own endpoint gets its cookies and needs no CORS. */
  #serveModel(): MessagePort {
    const { port1, port2 } = new MessageChannel();
    serveFetch(port1, async (url, init) => {
      // The AI SDK sends only JSON, which a page's own `fetch` will want as text.
      const body = init.body instanceof ArrayBuffer ? new TextDecoder().decode(init.body) : undefined;
      return (this.fetch ?? fetch)(url, { ...init, body });
    });
    return transfer(port2, [port2]);
  }

  async #start(frame: HTMLIFrameElement, signal: AbortSignal): Promise<Remote<WidgetApi>> {
    const api = wrap<WidgetApi>(await shakeHands(frame, signal));
    const config = this.#readConfig();
    const emit = ({ type, detail }: WidgetEvent): void => void this.dispatchEvent(new CustomEvent(type, { detail }));
    await api.start(config, proxy(emit), config.endpoint || this.fetch ? this.#serveModel() : undefined);
    return api;
  }
}

if (!customElements.get('tab-shell')) customElements.define('tab-shell', TabShell);
