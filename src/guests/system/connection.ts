import type { KernelClient } from '../../kernel/syscalls/client.ts';
import type { CallAnswer } from '../../kernel/syscalls/protocol.ts';
import type { CallArguments, CallName, CallResult } from '../../kernel/syscalls/table.ts';
import { jspi, suspendingImport } from '../../platform/suspension.ts';
import { ByteBuffer } from '../../text/byte-buffer.ts';
import type { CallRequest, Steps } from './steps.ts';
import type { FileView } from './view.ts';

/** For this long after an answer, a guest trusts what it has kept of the files, and writes without waiting. */
const TRUST_MS = 10;
/** The most that is written without waiting. Each write counts as at least `MESSAGE_BYTES`. */
const WRITE_WINDOW = 512 * 1024;
const MESSAGE_BYTES = 128;
/** With less free space than this, each write to a file waits, so that the right one fails. */
const LOW_SPACE = 4 * WRITE_WINDOW;
/** Writes that may be gathered still leave at once: this many in a burst, and then one every `GATHER_MS`. */
const EAGER_WRITES = 200;
const GATHER_MS = 4;
const GATHER_BYTES = 64 * 1024;

/** One run's way to the kernel. It makes calls, and waits for them in whichever way this worker can. */
export class GuestConnection {
  /** Signals that have come and that the program has not taken yet. */
  readonly #signals: number[] = [];
  /** Serves the calls of code that cannot wait. Without it, `now` waits for the kernel. */
  readonly view: FileView | undefined;
  /** Hears that another process has changed files. */
  onFilesChanged = (): void => {};
  onSignals = (): void => {};
  /** Runs before each call, to make any that were put off. */
  sendDeferred: (() => void) | undefined;
  /** For a program with threads: runs others while a call of `now` waits. It must settle as `answer` does. */
  whileWaiting: ((request: CallRequest, answer: Promise<unknown>) => Promise<unknown>) | undefined;
  /** Whether the program has ever asked for a lock. */
  hasTakenLocks = false;
  readonly #client: KernelClient;
  #blocks: boolean;
  #heardAt = performance.now();
  #freeBytes = 0;
  #unconfirmedBytes = 0;
  /** Output that has not been sent yet, and its descriptor, or -1 where there is none. Any call sends it first. */
  readonly #gathered = new ByteBuffer();
  #gatheredFd = -1;
  /** Until this time, writes are gathered. Each write that leaves at once moves it on by `GATHER_MS`. */
  #gatherUntil = -Infinity;

  constructor(client: KernelClient, view: FileView | undefined) {
    this.#client = client;
    this.view = view;
    this.#blocks = client.canBlock;
    client.onAnswer = (answer) => this.#hear(answer);
  }

  /** Whether `now` may give a promise, so that imports and entries of WebAssembly need JSPI's wrappers. */
  get suspends(): boolean {
    return !this.view && !this.#blocks;
  }

  /** Suspends wherever the engine can, even in a worker that could block. Call it before any import is made. */
  preferSuspending(): void {
    if (jspi) this.#blocks = false;
  }

  /** Whether the last answer is so recent that what is kept of the files may be used without asking. */
  get isCurrent(): boolean {
    return performance.now() - this.#heardAt < TRUST_MS;
  }

  get hasSignals(): boolean {
    return this.#signals.length > 0;
  }

  /** Call it when the program is about to run its handlers. The kernel ends one that does not take its signals. */
  takeSignals(): number[] {
    if (this.hasSignals) this.post('signalsTaken');
    return this.#signals.splice(0);
  }

  *call<Name extends CallName>(name: Name, ...args: CallArguments<Name>): Steps<CallResult<Name>> {
    return (yield { name, args }) as CallResult<Name>;
  }

  /** Makes a call without waiting for its answer. */
  post<Name extends CallName>(name: Name, ...args: CallArguments<Name>): void {
    this.flush();
    if (this.view) this.view.answer({ name, args });
    else this.#client.post(name, ...args);
  }

  /**
   * Runs work whose posts may travel with its next call that waits, or else when it ends. A kill loses those that have
   * not left, so this suits only work that survives a crash at any point, as a database's does.
   */
  inBatches<Result>(work: () => Result | Promise<Result>): Result | Promise<Result> {
    const release = (): void => this.#client.releasePosts();
    let result: Result | Promise<Result> | undefined;
    this.#client.holdPosts();
    try {
      result = work();
      return result;
    } finally {
      if (result instanceof Promise) result.then(release, release);
      else release();
    }
  }

  /** As `inBatches`, for work that the program sees as a single call. */
  *inOneBatch<Result>(steps: Steps<Result>): Steps<Result> {
    this.#client.holdPosts();
    try {
      return yield* steps;
    } finally {
      this.#client.releasePosts();
    }
  }

