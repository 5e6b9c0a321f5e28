import { BLOCK_SIZE, type Input, type Task } from '../../../kernel/index.ts';
import { splitIntoBytes } from '../../../text/codec.ts';
import type { ProgramState } from './program-state.ts';
import { findSeparator } from './splitters.ts';
import type { Assignable } from './values.ts';

const LONG_BUFFER = BLOCK_SIZE * 4;

/** Cuts a stream into records, by whatever RS is at the time. */
export class AwkRecordReader {
  readonly input: Input;
  readonly #state: ProgramState;
  readonly #terminator: Assignable;
  #buffer = '';
  #at = 0;
  #ended = false;

  constructor(state: ProgramState, input: Input) {
    this.input = input;
    this.#state = state;
    this.#terminator = state.global('RT');
  }

  /** The next record, or `undefined` if more input must be read first. */
  take(): string | undefined {
    if (this.#state.csv) return this.#takeCsv()?.replace(/\r(?=\n|$)/g, '');
    const buffer = this.#buffer;
    const separator = this.#state.recordSeparator;
    if (separator.length === 1) {
      const end = buffer.indexOf(separator, this.#at);
      return end < 0 ? this.#takeLast(buffer.length) : this.#cut(end, separator);
    }
    if (separator === '') while (buffer[this.#at] === '\n') this.#at++;
    // `^` must not match at the start of each block, so a refill keeps one character of what went before.
    const match = findSeparator(this.#state.patterns.get(separator || '\n\n+'), buffer, this.#at);
    if (!match) {
      const endsParagraph = separator === '' && buffer.endsWith('\n');
      return this.#takeLast(endsParagraph ? buffer.length - 1 : buffer.length);
    }
    // A separator at the very end might go on in the next block.
    return match.end < buffer.length || this.#ended
      ? this.#cut(match.start, buffer.slice(match.start, match.end))
      : undefined;
  }

  /** The next record, or nothing at the end. */
  *read(): Task<string | undefined> {
    for (;;) {
      const record = this.take();
      if (record !== undefined || this.#ended) return record;
      yield* this.#fill();
    }
  }

  /** A newline between quotes ends no record, and CRLF counts as a newline. */
  #takeCsv(): string | undefined {
    const buffer = this.#buffer;
    for (let at = this.#at, quoted = false; at < buffer.length; at++) {
      if (buffer[at] === '"') quoted = !quoted;
      else if (buffer[at] === '\n' && !quoted) return this.#cut(at, '\n');
    }
    return this.#takeLast(buffer.length);
  }

  #takeLast(end: number): string | undefined {
    return this.#ended && this.#at < end ? this.#cut(end, this.#buffer.slice(end)) : undefined;
  }

  #cut(end: number, terminator: string): string {
    const record = this.#buffer.slice(this.#at, end);
    this.#at = end + terminator.length;
    this.#terminator.value = terminator;
    return record;
  }

  *#fill(): Task {
    const { recordSeparator: separator, bytes, patterns, memory } = this.#state;
    const byLines = separator.length === 1 && separator < '\x80';
    const kept = byLines ? 0 : Math.min(this.#at, 1);
    let buffer = this.#buffer.slice(this.#at - kept);
    // A long record is searched from its start after each fill. Doubling the buffer keeps the total work linear.
    const wanted = buffer.length > LONG_BUFFER ? buffer.length * 2 : 0;
    do {
      const block = yield* byLines ? this.input.readLineBlock(separator.charCodeAt(0)) : this.input.readText();
      this.#ended = block === null;
      const text = bytes ? splitIntoBytes(block ?? '') : (block ?? '');
      buffer += text;
      // A buffer of the usual size holds many records, so it does not count as one long text.
      memory.addText(buffer.length > LONG_BUFFER ? buffer.length : 0, text.length);
    } while (buffer.length < wanted && !this.#ended);
    this.#buffer = buffer;
    this.#at = kept;
    yield* patterns.prepareForInput(buffer, byLines ? separator : '\0');
  }
}
