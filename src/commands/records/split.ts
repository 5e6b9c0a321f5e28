import {
  CommandError,
  checkStringLength,
  createPipe,
  defineCommand,
  type Input,
  Output,
  type Process,
  type Task,
  UsageError,
  WriteError,
  wholeNumber,
} from '../../kernel/index.ts';
import { SIGPIPE } from '../../kernel/signals.ts';
import { NEWLINE } from '../../text/bytes.ts';
import { encode } from '../../text/codec.ts';
import { quoteArgument, quoteName } from '../../text/quote.ts';
import { parseSize } from '../../text/sizes.ts';
import { openSource } from './line-reader.ts';
import { chunksOf, cutByCount, cutByLineBytes, type PieceSink, parseChunks } from './split-cutters.ts';
import { suffixes } from './split-names.ts';

function parseBytes(text: string): number {
  const size = parseSize(text);
  if (!size) throw new CommandError(`invalid number of bytes: ${quoteArgument(text)}`);
  return size;
}

function parseSeparator(text: string): number {
  const bytes = encode(text === '\\0' ? '\0' : text);
  if (bytes.length !== 1)
    throw new CommandError(text ? `multi-character separator ${quoteArgument(text)}` : 'empty record separator');
  return bytes[0];
}

export const split = defineCommand({
  name: 'split',
  summary: 'Cut a file into pieces named xaa, xab and so on: of 1000 lines by default.',
  usage: '[OPTION]... [FILE [PREFIX]]',
  operands: [0, 2],
  options: {
    suffixLength: {
      short: 'a',
      value: 'NUM',
      parse: wholeNumber('invalid suffix length'),
      help: 'give suffixes NUM characters',
    },
    additionalSuffix: { value: 'TEXT', default: '', help: 'end each name with TEXT' },
    bytes: { short: 'b', value: 'SIZE', parse: parseBytes, help: 'put SIZE bytes in a piece' },
    lineBytes: {
      short: 'C',
      value: 'SIZE',
      parse: parseBytes,
      help: 'put whole lines of at most SIZE bytes in a piece',
    },
    decimal: { short: 'd', long: false, help: 'number the pieces' },
    numericSuffixes: { value: 'FIRST', implied: '', help: 'as -d, from FIRST on' },
    hex: { short: 'x', long: false, help: 'number the pieces in hexadecimal' },
    hexSuffixes: { value: 'FIRST', implied: '', help: 'as -x, from FIRST on' },
    elideEmptyFiles: { short: 'e', help: 'with -n, make no empty pieces' },
    filter: { value: 'COMMAND', help: "pipe each piece to COMMAND, with the piece's name in $FILE" },
    lines: {
      short: 'l',
      value: 'NUM',
      parse: wholeNumber('invalid number of lines', 1),
      help: 'put NUM lines in a piece',
    },
    number: { short: 'n', value: 'CHUNKS', parse: parseChunks, help: 'make so many pieces' },
    separator: { short: 't', value: 'CHAR', parse: parseSeparator, default: NEWLINE, help: 'lines end in CHAR' },
    unbuffered: { short: 'u', help: 'changes nothing' },
    verbose: { help: 'name each piece' },
  },
  notes: 'CHUNKS is N, l/N to keep lines whole, or r/N to deal lines out in turn. K/N instead of N prints piece K.',
  deviations: ['-n reads the whole input first.'],
  numberOption: 'lines',
  *run(proc, flags, [source = '-', prefix = 'x']) {
    const { bytes, lineBytes, lines, number: chunks, separator } = flags;
    if ([bytes, lineBytes, lines, chunks].filter(Boolean).length > 1)
      throw new UsageError('cannot split in more than one way');
    let alphabet = 'abcdefghijklmnopqrstuvwxyz';
    if (flags.hex || flags.hexSuffixes !== undefined) alphabet = '0123456789abcdef';
    else if (flags.decimal || flags.numericSuffixes !== undefined) alphabet = '0123456789';
    const from = flags.hexSuffixes || flags.numericSuffixes;
    if (from && [...from].some((digit) => !alphabet.includes(digit)))
      throw new UsageError(`${quoteArgument(from)}: invalid start value for numerical suffix`);
    const first = Number.parseInt(from || '0', alphabet.length);
    const needed = chunks
      ? (chunks.count - 1 + (first < chunks.count ? first : 0)).toString(alphabet.length).length
      : 0;
    const width = flags.suffixLength || Math.max(2, needed);
    if (width < needed) throw new CommandError(`the suffix length needs to be at least ${needed}`);
    checkStringLength(proc.limits, width * 64);
    const names = suffixes(alphabet, width, first, !flags.suffixLength && !from && !chunks);

    const input = yield* openSource(proc, source);
    const nextName = (): string => prefix + names.next().value + flags.additionalSuffix;
    const pieces = new PieceWriter(proc, input, nextName, flags);
    if (chunks) {
      let index = 0;
      for (const parts of chunksOf(yield* input.readAll(), chunks, separator)) {
        let started = false;
        for (const part of !chunks.only || ++index === chunks.only ? parts : []) {
          if (part.length === 0) continue;
          if (!started && !chunks.only) yield* pieces.start();
          started = true;
          yield* (chunks.only ? proc.stdout : pieces).write(part);
        }
        if (!started && !chunks.only && !flags.elideEmptyFiles) yield* pieces.start();
        if (proc.due()) yield;
      }
    } else if (lineBytes) yield* cutByLineBytes(input, pieces, lineBytes, separator);
    else yield* cutByCount(input, pieces, bytes ?? lines ?? 1000, bytes ? undefined : separator);
    yield* pieces.end();
  },
});

