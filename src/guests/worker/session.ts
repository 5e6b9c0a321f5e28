import type { Files } from '../../fs/files.ts';
import { compactBytes, concatBytes, NO_BYTES } from '../../text/bytes.ts';
import { encode } from '../../text/codec.ts';
import type { Assets, Invocation, OutputFd, Question, Questions } from '../protocol.ts';
import type { Line } from './line.ts';

/** What a guest's `guest.ts` exports as `start`. It runs once for each worker. */
export type StartGuest<Request = never> = (assets: Assets) => Promise<Guest<Request>>;

export interface Guest<Request = never> {
  /** Gives the exit status. What it throws ends the worker, and is told to the user. */
  run(session: Session<Request>): Promise<number>;
  /** Runs after each call has been answered. */
  prepare?(): void;
  /** What later workers get beside the assets. */
  readonly derived?: Assets;
}

/**
 * One run of a guest. WebAssembly that is running can wait for the engine only where `canBlock` holds, or by JSPI.
 * Elsewhere a guest awaits `fillStdin(true)` before it starts: what it does not read goes back for the next reader.
 */
export class Session<Request> {
  readonly request: Request;
  readonly env: ReadonlyMap<string, string>;
  readonly cwd: string;
  readonly pid: number;
  readonly terminals: readonly boolean[];
  readonly #line: Line;
  #input = NO_BYTES;
  #inputEnded = false;

  constructor(line: Line, { request, env, pid, terminals, cwd, umask }: Invocation<Request>) {
    this.#line = line;
    this.request = request;
    this.env = env;
    this.cwd = cwd;
    this.pid = pid;
    this.terminals = terminals;
    line.files?.startRun(cwd, umask);
  }

  /** The mirror. Its changes reach the sandbox with each output, question and `flush`, and at the end. */
  get fs(): Files {
    if (!this.#line.files) throw new Error('This guest was started without a mirror.');
    return this.#line.files;
  }

  /** Whether `askNow` and `fillStdinNow` work. */
  get canBlock(): boolean {
    return this.#line.canBlock;
  }

  /** The reader is behind. Ask for `room` to wait for it. */
  get congested(): boolean {
    return this.#line.congested;
  }

  /** Bytes are taken over, and must not be a view of a larger buffer. */
  write(fd: OutputFd, data: string | Uint8Array): void {
    if (data.length > 0) this.#line.write(fd, typeof data === 'string' ? encode(data) : data);
  }

  /** Call it before going idle or starting on something long. */
  flush(): void {
    this.#line.flush();
  }

  /** While the engine works on an answer it writes no output, unless the question is for a block of stdin. */
  ask<Name extends Question>(question: Name, argument: Questions[Name][0]): Promise<Questions[Name][1]> {
    return new Promise((resolve) => this.#line.ask(question, argument, resolve));
  }

  askNow<Name extends Question>(question: Name, argument: Questions[Name][0]): Questions[Name][1] {
    let result: Questions[Name][1] | undefined;
    this.#line.ask(question, argument, (answer) => {
      result = answer;
    });
    this.#line.block();
    return result as Questions[Name][1];
  }

  /** For an import of WebAssembly: gives a number where it can block, and else a promise for JSPI to wait for. */
  whenAnswered<Name extends Question>(
    question: Name,
    argument: Questions[Name][0],
    then: (answer: Questions[Name][1]) => number | Promise<number>,
  ): number | Promise<number> {
    return this.canBlock ? then(this.askNow(question, argument)) : this.ask(question, argument).then(then);
  }

  whenStdinFilled(then: () => number | Promise<number>): number | Promise<number> {
    return this.whenAnswered('stdin', true, (bytes) => {
      this.#takeInput(bytes, false);
      return then();
    });
  }

  /** At most `max` bytes: none at the end, and `null` where more must be fetched first. */
  readStdin(max = Infinity): Uint8Array | null {
    if (this.#input.length === 0 && !this.#inputEnded) return null;
    const bytes = this.#input.subarray(0, max);
    this.#input = this.#input.subarray(bytes.length);
    return bytes;
  }

  /** Fetches the next block of stdin, or all that is left. */
  async fillStdin(whole = false, refresh = true): Promise<void> {
    if (!this.#inputEnded) this.#takeInput(await this.ask(whole ? 'wholeStdin' : 'stdin', refresh), whole);
  }

  fillStdinNow(whole = false): void {
    if (!this.#inputEnded) this.#takeInput(this.askNow(whole ? 'wholeStdin' : 'stdin', true), whole);
  }

  /** Gives back what was fetched and not read, for another reader. Tells whether that was all the rest of stdin. */
  returnStdin(): boolean {
    if (this.#input.length === 0) return false;
    const wasAll = this.#inputEnded;
    this.#line.send({ type: 'unread', bytes: compactBytes(this.#input) });
    this.#input = NO_BYTES;
    this.#inputEnded = false;
    return wasAll;
  }

  finish(status: number): void {
    this.returnStdin();
    this.#line.send({ type: 'exit', status });
  }

  #takeInput(bytes: Uint8Array, whole: boolean): void {
    this.#input = this.#input.length > 0 ? concatBytes([this.#input, bytes]) : bytes;
    this.#inputEnded = whole || bytes.length === 0;
  }
}
