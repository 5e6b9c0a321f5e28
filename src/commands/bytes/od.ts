import { CommandError, defineCommand } from '../../kernel/index.ts';
import { formatFloat } from '../../text/printf.ts';
import { quoteArgument } from '../../text/quote.ts';
import { floatAt, integerAt } from '../shared/binary-numbers.ts';
import { asciiName, characterOrEscape, charactersOrDots, offsetFor, printRows, starRepeats } from './rows.ts';

interface OutputType {
  readonly size: number;
  readonly width: number;
  /** Ends each line with its printable characters. */
  readonly showsText: boolean;
  spell(row: Uint8Array, at: number): string;
}

const RADIXES = new Map([
  ['d', 10],
  ['u', 10],
  ['o', 8],
  ['x', 16],
]);
const NAMED_SIZES = new Map([
  ['C', 1],
  ['S', 2],
  ['I', 4],
  ['L', 8],
  ['F', 4],
  ['D', 8],
]);
const SHORTHANDS = { a: 'a', b: 'o1', c: 'c', d: 'u2', f: 'fF', i: 'dI', l: 'dL', o: 'o2', s: 'd2', x: 'x2' };

const shorthand = (letter: keyof typeof SHORTHANDS) =>
  ({ short: letter, long: false, help: `the same as -t ${SHORTHANDS[letter]}` }) as const;

export const od = defineCommand({
  name: 'od',
  summary: 'Print bytes as numbers or characters: by default, as octal words.',
  options: {
    addressRadix: {
      short: 'A',
      value: 'RADIX',
      default: 'o',
      help: 'print offsets in d, o or x, or with n not at all',
    },
    endian: { value: 'ORDER', choices: ['big', 'little'], help: 'the order of the bytes in a word' },
    skipBytes: { short: 'j', value: 'NUM', parse: offsetFor('-j'), default: 0, help: 'skip NUM bytes' },
    readBytes: { short: 'N', value: 'NUM', parse: offsetFor('-N'), default: Infinity, help: 'read at most NUM bytes' },
    format: { short: 't', value: 'TYPE', help: 'add a line of this type to each row' },
    outputDuplicates: { short: 'v', help: 'print repeated rows instead of *' },
    width: { short: 'w', value: 'NUM', implied: '32', parse: offsetFor('-w'), help: 'put NUM bytes in a row' },
    a: shorthand('a'),
    b: shorthand('b'),
    c: shorthand('c'),
    d: shorthand('d'),
    f: shorthand('f'),
    i: shorthand('i'),
    l: shorthand('l'),
    o: shorthand('o'),
    s: shorthand('s'),
    x: shorthand('x'),
  },
  notes: 'A TYPE is a (names), c (characters), or d, u, o, x or f with a size in bytes. A z after it adds the text.',
  missing: ['-S', '--strings', '--traditional', '-t fL'],
  *run(proc, flags, operands, given) {
    const [letter] = flags.addressRadix;
    if (!/^[doxn]/.test(flags.addressRadix))
      throw new CommandError(`invalid output address radix '${letter}'; it must be one character from [doxn]`);
    const specs = given.flatMap(({ key, value }) => {
      if (key === 'format') return value;
      return key in SHORTHANDS ? SHORTHANDS[key as keyof typeof SHORTHANDS] : [];
    });
    const types = (specs.length > 0 ? specs : ['o2']).flatMap((spec) => parseTypes(spec, flags.endian === 'big'));
    const largest = Math.max(...types.map(({ size }) => size));
    let { width = 16 } = flags;
    if (width === 0 || width % largest > 0) {
      proc.warn(`warning: invalid width ${width}; using ${largest} instead`);
      width = largest;
    }
    const address = (offset: number): string =>
      letter === 'n' ? '' : offset.toString(RADIXES.get(letter)).padStart(letter === 'x' ? 6 : 7, '0');
    const columns = Math.max(...types.map((type) => ((type.width + 1) * width) / type.size));
    const formatRow = (row: Uint8Array, offset: number): string =>
      types
        .map(
          (type, i) =>
            (i === 0 ? address(offset) : ' '.repeat(address(0).length)) + formatLine(type, row, width, columns),
        )
        .join('');
    const extent = { skip: flags.skipBytes, limit: flags.readBytes, width };
    const end = yield* printRows(proc, operands, extent, flags.outputDuplicates ? formatRow : starRepeats(formatRow));
    if (end < extent.skip) throw new CommandError('cannot skip past end of combined input');
    const openedAny = !proc.failed || operands.some((name) => name === '-' || proc.fs.find(name));
    if (letter !== 'n' && openedAny) proc.stdout.print(`${address(end)}\n`);
  },
});

/** Spreads the fields over `columns`, so that the lines of all types align. */
function formatLine(type: OutputType, row: Uint8Array, width: number, columns: number): string {
  let line = '';
  for (let at = 0; at < row.length; at += type.size) {
    line += type.spell(row, at).padStart(Math.ceil((columns * (at + type.size)) / width) - line.length);
  }
  return type.showsText ? `${line.padEnd(columns)}  >${charactersOrDots(row)}<\n` : `${line}\n`;
}

function parseTypes(spec: string, bigEndian: boolean): OutputType[] {
  return Array.from(
    spec.matchAll(/(?:([ac])|([doux])(\d+|[CSIL])?|f(\d+|[FD])?)(z?)|./gs),
    ([whole, named, letter, integerSize, floatSize, z]): OutputType => {
      if (z === undefined) throw new CommandError(`invalid character '${whole}' in type string ${quoteArgument(spec)}`);
      const showsText = z !== '';
      if (named)
        return {
          size: 1,
          width: 3,
          showsText,
          spell: (row, at) => (named === 'a' ? asciiName(row[at] & 127) : characterOrEscape(row[at])),
        };
      const sizeText = integerSize ?? floatSize ?? (letter ? 'I' : 'D');
      const size = NAMED_SIZES.get(sizeText) ?? Number(sizeText);
      if (!(letter ? [1, 2, 4, 8] : [4, 8]).includes(size)) {
        throw new CommandError(
          `invalid type string ${quoteArgument(spec)};\nthis system doesn't provide a ${size}-byte ${letter ? 'integral' : 'floating point'} type`,
        );
      }
      if (!letter)
        return {
          size,
          width: size === 4 ? 15 : 24,
          showsText,
          spell: (row, at) => shortestFloat(floatAt(row, at, size, bigEndian), size),
        };
      const radix = RADIXES.get(letter);
      const { length: width } = (letter === 'd' ? -(2n ** BigInt(size * 8 - 1)) : 2n ** BigInt(size * 8) - 1n).toString(
        radix,
      );
      const spell = (row: Uint8Array, at: number): string =>
        integerAt(row, at, size, letter === 'd', bigEndian)
          .toString(radix)
          .padStart(radix === 10 ? 0 : width, '0');
      return { size, width, showsText, spell };
    },
  );
}

function shortestFloat(value: number, size: number): string {
  const [usualDigits, leastNormal] = size === 4 ? [6, 2 ** -126] : [15, 2 ** -1022];
  for (let precision = Math.abs(value) < leastNormal ? 1 : usualDigits; ; precision++) {
    const text = formatFloat({ flags: '', width: undefined, precision, letter: 'g' }, value);
    if (!Number.isFinite(value) || (size === 4 ? Math.fround(Number(text)) : Number(text)) === value) return text;
  }
}
