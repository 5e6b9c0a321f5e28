import { asSystemError } from '../../../fs/errors.ts';
import { CommandError, type Task } from '../../../kernel/index.ts';
import { joinRawBytes } from '../../../text/codec.ts';
import { loadRegexEngine } from '../../../text/regex/index.ts';
import { unescapeString } from '../syntax/lexer.ts';
import { type ProgramState, SEPARATORS } from './program-state.ts';
import { AwkRecordReader } from './reader.ts';
import type { AwkStreams } from './streams.ts';
import { type Assignable, type Scalar, scalarOf, toNumber } from './values.ts';

/** Carries out `name=value` from the command line. Gives `false` where the text is no assignment. */
export function* assignArgument(state: ProgramState, argument: string): Task<boolean> {
  const name = /^(?:inplace::)?[A-Za-z_]\w*(?==)/.exec(argument)?.[0];
  if (!name) return false;
  const warn = (char: string): void =>
    state.proc.warn(`warning: escape sequence \`\\${char}' treated as plain \`${char}'`);
  const value = state.input(unescapeString(argument.slice(name.length + 1), !state.bytes, warn));
  if (SEPARATORS.includes(name)) yield* state.patterns.prepare(value.text);
  if (name === 'IGNORECASE') yield* state.proc.await(loadRegexEngine());
  const place = state.global(name);
  scalarOf(place.value, name);
  place.value = value;
  return true;
}

/** The files that ARGV names, or else standard input. */
export class MainInput {
  readonly #state: ProgramState;
  readonly #recordNumber: Assignable;
  readonly #fileRecordNumber: Assignable;
  /** With `-i inplace`, the streams whose captured output replaces each file. */
  readonly #edits: AwkStreams | undefined;
  #reader: AwkRecordReader | undefined;
  #argument = 0;
  #sawFile = false;
  /** Why the current file is not open. BEGINFILE may still skip it. */
  #failure: string | undefined;

  constructor(state: ProgramState, edits: AwkStreams | undefined) {
    this.#edits = edits;
    this.#state = state;
    this.#recordNumber = state.global('NR');
    this.#fileRecordNumber = state.global('FNR');
  }

  /** The current file's next record, or `undefined` if more input must be read first. */
  take(): string | undefined {
    return this.#count(this.#reader?.take());
  }

  /** The current file's next record, or nothing at its end. */
  *read(): Task<string | undefined> {
    const { proc } = this.#state;
    if (this.#failure === undefined) return this.#count(this.#reader && (yield* this.#reader.read()));
    const name = this.#state.globalText('FILENAME');
    if (!proc.fs.isDirectory(name)) {
      throw new CommandError(`fatal: cannot open file \`${name}' for reading: ${this.#failure}`);
    }
    proc.warn(`warning: command line argument \`${name}' is a directory: skipped`);
    return undefined;
  }

  /** The next record of this file or a later one. */
  *readAcrossFiles(): Task<string | undefined> {
    while (yield* this.open()) {
      const record = yield* this.read();
      if (record !== undefined) return record;
      this.close();
    }
    return undefined;
  }

  /** Goes on to the next file, unless one is open. Gives `false` where none is left. */
  *open(): Task<boolean> {
    if (this.#reader) return true;
    const state = this.#state;
    while (this.#argument + 1 < toNumber(state.global('ARGC').value as Scalar)) {
      const name = state.text(scalarOf(state.globalArray('ARGV').get(++this.#argument)?.value, 'ARGV'));
      state.global('ARGIND').value = this.#argument;
      if (name !== '' && !(yield* assignArgument(state, name))) return yield* this.#start(name);
      if (state.proc.due()) yield;
    }
    return !this.#sawFile && (yield* this.#start('-'));
  }

  close(): void {
    const input = this.#reader?.input;
    const edited = this.#edits?.endCapture();
    if (input && edited !== undefined) this.#replace(input.name, edited);
    input?.close();
    this.#reader = undefined;
    this.#failure = undefined;
  }

  *#start(name: string): Task<true> {
    const state = this.#state;
    this.#sawFile = true;
    this.#fileRecordNumber.value = 0;
    state.global('FILENAME').value = name;
    state.proc.flush();
    try {
      const input = yield* state.proc.open(name === '/dev/stdin' ? '-' : joinRawBytes(name));
      if (input.file.inode.type === 'directory') input.file.read(0);
      this.#reader = new AwkRecordReader(state, input);
      if (input.name !== '-') this.#edits?.startCapture();
    } catch (error) {
      this.#failure = asSystemError(error).message;
    }
    state.global('ERRNO').value = this.#failure ?? '';
    return true;
  }

  #replace(path: string, text: string): void {
    const { fs } = this.#state.proc;
    const suffix = this.#state.globalText('inplace::suffix') || this.#state.globalText('INPLACE_SUFFIX');
    if (suffix !== '') fs.writeFile(path + suffix, fs.readFile(path), fs.stat(path).mode);
    fs.writeFile(path, text);
  }

  #count(record: string | undefined): string | undefined {
    if (record === undefined) return undefined;
    this.#recordNumber.value = toNumber(this.#recordNumber.value as Scalar) + 1;
    this.#fileRecordNumber.value = toNumber(this.#fileRecordNumber.value as Scalar) + 1;
    return record;
  }
}
