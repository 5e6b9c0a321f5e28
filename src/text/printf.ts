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

const signOf = (flags: string, negative: boolean): string =>
  negative ? '-' : flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';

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

/** For e, E, f, F, g, G, a and A. */
export function formatFloat(conversion: Conversion, value: number): string {
  const { flags, precision, letter } = conversion;
  const style = letter.toLowerCase();
  const magnitude = Math.abs(value);
  const finite = Number.isFinite(value);
  const keepsPoint = flags.includes('#');
  let prefix = signOf(flags, value < 0 || Object.is(value, -0));
  let digits: string;
  if (!finite) digits = Number.isNaN(value) ? 'nan' : 'inf';
  else if (style === 'f') digits = fixed(magnitude, precision ?? 6);
  else if (style === 'e') digits = exponential(magnitude, precision ?? 6);
  else if (style === 'g') digits = general(magnitude, (precision ?? 6) || 1, keepsPoint);
  else {
    prefix += letter === 'a' ? '0x' : '0X';
    digits = hexadecimal(magnitude, precision);
  }
  if (finite && keepsPoint && !digits.includes('.')) digits = digits.replace(/^\d+/, '$&.');
  return padNumber(conversion, prefix, style === letter ? digits : digits.toUpperCase(), finite);
}

/** The most digits that JavaScript's own conversions give. */
const NATIVE_DIGITS = 100;
/** No double has a digit other than 0 this far after the point. */
const EXACT_DIGITS = 1100;

/** JavaScript rounds a tie up where C rounds it to even. */
const isTie = (value: number, decimals: number): boolean => (value * 2 ** (decimals + 1)) % 2 === 1;

function fixed(value: number, decimals: number): string {
  if (value < 1e21 && decimals <= NATIVE_DIGITS && !isTie(value, decimals)) return value.toFixed(decimals);
  const digits = scaledDigits(value, decimals).padStart(decimals + 1, '0');
  return decimals === 0 ? digits : `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
}

function exponential(value: number, decimals: number): string {
  const longest = value.toExponential(decimals > 15 ? NATIVE_DIGITS : undefined);
  let exponent = Number(longest.slice(longest.indexOf('e') + 1));
  if (decimals <= NATIVE_DIGITS && !isTie(value, decimals - exponent)) {
    return value.toExponential(decimals).replace(/(?<=[+-])\d$/, '0$&');
  }
  const digits = scaledDigits(value, decimals - exponent).padEnd(decimals + 1, '0');
  if (digits.length > decimals + 1) exponent++;
  const fraction = decimals > 0 ? `.${digits.slice(1, decimals + 1)}` : '';
  return `${digits[0]}${fraction}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

function general(value: number, significant: number, keepsZeros: boolean): string {
  const scientific = exponential(value, significant - 1);
  const exponent = Number(scientific.slice(scientific.indexOf('e') + 1));
  const text = exponent < -4 || exponent >= significant ? scientific : fixed(value, significant - 1 - exponent);
  return keepsZeros || !text.includes('.') ? text : text.replace(/\.?(?<!0)0*(?=e|$)|\.0*(?=e|$)/, '');
}

function hexadecimal(value: number, precision: number | undefined): string {
  const { mantissa, exponent } = decompose(value);
  const kept = Math.min(precision ?? 13, 13);
  const digits = divideToEven(mantissa, 16n ** BigInt(13 - kept))
    .toString(16)
    .padStart(kept + 1, '0');
  const fraction =
    precision === undefined ? digits.slice(1).replace(/0+$/, '') : digits.slice(1).padEnd(precision, '0');
  const power = value === 0 ? 0 : exponent + 52;
  return `${digits[0]}${fraction && '.'}${fraction}p${power < 0 ? '' : '+'}${power}`;
}

/** The digits of `value` × 10^`power`, rounded to a whole number. */
function scaledDigits(value: number, power: number): string {
  if (power > EXACT_DIGITS) return scaledDigits(value, EXACT_DIGITS) + '0'.repeat(power - EXACT_DIGITS);
  const { mantissa, exponent } = decompose(value);
  const scale = (twos: number, tens: number): bigint => (10n ** BigInt(Math.max(tens, 0))) << BigInt(Math.max(twos, 0));
  return divideToEven(mantissa * scale(exponent, power), scale(-exponent, -power)).toString();
}

function divideToEven(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  const excess = (dividend % divisor) * 2n - divisor;
  return excess > 0n || (excess === 0n && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** `value` is `mantissa` × 2^`exponent`. */
function decompose(value: number): { mantissa: bigint; exponent: number } {
  const [bits] = new BigUint64Array(Float64Array.of(value).buffer);
  const biased = Number(bits >> 52n);
  const fraction = BigInt.asUintN(52, bits);
  return { mantissa: biased === 0 ? fraction : fraction | (1n << 52n), exponent: Math.max(biased, 1) - 1075 };
}
