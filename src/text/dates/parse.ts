import {
  type CalendarFields,
  type Instant,
  instantAt,
  isRepresentable,
  isValidDate,
  toEpochMs,
  toLocalTime,
} from './calendar.ts';
import { type Items, readItems, toNanoseconds } from './items.ts';
import { utcDayStart } from './zones.ts';

const MIDNIGHT = { hour: 0, minute: 0, second: 0, nanoseconds: 0 };

/** Reads a date as `date -d` does. `timeZone` is the value of TZ. */
export function parseDate(
  text: string,
  timeZone: string | undefined,
  now = instantAt(Date.now()),
): Instant | undefined {
  const [prefix = '', zone = timeZone] = /^\s*TZ="([^"]*)"/.exec(text) ?? [];
  const rest = text.slice(prefix.length);
  const stamp = /^\s*@\s*([-+]?)(\d+)(?:[.,](\d+))?\s*$/.exec(rest);
  if (stamp) {
    const sign = stamp[1] === '-' ? -1 : 1;
    return toInstant(sign * Number(stamp[2]) * 1000, sign * toNanoseconds(stamp[3]));
  }
  const items = readItems(rest);
  return items && resolve(items, zone, now);
}

/** Reads `[[CC]YY]MMDDhhmm[.ss]`, as `touch -t` does. */
export function parseTimestamp(text: string, timeZone: string | undefined): Instant | undefined {
  const match = /^(\d\d|\d{4})?(\d\d)(\d\d)(\d\d)(\d\d)(?:\.(\d\d))?$/.exec(text);
  if (!match) return undefined;
  const [, year, month, day, hour, minute, second = '00'] = match;
  const clock = second === '60' ? '59 1 second' : second;
  return parseDate(`${month}/${day}${year ? `/${year}` : ''} ${hour}:${minute}:${clock}`, timeZone);
}

function resolve(
  { date, time, offset, weekday, shift }: Items,
  localZone: string | undefined,
  now: Instant,
): Instant | undefined {
  const today = toLocalTime(now.epochMs, localZone);
  const keepsClock = shift && !date && !weekday;
  const fields = {
    year: date?.year ?? today.year,
    month: date?.month ?? today.month,
    day: date?.day ?? today.day,
    ...(time ?? (keepsClock ? { ...MIDNIGHT, ...clockOf(today), nanoseconds: now.nanoseconds } : MIDNIGHT)),
  };
  const zone = offset === undefined ? localZone : 'UTC';
  if (!exists(fields, zone)) return undefined;
  if (weekday && !date) {
    const present = new Date(utcDayStart(fields.year, fields.month, fields.day)).getUTCDay();
    const weeks = weekday.ordinal - (weekday.ordinal > 0 && present !== weekday.day ? 1 : 0);
    fields.day += ((weekday.day - present + 7) % 7) + 7 * weeks;
  }
  fields.year += shift?.year ?? 0;
  fields.month += shift?.month ?? 0;
  fields.day += shift?.day ?? 0;
  // Counting from now keeps now's offset, even across a change of the clocks.
  const keptOffsetMs = keepsClock && !time ? today.zone.offsetMs : undefined;
  const offsetMs = offset === undefined ? keptOffsetMs : offset * 60_000;
  const baseMs = offsetMs === undefined ? toEpochMs(fields, zone) : toEpochMs(fields, 'UTC') - offsetMs;
  const seconds = shift?.second ?? 0;
  return toInstant(baseMs + Math.trunc(seconds) * 1000, fields.nanoseconds + Math.round((seconds % 1) * 1e9));
}

const clockOf = ({ hour, minute, second }: CalendarFields): Partial<CalendarFields> => ({ hour, minute, second });

/** The hour that the clocks skip in spring does not exist. */
function exists(fields: CalendarFields, timeZone: string | undefined): boolean {
  const epochMs = toEpochMs(fields, timeZone);
  return isValidDate(fields) && isRepresentable(epochMs) && toLocalTime(epochMs, timeZone).hour === fields.hour;
}

function toInstant(wholeMs: number, extraNanoseconds: number): Instant | undefined {
  const carry = Math.floor(extraNanoseconds / 1e9);
  const nanoseconds = extraNanoseconds - carry * 1e9;
  const epochMs = wholeMs + carry * 1000 + Math.floor(nanoseconds / 1000) / 1000;
  return isRepresentable(epochMs) ? { epochMs, nanoseconds } : undefined;
}
