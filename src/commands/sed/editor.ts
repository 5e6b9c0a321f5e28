import { asSystemError } from '../../fs/errors.ts';
import {
  CommandError,
  checkStringLength,
  createPipe,
  Input,
  Output,
  type Process,
  type Task,
} from '../../kernel/index.ts';
import { piecesOf } from '../../text/characters.ts';
import { joinRawBytes } from '../../text/codec.ts';
import { flatten, Joiner } from '../../text/joiner.ts';
import { isRegexEngineLoaded, loadRegexEngine, type Regex } from '../../text/regex/index.ts';
import { type ReplacementRule, replaceMatches } from '../../text/regex/replace.ts';
import { type CurrentLine, LineSelector } from './addresses.ts';
import { spellOut } from './listing.ts';
import { PANIC, type SedCommand } from './script.ts';
import { InputLines, type LineFormat, OutputLines } from './streams.ts';
import { rewriteFor } from './substitute.ts';

export interface EditorSettings extends LineFormat {
  readonly quiet: boolean;
  /** The longest text that JavaScript's own regex engine may search with all of the script's regexes. */
  readonly nativeLimit: number;
  /** The longest text on which every regex is sure to be quick. */
  readonly bulkLimit: number;
  readonly lineLength: number;
  /** `N` on the last line prints nothing. */
  readonly posix: boolean;
}

/** What one item in the queue of appends counts against the memory limit. */
const APPEND_SIZE = 64;
/** A command costs one turn of `due`, and one more for each 2^this characters in the pattern space. */
const COST_SHIFT = 12;

/** Runs a script over lines. */
export class StreamEditor implements CurrentLine {
  lineNumber = 0;
  /** Set by `q` and `Q`. */
  status: number | undefined;
  readonly #proc: Process;
  readonly #commands: readonly SedCommand[];
  readonly #selectors: readonly LineSelector[];
  readonly #rewrites: readonly (ReplacementRule | undefined)[];
  readonly #joiner = new Joiner();
  readonly #settings: EditorSettings;
  /** The script has `$`, so it must know whether a line is the last. */
  readonly #looksAhead: boolean;
  readonly #sinks = new Map<string, OutputLines>();
  readonly #lineFiles = new Map<string, InputLines | undefined>();
  #source!: InputLines;
  #sink!: OutputLines;
  #space = '';
  #terminated = true;
  #hold = '';
  #holdTerminated = true;
  #replaced = false;
  #lastRegex: Regex | undefined;
  #appends: (string | { path: string })[] = [];

  constructor(proc: Process, commands: readonly SedCommand[], settings: EditorSettings) {
    this.#proc = proc;
    this.#commands = commands;
    this.#selectors = commands.map((command) => new LineSelector(command, this));
    this.#rewrites = commands.map(({ substitution }) => substitution && rewriteFor(proc, substitution));
    this.#settings = settings;
    this.#looksAhead = commands.some(({ from, to }) => from?.kind === 'last' || to?.kind === 'last');
  }

  get isLast(): boolean {
    return this.#source.isAtEnd();
  }

  matches(regex: Regex | undefined): boolean {
    return this.#use(regex).test(this.#space);
  }

