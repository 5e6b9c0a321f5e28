import { decodeLatin1 } from '../../text/byte-strings.ts';
import { concatBytes, NEWLINE } from '../../text/bytes.ts';
import type { HeaderList } from './messages.ts';
import { NetworkError } from './rules.ts';
import type { Socket } from './socket.ts';

const BLOCK = 256 * 1024;
const MAX_HEAD_BYTES = 256 * 1024;
const HEADER_LINE = /^([\w!#$%&'*+.^`|~-]+):[ \t]*([^\0\r]*?)[ \t]*$/;

export interface Head {
  readonly firstLine: string;
  readonly headerList: HeaderList;
}

export const protocolError = (problem: string): NetworkError => new NetworkError('protocol', problem);

/**
 * Reads and writes HTTP/1 messages on a socket. It uses promises, because the kernel code that calls it does not run in
 * a process.
 */
export class HttpStream {
  readonly #socket: Socket;
  readonly #signal: AbortSignal;
  #wake = (): void => {};

  constructor(socket: Socket, signal: AbortSignal) {
    this.#socket = socket;
    this.#signal = signal;
    signal.addEventListener('abort', () => this.#wake());
  }

  async write(data: Uint8Array | string): Promise<void> {
    this.#socket.write(typeof data === 'string' ? Uint8Array.from(data, (unit) => unit.charCodeAt(0)) : data);
    while (this.#socket.congested) await this.#changed();
  }

  writeHead({ firstLine, headerList }: Head): Promise<void> {
    return this.write([firstLine, ...headerList.map((pair) => pair.join(': ')), '', ''].join('\r\n'));
  }

  /** Gives nothing where the connection ends before a message starts. */
  async readHead(): Promise<Head | undefined> {
    const firstLine = await this.#readLine();
    return firstLine === undefined ? undefined : { firstLine, headerList: await this.#readHeaders() };
  }

  /** The blocks of a body. Without a length, a response lasts until the connection ends, and a request has none. */
  async *readBody(headers: Headers, kind: 'request' | 'response'): AsyncGenerator<Uint8Array, undefined> {
    if (/chunked$/i.test(headers.get('transfer-encoding') ?? '')) {
      for (let size = await this.#readChunkSize(); size > 0; size = await this.#readChunkSize()) {
        yield* this.#readBytes(size);
        await this.#readLine();
      }
      await this.#readHeaders();
      return;
    }
    const length = headers.get('content-length');
    if (length !== null && !/^\d+$/.test(length)) throw protocolError(`Invalid Content-Length: ${length}`);
    yield* this.#readBytes(Number(length ?? (kind === 'request' ? 0 : Infinity)));
  }

  async *#readBytes(count: number): AsyncGenerator<Uint8Array> {
    for (let left = count; left > 0; ) {
      const block = await this.#read(Math.min(left, BLOCK));
      if (block.length === 0 && left === Infinity) return;
      if (block.length === 0) throw new NetworkError('partial', `transfer closed with ${left} bytes remaining to read`);
      left -= block.length;
      yield block;
    }
  }

  async #readChunkSize(): Promise<number> {
    const line = await this.#readLine();
    if (line === undefined) throw new NetworkError('partial', 'transfer closed with outstanding read data remaining');
    if (!/^[\da-f]+\s*(;|$)/i.test(line)) throw protocolError('Invalid size of a chunk');
    return Number.parseInt(line, 16);
  }

  async #readHeaders(): Promise<HeaderList> {
    const list: HeaderList = [];
    let size = 0;
    for (let line = await this.#readLine(); line; line = await this.#readLine()) {
      const [, name, value] = HEADER_LINE.exec(line) ?? [];
      size += line.length;
      if (!name || size > MAX_HEAD_BYTES) throw protocolError(name ? 'Too many headers' : `Invalid header: ${line}`);
      list.push([name, value]);
    }
    return list;
  }

  async #readLine(): Promise<string | undefined> {
    const blocks: Uint8Array[] = [];
    for (let size = 0; size < MAX_HEAD_BYTES; ) {
      const block = await this.#read(BLOCK);
      const end = block.indexOf(NEWLINE) + 1 || block.length;
      if (end === 0 && size === 0) return undefined;
      this.#socket.unread(block.subarray(end));
      blocks.push(block.subarray(0, end));
      size += end;
      if (end === 0 || block[end - 1] === NEWLINE) return decodeLatin1(concatBytes(blocks)).replace(/\r?\n$/, '');
    }
    throw protocolError('A line of the head is too long');
  }

  async #read(max: number): Promise<Uint8Array> {
    this.#signal.throwIfAborted();
    for (;;) {
      const block = this.#socket.read(max);
      if (block) return block;
      await this.#changed();
    }
  }

  async #changed(): Promise<void> {
    this.#signal.throwIfAborted();
    await new Promise<void>((wake) => {
      this.#wake = wake;
      this.#socket.changed.add({ wake });
    });
    this.#signal.throwIfAborted();
  }
}

export const hasNoBody = (method: string, status: number): boolean =>
  method === 'HEAD' || status < 200 || status === 204 || status === 304;
