// `http` and `https`.
import { STATUS_CODES } from 'unenv/node/internal/http/constants';
import { withMissing } from '../errors.ts';
import { connectSecurely } from '../net/index.ts';
import type { Socket } from '../net/socket.ts';
import { callable } from '../properties.ts';
import { Agent, ClientRequest, type RequestOptions } from './client.ts';
import { IncomingMessage, METHODS } from './incoming.ts';
import { OutgoingMessage, validateHeaderName, validateHeaderValue } from './outgoing.ts';
import { Server, ServerResponse } from './server.ts';

class SecureAgent extends Agent {
  constructor(options?: RequestOptions) {
    super(options);
    Object.assign(this, { defaultPort: 443, protocol: 'https:' });
  }

  override createConnection(options: RequestOptions): Socket {
    return connectSecurely(options);
  }
}

/** A program may put an agent of its own in the place of `globalAgent`. */
function clientOf(kind: typeof Agent) {
  const client = {
    Agent: callable(kind),
    globalAgent: new kind({ keepAlive: true }),
    request: (...args: unknown[]): ClientRequest => new ClientRequest(args, client.globalAgent),
    get: (...args: unknown[]): ClientRequest => client.request(...args).end(),
  };
  return client;
}

export const http = Object.assign(clientOf(Agent), {
  METHODS,
  STATUS_CODES,
  maxHeaderSize: 80 * 1024,
  Server: callable(Server),
  ServerResponse: callable(ServerResponse),
  IncomingMessage: callable(IncomingMessage),
  OutgoingMessage: callable(OutgoingMessage),
  ClientRequest: new Proxy(ClientRequest, {
    construct: (target, args, kind): object => Reflect.construct(target, [args, http.globalAgent], kind),
  }),
  createServer: (...args: ConstructorParameters<typeof Server>): Server => new Server(...args),
  validateHeaderName,
  validateHeaderValue,
});

export const https = withMissing('https', clientOf(SecureAgent), 'Server createServer');
