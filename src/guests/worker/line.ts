import { concatBytes } from '../../text/bytes.ts';
import type { FromGuest, Invocation, OutputFd, Question, Questions, ToGuest } from '../protocol.ts';
import { MirroredFiles } from './mirror.ts';

/** A guest that can wait does so once this much of its output is not yet written. */
const OUTPUT_WINDOW = 1024 * 1024;
const GATHER_BYTES = 64 * 1024;
/** No timer fires while a guest computes, so writes leave at once: so many in a burst, then one a millisecond. */
const EAGER_WRITES = 200;

/** Stops the thread until a message comes. Browsers have no such thing without shared memory. */
export type Blocker = (port: MessagePort) => unknown;

/** The worker's end of the line to the engine. */
export class Line {
  files: MirroredFiles | undefined;
  readonly #port: MessagePort;
  readonly #block: Blocker | undefined;
  readonly #onRun: (invocation: Invocation) => void;
  readonly #waiting = new Map<number, (answer: never) => void>();
  #nextId = 1;
  #gathered: { fd: OutputFd; blocks: Uint8Array[] }[] = [];
  #gatheredBytes = 0;
  #inFlight = 0;
  #eagerSince = -Infinity;

  constructor(port: MessagePort, block: Blocker | undefined, onRun: (invocation: Invocation) => void) {
    this.#port = port;
    this.#block = block;
    this.#onRun = onRun;
    port.onmessage = ({ data }) => this.#receive(data);
  }

  get canBlock(): boolean {
    return this.#block !== undefined;
  }

  get congested(): boolean {
    return this.#inFlight > OUTPUT_WINDOW;
  }

  write(fd: OutputFd, bytes: Uint8Array): void {
    const last = this.#gathered.at(-1);
    if (last?.fd === fd) last.blocks.push(bytes);
    else this.#gathered.push({ fd, blocks: [bytes] });
    this.#gatheredBytes += bytes.length;
    const now = performance.now();
    const isEager = this.#eagerSince < now;
    if (isEager) this.#eagerSince = Math.max(this.#eagerSince, now - EAGER_WRITES) + 1;
    if (isEager || this.#gatheredBytes >= GATHER_BYTES) this.flush();
  }

  /** Changed files go first, so that whoever reads of a file finds it. */
  flush(): void {
    this.#sendChanges();
    if (this.#gathered.length === 0) return;
    const pieces = this.#gathered.map(({ fd, blocks }) => [fd, concatBytes(blocks)] as const);
    this.#post({ type: 'output', pieces, bytes: this.#gatheredBytes });
    this.#inFlight += this.#gatheredBytes;
    this.#gathered = [];
    this.#gatheredBytes = 0;
    while (this.#block && this.congested) this.#receive(this.#block(this.#port) as ToGuest);
  }

  send(message: FromGuest): void {
    this.flush();
    this.#post(message);
  }

  ask<Name extends Question>(
    question: Name,
    argument: Questions[Name][0],
    onAnswer: (answer: Questions[Name][1]) => void,
  ): void {
    this.#waiting.set(this.#nextId, onAnswer);
    this.send({ type: 'ask', id: this.#nextId++, question, argument });
  }

  /** Stops the thread until the last question has its answer. */
  block(): void {
    if (!this.#block) throw new Error('A guest cannot wait here.');
    while (this.#waiting.has(this.#nextId - 1)) this.#receive(this.#block(this.#port) as ToGuest);
  }

  #sendChanges(): void {
    const changes = this.files?.takeChanges();
    if (changes) this.#post({ type: 'changes', ...changes });
  }

  #post(message: FromGuest): void {
    this.#port.postMessage(message);
  }

  #receive(message: ToGuest): void {
    if (message.type === 'run') this.#onRun(message.invocation);
    else if (message.type === 'written') this.#inFlight -= message.bytes;
    else if (message.type === 'answer') {
      this.#waiting.get(message.id)?.(message.answer as never);
      this.#waiting.delete(message.id);
    } else if (message.setup) this.files = new MirroredFiles(message.setup, message.changes);
    else {
      this.#sendChanges();
      this.files?.receive(message.changes);
    }
  }
}
