import { checkStringLength, defineCommand } from '../../kernel/index.ts';
import { NO_BYTES } from '../../text/bytes.ts';
import { applyFormat, formatSize, isClosing, parseFormat } from './hexdump-format.ts';
import { offsetFor, printRows, starRepeats } from './rows.ts';

const plain = (unit: string): string[] => ['"%07_Ax\n"', `"%07_ax " ${unit} "\n"`];

const DISPLAYS = new Map([
  ['oneByteOctal', plain('16/1 "%03o "')],
  ['oneByteChar', plain('16/1 "%3_c "')],
  ['twoBytesDecimal', plain('8/2 "  %05u "')],
  ['twoBytesOctal', plain('8/2 " %06o "')],
  ['twoBytesHex', plain('8/2 "   %04x "')],
  ['canonical', ['"%08_Ax\n"', '"%08_ax  " 8/1 "%02x " "  " 8/1 "%02x "', '"  |" 16/1 "%_p" "|\n"']],
]);

const defineDump = (name: string, summary: string, implied: string[]) =>
  defineCommand({
    name,
    summary,
    options: {
      oneByteOctal: { short: 'b', help: 'print bytes in octal' },
      oneByteChar: { short: 'c', help: 'print bytes as characters' },
      canonical: { short: 'C', help: 'print bytes in hexadecimal, with their text' },
      twoBytesDecimal: { short: 'd', help: 'print words in decimal' },
      twoBytesOctal: { short: 'o', help: 'print words in octal' },
      twoBytesHex: { short: 'x', help: 'print words in hexadecimal' },
      format: { short: 'e', value: 'FORMAT', help: 'print by FORMAT, such as \'16/1 "%02x " "\\n"\'' },
      length: { short: 'n', value: 'NUM', parse: offsetFor('-n'), default: Infinity, help: 'read at most NUM bytes' },
      skip: { short: 's', value: 'NUM', parse: offsetFor('-s'), default: 0, help: 'skip NUM bytes' },
      noSqueezing: { short: 'v', help: 'print repeated rows instead of *' },
    },
    missing: ['-f', '-L'],
    rewrite: (args) => [...implied, ...args],
    *run(proc, { length, skip, noSqueezing }, operands, given) {
      const texts = given.flatMap(({ key, value }) => (key === 'format' ? value : (DISPLAYS.get(key) ?? [])));
      const all = (texts.length > 0 ? texts : plain('8/2 "%04x "')).map(parseFormat);
      for (const { count = 1 } of all.flat()) checkStringLength(proc.limits, count * 64);
      const formats = all.map((units) => units.filter((unit) => !isClosing(unit)));
      const width = Math.max(...formats.map(formatSize));
      if (width === 0 || length === 0) return;
      const formatRow = (row: Uint8Array, offset: number): string =>
        formats.map((units) => applyFormat(units, row, offset, width)).join('');
      const end = yield* printRows(
        proc,
        operands,
        { skip, limit: length, width },
        noSqueezing ? formatRow : starRepeats(formatRow),
      );
      if (end > 0) proc.stdout.print(applyFormat(all.flat().filter(isClosing).slice(-1), NO_BYTES, end, 0));
    },
  });

export const hexdump = defineDump('hexdump', 'Print bytes in hexadecimal, or in a format of your own.', []);
export const hd = defineDump('hd', 'The same as hexdump -C.', ['-C']);
