import { memoize } from '../cache.ts';
import {
  COMPOUNDS,
  type Instant,
  instantAt,
  isRepresentable,
  type LocalTime,
  MONTHS,
  toLocalTime,
  WEEKDAYS,
} from './calendar.ts';
import { DAY_MS, utcDayStart } from './zones.ts';

const CONVERSION = /%([-_0^#+]*)(\d*)[EO]?(:{1,3}z|.)/gs;

interface Conversion {
  /** As written, with its `%`. */
  readonly whole: string;
  readonly flags: string;
  /** The last flag that chooses a padding, or nothing. */
  readonly padding: string;
  readonly width: number | undefined;
  readonly letter: string;
}

/** Splits a format into conversions and the text between them. */
const parseFormat = memoize((format) => {
  const parts: (string | Conversion)[] = [];
  let end = 0;
  for (const { 0: whole, 1: flags, 2: digits, 3: letter, index } of format.matchAll(CONVERSION)) {
    const padding = flags.replace(/[#^]/g, '').slice(-1);
    parts.push(format.slice(end, index), { whole, flags, padding, width: digits ? Number(digits) : undefined, letter });
    end = index + whole.length;
  }
  return [...parts, format.slice(end)];
});

const hour12 = ({ hour }: LocalTime): number => hour % 12 || 12;
const mondayBased = ({ weekday }: LocalTime): number => (weekday + 6) % 7;

/** An ISO week belongs to the year of its Thursday. */
const thursdayOf = (time: LocalTime): LocalTime =>
  toLocalTime(utcDayStart(time.year, time.month, time.day) + (3 - mondayBased(time)) * DAY_MS, 'UTC');

const NUMBERS: Record<string, [width: number, padding: string, value: (time: LocalTime) => number]> = {
  C: [2, '0', ({ year }) => Math.trunc(year / 100)],
  d: [2, '0', ({ day }) => day],
  e: [2, '_', ({ day }) => day],
  g: [2, '0', (time) => Math.abs(thursdayOf(time).year % 100)],
  G: [4, '0', (time) => thursdayOf(time).year],
  H: [2, '0', ({ hour }) => hour],
  I: [2, '0', hour12],
  j: [3, '0', ({ yearDay }) => yearDay + 1],
  k: [2, '_', ({ hour }) => hour],
  l: [2, '_', hour12],
  m: [2, '0', ({ month }) => month],
  M: [2, '0', ({ minute }) => minute],
  q: [1, '0', ({ month }) => Math.ceil(month / 3)],
  S: [2, '0', ({ second }) => second],
  u: [1, '0', (time) => mondayBased(time) + 1],
  U: [2, '0', ({ yearDay, weekday }) => Math.floor((yearDay + 7 - weekday) / 7)],
  V: [2, '0', (time) => Math.floor(thursdayOf(time).yearDay / 7) + 1],
  w: [1, '0', ({ weekday }) => weekday],
  W: [2, '0', (time) => Math.floor((time.yearDay + 7 - mondayBased(time)) / 7)],
  y: [2, '0', ({ year }) => Math.abs(year % 100)],
  Y: [4, '0', ({ year }) => year],
};

const WORDS: Record<string, (time: LocalTime) => string> = {
  a: ({ weekday }) => WEEKDAYS[weekday].slice(0, 3),
  A: ({ weekday }) => WEEKDAYS[weekday],
  b: ({ month }) => MONTHS[month - 1].slice(0, 3),
  B: ({ month }) => MONTHS[month - 1],
  h: ({ month }) => MONTHS[month - 1].slice(0, 3),
  n: () => '\n',
  p: ({ hour }) => (hour < 12 ? 'AM' : 'PM'),
  P: ({ hour }) => (hour < 12 ? 'am' : 'pm'),
  t: () => '\t',
  Z: ({ zone }) => zone.abbreviation,
  '%': () => '%',
};

/**
 * Formats a time with GNU's conversions, flags and widths. `timeZone` is the value of TZ. `nanoseconds` is for a
 * caller who knows the second's fraction more exactly than a number of milliseconds can hold it.
 */
export function strftime(
  format: string,
  epochMs: number,
  timeZone: string | undefined,
  nanoseconds = instantAt(epochMs).nanoseconds,
): string {
  const seconds = Math.floor(epochMs / 1000);
  if (!isRepresentable(epochMs)) return String(seconds);
  const time = toLocalTime(epochMs, timeZone);

  function convert({ whole, flags, padding, width, letter }: Conversion): string {
    if (letter in NUMBERS) {
      const [usualWidth, usualPadding, read] = NUMBERS[letter];
      const value = read(time);
      const isLongYear =
        padding === '+' && 'CgGyY'.includes(letter) && Math.max(width ?? 0, String(value).length) > usualWidth;
      const sign = value < 0 ? '-' : isLongYear ? '+' : '';
      return padNumber(sign, String(Math.abs(value)), width ?? usualWidth, padding || usualPadding);
    }
    if (letter === 's') return padNumber(seconds < 0 ? '-' : '', String(Math.abs(seconds)), width ?? 1, padding);
    if (letter === 'N') return formatFraction(nanoseconds, width ?? 9, padding);
    if (letter.endsWith('z')) return formatOffset(time.zone.offsetMs / 1000, letter.length - 1, width, padding);
    if (letter === 'F')
      return expand(whole === '%F' ? '%+4Y-%m-%d' : `%${padding}${Math.max((width ?? 0) - 6, 1)}Y-%m-%d`);
    let text = letter in WORDS ? WORDS[letter](time) : letter in COMPOUNDS ? expand(COMPOUNDS[letter]) : whole;
    if (flags.includes('#') && 'pZ'.includes(letter)) text = text.toLowerCase();
    else if (flags.includes('^') ? letter !== 'P' : flags.includes('#') && 'aAbBh'.includes(letter)) {
      text = text.toUpperCase();
    }
    return padding === '-' ? text : text.padStart(width ?? 0, padding === '0' || padding === '+' ? '0' : ' ');
  }

  function expand(template: string): string {
    let text = '';
    for (const part of parseFormat(template)) text += typeof part === 'string' ? part : convert(part);
    return text;
  }
  return expand(format);
}

export const formatInstant = (format: string, instant: Instant, timeZone: string | undefined): string =>
  strftime(format, instant.epochMs, timeZone, instant.nanoseconds);

function padNumber(sign: string, digits: string, width: number, padding: string): string {
  if (padding === '-') return sign + digits;
  return padding === '_' ? (sign + digits).padStart(width) : sign + digits.padStart(width - sign.length, '0');
}

function formatFraction(nanoseconds: number, width: number, padding: string): string {
  const digits = String(nanoseconds).padStart(9, '0').slice(0, width);
  return padding === '_' ? digits.replace(/(?<=.)0+$/, '').padEnd(width) : digits.padEnd(width, '0');
}

/** `%z` has no colon, `%:z` one and `%::z` two; `%:::z` has as many as it needs. */
function formatOffset(offset: number, colons: number, width: number | undefined, padding: string): string {
  const size = Math.abs(offset);
  const hours = Math.floor(size / 3600);
  const minutes = Math.floor(size / 60) % 60;
  const sign = offset < 0 ? '-' : '+';
  if (colons === 0) return padNumber(sign, String(hours * 100 + minutes), width ?? 5, padding);
  const needed = [minutes, size % 60].findLastIndex((part) => part !== 0) + 1;
  const count = colons < 3 ? colons : needed;
  const rest = [minutes, size % 60].slice(0, count).map((part) => `:${String(part).padStart(2, '0')}`);
  return padNumber(sign, hours + rest.join(''), width ?? 3 + 3 * count, padding);
}
