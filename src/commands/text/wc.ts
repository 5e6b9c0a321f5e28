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
import { countByte, NEWLINE } from '../../text/bytes.ts';
import { isRawByte, splitIntoBytes } from '../../text/codec.ts';
import { quoteIfNeeded } from '../../text/quote.ts';
import { characterWidth } from '../../text/width.ts';

const COLUMNS = ['lines', 'words', 'chars', 'bytes', 'maxLineLength'] as const;
type Column = (typeof COLUMNS)[number];
type Counts = Record<Column, number>;

const WIDE_SPACE = /[\xa0\u1680\u2000-\u200a\u202f\u205f\u2060\u3000]/;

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
    for (let text = yield* input.readText(); text !== null; text = yield* input.readText())
      countText(bytewise ? splitIntoBytes(text) : text, counts, state);
    if (bytewise) counts.chars = counts.bytes;
    counts.maxLineLength = Math.max(counts.maxLineLength, state.column);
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

/** What cannot be printed neither starts a word nor ends one. */
function countText(text: string, counts: Counts, state: { inWord: boolean; column: number }): void {
  let { inWord, column } = state;
  counts.bytes += text.length;
  counts.chars += text.length;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    if (unit > 32 && unit < 127) {
      if (!inWord) counts.words++;
      inWord = true;
      column++;
    } else if (unit === 32 || (unit >= 9 && unit <= 13)) {
      inWord = false;
      if (unit === 32) column++;
      else if (unit === 9) column += 8 - (column % 8);
      else if (unit !== 11) {
        if (unit === NEWLINE) counts.lines++;
        counts.maxLineLength = Math.max(counts.maxLineLength, column);
        column = 0;
      }
    } else if (isRawByte(unit)) counts.chars--;
    else if (unit > 127) {
      const point = text.codePointAt(at) ?? unit;
      counts.bytes += point < 0x800 ? 1 : 2;
      const width = characterWidth(point);
      if (width >= 0) {
        const isSpace = WIDE_SPACE.test(text[at]);
        if (!isSpace && !inWord) counts.words++;
        inWord = !isSpace;
        column += width;
      }
      if (point > 0xffff) {
        counts.chars--;
        at++;
      }
    }
  }
  Object.assign(state, { inWord, column });
}
