import type { Sandbox, ShellOptions, TerminalSession } from '../sandbox/index.ts';
import { singleQuote } from '../text/quote.ts';
import { Display, type Screen } from './display.ts';
import { EditedLine } from './edited-line.ts';
import { asPlainText, EscapeFilter } from './escapes.ts';
import { History } from './history.ts';
import { KeyReader, type Keystroke } from './keys.ts';
import { type InputMode, ProgramInput } from './program-input.ts';
import { PromptEditor } from './prompt-editor.ts';

export interface AttachOptions extends ShellOptions {
  /** Lines from before, oldest first. */
  readonly history?: readonly string[];
  readonly onHistory?: (lines: readonly string[]) => void;
  /** Called for `exit`, and for Ctrl-D on an empty line. Without it the shell stays. */
  readonly onExit?: (status: number) => void;
}

/** The script that a new shell runs first. The space at its start keeps it out of the history. */
const startupScript = (history: readonly string[]): string =>
  [
    " alias ls='ls --color=auto' grep='grep --color=auto' ll='ls -l'",
    ...history.map((line) => `history -s -- ${singleQuote(line)}`),
    'if [ -f ~/.bashrc ]; then . ~/.bashrc; fi',
  ].join('\n');
const BRACKETED_PASTE = '\x1b[?2004';
/** Output that comes while a line is being edited is shown by whole lines, or after this long. */
const PARTIAL_LINE_MS = 100;
const MAX_PARTIAL_LINE = 10_000;

/** A command from `type`, with the functions that settle its promise. */
interface QueuedCommand {
  readonly command: string;
  resolve(status: number): void;
  reject(error: Error): void;
}

/** A screen bound to a shell. */
export class AttachedTerminal {
  readonly #screen: Screen;
  readonly #options: AttachOptions;
  readonly #session: TerminalSession;
  readonly #display: Display;
  readonly #history: History;
  readonly #filter = new EscapeFilter();
  readonly #subscriptions: { dispose(): void }[];
  /** The keys that neither the prompt nor a program has used yet. */
  #keys: Keystroke[] = [];
  /** The commands from `type`. The first is running now, or runs next. */
  readonly #queued: QueuedCommand[] = [];
  /** What the person has typed at the prompt. It outlasts a queued command. */
  #line = new EditedLine();
  #hasStopped = false;
  #wake: (() => void) | undefined;
  #prompt: PromptEditor | undefined;
  /** Holds the line that is being typed for a program. */
  #programInput = new ProgramInput();
  #reading: InputMode | undefined;
  /** The last program to read wanted no echo, so what is typed ahead may be a password too. */
  #isInputHidden = false;
  #running = false;
  #disposed = false;
  #partialLine = '';
  #partialTimer: ReturnType<typeof setTimeout> | undefined;

