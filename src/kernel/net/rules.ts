// What the `network` option allows.
import { SystemError } from '../../fs/errors.ts';
import type { NetworkRules } from '../host.ts';
import type { SocketAddress } from './socket.ts';

export type NetworkFault =
  'off' | 'refused' | 'url' | 'redirects' | 'connection' | 'timeout' | 'protocol' | 'empty' | 'partial';

export class NetworkError extends Error {
  readonly fault: NetworkFault;

  constructor(fault: NetworkFault, message: string) {
    super(message);
    this.fault = fault;
  }
}

const DEFAULT_METHODS = ['GET', 'HEAD'];
/** Some servers let these headers override the request's method, which would get round the list of allowed methods. */
const METHOD_HEADERS = ['x-http-method-override', 'x-http-method', 'x-method-override'];
/** A `..` that a server might act on after it has decoded the path. */
const HIDDEN_PARENT = /(\/|%2f|%5c)(\.|%2e){2}(\/|%2f|%5c|;|$)/i;

export function parseUrl(text: string, base?: URL): URL {
  if (!URL.canParse(text, base)) throw new NetworkError('url', `not a valid URL: ${text}`);
  const url = new URL(text, base);
  if (!/^https?:$/.test(url.protocol)) throw new NetworkError('url', `only http and https are supported: ${text}`);
  return url;
}

/** Whether a host name or address means the sandbox itself. */
export const isLoopback = (host: string): boolean =>
  /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[?::1?\]?|)$/i.test(host);

export const addressOf = ({ hostname, port, protocol }: URL): SocketAddress => ({
  host: hostname,
  port: Number(port || (protocol === 'https:' ? 443 : 80)),
});

/** The allowed origin that a connection to an address stands for. A socket has no scheme, so `network` supplies it. */
export function findOrigin(network: NetworkRules | undefined, { host, port }: SocketAddress): string | undefined {
  const urls = (network?.allow ?? []).map((prefix) => new URL(prefix));
  const matching = urls.filter((url) => url.hostname === host.toLowerCase() && addressOf(url).port === port);
  return (matching.find(({ protocol }) => protocol === 'https:') ?? matching[0])?.origin;
}

/** As `findOrigin`, but throws the error that `connect` gives. */
export function outsideOrigin(network: NetworkRules | undefined, address: SocketAddress): string {
  const origin = findOrigin(network, address);
  if (origin !== undefined) return origin;
  if (isLoopback(address.host)) throw new SystemError('ECONNREFUSED');
  const cause = network ? 'it is not among the URLs that this sandbox allows' : 'the network is off in this sandbox';
  throw new SystemError('ENETUNREACH', undefined, `cannot reach ${address.host}:${address.port}: ${cause}`);
}

/** A prefix ends at a slash: `/api` covers `/api/v1`, but not `/api-admin`. */
export function covers(prefix: string, url: URL): boolean {
  if (!URL.canParse(prefix)) return false;
  const { origin, pathname, search } = new URL(prefix);
  if (origin !== url.origin) return false;
  if (search) return pathname === url.pathname && `${url.search}&`.startsWith(`${search}&`);
  const directory = pathname.replace(/\/?$/, '/');
  return (
    pathname === '/' ||
    pathname === url.pathname ||
    (url.pathname.startsWith(directory) && !HIDDEN_PARENT.test(url.pathname))
  );
}

export function checkAllowed(network: NetworkRules | undefined, url: URL, method: string, headers: Headers): void {
  if (!network) throw new NetworkError('off', `cannot reach ${url.host}: the network is off in this sandbox`);
  if (!network.allow.some((prefix) => covers(prefix, url))) {
    throw new NetworkError('refused', `${url.origin}${url.pathname} is not among the URLs that this sandbox allows`);
  }
  const allowed = (network.methods ?? DEFAULT_METHODS).map((one) => one.toUpperCase());
  const refused = [method, ...METHOD_HEADERS.map((name) => headers.get(name))].find(
    (one) => one !== null && !allowed.includes(one.toUpperCase()),
  );
  if (refused !== undefined)
    throw new NetworkError('refused', `this sandbox allows the methods ${allowed.join(', ')}, but not ${refused}`);
}
