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
import { type Position, Selector } from './addresses.ts';
import { spellOut } from './listing.ts';
import { type Command, PANIC } from './script.ts';
import { type Reading, Sink, Source } from './streams.ts';
import { rewriteFor } from './substitute.ts';

export interface Settings extends Reading {
  readonly quiet: boolean;
  /** The longest text that every regex takes on the native engine. */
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
export class Editor implements Position {
  lineNumber = 0;
  /** Set by `q` and `Q`. */
  status: number | undefined;
  readonly #proc: Process;
  readonly #commands: readonly Command[];
  readonly #selectors: readonly Selector[];
  readonly #rewrites: readonly (ReplacementRule | undefined)[];
  readonly #joiner = new Joiner();
  readonly #settings: Settings;
  /** The script has `$`, so it must know whether a line is the last. */
  readonly #looksAhead: boolean;
  readonly #sinks = new Map<string, Sink>();
  readonly #lineFiles = new Map<string, Source | undefined>();
  #source!: Source;
  #sink!: Sink;
  #space = '';
  #terminated = true;
  #hold = '';
  #holdTerminated = true;
  #replaced = false;
  #lastRegex: Regex | undefined;
  #appends: (string | { path: string })[] = [];

  constructor(proc: Process, commands: readonly Command[], settings: Settings) {
    this.#proc = proc;
    this.#commands = commands;
    this.#selectors = commands.map((command) => new Selector(command, this));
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

  /** Creates the files that the script writes to, whether or not it comes to that. */
  *createFiles(): Task {
    for (const { name, text: path } of this.#commands) {
      if (!'wWs'.includes(name) || path === '' || this.#sinks.has(path)) continue;
      const descriptor = ['/dev/stdout', '/dev/stderr'].indexOf(path) + 1;
      try {
        const proc = this.#proc;
        const output = descriptor === 1 ? proc.stdout : descriptor ? new Output(proc, 2) : yield* proc.create(path);
        this.#sinks.set(path, new Sink(output, this.#settings));
      } catch (error) {
        throw new CommandError(`couldn't open file ${path}: ${asSystemError(error).message}`, PANIC);
      }
    }
  }

  /** Edits one stream, from line 1. */
  *run(source: Source, sink: Sink): Task {
    const proc = this.#proc;
    const commands = this.#commands;
    const selectors = this.#selectors;
    const { quiet, delimiter, nativeLimit, bulkLimit, posix, lineLength } = this.#settings;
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
          case 'y':
            yield* this.#transliterate(command);
            break;
          case 'l':
            yield* spellOut(sink, this.#space, command.number ?? lineLength, delimiter);
            break;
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
          case 'e':
            yield* this.#execute(command.text);
            break;
          case 'r':
            if (command.number === 0) yield* this.#copyFile(command.text);
            else this.#append({ path: command.text });
            break;
          case 'R':
            yield* this.#appendLineOf(command.text);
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

  #start(source: Source, sink: Sink): void {
    this.#source = source;
    this.#sink = sink;
    this.lineNumber = 0;
    this.#hold = '';
    this.#lineFiles.clear();
    for (const selector of this.#selectors) selector.reset();
  }

  /** The commands that neither wait nor jump. */
  #apply({ name, text }: Command): void {
    const { delimiter } = this.#settings;
    const space = this.#space;
    const sink = name === 'w' || name === 'W' ? (this.#sinks.get(text) as Sink) : this.#sink;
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

  #use(regex: Regex | undefined): Regex {
    if (regex) this.#lastRegex = regex;
    if (!this.#lastRegex) throw new CommandError('-e expression #1, char 0: no previous regular expression', 1);
    return this.#lastRegex;
  }

  #printText(text: string): void {
    if (text !== '') this.#sink.printLine(text.slice(0, -1));
  }

  *#transliterate({ mapping }: Command): Task {
    let result = '';
    for (const piece of piecesOf(this.#space)) {
      if (result !== '') yield;
      let mapped = '';
      for (const char of piece) mapped += mapping?.get(char) ?? char;
      result += flatten(mapped);
    }
    this.#space = result;
  }

  *#afterSubstitution({ substitution, text: path }: Command): Task {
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
      this.#lineFiles.set(path, input && new Source(this.#proc, this.#settings, [], input));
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
