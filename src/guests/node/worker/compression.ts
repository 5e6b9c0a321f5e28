// zlib's streams. Each has a number, from `openZlib` until it ends or is closed.
import { Deflate, Inflate } from 'pako';
import { concatBytes, NO_BYTES } from '../../../text/bytes.ts';

export interface ZlibSettings {
  readonly inflates: boolean;
  /** As zlib takes it: negative for raw data, 16 more for gzip, and 32 more to find out. */
  readonly windowBits: number;
  readonly level?: number;
  readonly memLevel?: number;
  readonly strategy?: number;
}

const Z_SYNC_FLUSH = 2;
const Z_FINISH = 4;

/** The fields of pako's streams that its type declarations leave out. */
interface ZlibStream {
  readonly ended: boolean;
  readonly err: number;
  readonly msg: string;
  onData(block: Uint8Array): void;
  push(bytes: Uint8Array, flush: number): boolean;
}

export function compressionCalls() {
  const streams = new Map<number, ZlibStream>();
  let lastId = 0;
  return {
    openZlib({ inflates, ...settings }: ZlibSettings, dictionary: Uint8Array | null): number {
      const options = { ...settings, raw: settings.windowBits < 0, ...(dictionary && { dictionary }) };
      streams.set(++lastId, Reflect.construct(inflates ? Inflate : Deflate, [options]));
      return lastId;
    },
    /** Gives the output so far. The message of its error starts with zlib's number for it. */
    pushZlib(id: number, flush: number, bytes: Uint8Array): Uint8Array {
      const stream = streams.get(id);
      const blocks: Uint8Array[] = [];
      if (!stream || stream.ended) return NO_BYTES;
      stream.onData = (block) => blocks.push(block);
      stream.push(bytes, stream instanceof Inflate && flush !== Z_FINISH ? Z_SYNC_FLUSH : flush);
      if (stream.err) throw new Error(`${stream.err} ${stream.msg || 'unexpected end of file'}`);
      return new Uint8Array(concatBytes(blocks));
    },
    closeZlib: (id: number): void => void streams.delete(id),
  };
}
