import {
  checkStringLength,
  defineCommand,
  type Process,
  type Task,
  UsageError,
  wholeNumber,
} from '../../kernel/index.ts';
import { fromByteString, toByteString } from '../../text/byte-strings.ts';
import { withoutNewline } from '../../text/lines.ts';
import { formatInteger } from '../../text/printf.ts';
import { quoteArgument } from '../../text/quote.ts';
import { mapLines } from './map-lines.ts';

const FORMAT_FLAGS = { ln: '-', rn: '', rz: '0' };

export const nl = defineCommand({
  name: 'nl',
  summary: 'Print files with their lines numbered.',
  options: {
    bodyNumbering: { short: 'b', value: 'STYLE', default: 't', help: 'which lines of the body to number' },
    headerNumbering: { short: 'h', value: 'STYLE', default: 'n', help: 'which lines of a header to number' },
    footerNumbering: { short: 'f', value: 'STYLE', default: 'n', help: 'which lines of a footer to number' },
    sectionDelimiter: {
      short: 'd',
      value: 'TEXT',
      default: '\\:',
      help: 'a line of TEXT three times, twice or once starts a header, body or footer',
    },
    lineIncrement: {
      short: 'i',
      value: 'NUM',
      parse: wholeNumber('invalid line number increment', -Infinity),
      default: 1,
      help: 'count in steps of NUM',
    },
    joinBlankLines: {
      short: 'l',
      value: 'NUM',
      parse: wholeNumber('invalid line number of blank lines', 1),
      default: 1,
      help: 'count NUM empty lines as one',
    },
    numberFormat: {
      short: 'n',
      value: 'FORMAT',
      choices: ['ln', 'rn', 'rz'],
      default: 'rn',
      help: 'align left, right, or right with zeros',
    },
    noRenumber: { short: 'p', help: 'count on across sections' },
    numberSeparator: { short: 's', value: 'STRING', default: '\t', help: 'put STRING after the number' },
    startingLineNumber: {
      short: 'v',
      value: 'NUM',
      parse: wholeNumber('invalid starting line number', -Infinity),
      default: 1,
      help: 'start at NUM',
    },
    numberWidth: {
      short: 'w',
      value: 'NUM',
      parse: wholeNumber('invalid line number field width', 1),
      default: 6,
      help: 'give the number NUM columns',
    },
  },
  notes: 'A STYLE is a (all), t (those with text), n (none) or pREGEX (those that match).',
  *run(proc, flags, operands) {
    const { numberWidth: width } = flags;
    const numberSeparator = toByteString(flags.numberSeparator);
    const sectionDelimiter = toByteString(flags.sectionDelimiter);
    checkStringLength(proc.limits, width);
    const delimiter = sectionDelimiter.length === 1 ? `${sectionDelimiter}:` : sectionDelimiter;
    const sections = new Map<string, (line: string) => boolean>();
    let numbers = yield* loadStyle(proc, flags.bodyNumbering, 'body', flags.joinBlankLines);
    sections.set(delimiter.repeat(2), numbers);
    sections.set(delimiter.repeat(3), yield* loadStyle(proc, flags.headerNumbering, 'header', flags.joinBlankLines));
    sections.set(delimiter, yield* loadStyle(proc, flags.footerNumbering, 'footer', flags.joinBlankLines));
    const conversion = { flags: FORMAT_FLAGS[flags.numberFormat], width, precision: undefined, letter: 'd' };
    const indent = ' '.repeat(width + numberSeparator.length);
    let count = 0;
    yield* mapLines(proc, operands, (whole) => {
      const line = withoutNewline(whole);
      const section = delimiter && line.startsWith(delimiter) && sections.get(line);
      if (section) {
        numbers = section;
        if (!flags.noRenumber) count = 0;
        return '\n';
      }
      if (!numbers(line)) return `${indent}${line}\n`;
      return `${formatInteger(conversion, flags.startingLineNumber + count++ * flags.lineIncrement)}${numberSeparator}${line}\n`;
    });
  },
});

function* loadStyle(
  proc: Process,
  style: string,
  section: string,
  blanksAsOne: number,
): Task<(line: string) => boolean> {
  if (!/^[atnp]/.test(style)) throw new UsageError(`invalid ${section} numbering style: ${quoteArgument(style)}`);
  if (style[0] === 'p') {
    const { loadPattern } = yield* proc.await(import('../../kernel/command/pattern.ts'));
    const regex = yield* loadPattern(proc, style.slice(1), { dialect: 'basic', testOnly: true });
    return (line) => regex.test(regex.matchesOnlyAscii ? line : fromByteString(line));
  }
  if (style[0] !== 'a') return (line) => style[0] === 't' && line !== '';
  let blanks = 0;
  return (line) => {
    blanks = line === '' ? (blanks + 1) % blanksAsOne : 0;
    return blanks === 0;
  };
}
