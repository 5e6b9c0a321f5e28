import type { Readable, Writable } from 'node:stream';
import EventEmitter from 'events/events.js';
import { StringDecoder } from 'string_decoder/lib/string_decoder.js';
import { codedError, withMissing } from '../errors.ts';
import { CURSOR } from '../stdio.ts';

interface Options {
  readonly input: Readable;
  readonly output?: Writable;
  readonly prompt?: string;
}

/** Reads by the line. A terminal's own line editing does the rest. */
class Interface extends EventEmitter {
  readonly input: Readable;
  readonly output: Writable | undefined;
  closed = false;
  readonly #decoder = new StringDecoder('utf8');
  #prompt: string;
  #partial = '';
  #endedInReturn = false;
  #answer: ((line: string) => void) | undefined;

  constructor(first: Options | Readable, second?: Writable) {
    super();
    const { input, output, prompt = '> ' }: Options = 'input' in first ? first : { input: first, output: second };
    this.input = input;
    this.output = output;
    this.#prompt = prompt;
    input
      .on('data', this.#onData)
      .on('end', this.#onEnd)
      .on('error', (error) => this.emit('error', error));
    input.resume();
  }

  setPrompt(prompt: string): void {
    this.#prompt = prompt;
  }

  getPrompt(): string {
    return this.#prompt;
  }

  prompt(): void {
    this.output?.write(this.#prompt);
  }

  question(query: string, ...rest: unknown[]): unknown {
    if (this.closed) throw codedError('ERR_USE_AFTER_CLOSE', 'readline was closed');
    this.#answer = rest.at(-1) as (line: string) => void;
    this.output?.write(query);
    return undefined;
  }

  pause(): this {
    this.input.pause();
    return this;
  }

  resume(): this {
    this.input.resume();
    return this;
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.input.off('data', this.#onData).off('end', this.#onEnd).pause();
    this.emit('close');
  }

  [Symbol.asyncIterator](): AsyncGenerator<string> {
    const lines: string[] = [];
    let failure: { error: unknown } | undefined;
    let wake = (): void => {};
    this.on('line', (line) => lines.push(line)).on('error', (error) => (failure = { error }));
    for (const event of ['line', 'error', 'close']) this.on(event, () => wake());
    return async function* (this: Interface) {
      for (;;) {
        while (lines.length > 0) yield* lines.splice(0);
        if (failure) throw failure.error;
        if (this.closed) return;
        await new Promise<void>((resolve) => (wake = resolve));
      }
    }.call(this);
  }

  readonly #onData = (data: string | Buffer): void => {
    const text = typeof data === 'string' ? data : this.#decoder.write(data);
    const lines = (this.#endedInReturn ? text.replace(/^\n/, '') : text).split(
      text.includes('\r') ? /\r\n|\r|\n/ : '\n',
    );
    this.#endedInReturn = text.endsWith('\r');
    lines[0] = this.#partial + lines[0];
    this.#partial = lines.pop() ?? '';
    for (const line of lines) {
      const answer = this.#answer;
      this.#answer = undefined;
      if (answer) answer(line);
      else this.emit('line', line);
    }
  };

  readonly #onEnd = (): void => {
    if (this.#partial !== '') this.emit('line', this.#partial);
    this.close();
  };
}

class PromisedInterface extends Interface {
  override question(query: string): Promise<string> {
    return new Promise((resolve) => super.question(query, resolve));
  }
}

const moduleOf = (kind: typeof Interface) => ({
  Interface: kind,
  createInterface: (options: Options | Readable, output?: Writable) => new kind(options, output),
});

export const readlinePromises = moduleOf(PromisedInterface);
export const readline = withMissing(
  'readline',
  { ...moduleOf(Interface), ...CURSOR, promises: readlinePromises },
  'emitKeypressEvents',
);