  /** Whether a write of this size may be posted. If so, it counts against the window from now on. */
  mayWriteAhead(size: number, isToFile: boolean): boolean {
    if (this.view) return true;
    this.#unconfirmedBytes += Math.max(size, MESSAGE_BYTES);
    return this.#unconfirmedBytes < WRITE_WINDOW && !(isToFile && this.#freeBytes < LOW_SPACE) && this.isCurrent;
  }

  /** Whether a file can grow by `size` bytes and leave plenty of space, going by the last answer. */
  hasRoomFor(size: number): boolean {
    return !this.view && size < this.#freeBytes - LOW_SPACE;
  }

  /** Posts a write, or in a flood of small ones joins it to the next. The program must `flush` when it computes. */
  gather(fd: number, bytes: Uint8Array): void {
    if (this.#gatheredFd !== fd) this.flush();
    this.#gatheredFd = fd;
    this.#gathered.append(bytes);
    const now = performance.now();
    const isEager = this.#gatherUntil < now;
    if (isEager) this.#gatherUntil = Math.max(this.#gatherUntil, now - EAGER_WRITES * GATHER_MS) + GATHER_MS;
    if (isEager || this.#gathered.length >= GATHER_BYTES) this.flush();
  }

  /**
   * The short cut for a flood of writes. If output for `fd` is being gathered and `size` more bytes may join it, this
   * gives the buffer, to which the caller must append them. Otherwise the caller must make an ordinary write.
   */
  gatheringFor(fd: number, size: number): ByteBuffer | undefined {
    const fits = fd >= 0 && this.#gatheredFd === fd && this.#gathered.length + size < GATHER_BYTES;
    if (!fits || performance.now() > this.#gatherUntil) return undefined;
    this.#unconfirmedBytes += size;
    return this.#gathered;
  }

  /** For a program that is computing: sends the output that was gathered, once it has waited long enough. */
  flushWhenDue(): void {
    if (this.#gatheredFd >= 0 && performance.now() > this.#gatherUntil) this.flush();
  }

  /** Sends the output that was gathered, and then the calls that were put off. */
  flush(): void {
    const fd = this.#gatheredFd;
    const sendDeferred = this.sendDeferred;
    this.#gatheredFd = -1;
    this.sendDeferred = undefined;
    if (fd >= 0) this.post('write', fd, this.#gathered.take(), true);
    sendDeferred?.();
  }

  /** Runs work for code that is in the middle of a call. It gives a promise only if `suspends` holds. */
  now<Result>(steps: Steps<Result>): Result | Promise<Result> {
    return this.#run(steps, false, steps.next());
  }

  /** Runs work for code that can await. This reaches the kernel even where `now` has only a view. */
  async later<Result>(steps: Steps<Result>): Promise<Result> {
    return this.#run(steps, true, steps.next());
  }

  /** Makes an import of WebAssembly out of work that may wait. */
  importOf<Args extends unknown[]>(work: (...args: Args) => Steps<unknown>): unknown {
    const call = (...args: Args): unknown => this.now(work(...args));
    return jspi && this.suspends ? suspendingImport(call as () => unknown) : call;
  }

  /** Makes a function of WebAssembly able to wait in its imports. */
  entryOf<Args extends unknown[], Result>(
    entry: (...args: Args) => Result,
  ): (...args: Args) => Result | Promise<Result> {
    return jspi && this.suspends ? jspi.promising(entry) : entry;
  }

  #run<Result>(
    steps: Steps<Result>,
    canAwait: boolean,
    first: ReturnType<typeof steps.next>,
  ): Result | Promise<Result> {
    let step = first;
    while (!step.done) {
      let result: unknown;
      try {
        result = step.value instanceof Promise ? step.value : this.#perform(step.value, canAwait);
      } catch (error) {
        step = steps.throw(error);
        continue;
      }
      if (result instanceof Promise) {
        return result.then(
          (value) => this.#run(steps, canAwait, steps.next(value)),
          (error) => this.#run(steps, canAwait, steps.throw(error)),
        );
      }
      step = steps.next(result);
    }
    return step.value;
  }

  #perform(request: CallRequest, canAwait: boolean): unknown {
    this.flush();
    this.hasTakenLocks ||= request.name === 'lockFile' || request.name === 'lockRange';
    if (this.view) return canAwait ? this.view.answerOrAsk(request) : this.view.answer(request);
    const args = request.args as CallArguments<CallName>;
    if (this.#blocks && !canAwait) return this.#client.callNow(request.name, ...args);
    const answer = this.#client.call(request.name, ...args);
    return this.whileWaiting && !canAwait ? this.whileWaiting(request, answer) : answer;
  }

  #hear({ filesChanged, freeBytes, signals }: CallAnswer): void {
    this.#heardAt = performance.now();
    this.#freeBytes = freeBytes;
    this.#unconfirmedBytes = 0;
    this.#signals.push(...signals);
    if (filesChanged) this.onFilesChanged();
    if (signals.length > 0) this.onSignals();
  }
}