  /** Creates the files that the script writes to, even if no line is ever written to them. */
  *createFiles(): Task {
    for (const { name, text: path } of this.#commands) {
      if (!'wWs'.includes(name) || path === '' || this.#sinks.has(path)) continue;
      try {
        const output = yield* this.#openOutput(path);
        this.#sinks.set(path, new OutputLines(output, this.#settings));
      } catch (error) {
        throw new CommandError(`couldn't open file ${path}: ${asSystemError(error).message}`, PANIC);
      }
    }
  }

  *#openOutput(path: string): Task<Output> {
    if (path === '/dev/stdout') return this.#proc.stdout;
    if (path === '/dev/stderr') return new Output(this.#proc, 2);
    return yield* this.#proc.create(path);
  }

  /** Edits one stream, from line 1. The frequent commands are written out here, since a generator for each is slow. */
  *run(source: InputLines, sink: OutputLines): Task {
    const proc = this.#proc;
    const commands = this.#commands;
    const selectors = this.#selectors;
    const { quiet, delimiter, nativeLimit, bulkLimit, posix } = this.#settings;
    this.#start(source, sink);
    while (this.status === undefined && (source.ready || (yield* source.fill()))) {
      this.#space = this.#take();
      if (this.#looksAhead && !source.ready) yield* source.fill();
      let prints = !quiet;
      for (let next = 0; next < commands.length; ) {
        if (proc.due(this.#space.length > bulkLimit ? Infinity : 1 + (this.#space.length >> COST_SHIFT))) yield;
        if (this.#space.length > nativeLimit && !isRegexEngineLoaded()) yield* proc.await(loadRegexEngine());
        const command = commands[next];
        const selector = selectors[next++];
        if (!selector.selects()) {
          if (command.name === '{') next = command.number as number;
          continue;
        }
        switch (command.name) {
          case 's': {
            const regex = this.#use(command.substitution?.regex);
            const step = replaceMatches(regex, this.#space, this.#rewrites[next - 1] as ReplacementRule);
            const replacement = 'count' in step ? step : yield* step;
            if (replacement.count === 0) break;
            this.#space = replacement.text;
            this.#replaced = true;
            if (command.text || command.substitution?.actions) yield* this.#afterSubstitution(command);
            break;
          }
          case 'b':
            next = command.number as number;
            break;
          case 't':
          case 'T':
            if (this.#replaced === (command.name === 't')) next = command.number as number;
            this.#replaced = false;
            break;
          case 'c':
          case 'd':
          case 'D': {
            const lineEnd = command.name === 'D' ? this.#space.indexOf(delimiter) : -1;
            if (command.name === 'c' && !selector.active) this.#printText(command.text);
            if (lineEnd >= 0) this.#space = this.#space.slice(lineEnd + 1);
            else prints = false;
            next = lineEnd >= 0 ? 0 : Infinity;
            break;
          }
          case 'n':
          case 'N':
            if (!source.ready && !(yield* source.fill())) {
              if (posix && command.name === 'N') prints = false;
              next = Infinity;
              break;
            }
            if (command.name === 'n' && !quiet) sink.printLine(this.#space, this.#terminated);
            if (this.#appends.length > 0) yield* this.#flushAppends();
            this.#space = command.name === 'n' ? this.#take() : this.#join(this.#space, this.#take());
            if (this.#looksAhead && !source.ready) yield* source.fill();
            break;
          case 'q':
          case 'Q':
            this.status = command.number ?? 0;
            source.giveBack();
            if (command.name === 'Q') return;
            next = Infinity;
            break;
          case 'y':
            yield* this.#transliterate(command);
            break;
          case 'l':
          case 'e':
          case 'r':
          case 'R':
            yield* this.#applyWaiting(command);
            break;
          default:
            this.#apply(command);
        }
      }
      if (prints) sink.printLine(this.#space, this.#terminated);
      if (this.#appends.length > 0 || this.status !== undefined) yield* this.#flushAppends();
      if (proc.due()) yield;
    }
  }

  #start(source: InputLines, sink: OutputLines): void {
    this.#source = source;
    this.#sink = sink;
    this.lineNumber = 0;
    this.#hold = '';
    this.#lineFiles.clear();
    for (const selector of this.#selectors) selector.reset();
  }

  /** Runs `l`, `e`, `r` or `R`, which may wait but do not jump. */
  *#applyWaiting({ name, text, number }: SedCommand): Task {
    const { lineLength, delimiter } = this.#settings;
    if (name === 'l') yield* spellOut(this.#sink, this.#space, number ?? lineLength, delimiter);
    else if (name === 'e') yield* this.#execute(text);
    else if (name === 'R') yield* this.#appendLineOf(text);
    else if (number === 0) yield* this.#copyFile(text);
    else this.#append({ path: text });
  }

  /** Runs a command that neither waits nor jumps. */
  #apply({ name, text }: SedCommand): void {
    const { delimiter } = this.#settings;
    const space = this.#space;
    const sink = name === 'w' || name === 'W' ? (this.#sinks.get(text) as OutputLines) : this.#sink;
    switch (name) {
      case 'p':
      case 'w':
        sink.printLine(space, this.#terminated);
        break;
      case 'P':
      case 'W': {
        const end = space.indexOf(delimiter);
        sink.printLine(end < 0 ? space : space.slice(0, end), end >= 0 || this.#terminated);
        break;
      }
      case 'a':
        this.#append(text);
        break;
      case 'i':
        this.#printText(text);
        break;
      case 'g':
      case 'G':
        this.#space = name === 'g' ? this.#hold : this.#join(space, this.#hold);
        this.#terminated = this.#holdTerminated;
        break;
      case 'h':
      case 'H':
        this.#hold = name === 'h' ? space : this.#join(this.#hold, space);
        this.#holdTerminated = this.#terminated;
        break;
      case 'x':
        [this.#space, this.#hold] = [this.#hold, space];
        [this.#terminated, this.#holdTerminated] = [this.#holdTerminated, this.#terminated];
        break;
      case 'z':
        this.#space = '';
        break;
      case '=':
        sink.printLine(String(this.lineNumber));
        break;
      case 'F':
        sink.printLine(this.#source.fileName);
    }
  }

  #take(): string {
    const line = this.#source.take();
    this.#terminated = this.#source.terminated;
    this.lineNumber++;
    // `t` looks back only as far as the last line read, even one read by `n` or `N`.
    this.#replaced = false;
    return line;
  }

  #join(first: string, second: string): string {
    checkStringLength(this.#proc.limits, first.length + second.length);
    return this.#joiner.join(first, this.#settings.delimiter + second);
  }

  /** An empty pattern stands for the regex that was used last. */
  #use(regex: Regex | undefined): Regex {
    if (regex) this.#lastRegex = regex;
    if (!this.#lastRegex) throw new CommandError('-e expression #1, char 0: no previous regular expression', 1);
    return this.#lastRegex;
  }

  #printText(text: string): void {
    if (text !== '') this.#sink.printLine(text.slice(0, -1));
  }

  *#transliterate({ mapping }: SedCommand): Task {
    let result = '';
    for (const piece of piecesOf(this.#space)) {
      if (result !== '') yield;
      let mapped = '';
      for (const char of piece) mapped += mapping?.get(char) ?? char;
      result += flatten(mapped);
    }
    this.#space = result;
  }

  *#afterSubstitution({ substitution, text: path }: SedCommand): Task {
    for (const action of substitution?.actions ?? '') {
      if (action === 'e') yield* this.#execute('');
      else this.#sink.printLine(this.#space, this.#terminated);
    }
    this.#sinks.get(path)?.printLine(this.#space, this.#terminated);
  }

  /** Prints a command's output; without a command, runs the pattern space and puts the output in its place. */
  *#execute(script: string): Task {
    const proc = this.#proc;
    const { reader, writer } = createPipe();
    const output = new Input(proc, proc.adopt(reader), '-');
    const child = proc.spawn(['/bin/sh', '-c', joinRawBytes(script || this.#space)], { stdout: writer });
    if (script) yield* this.#sink.copy(output);
    else {
      const text = yield* output.readAllText();
      this.#space = text.endsWith(this.#settings.delimiter) ? text.slice(0, -1) : text;
    }
    output.close();
    yield* proc.wait(child);
  }

  #append(item: string | { path: string }): void {
    this.#proc.reserve(APPEND_SIZE);
    this.#appends.push(item);
  }

  *#appendLineOf(path: string): Task {
    if (!this.#lineFiles.has(path)) {
      const input = yield* this.#openQuietly(path);
      this.#lineFiles.set(path, input && new InputLines(this.#proc, this.#settings, [], input));
    }
    const lines = this.#lineFiles.get(path);
    if (lines && (yield* lines.fill())) this.#append(lines.take() + (lines.terminated ? this.#settings.delimiter : ''));
  }

  *#flushAppends(): Task {
    const appends = this.#appends;
    this.#appends = [];
    this.#proc.reserve(-APPEND_SIZE * appends.length);
    this.#sink.print('');
    for (const item of appends) {
      if (typeof item === 'string') this.#sink.print(item);
      else yield* this.#copyFile(item.path);
      if (this.#proc.due()) yield;
    }
  }

  *#copyFile(path: string): Task {
    const input = yield* this.#openQuietly(path);
    if (input) yield* this.#sink.copy(input);
    input?.close();
  }

  /** For `r` and `R`, a file that cannot be opened is empty. */
  *#openQuietly(path: string): Task<Input | undefined> {
    this.#proc.flush();
    try {
      return yield* this.#proc.open(path === '/dev/stdin' ? '-' : path);
    } catch (error) {
      asSystemError(error);
      return undefined;
    }
  }
}
