// fetch, XMLHttpRequest and EventSource, by way of the pane.
import { EventSource } from 'eventsource';

const isLocal = (url: string): boolean => /^(blob|data):/.test(url);

/** Fetches the answer first, and then lets the browser's own request read it from a blob. */
class RelayedRequest extends XMLHttpRequest {
  #method = 'GET';
  #url = '';
  #headers = new Headers();
  #controller = new AbortController();
  #response: Response | undefined;

  override open(method: string, url: string | URL, isAsync = true): void {
    if (!isAsync) throw new DOMException('The preview has no synchronous requests.', 'NotSupportedError');
    [this.#method, this.#url, this.#headers] = [method, String(url), new Headers()];
    this.#controller.abort();
    this.#controller = new AbortController();
    this.#response = undefined;
    super.open('GET', 'blob:null/missing');
  }

  override setRequestHeader(name: string, value: string): void {
    this.#headers.append(name, value);
  }

  override send(body?: XMLHttpRequestBodyInit | null): void {
    const { signal } = this.#controller;
    const init = {
      method: this.#method,
      headers: this.#headers,
      body: /^(GET|HEAD)$/i.test(this.#method) ? null : body,
      signal,
    };
    const relay = async (): Promise<void> => {
      const response = await fetch(this.#url, init);
      const url = URL.createObjectURL(await response.blob());
      this.#response = response;
      this.addEventListener('loadend', () => URL.revokeObjectURL(url), { once: true });
      super.open('GET', url);
    };
    // After a failure the request still names a missing blob, and so fires `error`.
    void relay()
      .catch(() => {})
      .then(() => signal.aborted || super.send());
  }

  override abort(): void {
    this.#controller.abort();
    super.abort();
  }

  override get status(): number {
    return this.#response?.status ?? 0;
  }

  override get statusText(): string {
    return this.#response?.statusText ?? '';
  }

  override get responseURL(): string {
    return this.#response?.url ?? '';
  }

  override getResponseHeader(name: string): string | null {
    return this.#response?.headers.get(name) ?? null;
  }

  override getAllResponseHeaders(): string {
    return [...(this.#response?.headers ?? [])].map(([name, value]) => `${name}: ${value}\r\n`).join('');
  }
}

export function interceptRequests(send: typeof fetch): void {
  const native = fetch.bind(window);
  const relayed: typeof fetch = (input, init) =>
    (isLocal(input instanceof Request ? input.url : String(input)) ? native : send)(input, init);
  Object.assign(window, { fetch: relayed, XMLHttpRequest: RelayedRequest, EventSource });
  // No Content Security Policy covers WebRTC.
  for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection']) Reflect.deleteProperty(window, name);
}
