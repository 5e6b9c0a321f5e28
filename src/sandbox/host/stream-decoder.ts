import { concatBytes, partialCharacterLength } from '../../text/bytes.ts';
import type { StreamName } from '../protocol.ts';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** Turns the pieces of two streams into text, although a character may span pieces. */
export class StreamDecoder {
  readonly #held = new Map<StreamName, Uint8Array>();

  decode(stream: StreamName, piece: Uint8Array): string {
    const held = this.#held.get(stream);
    const bytes = held?.length ? concatBytes([held, piece]) : piece;
    const whole = bytes.length - partialCharacterLength(bytes);
    this.#held.set(stream, bytes.subarray(whole));
    return decoder.decode(bytes.subarray(0, whole));
  }

  /** What is left of a character that never ended. */
  finish(stream: StreamName): string {
    const held = this.#held.get(stream);
    this.#held.delete(stream);
    return held?.length ? decoder.decode(held) : '';
  }
}
