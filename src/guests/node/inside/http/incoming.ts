// A request or response that is being read, and the parser that makes them from a socket's bytes.
import { HTTPParser } from 'http-parser-js';
import stream from 'readable-stream';
import { codedError } from '../errors.ts';
import type { Socket } from '../net/socket.ts';

type Headers = Record<string, string | string[] | undefined>;

/** Headers of which only the first counts. Any other repeated header is joined into one value. */
const SINGLE_HEADER =
  /^(age|authorization|content-length|content-type|etag|expires|from|host|if-modified-since|if-unmodified-since|last-modified|location|max-forwards|proxy-authorization|referer|retry-after|server|user-agent)$/;

HTTPParser.encoding = 'latin1';
/** The parser numbers methods by their place in this list. */
const PARSED_METHODS = HTTPParser.methods as unknown as string[];
PARSED_METHODS.push('QUERY');
export const METHODS = PARSED_METHODS.toSorted();

/** What the parser is told to do after the head of a message. */
const AFTER_HEAD = { readBody: 0, skipBody: 1, upgrade: 2 } as const;

function headersOf(raw: readonly string[]): Headers {
  const headers: Headers = {};
  for (let index = 0; index < raw.length; index += 2) {
    const [name, value] = [raw[index].toLowerCase(), raw[index + 1]];
    const known = Object.hasOwn(headers, name) ? headers[name] : undefined;
    if (name === 'set-cookie') headers[name] = [...(known ?? []), value];
    else if (known === undefined) headers[name] = value;
    else if (!SINGLE_HEADER.test(name)) headers[name] = `${known}${name === 'cookie' ? '; ' : ', '}${value}`;
  }
  return headers;
}

export class IncomingMessage extends stream.Readable {
  socket: Socket;
  httpVersion = '1.1';
  httpVersionMajor = 1;
  httpVersionMinor = 1;
  method: string | null = null;
  url = '';
  statusCode: number | null = null;
  statusMessage: string | null = null;
  headers: Headers = {};
  rawHeaders: string[] = [];
  trailers: Headers = {};
  rawTrailers: string[] = [];
  complete = false;
  aborted = false;
  upgrade = false;
  _isBeingRead = false;
  _keepsAlive = false;

  constructor(socket: Socket) {
    super();
    this.socket = socket;
  }

  get connection(): Socket {
    return this.socket;
  }

  set connection(socket: Socket) {
    this.socket = socket;
  }

  get headersDistinct(): Record<string, string[]> {
    const distinct: Record<string, string[]> = Object.create(null);
    for (let index = 0; index < this.rawHeaders.length; index += 2) {
      const name = this.rawHeaders[index].toLowerCase();
      distinct[name] = [...(distinct[name] ?? []), this.rawHeaders[index + 1]];
    }
    return distinct;
  }

  setTimeout(ms: number, callback?: () => void): this {
    if (callback) this.on('timeout', callback);
    this.socket.setTimeout(ms);
    return this;
  }

  /** Discards the body, unless the program has started to read it. */
  _dump(): void {
    if (!this._isBeingRead) this.resume();
  }

  /** The connection has closed before the end. */
  _abort(): void {
    if (!this.complete) this.destroy(codedError('ECONNRESET', 'aborted'));
  }

  override _read(): void {
    this._isBeingRead = true;
    if (!this.complete) this.socket?.resume?.();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    if (!this.complete) {
      this.aborted = true;
      this.emit('aborted');
      this.socket?.destroy?.();
    }
    // As in Node, a connection that breaks is no uncaught error.
    done(this.listenerCount('error') > 0 ? error : null);
  }
}

export interface MessageHandlers {
  /** Makes an empty message. */
  create(): IncomingMessage;
  /** Says whether the message has no body whatever its headers say, as a response to HEAD. */
  onHead(message: IncomingMessage): boolean;
  onComplete?(message: IncomingMessage): void;
  /** Says whether anyone takes over the socket, if the message asks for that. */
  takesUpgrade(message: IncomingMessage): boolean;
  onUpgrade(message: IncomingMessage, rest: Buffer): void;
  onError(error: Error): void;
}

/** Reads messages from a socket. Gives the function that stops that. */
export function readMessages(socket: Socket, kind: 'REQUEST' | 'RESPONSE', handlers: MessageHandlers): () => void {
  const parser = new HTTPParser(kind);
  let message: IncomingMessage;

  parser[HTTPParser.kOnHeadersComplete] = (info) => {
    const { versionMajor, versionMinor, headers, method, url = '', statusCode = null, statusMessage = null } = info;
    message = Object.assign(handlers.create(), {
      httpVersionMajor: versionMajor,
      httpVersionMinor: versionMinor,
      httpVersion: `${versionMajor}.${versionMinor}`,
      method: PARSED_METHODS[method] ?? null,
      rawHeaders: headers,
      headers: headersOf(headers),
      url,
      statusCode,
      statusMessage,
      _keepsAlive: info.shouldKeepAlive,
    });
    message.upgrade = handlers.takesUpgrade(Object.assign(message, { upgrade: info.upgrade }));
    info.upgrade = message.upgrade;
    if (message.upgrade) return AFTER_HEAD.upgrade;
    return handlers.onHead(message) ? AFTER_HEAD.skipBody : AFTER_HEAD.readBody;
  };
  parser[HTTPParser.kOnHeaders] = (raw) => void Object.assign(message, { rawTrailers: raw, trailers: headersOf(raw) });
  parser[HTTPParser.kOnBody] = (bytes) => {
    if (!message.push(bytes)) socket.pause();
  };
  parser[HTTPParser.kOnMessageComplete] = () => {
    message.complete = true;
    message.push(null);
    if (message.upgrade) return;
    socket.resume();
    handlers.onComplete?.(message);
  };

  function onData(bytes: Buffer): void {
    const outcome: number | Error = parser.execute(bytes);
    if (typeof outcome === 'number' && !message?.upgrade) return;
    stop();
    if (typeof outcome !== 'number') {
      const { code = 'HPE_INVALID_METHOD' } = outcome as NodeJS.ErrnoException;
      handlers.onError(codedError(code, `Parse Error: ${outcome.message}`));
      return;
    }
    // Makes the socket keep its bytes until the new owner adds a listener.
    Reflect.set(socket, 'readableFlowing', null);
    handlers.onUpgrade(message, bytes.subarray(outcome));
  }
  const onEnd = (): void => void parser.finish();
  const stop = (): void => void socket.off('data', onData).off('end', onEnd);

  socket.on('data', onData).prependListener('end', onEnd);
  return stop;
}
