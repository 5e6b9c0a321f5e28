import type { Sandbox } from 'tabshell';
import type { PlainRequest } from '../common/port-fetch.ts';
import { State } from '../common/state.ts';
import { CookieJar } from './cookies.ts';
import { FILES_ORIGIN, type StoredItems } from './protocol.ts';

const PROBLEMS_KEPT = 20;

export const isLocalhost = (url: string): boolean =>
  /^https?:\/\/(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\])(:\d+)?([/?#]|$)/i.test(url);

export const fileUrl = (path: string): string => FILES_ORIGIN + path.split('/').map(encodeURIComponent).join('/');

/** A URL as the person sees it, which for a file is its path. */
export const addressOf = (url: string): string =>
  url.startsWith(`${FILES_ORIGIN}/`) ? url.slice(FILES_ORIGIN.length) : url;

const getting = (url: string): PlainRequest => ({ url, method: 'GET', headers: [] });

/** What the preview pane shows. It opens only when asked to: a request that nobody expects could upset a server. */
export class Preview {
  /** Each new value loads a page anew. Without one, the pane is closed. */
  readonly request = new State<PlainRequest | undefined>(undefined);
  /** Goes up each time that the person asks for a page, which a narrow screen then brings to the front. */
  readonly openings = new State(0);
  readonly url = new State('');
  readonly problems = new State<readonly string[]>([]);
  /** The ports on which the sandbox has a server. */
  readonly ports = new State<readonly number[]>([]);
  readonly cookies = new CookieJar();
  readonly #stored = new Map<string, StoredItems>();
  #earlier: string[] = [];

  constructor(sandbox: Sandbox) {
    sandbox.on('restart', () => this.ports.set([]));
    sandbox.on('listen', ({ port, open }) => {
      this.ports.set([...this.ports.value.filter((other) => other !== port), ...(open ? [port] : [])]);
      const { value: url } = this.url;
      if (open && this.request.value && isLocalhost(url) && Number(new URL(url).port || 80) === port) this.reload();
    });
  }

  get canGoBack(): boolean {
    return this.#earlier.length > 0;
  }

  /** Takes a URL, with or without `http://`, or the path of a file. */
  open(address: string): void {
    const url = address.startsWith('/') ? FILES_ORIGIN + address : address.replace(/^(?!https?:\/\/)/i, 'http://');
    this.go(getting(url));
    this.openings.set(this.openings.value + 1);
  }

  go(request: PlainRequest): void {
    if (!/^https?:/i.test(request.url) || !URL.canParse(request.url)) {
      this.report(`${request.url} is not an address.`);
      return;
    }
    if (this.request.value && this.url.value !== request.url) this.#earlier.push(this.url.value);
    this.#load(request);
  }

  back(): void {
    const url = this.#earlier.pop();
    if (url) this.#load(getting(url));
  }

  reload(): void {
    this.#load(getting(this.url.value));
  }

  close(): void {
    this.#earlier = [];
    this.request.set(undefined);
  }

  noteAddress(url: string): void {
    if (/^https?:/.test(url) && URL.canParse(url)) this.url.set(url);
  }

  report(problem: string): void {
    const { value: known } = this.problems;
    if (known.length < PROBLEMS_KEPT && !known.includes(problem)) this.problems.set([...known, problem]);
  }

  /** What the pages of this URL's origin have stored. It lasts until the tab is closed or reloaded. */
  storageOf(url: string): StoredItems {
    const { origin } = new URL(url);
    const items = this.#stored.get(origin) ?? {};
    this.#stored.set(origin, items);
    return items;
  }

  #load(request: PlainRequest): void {
    this.problems.set([]);
    this.url.set(request.url);
    this.request.set(request);
  }
}
