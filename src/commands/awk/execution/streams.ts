// The files and commands that a program prints to and reads from by name.
import { asSystemError } from '../../../fs/errors.ts';
import {
  checkStringLength,
  createPipe,
  FOR_APPENDING,
  FOR_WRITING,
  Input,
  Output,
  type Process,
  type SpawnOptions,
  type Task,
} from '../../../kernel/index.ts';
import { joinRawBytes } from '../../../text/codec.ts';
import type { ProgramState } from './program-state.ts';
import { AwkRecordReader } from './reader.ts';
import { AwkError, type Scalar } from './values.ts';

interface Stream {
  output?: Output;
  reader?: AwkRecordReader;
  child?: Process;
}

/** The size of C's stdio buffer for a pipe. No more of stdout than this is held back. */
const HELD_OUTPUT = 4096;

export class AwkStreams {
  readonly #state: ProgramState;
  readonly #proc: Process;
  readonly #sandbox: boolean;
  /** The open streams by name. A coprocess is in both maps. */
  readonly #written = new Map<string, Stream>();
  readonly #read = new Map<string, Stream>();
  /**
   * Output for stdout that is held back once an output pipe is open. gawk ends its pipes before it flushes stdout, so a
   * last `print` comes after the output of `| "sort"`.
   */
  #held: string | undefined;
  #captured: string | undefined;

  constructor(state: ProgramState, sandbox: boolean) {
    this.#state = state;
    this.#proc = state.proc;
    this.#sandbox = sandbox;
  }

  print(text: string): void {
    if (this.#captured !== undefined) {
      checkStringLength(this.#proc.limits, this.#captured.length + text.length);
      this.#captured += text;
    } else if (this.#held === undefined) this.#proc.stdout.print(text);
    else {
      this.#held += text;
      if (this.#held.length >= HELD_OUTPUT) this.release();
    }
  }

  /** Collects what is printed to stdout, until `endCapture`. */
  startCapture(): void {
    this.#captured = '';
  }

  endCapture(): string | undefined {
    const text = this.#captured;
    this.#captured = undefined;
    return text;
  }

  /** Gives `false` where the stream has to be opened first. */
  printTo(name: string, text: string): boolean {
    if (name === '/dev/stdout' || name === '-') this.print(text);
    else if (name === '/dev/stderr') this.#proc.printError(text);
    else {
      const output = this.#written.get(name)?.output;
      output?.print(text);
      return output !== undefined;
    }
    return true;
  }

  *openOutput(mode: string, name: string): Task {
    this.#checkName(mode, name);
    if (this.#written.has(name)) throw new AwkError('print: attempt to write to closed write end of two-way pipe');
    if (mode.startsWith('|')) {
      this.#connect(name, true, mode === '|&');
      if (!this.#proc.stdout.file.terminal) this.#held ??= '';
      return;
    }
    try {
      const output = yield* this.#proc.create(joinRawBytes(name), mode === '>' ? FOR_WRITING : FOR_APPENDING);
      this.#written.set(name, { output });
    } catch (error) {
      throw new AwkError(`cannot redirect to \`${name}': ${asSystemError(error).message}`);
    }
  }

  /** The next record of an open stream, or `undefined` if the caller must use `read`. */
  take(name: string): string | undefined {
    return this.#read.get(name)?.reader?.take();
  }

  /** The next record, or else getline's status: 0 at the end and -1 after an error. */
  *read(mode: string, name: string): Task<string | number> {
    this.#proc.flush();
    try {
      if (!this.#read.has(name)) {
        this.#checkName(mode, name);
        if (mode === '<') {
          const input = yield* this.#proc.open(name === '/dev/stdin' ? '-' : joinRawBytes(name));
          this.#read.set(name, { reader: new AwkRecordReader(this.#state, input) });
        } else this.#connect(name, mode === '|&', true);
      }
      const reader = this.#read.get(name)?.reader;
      return reader ? ((yield* reader.read()) ?? 0) : -1;
    } catch (error) {
      this.#state.global('ERRNO').value = asSystemError(error).message;
      return -1;
    }
  }

  /** `end` is `to` or `from` for one end of a coprocess. */
  *close(name: string, end = ''): Task<number> {
    const stream = this.#written.get(name) ?? this.#read.get(name);
    if (!stream) {
      if (name === '/dev/stdout' || name === '/dev/stderr') return 0;
      this.#state.global('ERRNO').value = 'close of redirection that was never opened';
      return -1;
    }
    this.release();
    return yield* this.#close(name, stream, end);
  }

  flush(name: string): number {
    this.release();
    this.#proc.flush();
    return this.#written.has(name) || ['', '/dev/stdout', '/dev/stderr'].includes(name) ? 0 : -1;
  }

  *system(command: string): Task<number> {
    if (this.#sandbox) throw new AwkError("'system' function not allowed in sandbox mode");
    return yield* this.#wait(this.#spawn(command, {}));
  }

  *closeAll(): Task {
    for (const streams of [this.#read, this.#written]) {
      for (const [name, stream] of [...streams].reverse()) yield* this.#close(name, stream, '');
    }
    this.release();
  }

  /** Passes on what stdout has held back. */
  release(): void {
    if (!this.#held) return;
    this.#proc.stdout.print(this.#held);
    this.#held = '';
  }

  #checkName(mode: string, name: string): void {
    if (this.#sandbox) throw new AwkError('redirection not allowed in sandbox mode');
    if (name === '') throw new AwkError(`expression for \`${mode}' redirection has null string value`);
  }

  #spawn(command: string, options: SpawnOptions): Process {
    this.release();
    const env = new Map<string, string>();
    const state = this.#state;
    for (const [key, { value }] of state.globalArray('ENVIRON'))
      env.set(String(key), joinRawBytes(state.text(value as Scalar)));
    return this.#proc.spawn(['/bin/sh', '-c', joinRawBytes(command)], { ...options, env });
  }

  #connect(command: string, writes: boolean, reads: boolean): void {
    const proc = this.#proc;
    const to = writes ? createPipe() : undefined;
    const from = reads ? createPipe() : undefined;
    const stream: Stream = {
      output: to && new Output(proc, proc.adopt(to.writer)),
      reader: from && new AwkRecordReader(this.#state, new Input(proc, proc.adopt(from.reader), command)),
      child: this.#spawn(command, { stdin: to?.reader, stdout: from?.writer }),
    };
    if (writes) this.#written.set(command, stream);
    if (reads) this.#read.set(command, stream);
  }

  *#close(name: string, stream: Stream, end: string): Task<number> {
    if (end !== 'from') {
      stream.output?.close();
      stream.output = undefined;
    }
    if (end !== 'to') {
      stream.reader?.input.close();
      stream.reader = undefined;
    }
    if (stream.output || stream.reader) return 0;
    for (const streams of [this.#written, this.#read]) if (streams.get(name) === stream) streams.delete(name);
    return stream.child ? yield* this.#wait(stream.child) : 0;
  }

  *#wait(child: Process): Task<number> {
    const status = yield* this.#proc.wait(child);
    return child.endSignal === undefined ? status : 256 + child.endSignal;
  }
}
