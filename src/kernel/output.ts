import { asSystemError } from '../fs/errors.ts';
import { type TextCodec, UTF8 } from '../text/codec.ts';
import { WriteError } from './errors.ts';
import { BLOCK_SIZE } from './input.ts';
import type { OpenFile } from './open-file.ts';
import { SIGPIPE } from './signals.ts';
import type { Task } from './task.ts';
import type { Thread } from './thread.ts';

/**
 * Writes to an open file through a buffer. The buffer is flushed whenever the process pauses, starts a child,
 * writes to stderr or ends, so output is both live and in order without a `flush` in the command.
 */
export class Output {
  readonly #thread: Thread;
  /** The file, or the number of a descriptor that is looked up anew for each write. */
  readonly #target: OpenFile | number;
  #codec = UTF8;
  #text = '';
  #listed = false;

  constructor(thread: Thread, target: OpenFile | number) {
    this.#thread = thread;
    this.#target = target;
  }

  get file(): OpenFile {
    return typeof this.#target === 'number' ? this.#thread.fds.get(this.#target) : this.#target;
  }

  /** Sets how text that is printed from now on becomes bytes. */
  useCodec(codec: TextCodec): void {
    this.flush();
    this.#codec = codec;
  }

  /** Adds to the buffer and never waits. A loop that prints must also do `if (proc.due()) yield;`. */
  print(text: string): void {
    this.#text += text;
    if (!this.#listed) {
      this.#listed = true;
      this.#thread.flushLater(this);
    }
    if (this.#text.length >= BLOCK_SIZE) this.flush();
  }

  /** Writes, then waits while the reader is behind. Bytes are taken over: do not change them afterwards. */
  *write(data: string | Uint8Array): Task {
    if (typeof data === 'string') this.print(data);
    else this.printBytes(data);
    if (this.#thread.due(8)) yield;
  }

  /** As `print`, for bytes. */
  printBytes(bytes: Uint8Array): void {
    this.flush();
    if (bytes.length > 0) this.#send(bytes);
  }

  flush(): void {
    const text = this.#text;
    if (text === '') return;
    this.#text = '';
    this.#send(this.#codec.encode(text));
  }

  /** Called by the process when it pauses. The next `print` registers this output with the process again. */
  flushListed(): void {
    this.#listed = false;
    this.flush();
  }

  /** Closes a file that the process opened; an inherited one stays open. Exit does this too. */
  close(): void {
    this.flush();
    this.#thread.disown(this.file);
  }

  #send(bytes: Uint8Array): void {
    try {
      const { file } = this;
      file.write(bytes);
      if (file.congested) this.#thread.blockOn(file);
    } catch (error) {
      const reason = asSystemError(error);
      if (reason.code === 'EPIPE') this.#thread.raise(SIGPIPE);
      throw new WriteError(reason);
    }
  }
}
