import { checkStringLength, settle } from '../../kernel/index.ts';
import { memoize } from '../../text/cache.ts';
import { byteLength, decode, encode, joinRawBytes } from '../../text/codec.ts';
import { strftime } from '../../text/dates/index.ts';
import { resolveEscapes } from '../../text/escapes.ts';
import { type Conversion, formatFloat, formatInteger, pad } from '../../text/printf.ts';
import { assignTo } from '../expand/locate.ts';
import { environmentOf } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';
import { parseReference } from '../syntax/fragments.ts';
import { quoteForListing, quoteWithBackslashes } from '../syntax/quote.ts';
import { BuiltinError, BuiltinUsage, defineBuiltin } from './define.ts';
import { type ParsedNumber, readFloat, readInteger } from './printf-numbers.ts';

interface Directive {
  readonly source: string;
  readonly flags: string;
  readonly width: string | undefined;
  readonly precision: string | undefined;
  readonly clock: string | undefined;
  readonly letter: string;
}

const PIECE = /%%|%([-+ #0']*)(\*|\d+)?(?:\.(\*|\d*))?[hjlLtz]*(?:\(((?:[^()]|\([^()]*\))*)\))?(.?)|[^%]+/gs;

const parseFormat = memoize((format): (string | Directive)[] =>
  Array.from(format.matchAll(PIECE), ([source, flags, width, precision, clock, letter]) => {
    if (source === '%%') return '%';
    return letter === undefined
      ? resolveEscapes(source, 'format').text
      : { source, flags, width, precision, clock, letter };
  }),
);

/** Width and precision count bytes, as in C. */
function fitText(conversion: Conversion, text: string): string {
  const { precision, width } = conversion;
  const cut = precision === undefined ? text : decode(encode(text).subarray(0, precision));
  return width ? pad(conversion, cut, byteLength(cut)) : cut;
}

class Formatter {
  status = 0;
  /** A `\c` or a bad directive has ended the output. */
  stopped = false;
  next = 0;
  readonly #sh: ShellState;
  readonly #args: readonly string[];

  constructor(sh: ShellState, args: readonly string[]) {
    this.#sh = sh;
    this.#args = args;
  }

  convert({ source, flags, width, precision, clock, letter }: Directive): string {
    const widthValue = width === '*' ? this.#integer() : width === undefined ? undefined : Number(width);
    const precisionValue = precision === '*' ? this.#integer() : Number(precision ?? -1);
    const conversion = {
      flags: widthValue !== undefined && widthValue < 0 ? `${flags}-` : flags,
      width: widthValue && Math.abs(widthValue),
      precision: precisionValue < 0 ? undefined : precisionValue,
      letter,
    };
    checkStringLength(
      this.#sh.proc.limits,
      Math.max(conversion.width ?? 0, 'sbqQ'.includes(letter) ? 0 : precisionValue),
    );
    if (clock !== undefined && letter === 'T') return fitText(conversion, this.#time(clock));
    if (letter === '' || clock !== undefined || !'sdiouxXeEfFgGaAcbqQ'.includes(letter)) {
      this.#sh.report(
        letter ? `printf: \`${letter}': invalid format character` : `printf: \`${source}': missing format character`,
      );
      this.status = 1;
      this.stopped = true;
      return '';
    }
    return this.#format(conversion, this.#args[this.next++] ?? '');
  }

  #format(conversion: Conversion, text: string): string {
    const { letter } = conversion;
    switch (letter) {
      case 's':
        return fitText(conversion, text);
      case 'c':
        return fitText({ ...conversion, precision: 1 }, text || '\0');
      case 'q':
        return fitText(
          conversion,
          this.#sh.mode === 'program' ? quoteForListing(text) || "''" : quoteWithBackslashes(text),
        );
      case 'Q':
        return fitText(
          { ...conversion, precision: undefined },
          quoteWithBackslashes(text.slice(0, conversion.precision)),
        );
      case 'b': {
        const resolved = resolveEscapes(text, 'printf-b');
        this.stopped = resolved.stopped;
        return fitText(conversion, resolved.text);
      }
      default:
        if ('eEfFgGaA'.includes(letter)) return formatFloat(conversion, this.#accept(readFloat(text)));
        return formatInteger(conversion, this.#accept(readInteger(text, letter !== 'd' && letter !== 'i')));
    }
  }

  #time(clock: string): string {
    const seconds = this.next < this.#args.length ? this.#integer() : -1;
    const time = seconds === -1 ? Date.now() : seconds === -2 ? this.#sh.proc.startedAt : seconds * 1000;
    return strftime(clock || '%X', time, environmentOf(this.#sh).get('TZ'));
  }

  #integer(): number {
    return Number(this.#accept(readInteger(this.#args[this.next++] ?? '', false)));
  }

  #accept<Value>({ value, fault }: ParsedNumber<Value>): Value {
    if (fault) this.#sh.report(`printf: ${fault}`);
    if (fault && !fault.startsWith('warning')) this.status = 1;
    return value;
  }
}

export const printf = defineBuiltin({
  name: 'printf',
  usage: '[-v var] format [arguments]',
  summary: 'Print arguments by a format, which is used again while any are left.',
  flags: 'v:',
  *run(sh, operands, flags) {
    const variable = flags.get('v');
    if (variable !== undefined && parseReference(variable)?.rest !== '')
      throw new BuiltinError(`\`${variable}': not a valid identifier`, 2);
    if (operands.length === 0) throw new BuiltinUsage();
    const pieces = parseFormat(operands[0]);
    const formatter = new Formatter(sh, operands.slice(1));
    let output = '';
    do {
      for (let i = 0; i < pieces.length && !formatter.stopped; i++) {
        const piece = pieces[i];
        const text = typeof piece === 'string' ? piece : formatter.convert(piece);
        if (variable === undefined) sh.proc.stdout.print(text);
        else output += text;
        checkStringLength(sh.proc.limits, output.length);
      }
      if (sh.proc.due()) yield;
    } while (formatter.next > 0 && formatter.next < operands.length - 1 && !formatter.stopped);
    if (variable !== undefined) yield* settle(assignTo(sh, variable, joinRawBytes(output.split('\0', 1)[0])));
    return formatter.status;
  },
});
