import type { StreamName } from '../protocol.ts';
import { StreamDecoder } from './stream-decoder.ts';

interface Piece {
  readonly stream: StreamName;
  readonly bytes: Uint8Array;
}

const STREAMS: readonly StreamName[] = ['stdout', 'stderr'];

/** One call's output. Past the limit, it keeps the head and the tail and says what it left out. */
export class Transcript {
  readonly #limit: number;
  readonly #head: Piece[] = [];
  #tail: Piece[] = [];
  #headSize = 0;
  #tailSize = 0;
  readonly #dropped = { stdout: 0, stderr: 0 };

  constructor(limit: number) {
    this.#limit = limit;
  }

  add(stream: StreamName, bytes: Uint8Array): void {
    const room = Math.min(bytes.length, Math.floor(this.#limit / 2) - this.#headSize);
    if (room > 0) this.#head.push({ stream, bytes: bytes.subarray(0, room) });
    this.#headSize += room;
    if (room === bytes.length) return;
    this.#tail.push({ stream, bytes: bytes.subarray(room) });
    this.#tailSize += bytes.length - room;
    if (this.#tailSize > this.#limit) this.#trimTail();
  }

  read(): { stdout: string; stderr: string; output: string; truncated: boolean } {
    this.#trimTail();
    const texts = { stdout: '', stderr: '', output: '', truncated: this.#dropped.stdout + this.#dropped.stderr > 0 };
    const decoding = new StreamDecoder();
    const append = (stream: StreamName, text: string): void => {
      texts[stream] += text;
      texts.output += text;
    };
    for (const { stream, bytes } of this.#head) append(stream, decoding.decode(stream, bytes));
    for (const stream of STREAMS.filter((one) => this.#dropped[one] > 0)) {
      decoding.finish(stream);
      append(
        stream,
        `\n[... ${this.#dropped[stream]} bytes of ${stream} left out (limit outputBytes = ${this.#limit}) ...]\n`,
      );
    }
    for (const { stream, bytes } of this.#tail) append(stream, decoding.decode(stream, bytes));
    for (const stream of STREAMS) append(stream, decoding.finish(stream));
    return texts;
  }

  #trimTail(): void {
    let first = 0;
    for (let excess = this.#headSize + this.#tailSize - this.#limit; excess > 0; ) {
      const { stream, bytes } = this.#tail[first];
      let cut = Math.min(excess, bytes.length);
      // Never cut inside a UTF-8 character.
      for (let i = 0; i < 3 && (bytes[cut] & 0xc0) === 0x80; i++) cut++;
      if (cut < bytes.length) this.#tail[first] = { stream, bytes: bytes.subarray(cut) };
      else first++;
      this.#dropped[stream] += cut;
      this.#tailSize -= cut;
      excess -= cut;
    }
    this.#tail = this.#tail.slice(first);
  }
}
