// `Request` and `Response`. A browser's own would drop headers that a server needs, such as Cookie and Set-Cookie.
import { BodyHolder, contentOf } from './body.ts';

export const NULL_BODY_STATUSES = [101, 204, 205, 304];

function parseUrl(input: unknown): string {
  try {
    return new URL(String(input)).href;
  } catch (cause) {
    throw new TypeError(`Failed to parse URL from ${input}`, { cause });
  }
}

export class Request extends BodyHolder {
  readonly url: string;
  readonly method: string;
  readonly redirect: RequestRedirect;
  readonly signal: AbortSignal;
  readonly credentials: RequestCredentials;
  readonly duplex = 'half';

  constructor(input: unknown, init: RequestInit = {}) {
    const model = input instanceof Request ? input : undefined;
    super(init.body === undefined && model ? [model._take()] : contentOf(init.body), init.headers ?? model?.headers);
    const method = init.method ?? model?.method ?? 'GET';
    this.url = model?.url ?? parseUrl(input);
    this.method = /^(delete|get|head|options|post|put)$/i.test(method) ? method.toUpperCase() : method;
    this.redirect = init.redirect ?? model?.redirect ?? 'follow';
    this.signal = init.signal ?? model?.signal ?? new AbortController().signal;
    this.credentials = init.credentials ?? model?.credentials ?? 'same-origin';
    if (this._content && /^(GET|HEAD)$/.test(this.method))
      throw new TypeError('Request with GET/HEAD method cannot have body.');
  }

  get [Symbol.toStringTag](): string {
    return 'Request';
  }

  clone(): Request {
    return new Request(this, { body: this._share() as BodyInit });
  }
}

export class Response extends BodyHolder {
  readonly status: number;
  readonly statusText: string;
  readonly type: ResponseType = 'default';
  readonly url: string = '';
  readonly redirected: boolean = false;

  constructor(body?: unknown, { status = 200, statusText = '', headers }: ResponseInit = {}) {
    super(contentOf(body), headers);
    if (!(status >= 200 && status <= 599))
      throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
    if (this._content && NULL_BODY_STATUSES.includes(status))
      throw new TypeError(`Response constructor: Invalid response status code ${status}`);
    this.status = status;
    this.statusText = statusText;
  }

  static json(value: unknown, init: ResponseInit = {}): Response {
    const headers = new Headers(init.headers);
    if (!headers.has('content-type')) headers.set('content-type', 'application/json');
    return new Response(JSON.stringify(value), { ...init, headers });
  }

  static redirect(url: string | URL, status = 302): Response {
    return new Response(null, { status, headers: { location: parseUrl(url) } });
  }

  static error(): Response {
    return Object.assign(new Response(), { status: 0, type: 'error' });
  }

  get [Symbol.toStringTag](): string {
    return 'Response';
  }

  get ok(): boolean {
    return this.status >= 200 && this.status < 300;
  }

  clone(): Response {
    const { status, statusText, headers, type, url, redirected } = this;
    return Object.assign(new Response(this._share(), { statusText, headers }), { status, type, url, redirected });
  }
}
