import { asSystemError } from '../../../fs/errors.ts';
import { CommandError, type Task } from '../../../kernel/index.ts';
import { joinRawBytes } from '../../../text/codec.ts';
import { loadRegexEngine } from '../../../text/regex/index.ts';
import { unescapeString } from '../syntax/lexer.ts';
import { RecordReader } from './reader.ts';
import { type Runtime, SEPARATORS } from './runtime.ts';
import type { Streams } from './streams.ts';
import { type Place, type Scalar, scalarOf, toNumber } from './values.ts';

/** Carries out `name=value` from the command line. Gives `false` where the text is no assignment. */
export function* assignArgument(runtime: Runtime, argument: string): Task<boolean> {
  const name = /^(?:inplace::)?[A-Za-z_]\w*(?==)/.exec(argument)?.[0];
  if (!name) return false;
  const warn = (char: string): void =>
    runtime.proc.warn(`warning: escape sequence \`\\${char}' treated as plain \`${char}'`);
  const value = runtime.input(unescapeString(argument.slice(name.length + 1), !runtime.bytes, warn));
  if (SEPARATORS.includes(name)) yield* runtime.patterns.prepare(value.text);
  if (name === 'IGNORECASE') yield* runtime.proc.await(loadRegexEngine());
  const place = runtime.global(name);
  scalarOf(place.value, name);
  place.value = value;
  return true;
}

/** The files that ARGV names, or else standard input. */
export class MainInput {
  readonly #runtime: Runtime;
  readonly #total: Place;
  readonly #inFile: Place;
  /** With `-i inplace`, where the output comes from that replaces each file. */
  readonly #edits: Streams | undefined;
  #reader: RecordReader | undefined;
  #argument = 0;
  #sawFile = false;
  /** Why the current file is not open. BEGINFILE may still skip it. */
  #failure: string | undefined;

  constructor(runtime: Runtime, edits: Streams | undefined) {
    this.#edits = edits;
    this.#runtime = runtime;
    this.#total = runtime.global('NR');
    this.#inFile = runtime.global('FNR');
  }

  /** The current file's next record, where no wait is needed. */
  take(): string | undefined {
    return this.#count(this.#reader?.take());
  }

  /** The current file's next record, or nothing at its end. */
  *read(): Task<string | undefined> {
    const { proc } = this.#runtime;
    if (this.#failure === undefined) return this.#count(this.#reader && (yield* this.#reader.read()));
    const name = this.#runtime.globalText('FILENAME');
    if (!proc.fs.isDirectory(name)) {
      throw new CommandError(`fatal: cannot open file \`${name}' for reading: ${this.#failure}`);
    }
    proc.warn(`warning: command line argument \`${name}' is a directory: skipped`);
    return undefined;
  }

  /** The next record of this file or a later one. */
  *readOn(): Task<string | undefined> {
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
    const runtime = this.#runtime;
    while (this.#argument + 1 < toNumber(runtime.global('ARGC').value as Scalar)) {
      const name = runtime.text(scalarOf(runtime.globalArray('ARGV').get(++this.#argument)?.value, 'ARGV'));
      runtime.global('ARGIND').value = this.#argument;
      if (name !== '' && !(yield* assignArgument(runtime, name))) return yield* this.#start(name);
      if (runtime.proc.due()) yield;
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
    const runtime = this.#runtime;
    this.#sawFile = true;
    this.#inFile.value = 0;
    runtime.global('FILENAME').value = name;
    runtime.proc.flush();
    try {
      const input = yield* runtime.proc.open(name === '/dev/stdin' ? '-' : joinRawBytes(name));
      if (input.file.inode.type === 'directory') input.file.read(0);
      this.#reader = new RecordReader(runtime, input);
      if (input.name !== '-') this.#edits?.startCapture();
    } catch (error) {
      this.#failure = asSystemError(error).message;
    }
    runtime.global('ERRNO').value = this.#failure ?? '';
    return true;
  }

  #replace(path: string, text: string): void {
    const { fs } = this.#runtime.proc;
    const suffix = this.#runtime.globalText('inplace::suffix') || this.#runtime.globalText('INPLACE_SUFFIX');
    if (suffix !== '') fs.writeFile(path + suffix, fs.readFile(path), fs.stat(path).mode);
    fs.writeFile(path, text);
  }

  #count(record: string | undefined): string | undefined {
    if (record === undefined) return undefined;
    this.#total.value = toNumber(this.#total.value as Scalar) + 1;
    this.#inFile.value = toNumber(this.#inFile.value as Scalar) + 1;
    return record;
  }
}