class PieceWriter implements PieceSink {
  readonly #proc: Process;
  readonly #input: Input;
  readonly #nextName: () => string;
  readonly #settings: { filter: string | undefined; verbose: boolean };
  #output: Output | undefined;
  #child: Process | undefined;

  constructor(
    proc: Process,
    input: Input,
    nextName: () => string,
    settings: { filter: string | undefined; verbose: boolean },
  ) {
    this.#proc = proc;
    this.#input = input;
    this.#nextName = nextName;
    this.#settings = settings;
  }

  *start(): Task {
    yield* this.end();
    const proc = this.#proc;
    const { filter, verbose } = this.#settings;
    const name = this.#nextName();
    if (verbose)
      proc.stdout.print(filter === undefined ? `creating file ${quoteName(name)}\n` : `executing with FILE=${name}\n`);
    if (filter === undefined) {
      if (proc.fs.find(name) === this.#input.file.inode)
        throw new CommandError(`${quoteName(name)} would overwrite input; aborting`);
      this.#output = yield* proc.create(name);
      return;
    }
    const { reader, writer } = createPipe();
    this.#output = new Output(proc, proc.adopt(writer));
    this.#child = proc.spawn(['/bin/bash', '-c', filter], { stdin: reader, env: new Map(proc.env).set('FILE', name) });
    proc.setDisposition(SIGPIPE, 'ignore');
  }

  *write(bytes: Uint8Array): Task {
    try {
      if (this.#output) yield* this.#output.write(bytes);
    } catch (error) {
      // A filter need not read all of its piece.
      if (!(error instanceof WriteError && error.reason.code === 'EPIPE')) throw error;
    }
  }

  *end(): Task {
    this.#output?.close();
    if (!this.#child) return;
    this.#proc.setDisposition(SIGPIPE, undefined);
    const status = yield* this.#proc.wait(this.#child);
    if (status === 0 || this.#child.endSignal === SIGPIPE) return;
    throw new CommandError(
      `with FILE=${this.#child.env.get('FILE')}, exit ${status} from command: ${this.#settings.filter}`,
      status,
    );
  }
}