  /** @internal */
  constructor(screen: Screen, sandbox: Sandbox, options: AttachOptions) {
    this.#screen = screen;
    this.#options = options;
    this.#display = new Display(screen);
    this.#history = new History(options.history ?? []);
    this.#session = sandbox.terminal({
      cwd: options.cwd,
      env: options.env,
      columns: screen.cols,
      rows: screen.rows,
      onOutput: (text) => this.#show(this.#filter.pass(text)),
      onReading: (mode) => {
        this.#reading = mode;
        this.#isInputHidden = !mode.echo;
        this.#wake?.();
      },
    });
    const reader = new KeyReader();
    this.#subscriptions = [
      screen.onData((data) => this.#receive(reader.read(data))),
      screen.onResize(() => {
        this.#session.resize({ columns: screen.cols, rows: screen.rows });
        this.#prompt?.draw();
      }),
    ];
    screen.write(`${BRACKETED_PASTE}h`);
    this.#serve()
      .finally(() => this.#stop())
      .catch((error: Error) => (this.#disposed ? undefined : this.echo(`\n${error.message}\n`)));
  }

  /** Shows text from elsewhere, such as an agent's output, above the prompt. Escapes in it stay text. `style` is an SGR code. */
  echo(text: string, style?: string): Promise<void> {
    const plain = asPlainText(text);
    return this.#show(style ? plain.replace(/.+/g, (line) => `\x1b[${style}m${line}\x1b[0m`) : plain);
  }

  /** Runs a command by itself at the next prompt, and gives its status. A half-typed line comes back afterwards. */
  type(command: string): Promise<number> {
    const ended = new Promise<number>((resolve, reject) => this.#queued.push({ command, resolve, reject }));
    // A caller need not wait for the result, so a rejection must not count as unhandled.
    ended.catch(() => {});
    if (this.#hasStopped) this.#stop();
    this.#wake?.();
    return ended;
  }

  dispose(): void {
    this.#disposed = true;
    this.#stop();
    clearTimeout(this.#partialTimer);
    for (const subscription of this.#subscriptions) subscription.dispose();
    this.#screen.write(`${BRACKETED_PASTE}l`);
    this.#session.close();
  }

  #stop(): void {
    this.#hasStopped = true;
    for (const { reject } of this.#queued.splice(0)) reject(new Error('The terminal has been closed.'));
  }

  #receive(keys: readonly Keystroke[]): void {
    for (const key of keys) {
      if (!this.#running || (key.name !== 'ctrl-c' && key.name !== 'ctrl-z')) this.#keys.push(key);
      else {
        this.#keys = [];
        const typed = this.#isInputHidden ? '' : this.#programInput.unsent([]).join('');
        this.#programInput.clear();
        void this.#display.print(typed + asPlainText(key.raw));
        this.#session.signal(key.name === 'ctrl-c' ? 'SIGINT' : 'SIGTSTP');
      }
    }
    this.#wake?.();
  }

  async #show(text: string): Promise<void> {
    clearTimeout(this.#partialTimer);
    const all = this.#partialLine + text;
    const lastNewline = all.lastIndexOf('\n');
    const holdsPartialLine = this.#prompt !== undefined && all.length - lastNewline < MAX_PARTIAL_LINE;
    const end = holdsPartialLine ? lastNewline + 1 : all.length;
    this.#partialLine = all.slice(end);
    if (this.#partialLine) this.#partialTimer = setTimeout(() => this.#show(this.#prompt ? '\n' : ''), PARTIAL_LINE_MS);
    if (end === 0) return;
    const printed = this.#display.print(all.slice(0, end));
    this.#prompt?.draw();
    this.#drawUnsent();
    await printed;
  }

  #drawUnsent(): void {
    if (this.#running && !this.#isInputHidden) this.#display.drawInPlace(...this.#programInput.unsent(this.#keys));
  }

  #somethingHappens(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  async #serve(): Promise<void> {
    let status = await this.#run(startupScript(this.#history.lines));
    const { onExit, onHistory } = this.#options;
    while (!this.#disposed) {
      const { command, isQueued } = await this.#readCommand();
      onHistory?.(this.#history.lines);
      if (command) status = await this.#run(command);
      if (isQueued) this.#queued.shift()?.resolve(command ? status : 0);
      if (onExit && (command === null || /^\s*exit\b/.test(command))) return onExit(status);
    }
  }

  async #readCommand(): Promise<{ command: string | null; isQueued: boolean }> {
    // This request fails if the worker is being replaced. The second try starts the new worker.
    const text = await this.#session.prompt().catch(() => this.#session.prompt());
    const prompt = new PromptEditor(
      new EscapeFilter().pass(text),
      this.#line,
      this.#display,
      this.#history,
      this.#session,
    );
    this.#prompt = prompt;
    // A command that was typed ahead is shown without the prompt having been drawn.
    this.#display.startRow();
    for (;;) {
      const key = this.#keys.shift();
      const command = key && (await prompt.press(key, this.#screen.cols).catch(() => undefined));
      if (command !== undefined) {
        this.#prompt = undefined;
        this.#line = new EditedLine();
        return { command, isQueued: false };
      }
      if (this.#keys.length > 0) continue;
      const [queued] = this.#queued;
      if (queued) {
        this.#prompt = undefined;
        prompt.enter(queued.command);
        return { command: queued.command, isQueued: true };
      }
      prompt.draw();
      await this.#somethingHappens();
    }
  }

  async #run(command: string): Promise<number> {
    this.#programInput = new ProgramInput();
    this.#filter.marksPastes = false;
    this.#running = true;
    this.#reading = undefined;
    this.#isInputHidden = false;
    const finished = this.#session.run(command).finally(() => {
      this.#running = false;
      this.#wake?.();
    });
    while (this.#running) {
      const mode = this.#reading as InputMode | undefined;
      const key = mode && this.#keys.shift();
      if (!key) {
        this.#drawUnsent();
        await this.#somethingHappens();
        continue;
      }
      const { echoed, sent } = this.#programInput.press(key, mode, this.#filter.marksPastes);
      void this.#display.print(echoed);
      if (sent === undefined) continue;
      this.#reading = undefined;
      this.#session.write(sent);
    }
    this.#display.drawInPlace('', '');
    return finished;
  }
}

/** Binds an xterm `Terminal` to a new shell, with line editing, history and completion. */
export const attachTerminal = (screen: Screen, sandbox: Sandbox, options: AttachOptions = {}): AttachedTerminal =>
  new AttachedTerminal(screen, sandbox, options);
