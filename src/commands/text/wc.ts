import { countsBytes } from '../../kernel/command/locale.ts';
import {
  defineCommand,
  FILES0_FROM,
  forEachInput,
  type Input,
  listedOperands,
  type Process,
  RegularFile,
  type Task,
} from '../../kernel/index.ts';
import { concatBytes, countByte, NEWLINE, NO_BYTES, partialCharacterLength } from '../../text/bytes.ts';
import { codePointAt, decode, sequenceLength, splitIntoBytes } from '../../text/codec.ts';
import { quoteIfNeeded } from '../../text/quote.ts';
import { characterWidth } from '../../text/width.ts';

const COLUMNS = ['lines', 'words', 'chars', 'bytes', 'maxLineLength'] as const;
type Column = (typeof COLUMNS)[number];
type Counts = Record<Column, number>;

const WIDE_SPACES = new Set([0xa0, 0x1680, 0x202f, 0x205f, 0x2060, 0x3000]);

const noCounts = (): Counts => ({ lines: 0, words: 0, chars: 0, bytes: 0, maxLineLength: 0 });

export const wc = defineCommand({
  name: 'wc',
  summary: 'Count the lines, words and bytes in each file.',
  options: {
    bytes: { short: 'c', help: 'count bytes' },
    chars: { short: 'm', help: 'count characters' },
    lines: { short: 'l', help: 'count newlines' },
    maxLineLength: { short: 'L', help: 'give the width of the widest line' },
    words: { short: 'w', help: 'count words' },
    list: FILES0_FROM,
  },
  *run(proc, flags, operands) {
    const chosen = COLUMNS.filter((column) => flags[column]);
    const columns: Column[] = chosen.length > 0 ? chosen : ['lines', 'words', 'bytes'];
    const names = yield* listedOperands(proc, flags.list, operands);
    if (flags.list !== undefined && names.length === 0) return;
    const listIsStream = flags.list !== undefined && inodeOf(proc, flags.list)?.type !== 'file';
    const width = listIsStream || (columns.length === 1 && names.length <= 1) ? 1 : columnWidth(proc, names);
    const show = (counts: Counts, name: string): void => {
      const cells = columns.map((column) => String(counts[column]).padStart(width));
      if (names.length > 0) cells.push(name.includes('\n') ? quoteIfNeeded(name) : name);
      proc.stdout.print(`${cells.join(' ')}\n`);
    };
    const total = noCounts();
    yield* forEachInput(proc, names, function* (input) {
      const counts = noCounts();
      if (input.file.inode.type === 'directory') proc.fail(`${quoteIfNeeded(input.name)}: Is a directory`);
      else yield* count(input, columns, counts, countsBytes(proc));
      show(counts, input.name);
      for (const column of columns) {
        total[column] =
          column === 'maxLineLength' ? Math.max(total[column], counts[column]) : total[column] + counts[column];
      }
    });
    if (names.length > 1) show(total, 'total');
  },
});

const inodeOf = (proc: Process, name: string) => (name === '-' ? proc.fds.find(0)?.inode : proc.fs.find(name));

/** Wide enough for the files' total size, and at least 7 where a size is not known beforehand. */
function columnWidth(proc: Process, names: string[]): number {
  let size = 0;
  let least = 1;
  for (const name of names.length > 0 ? names : ['-']) {
    const inode = inodeOf(proc, name);
    if (inode?.type === 'file') size += inode.size;
    else if (inode) least = 7;
  }
  return Math.max(least, String(size).length);
}

function* count(input: Input, columns: Column[], counts: Counts, bytewise: boolean): Task {
  const { file } = input;
  if (columns.some((column) => column !== 'lines' && column !== 'bytes')) {
    const state = { inWord: false, column: 0 };
    let partial = NO_BYTES;
    for (let block = yield* input.read(); block; block = yield* input.read()) {
      const bytes = partial.length > 0 ? concatBytes([partial, block]) : block;
      const whole = bytes.subarray(0, bytes.length - partialCharacterLength(bytes));
      partial = bytes.subarray(whole.length);
      counts.bytes += block.length;
      counts.lines += countByte(block, NEWLINE);
      countWords(whole, counts, state, bytewise);
      if (columns.includes('maxLineLength'))
        measureLines(bytewise ? splitIntoBytes(decode(whole)) : decode(whole), counts, state);
    }
    if (bytewise) counts.chars = counts.bytes;
  } else if (file instanceof RegularFile && !columns.includes('lines')) {
    counts.bytes = Math.max(0, file.node.size - file.position);
    file.position += counts.bytes;
  } else {
    for (let block = yield* input.read(); block; block = yield* input.read()) {
      counts.bytes += block.length;
      if (columns[0] === 'lines') counts.lines += countByte(block, NEWLINE);
    }
  }
}

const IN_WORD = 0;
const SPACE = 1;
/** What cannot be printed neither starts a word nor ends one. */
const UNPRINTABLE = 2;
const ASCII_KINDS = Uint8Array.from({ length: 128 }, (_, code) => {
  if (code === 32 || (code >= 9 && code <= 13)) return SPACE;
  return code > 32 && code < 127 ? IN_WORD : UNPRINTABLE;
});

function countWords(bytes: Uint8Array, counts: Counts, state: { inWord: boolean }, bytewise: boolean): void {
  let previous = state.inWord ? IN_WORD : SPACE;
  let words = 0;
  let chars = bytes.length;
  for (let at = 0; at < bytes.length; at++) {
    let kind = UNPRINTABLE;
    if (bytes[at] < 0x80) kind = ASCII_KINDS[bytes[at]];
    else {
      const length = bytewise ? 0 : sequenceLength(bytes, at);
      chars -= length === 0 ? 1 : length - 1;
      if (length === 0) continue;
      kind = kindOf(codePointAt(bytes, at, length));
      at += length - 1;
    }
    if (kind === UNPRINTABLE) continue;
    // This adds 1 where a word follows a space. A branch here would be guessed wrong at every word.
    words += previous & ~kind;
    previous = kind;
  }
  counts.words += words;
  counts.chars += chars;
  state.inWord = previous === IN_WORD;
}

function kindOf(point: number): number {
  if (characterWidth(point) < 0) return UNPRINTABLE;
  return WIDE_SPACES.has(point) || (point >= 0x2000 && point <= 0x200a) ? SPACE : IN_WORD;
}

function measureLines(text: string, counts: Counts, state: { column: number }): void {
  let { column } = state;
  for (let at = 0; at < text.length; at++) {
    const point = text.codePointAt(at) ?? 0;
    if (point === 9) column += 8 - (column % 8);
    else if (point === NEWLINE || point === 12 || point === 13) column = 0;
    else column += Math.max(0, characterWidth(point));
    if (column > counts.maxLineLength) counts.maxLineLength = column;
    if (point > 0xffff) at++;
  }
  state.column = column;
}
