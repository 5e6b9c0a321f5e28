// C's numeric conversions, with the digits that glibc gives.

/** One `%` directive. A negative `*` width must already have become the `-` flag. */
export interface Conversion {
  flags: string;
  width: number | undefined;
  precision: number | undefined;
  letter: string;
}

/** Fills up to the width with spaces. `length` is how wide the text counts as. */
export function pad({ flags, width }: Conversion, text: string, length = text.length): string {
  if (width === undefined || width <= length) return text;
  const spaces = ' '.repeat(width - length);
  return flags.includes('-') ? text + spaces : spaces + text;
}

function signOf(flags: string, negative: boolean): string {
  if (negative) return '-';
  if (flags.includes('+')) return '+';
  return flags.includes(' ') ? ' ' : '';
}

function padNumber(conversion: Conversion, prefix: string, digits: string, allowsZeros: boolean): string {
  const { flags, width } = conversion;
  if (width === undefined) return prefix + digits;
  if (!allowsZeros || !flags.includes('0') || flags.includes('-')) return pad(conversion, prefix + digits);
  return prefix + digits.padStart(width - prefix.length, '0');
}

/** For d, i, o, u, x and X. A number must be finite, and loses its fraction. */
export function formatInteger(conversion: Conversion, value: bigint | number): string {
  const { flags, precision, letter } = conversion;
  const signed = letter === 'd' || letter === 'i';
  let whole = typeof value === 'number' ? Math.trunc(value) : value;
  if (typeof whole === 'number' && !Number.isSafeInteger(whole)) whole = BigInt(whole);
  if (!signed && whole < 0) whole = BigInt.asUintN(64, BigInt(whole));
  const isHex = letter === 'x' || letter === 'X';
  let digits = (whole < 0 ? -whole : whole).toString(isHex ? 16 : letter === 'o' ? 8 : 10);
  const isZero = digits === '0';
  if (precision !== undefined) digits = isZero && precision === 0 ? '' : digits.padStart(precision, '0');
  let prefix = signed ? signOf(flags, whole < 0) : '';
  if (flags.includes('#')) {
    if (isHex && !isZero) prefix = `0${letter}`;
    else if (letter === 'o' && digits[0] !== '0') digits = `0${digits}`;
  }
  return padNumber(conversion, prefix, letter === 'X' ? digits.toUpperCase() : digits, precision === undefined);
}

/** A finite number's magnitude, exactly: `mantissa` × 2^`exponent`. */
interface Binary {
  readonly mantissa: bigint;
  readonly exponent: number;
  /** How many of the mantissa's hexadecimal digits %a puts after the point. */
  readonly hexPlaces: number;
}

/** x86's `long double`, which bash's printf and seq calculate with. 2.675 and 0.1 round otherwise in a double. */
export interface LongDouble extends Binary {
  readonly negative: boolean;
}

/** The long double that is nearest to a fraction of positive numbers. */
export function toLongDouble(negative: boolean, numerator: bigint, denominator: bigint): LongDouble {
  for (let exponent = bitLength(numerator) - bitLength(denominator) - 64; ; exponent++) {
    const mantissa = divideToEven(scale(numerator, -exponent, 0), scale(denominator, exponent, 0));
    if (mantissa < 2n ** 64n) return { negative, mantissa, exponent, hexPlaces: 15 };
  }
}

/** For e, E, f, F, g, G, a and A. */
export function formatFloat(conversion: Conversion, value: number | LongDouble): string {
  const { flags, precision, letter } = conversion;
  const style = letter.toLowerCase();
  const isDouble = typeof value === 'number';
  const magnitude = isDouble ? Math.abs(value) : value;
  const finite = !isDouble || Number.isFinite(value);
  const keepsPoint = flags.includes('#');
  let prefix = signOf(flags, isDouble ? value < 0 || Object.is(value, -0) : value.negative);
  let digits: string;
  if (!finite) digits = Number.isNaN(value) ? 'nan' : 'inf';
  else if (style === 'f') digits = fixed(magnitude, precision ?? 6);
  else if (style === 'e') digits = exponential(magnitude, precision ?? 6);
  else if (style === 'g') digits = general(magnitude, (precision ?? 6) || 1, keepsPoint);
  else {
    prefix += letter === 'a' ? '0x' : '0X';
    digits = hexadecimal(exactly(magnitude), precision);
  }
  if (finite && keepsPoint && !digits.includes('.')) digits = digits.replace(/[ep](?=[+-])|$/, '.$&');
  return padNumber(conversion, prefix, style === letter ? digits : digits.toUpperCase(), finite);
}

/** The most digits that JavaScript's own conversions give. */
const NATIVE_DIGITS = 100;

/** JavaScript rounds a tie up where C rounds it to even. */
const isTie = (value: number, decimals: number): boolean => (value * 2 ** (decimals + 1)) % 2 === 1;

