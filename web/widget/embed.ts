// embed.js: defines `<tab-shell>` on any page.
import { proxy, type Remote, wrap } from 'comlink';
import { CONNECT, READY, type WidgetApi, type WidgetEvent } from './protocol.ts';

const FRAME_URL = new URL('widget.html', (document.currentScript as HTMLScriptElement).src);
const LOAD_DEADLINE_MS = 30_000;
const STYLE =
  ':host{display:block;height:420px}:host([hidden]){display:none}iframe{display:block;width:100%;height:100%;border:0;border-radius:inherit}';

/** Gives the port once this frame, and no other, says that it is ready. */
function shakeHands(frame: HTMLIFrameElement, signal: AbortSignal): Promise<MessagePort> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`tab-shell: ${FRAME_URL} did not load`)), LOAD_DEADLINE_MS);
    const listen = ({ source, origin, data }: MessageEvent): void => {
      if (source !== frame.contentWindow || origin !== FRAME_URL.origin || data !== READY) return;
      removeEventListener('message', listen);
      clearTimeout(timer);
      const { port1, port2 } = new MessageChannel();
      frame.contentWindow?.postMessage(CONNECT, FRAME_URL.origin, [port2]);
      resolve(port1);
    };
    addEventListener('message', listen, { signal });
  });
}

/** One stay of the element in a document. Leaving the document unloads the frame, and ends the sandbox. */
class Stay {
  readonly controller = new AbortController();
  begin!: (api: Promise<Remote<WidgetApi>>) => void;
  readonly #api = new Promise<Remote<WidgetApi>>((resolve) => {
    this.begin = resolve;
  });
  readonly #pending = new Set<(reason: unknown) => void>();

  use<Result>(work: (api: Remote<WidgetApi>) => Result | Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#pending.add(reject);
      this.#api
        .then(work)
        .then(resolve, reject)
        .finally(() => this.#pending.delete(reject));
    });
  }

  end(): void {
    this.controller.abort();
    for (const reject of this.#pending) reject(new Error('tab-shell was removed from the page'));
  }
}

class TabShell extends HTMLElement {
  static observedAttributes = ['theme'];
  readonly #shadow = this.attachShadow({ mode: 'open' });
  #stay = new Stay();

  /** Settles once the sandbox is up. Calls need not wait for it. */
  get ready(): Promise<void> {
    return this.#stay.use(() => {});
  }

  exec(...args: Parameters<WidgetApi['exec']>): ReturnType<WidgetApi['exec']> {
    return this.#stay.use((api) => api.exec(...args));
  }

  /** Runs a command in the visible terminal, by itself, and gives its status when it has ended. */
  type(command: string): Promise<number> {
    return this.#stay.use((api) => api.type(command));
  }

  readFile(path: string, encoding?: 'utf8'): Promise<string | Uint8Array> {
    return this.#stay.use<string | Uint8Array>((api) => api.readFile(path, encoding));
  }

  writeFile(path: string, content: string | Uint8Array): Promise<void> {
    return this.#stay.use((api) => api.writeFile(path, content));
  }

  readdir(path = '.'): Promise<string[]> {
    return this.#stay.use((api) => api.readdir(path));
  }

  connectedCallback(): void {
    const frame = Object.assign(document.createElement('iframe'), {
      title: this.title || 'tabshell',
      src: `${FRAME_URL}#${encodeURIComponent(origin)}`,
    });
    this.#shadow.replaceChildren(Object.assign(document.createElement('style'), { textContent: STYLE }), frame);
    this.#stay.begin(this.#start(frame));
    this.ready.then(
      () => this.dispatchEvent(new CustomEvent('ready')),
      (error) => this.isConnected && this.dispatchEvent(new ErrorEvent('error', { error, message: error.message })),
    );
  }

  disconnectedCallback(): void {
    this.#stay.end();
    this.#stay = new Stay();
  }

  attributeChangedCallback(): void {
    this.#stay.use((api) => api.setTheme(this.getAttribute('theme'))).catch(() => {});
  }

  async #start(frame: HTMLIFrameElement): Promise<Remote<WidgetApi>> {
    const api = wrap<WidgetApi>(await shakeHands(frame, this.#stay.controller.signal));
    const [mode, theme, command, files] = ['mode', 'theme', 'command', 'files'].map((name) => this.getAttribute(name));
    const emit = ({ type, detail }: WidgetEvent): void => void this.dispatchEvent(new CustomEvent(type, { detail }));
    await api.start({ mode, theme, command, files: parseFiles(files) }, proxy(emit));
    return api;
  }
}

function parseFiles(json: string | null): Record<string, string> {
  try {
    return JSON.parse(json ?? '{}');
  } catch (error) {
    throw new Error(`tab-shell: the files attribute is not JSON: ${error}`);
  }
}

if (!customElements.get('tab-shell')) customElements.define('tab-shell', TabShell);
