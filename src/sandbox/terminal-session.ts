import type { Completions } from '../shell/line-completion.ts';
import { compactBytes } from '../text/bytes.ts';
import { encode } from '../text/codec.ts';
import { LastingShell } from './host/lasting-shell.ts';
import type { SandboxHost } from './host/sandbox-host.ts';
import { StreamDecoder } from './host/stream-decoder.ts';
import type { TerminalSize } from './protocol.ts';
import type { ShellOptions } from './shell.ts';

export interface TerminalOptions extends ShellOptions, TerminalSize {
  /** Gets all output, background jobs' too. While a promise that it returns is pending, a fast writer is held back. */
  onOutput(text: string): unknown;
  /** A program waits for input, which `write` gives it. */
  onReading(mode: { readonly echo: boolean; readonly byLine: boolean }): void;
}

/** A lasting shell whose streams are a terminal, without the line editor: `tabshell/terminal` has that. */
export class TerminalSession {
  readonly #shell: LastingShell;
  readonly #onOutput: TerminalOptions['onOutput'];
  readonly #stopListening: () => void;

  /** @internal */
  constructor(host: SandboxHost, { columns, rows, cwd, env, onOutput, onReading }: TerminalOptions) {
    this.#shell = new LastingShell(host, { cwd, env: { TERM: 'xterm-256color', ...env } }, { columns, rows });
    this.#onOutput = onOutput;
    const decoder = new StreamDecoder();
    this.#stopListening = host.listenToStream(this.#shell.id, {
      output: (stream, bytes) => onOutput(decoder.decode(stream, bytes)),
      reading: onReading,
    });
  }

  /** Runs a line, with no time-out, and gives its status. */
  async run(script: string): Promise<number> {
    const { exitCode, output } = await (await this.#shell.run({ command: script }, { timeoutMs: Infinity })).result;
    if (output) this.#onOutput(output);
    return exitCode;
  }

  /** Reports jobs that have ended, and gives PS1. */
  prompt(): Promise<string> {
    return this.#shell.inTurn((link) => link.request('prompt', this.#shell.id));
  }

  /** Whether the text needs another line before it can run. */
  isIncomplete(source: string): Promise<boolean> {
    return this.#shell.link.request('isIncomplete', this.#shell.id, source);
  }

  /** Completes the last word of the text before the cursor. */
  complete(line: string): Promise<Completions> {
    return this.#shell.link.request('complete', this.#shell.id, line);
  }

  /** Gives input to the running program; `null` is Ctrl-D. */
  write(text: string | null): void {
    this.#shell.link.notify('writeInput', this.#shell.id, text === null ? null : compactBytes(encode(text)));
  }

  /** Ctrl-C or Ctrl-Z. */
  signal(name: 'SIGINT' | 'SIGTSTP'): void {
    this.#shell.current?.signal(name);
  }

  resize(size: TerminalSize): void {
    this.#shell.size = size;
    this.#shell.link.notify('resize', this.#shell.id, size);
  }

  close(): void {
    this.#stopListening();
    this.#shell.close();
  }
}
