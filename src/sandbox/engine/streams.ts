import { Call } from '../../kernel/call.ts';
import { OpenFile, type Terminal } from '../../kernel/open-file.ts';
import { Pipe, PipeEnd } from '../../kernel/pipe.ts';
import type { Policy } from '../../kernel/policy.ts';
import { WaitQueue } from '../../kernel/task.ts';
import { compactBytes, concatBytes } from '../../text/bytes.ts';
import { type EngineEvent, OUTPUT_WINDOW, type StreamName, type TerminalSize } from '../protocol.ts';

/** A call's first writes leave at once, so that they are out even if the worker then hangs. Later ones are gathered. */
const EAGER_WRITES = 16;
const GATHER_MS = 5;

/** The standard streams of a call or a terminal. Output goes to the host as events, and input comes by `feed`. */
export class HostStreams {
  readonly terminal: Terminal | undefined;
  readonly changed = new WaitQueue();
  readonly #id: number;
  readonly #emit: (event: EngineEvent) => void;
  readonly #input = new Pipe();
  readonly #feeder = new PipeEnd(this.#input, false, true).retain();
  #pieces: { name: StreamName; blocks: Uint8Array[] }[] = [];
  #unacknowledged = 0;
  #eagerWrites = EAGER_WRITES;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #closed = false;
  /** The mode in which the host knows a reader to be waiting. */
  #announced: string | undefined;
  readonly files: readonly OpenFile[];

  constructor(id: number, emit: (event: EngineEvent) => void, size?: TerminalSize, stdin?: OpenFile) {
    this.#id = id;
    this.#emit = emit;
    this.terminal = size && { ...size, echo: true, byLine: true };
    const keyboard = this.terminal && new Keyboard(this, this.#input);
    this.files = [
      keyboard ?? stdin ?? new PipeEnd(this.#input, true, false),
      new HostOutput(this, 'stdout'),
      new HostOutput(this, 'stderr'),
    ];
    // A terminal's input must outlast the turns that hold it.
    keyboard?.retain();
  }

  get congested(): boolean {
    return this.#unacknowledged > OUTPUT_WINDOW && !this.#closed;
  }

  /** A call that reports its errors to these streams, and has their terminal if there is one. */
  createCall(policy?: Policy): Call {
    const call = new Call(policy);
    call.errors = this.files[2];
    if (this.terminal) call.terminal = this.files[0];
    return call;
  }

  /** Adds input from the host. `null` ends the input, or on a terminal gives one read an end of file. */
  feed(bytes: Uint8Array | null): void {
    const [input] = this.files;
    this.forgetReader();
    if (bytes) this.#input.put(bytes);
    else if (input instanceof Keyboard) input.signalEnd();
    else if (this.#input.writers > 0) this.#feeder.release();
  }

  async inputDrained(): Promise<void> {
    while (this.#input.full && !this.#closed) await new Promise<void>((wake) => this.#input.changed.add({ wake }));
  }

  /**
   * Tells the host that a program waits for input, once for each mode. A repeated event could cross the host's answer,
   * and the host would then send typed-ahead text in the old mode.
   */
  announceReader({ echo, byLine }: Terminal): void {
    this.flush();
    const mode = `${echo} ${byLine}`;
    if (mode !== this.#announced) this.#emit({ type: 'reading', stream: this.#id, echo, byLine });
    this.#announced = mode;
  }

  /**
   * Call this when the host sends input or starts a command, because the host then forgets that a program was waiting.
   */
  forgetReader(): void {
    this.#announced = undefined;
  }

  write(name: StreamName, bytes: Uint8Array): void {
    if (this.#closed) return;
    const last = this.#pieces.at(-1);
    if (last?.name === name) last.blocks.push(bytes);
    else this.#pieces.push({ name, blocks: [bytes] });
    this.#unacknowledged += bytes.length;
    this.#eagerWrites--;
    if (this.#eagerWrites >= 0 || this.congested) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  acknowledge(bytes: number): void {
    this.#unacknowledged -= bytes;
    this.changed.wakeAll();
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#pieces.length === 0) return;
    const pieces = this.#pieces.map(({ name, blocks }) => [name, compactBytes(concatBytes(blocks))] as const);
    this.#pieces = [];
    this.#emit({ type: 'output', stream: this.#id, pieces });
  }

  /** Ends the input, and drops whatever background jobs write from now on. */
  close(): void {
    this.flush();
    this.feed(null);
    this.#closed = true;
    this.#input.changed.wakeAll();
    this.changed.wakeAll();
  }
}

class HostOutput extends OpenFile {
  readonly #streams: HostStreams;
  readonly #name: StreamName;

  constructor(streams: HostStreams, name: StreamName) {
    super(undefined, streams.changed);
    this.#streams = streams;
    this.#name = name;
  }

  override get terminal(): Terminal | undefined {
    return this.#streams.terminal;
  }

  override get congested(): boolean {
    return this.#streams.congested;
  }

  override write(bytes: Uint8Array): void {
    this.#streams.write(this.#name, bytes);
  }
}

/** A terminal's input. It is also what /dev/tty opens, so it can be written to. */
class Keyboard extends PipeEnd {
  readonly #streams: HostStreams;
  #atEnd = false;

  constructor(streams: HostStreams, pipe: Pipe) {
    super(pipe, true, false);
    this.#streams = streams;
  }

  override get terminal(): Terminal | undefined {
    return this.#streams.terminal;
  }

  override get readable(): boolean {
    const isReady = super.readable || this.#atEnd;
    if (!isReady && this.terminal) this.#streams.announceReader(this.terminal);
    return isReady;
  }

  signalEnd(): void {
    this.#atEnd = true;
    this.changed.wakeAll();
  }

  override read(max: number): Uint8Array | null {
    const bytes = super.read(max) ?? (this.#atEnd ? new Uint8Array() : null);
    if (bytes?.length === 0) this.#atEnd = false;
    if (!bytes && this.terminal) this.#streams.announceReader(this.terminal);
    return bytes;
  }

  override write(bytes: Uint8Array): void {
    this.#streams.write('stdout', bytes);
  }
}
