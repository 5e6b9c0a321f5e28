import {
  CommandError,
  checkStringLength,
  defineCommand,
  type Process,
  type Task,
  wholeNumber,
} from '../../kernel/index.ts';
import { countByte, NEWLINE } from '../../text/bytes.ts';
import { decode, encode } from '../../text/codec.ts';
import { splitAfterNewlines, withoutNewline } from '../../text/lines.ts';
import { formatInteger } from '../../text/printf.ts';
import { quoteArgument } from '../../text/quote.ts';
import type { Regex } from '../../text/regex/index.ts';
import { openSource } from './line-reader.ts';

interface Cut {
  readonly text: string;
  /** Without one, `offset` is a line number. */
  readonly regex?: Regex;
  readonly offset: number;
  repeats: number;
}

export const csplit = defineCommand({
  name: 'csplit',
  summary: 'Cut a file at given lines into pieces named xx00, xx01 and so on, and print their sizes.',
  usage: '[OPTION]... FILE PATTERN...',
  operands: [2],
  options: {
    suffixFormat: { short: 'b', value: 'FORMAT', help: 'number the pieces as printf would, instead of by %02d' },
    prefix: { short: 'f', value: 'TEXT', default: 'xx', help: 'start each name with TEXT' },
    keepFiles: { short: 'k', help: 'keep the pieces after an error' },
    suppressMatched: { help: 'drop the line at each cut' },
    digits: {
      short: 'n',
      value: 'NUM',
      parse: wholeNumber('invalid number'),
      default: 2,
      help: 'number the pieces with NUM digits',
    },
    quiet: { short: 'sq', long: ['quiet', 'silent'], help: 'print no sizes' },
    elideEmptyFiles: { short: 'z', help: 'make no empty pieces' },
  },
  notes: `A PATTERN is a line number, /REGEX/[OFFSET], or %REGEX%[OFFSET] to drop what comes before.
{N} repeats the pattern before it N times, and {*} as often as it can.`,
  deviations: ['It reads its whole input first.'],
  *run(proc, flags, [source, ...patterns]) {
    const suffixOf = parseSuffix(flags.suffixFormat ?? `%0${flags.digits}d`);
    const input = yield* openSource(proc, source);
    const cuts = yield* parseCuts(proc, patterns);
    const bytes = yield* input.readAll();
    checkStringLength(proc.limits, bytes.length);
    proc.reserve(bytes.length + 48 * countByte(bytes, NEWLINE));
    const lines = splitAfterNewlines(decode(bytes));
    const made: string[] = [];
    let [start, searched] = [0, 0];

    const save = (end: number): void => {
      const piece = encode(lines.slice(start, end).join(''));
      if (piece.length === 0 && flags.elideEmptyFiles) return;
      made.push(flags.prefix + suffixOf(made.length));
      proc.fs.writeFile(made[made.length - 1], piece);
      if (!flags.quiet) proc.stdout.print(`${piece.length}\n`);
    };

    for (const { text, regex, offset, repeats } of cuts) {
      const keeps = !text.startsWith('%');
      for (let turn = 0; turn <= repeats; turn++) {
        if (proc.due(32)) yield;
        let at = regex ? Math.max(start, searched) : 0;
        for (; regex && at < lines.length && !regex.test(withoutNewline(lines[at])); at++) if (proc.due()) yield;
        const end = regex ? at + offset : Math.max(start, offset * (turn + 1) - 1);
        const isMissing = regex !== undefined && at >= lines.length;
        const lastEnd = regex ? lines.length : lines.length - 1;
        if (isMissing || end < start || end > lastEnd) {
          const isDone = isMissing && repeats === Infinity;
          const fault = isMissing ? 'match not found' : 'line number out of range';
          if (!isDone) proc.fail(`${quoteArgument(text)}: ${fault}${turn > 0 ? ` on repetition ${turn}` : ''}`);
          if (keeps) save(isMissing || end >= start ? lines.length : start);

          for (const name of isDone || flags.keepFiles ? [] : new Set(made)) proc.fs.unlink(name);
          return;
        }
        if (keeps) save(end);
        start = flags.suppressMatched ? end + 1 : end;
        if (regex) searched = Math.max(at, end) + 1;
      }
    }
    save(lines.length);
  },
});

function parseSuffix(format: string): (index: number) => string {
  const match = /^((?:[^%]|%%)*)%([-0'#]*)(\d{0,3})(?:\.(\d{1,3}))?([diouxX])((?:[^%]|%%)*)$/.exec(format);
  if (!match) throw new CommandError(`the suffix needs just one conversion such as %02d: ${quoteArgument(format)}`);
  const [, before, flags, width, precision, letter, after] = match;
  const conversion = { flags, letter, width: Number(width), precision: precision ? Number(precision) : undefined };
  return (index) => (before + formatInteger(conversion, index) + after).replaceAll('%%', '%');
}

function* parseCuts(proc: Process, patterns: string[]): Task<Cut[]> {
  const cuts: Cut[] = [];
  for (const text of patterns) {
    const [, count] = /^\{(\d+|\*)\}$/.exec(text) ?? [];
    const [, , source, offset = '0'] = /^([/%])(.*)\1([-+]?\d+)?$/s.exec(text) ?? [];
    if (count && cuts.length > 0) cuts[cuts.length - 1].repeats = count === '*' ? Infinity : Number(count);
    else if (source !== undefined) {
      const { loadPattern } = yield* proc.await(import('../../kernel/command/pattern.ts'));
      const regex = yield* loadPattern(proc, source, { dialect: 'basic', testOnly: true });
      cuts.push({ text, regex, offset: Number(offset), repeats: 0 });
    } else {
      const previous = cuts.findLast(({ regex }) => !regex)?.offset ?? 0;
      if (!/^\d+$/.test(text)) throw new CommandError(`${quoteArgument(text)}: invalid pattern`);
      if (Number(text) === 0) throw new CommandError(`${text}: line number must be greater than zero`);
      if (Number(text) < previous)
        throw new CommandError(`line number ${quoteArgument(text)} is smaller than preceding line number, ${previous}`);
      cuts.push({ text, offset: Number(text), repeats: 0 });
    }
  }
  return cuts;
}
