import type { KernelClient } from '../../kernel/syscalls/client.ts';
import type { CallAnswer } from '../../kernel/syscalls/protocol.ts';
import type { CallArguments, CallName, CallResult } from '../../kernel/syscalls/table.ts';
import { jspi, suspendingImport } from '../../platform/suspension.ts';
import { ByteBuffer } from '../../text/byte-buffer.ts';
import type { CallRequest, Steps } from './steps.ts';
import type { FileView } from './view.ts';

/** For this long after an answer, a guest trusts its cache of the files, and may post writes. */
const TRUST_MS = 10;
/** The most that is written without waiting. Each write counts as at least `MESSAGE_BYTES`. */
const WRITE_WINDOW = 512 * 1024;
const MESSAGE_BYTES = 128;
/** With less free space than this, each write to a file waits, so that ENOSPC reaches the write that causes it. */
const LOW_SPACE = 4 * WRITE_WINDOW;
/** `gather` sends this many writes of a burst at once, and after that one batch every `GATHER_MS`. */
const EAGER_WRITES = 200;
const GATHER_MS = 4;
const GATHER_BYTES = 64 * 1024;

/**
 * One run's connection to the kernel. Code that makes calls is written as `Steps`, and run by `now` or `later`.
 *
 * `now` waits in one of three ways: it blocks the thread (Node), gives a promise for JSPI to suspend on (`suspends`),
 * or serves the call from a `FileView`. A failed call throws `SystemError` into the steps; a caught signal ends a call
 * that waits with EINTR. With a view, a call may also throw `RestartForInput`, which must not be caught. If the process
 * is killed, pending calls never finish.
 */
export class GuestConnection {
  /** Signals that have come and that the program has not taken yet. */
  readonly #signals: number[] = [];
  /** Set where `now` cannot wait for the kernel. The view then serves its calls. */
  readonly view: FileView | undefined;
  /** Called when an answer says that another process has changed files. */
  onFilesChanged = (): void => {};
  /** Called when an answer brings signals. `takeSignals` gives them. */
  onSignals = (): void => {};
  /** Sends the calls that were put off. If set, it is called once, before the next call or `flush`. */
  sendDeferred: (() => void) | undefined;
  /**
   * For a program with threads: runs other threads while a call of `now` waits. The result must settle as `answer`
   * does.
   */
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

  /** Uses JSPI if the JavaScript engine has it, even in a worker that could block. Call this before `importOf`. */
  preferSuspending(): void {
    if (jspi) this.#blocks = false;
  }

  /** Whether the last answer is so recent that the cache of the files may be used without asking the kernel. */
  get isCurrent(): boolean {
    return performance.now() - this.#heardAt < TRUST_MS;
  }

  get hasSignals(): boolean {
    return this.#signals.length > 0;
  }

  /**
   * Removes and gives the pending signals. Call this just before running their handlers, or the kernel ends the
   * program.
   */
  takeSignals(): number[] {
    if (this.hasSignals) this.post('signalsTaken');
    return this.#signals.splice(0);
  }

  *call<Name extends CallName>(name: Name, ...args: CallArguments<Name>): Steps<CallResult<Name>> {
    return (yield { name, args }) as CallResult<Name>;
  }

  /**
   * Makes a call without waiting. If the call fails, the kernel reports that later or ends the program: see
   * `CallServer`.
   */
  post<Name extends CallName>(name: Name, ...args: CallArguments<Name>): void {
    this.flush();
    if (this.view) this.view.answer({ name, args });
    else this.#client.post(name, ...args);
  }

  /**
   * Runs `work`, and holds its posts back until its next call that waits, or its end. A kill loses the posts that are
   * still held, so use this only for work that survives a crash at any point, as a database's does.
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

  /** Whether a write of this size may be posted. The write is counted against `WRITE_WINDOW` either way. */
  mayWriteAhead(size: number, isToFile: boolean): boolean {
    if (this.view) return true;
    this.#unconfirmedBytes += Math.max(size, MESSAGE_BYTES);
    return this.#unconfirmedBytes < WRITE_WINDOW && !(isToFile && this.#freeBytes < LOW_SPACE) && this.isCurrent;
  }

  /** Whether a file can grow by `size` bytes and leave plenty of space, going by the last answer. */
  hasRoomFor(size: number): boolean {
    return !this.view && size < this.#freeBytes - LOW_SPACE;
  }

  /**
   * Posts a write, or joins it to later ones if writes come fast. A program that then computes must call
   * `flushWhenDue`.
   */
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
   * The fast path of `gather`. If output for `fd` is being gathered and has room for `size` more bytes, gives the
   * buffer, to which the caller must append them. Otherwise the caller must make an ordinary write.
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

  /** Runs steps for synchronous code. Gives a promise only if `suspends` is true. */
  now<Result>(steps: Steps<Result>): Result | Promise<Result> {
    return this.#run(steps, false, steps.next());
  }

  /** Runs steps for code that can await. Unlike `now`, this reaches the kernel even where there is a view. */
  async later<Result>(steps: Steps<Result>): Promise<Result> {
    return this.#run(steps, true, steps.next());
  }

  /** Turns steps into an import for WebAssembly. The export that leads to it must be called through `entryOf`. */
  importOf<Args extends unknown[]>(work: (...args: Args) => Steps<unknown>): unknown {
    const call = (...args: Args): unknown => this.now(work(...args));
    return jspi && this.suspends ? suspendingImport(call as () => unknown) : call;
  }

  /** Wraps an export of WebAssembly so that imports from `importOf` can wait while it runs. */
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
