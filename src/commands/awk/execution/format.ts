// printf, and the conversion of numbers to text.
import { checkStringLength, type Process } from '../../../kernel/index.ts';
import { memoize } from '../../../text/cache.ts';
import { characterCount, sliceCharacters } from '../../../text/characters.ts';
import { byteToText } from '../../../text/codec.ts';
import { type Conversion, formatFloat, formatInteger, pad } from '../../../text/printf.ts';

import { AwkError, isNumeric, type Scalar, toNumber } from './values.ts';

/** The part of the program's state that formatting needs. */
interface FormatContext {
  readonly proc: Process;
  readonly bytes: boolean;
  text(value: Scalar): string;
}

interface Directive extends Conversion {
  /** The argument that `%2$s` names. */
  readonly position: number | undefined;
  readonly takesWidth: boolean;
  readonly takesPrecision: boolean;
}

const DIRECTIVE = /%(?:(\d+)\$)?([-+ #0']*)(\d+|\*)?(?:\.(\d*|\*))?[hlLjzt]*([diouxXeEfFgGaAcs%])/g;

const parseFormat = memoize((format) => {
  const pieces: (string | Directive)[] = [];
  let at = 0;
  for (const match of format.matchAll(DIRECTIVE)) {
    const [whole, position, flags, width, precision, letter] = match;
    const count = (text: string | undefined) => (text === undefined || text === '*' ? undefined : Number(text));
    const takes = { takesWidth: width === '*', takesPrecision: precision === '*' };
    const directive = {
      flags,
      width: count(width),
      precision: count(precision),
      letter,
      position: count(position),
      ...takes,
    };
    pieces.push(format.slice(at, match.index), letter === '%' ? '%' : directive);
    at = match.index + whole.length;
  }
  return [...pieces, format.slice(at)].filter((piece) => piece !== '');
});

const USUAL_CONVERSION: Conversion = { flags: '', width: undefined, precision: 6, letter: 'g' };

function spellNonFinite(number: number): string {
  if (Number.isNaN(number)) return '-nan';
  return number < 0 ? '-inf' : '+inf';
}

/** A whole number shows all its digits; any other goes by `format`, which is CONVFMT or OFMT. */
export function numberToText(context: FormatContext, number: number, format: Scalar): string {
  if (Number.isSafeInteger(number)) return String(number);
  if (!Number.isFinite(number)) return spellNonFinite(number);
  if (Number.isInteger(number)) return BigInt(number).toString();
  if (format === '%.6g') return formatFloat(USUAL_CONVERSION, number);
  const text = typeof format === 'number' ? String(format) : context.text(format);
  return sprintf(context, /%[^a-z]*s/.test(text) ? '%.6g' : text, [number]);
}

export function sprintf(context: FormatContext, format: string, args: readonly Scalar[]): string {
  let used = 0;
  const take = (index = used++): Scalar => {
    if (index >= args.length) throw new AwkError(`not enough arguments to satisfy format string\n\t\`${format}'`);
    return args[index];
  };
  let text = '';
  for (const piece of parseFormat(format)) {
    if (typeof piece === 'string') {
      text += piece;
      continue;
    }
    let conversion: Conversion = piece;
    if (piece.takesWidth) {
      const width = Math.trunc(toNumber(take()));
      conversion = { ...conversion, width: Math.abs(width), flags: width < 0 ? `${piece.flags}-` : piece.flags };
    }
    if (piece.takesPrecision) {
      const precision = Math.trunc(toNumber(take()));
      conversion = { ...conversion, precision: precision < 0 ? undefined : precision };
    }
    const digits = piece.letter === 's' ? 0 : (conversion.precision ?? 0);
    checkStringLength(context.proc.limits, text.length + Math.max(conversion.width ?? 0, digits));
    text += convert(context, conversion, take(piece.position ? piece.position - 1 : undefined));
  }
  return text;
}

function convert(context: FormatContext, conversion: Conversion, value: Scalar): string {
  const { letter, width, precision } = conversion;
  if (letter === 's') {
    const text = precision === undefined ? context.text(value) : sliceCharacters(context.text(value), 0, precision);
    return width === undefined ? text : pad(conversion, text, characterCount(text));
  }
  if (letter === 'c') {
    const code = isNumeric(value) ? Math.trunc(toNumber(value)) : undefined;
    if (code === undefined) return pad(conversion, sliceCharacters(context.text(value), 0, 1) || '\0', 1);
    const isCharacter = !context.bytes && code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return pad(conversion, isCharacter ? String.fromCodePoint(code) : byteToText(code & 255), 1);
  }
  const number = toNumber(value);
  if (!Number.isFinite(number)) {
    return pad(conversion, letter < 'a' ? spellNonFinite(number).toUpperCase() : spellNonFinite(number));
  }
  if (!'diouxX'.includes(letter)) return formatFloat(conversion, number);
  const fits = letter === 'd' || letter === 'i' || (number < 2 ** 64 && number >= -(2 ** 63));
  return fits ? formatInteger(conversion, number) : formatFloat({ ...conversion, letter: 'g' }, number);
}
