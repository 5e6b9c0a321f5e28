// `net` and `tls`.
import { withMissing } from '../errors.ts';
import { callable } from '../properties.ts';
import { Server } from './server.ts';
import { connect, endpointOf, Socket } from './socket.ts';

const isIPv4 = (text: string): boolean => /^((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(?!$)|$)){4}$/.test(text);

const isIPv6 = (text: string): boolean =>
  /^[\da-f:.]+(%[\w.:-]+)?$/i.test(text) && URL.canParse(`http://[${text.split('%')[0]}]`);

export function isIP(text: string): number {
  if (isIPv4(text)) return 4;
  return isIPv6(text) ? 6 : 0;
}

export const net = withMissing(
  'net',
  {
    Server: callable(Server),
    Socket,
    Stream: Socket,
    connect,
    createConnection: connect,
    createServer: (...args: ConstructorParameters<typeof Server>) => new Server(...args),
    isIP,
    isIPv4,
    isIPv6,
    getDefaultAutoSelectFamily: (): boolean => true,
    /** Both families lead to the same ports, so there is nothing to choose. */
    setDefaultAutoSelectFamily(): void {},
    setDefaultAutoSelectFamilyAttemptTimeout(): void {},
  },
  'BlockList SocketAddress',
);

/** A socket that carries plain bytes. The host's `fetch` does the TLS, and checks the certificate. */
class TLSSocket extends Socket {
  readonly encrypted = true;
  readonly authorized = true;
  readonly alpnProtocol = false;
}

export function connectSecurely(...args: unknown[]): Socket {
  const [endpoint, callback] = endpointOf(args);
  const socket = new TLSSocket(endpoint);
  if (callback) socket.once('secureConnect', callback);
  return socket.connect(endpoint, () => socket.emit('secureConnect'));
}

export const tls = withMissing(
  'tls',
  {
    TLSSocket,
    connect: connectSecurely,
    rootCertificates: [],
    DEFAULT_MIN_VERSION: 'TLSv1.2',
    DEFAULT_MAX_VERSION: 'TLSv1.3',
  },
  'Server createServer createSecureContext SecureContext checkServerIdentity getCiphers',
);