const POWERS_OF_TEN = [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12];

/** The number × 10^`decimals`, rounded, where that is small and so far from a tie that a double's error cannot matter. */
function roundQuickly(value: number, decimals: number): number | undefined {
  const scaled = value * POWERS_OF_TEN[decimals];
  const rounded = Math.round(scaled);
  return scaled < 1e12 && Math.abs(scaled - rounded) < 0.499 ? rounded : undefined;
}

function fixed(value: number | Binary, decimals: number): string {
  const rounded = typeof value === 'number' ? roundQuickly(value, decimals) : undefined;
  if (
    rounded === undefined &&
    typeof value === 'number' &&
    value < 1e21 &&
    decimals <= NATIVE_DIGITS &&
    !isTie(value, decimals)
  ) {
    return value.toFixed(decimals);
  }
  const digits = String(rounded ?? scaledDigits(exactly(value), decimals)).padStart(decimals + 1, '0');
  return decimals === 0 ? digits : `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
}

const exponentIn = (scientific: string): number => Number(scientific.slice(scientific.indexOf('e') + 1));

function exponential(value: number | Binary, decimals: number): string {
  if (typeof value === 'number' && decimals <= 15 && !isTie(value, decimals - exponentIn(value.toExponential()))) {
    return value.toExponential(decimals).replace(/(?<=[+-])\d$/, '0$&');
  }
  const binary = exactly(value);
  // This guess may be one too low, and rounding up may add one more.
  let exponent = binary.mantissa ? Math.floor((bitLength(binary.mantissa) - 1 + binary.exponent) * Math.log10(2)) : 0;
  let digits = scaledDigits(binary, decimals - exponent).padEnd(decimals + 1, '0');
  while (digits.length > decimals + 1 && binary.mantissa) digits = scaledDigits(binary, decimals - ++exponent);
  const fraction = decimals > 0 ? `.${digits.slice(1, decimals + 1)}` : '';
  return `${digits[0]}${fraction}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

function general(value: number | Binary, significant: number, keepsZeros: boolean): string {
  // Everyday numbers, which show no exponent, need no trial in the other form.
  if (typeof value === 'number' && !keepsZeros && value >= 1e-3 && value < POWERS_OF_TEN[significant] - 1) {
    const decimals = significant - 1 - Math.floor(Math.log10(value));
    const rounded = roundQuickly(value, decimals);
    if (rounded !== undefined) return String(rounded / POWERS_OF_TEN[decimals]);
  }
  const scientific = exponential(value, significant - 1);
  const exponent = exponentIn(scientific);
  const text = exponent < -4 || exponent >= significant ? scientific : fixed(value, significant - 1 - exponent);
  return keepsZeros || !text.includes('.') ? text : text.replace(/\.?(?<!0)0*(?=e|$)|\.0*(?=e|$)/, '');
}

function hexadecimal({ mantissa, exponent, hexPlaces }: Binary, precision: number | undefined): string {
  const kept = Math.min(precision ?? hexPlaces, hexPlaces);
  const digits = divideToEven(mantissa, 16n ** BigInt(hexPlaces - kept))
    .toString(16)
    .padStart(kept + 1, '0');
  const places = digits.slice(1, kept + 1);
  const fraction = precision === undefined ? places.replace(/0+$/, '') : places.padEnd(precision, '0');
  const power = mantissa ? exponent + 4 * (hexPlaces + digits.length - kept - 1) : 0;
  return `${digits[0]}${fraction && '.'}${fraction}p${power < 0 ? '' : '+'}${power}`;
}

const bitLength = (value: bigint): number => value.toString(2).length;

/** Multiplies by those of the two powers that are positive. */
const scale = (value: bigint, twos: number, tens: number): bigint =>
  (value * 10n ** BigInt(Math.max(tens, 0))) << BigInt(Math.max(twos, 0));

/** The digits of the number × 10^`power`, rounded to a whole number. */
function scaledDigits({ mantissa, exponent }: Binary, power: number): string {
  // Beyond this many places, all digits are 0.
  const tens = Math.min(power, Math.max(-exponent, 0));
  return divideToEven(scale(mantissa, exponent, tens), scale(1n, -exponent, -tens)) + '0'.repeat(power - tens);
}

function divideToEven(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  const excess = (dividend % divisor) * 2n - divisor;
  return excess > 0n || (excess === 0n && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

function exactly(value: number | Binary): Binary {
  if (typeof value !== 'number') return value;
  const [bits] = new BigUint64Array(Float64Array.of(value).buffer);
  const biased = Number(bits >> 52n);
  const fraction = BigInt.asUintN(52, bits);
  const mantissa = biased === 0 ? fraction : fraction | (1n << 52n);
  return { mantissa, exponent: Math.max(biased, 1) - 1075, hexPlaces: 13 };
}
