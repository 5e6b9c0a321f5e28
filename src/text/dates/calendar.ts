import { DAY_MS, findZone, utcDayStart, type ZoneState } from './zones.ts';

/** The conversions of `strftime` and `strptime` that stand for several others. */
export const COMPOUNDS: Record<string, string> = {
  c: '%a %b %e %H:%M:%S %Y',
  D: '%m/%d/%y',
  r: '%I:%M:%S %p',
  R: '%H:%M',
  T: '%H:%M:%S',
  x: '%m/%d/%y',
  X: '%H:%M:%S',
};

export const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);
export const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

/** What a calendar and a clock show. Months and days count from 1. */
export interface CalendarFields {
  readonly year: number;
  readonly month: number;
  readonly day: number;
  readonly hour: number;
  readonly minute: number;
  readonly second: number;
}

export interface LocalTime extends CalendarFields {
  /** Sunday is 0. */
  readonly weekday: number;
  /** The first of January is 0. */
  readonly yearDay: number;
  readonly zone: ZoneState;
}

/** `timeZone` is the value of TZ. */
export function toLocalTime(epochMs: number, timeZone: string | undefined): LocalTime {
  const zone = findZone(timeZone)(epochMs);
  const date = new Date(Math.floor(epochMs) + zone.offsetMs);
  const year = date.getUTCFullYear();
  return {
    year,
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    hour: date.getUTCHours(),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
    weekday: date.getUTCDay(),
    yearDay: Math.floor((date.getTime() - utcDayStart(year, 1, 1)) / DAY_MS),
    zone,
  };
}

/**
 * As `mktime`: a field that is out of range carries over, and a time that the clocks show twice is the earlier one.
 * Gives NaN beyond the years that a `Date` can hold.
 */
export function toEpochMs(fields: CalendarFields, timeZone: string | undefined): number {
  const { year, month, day, hour, minute, second } = fields;
  const wallMs = utcDayStart(year, month, day) + ((hour * 60 + minute) * 60 + second) * 1000;
  if (!isRepresentable(wallMs)) return Number.NaN;
  const zone = findZone(timeZone);
  const before = zone(wallMs - DAY_MS).offsetMs;
  const after = zone(wallMs + DAY_MS).offsetMs;
  const fits = (offsetMs: number): boolean => zone(wallMs - offsetMs).offsetMs === offsetMs;
  return wallMs - (before === after || fits(before) || !fits(after) ? before : after);
}

/** Whether a `Date` can hold this time in any zone. */
export const isRepresentable = (epochMs: number): boolean => Math.abs(epochMs) < 8.6e15;

/** Whether no field would carry over. */
export function isValidDate({ year, month, day, hour, minute, second }: CalendarFields): boolean {
  const exists =
    month >= 1 && month <= 12 && day >= 1 && utcDayStart(year, month, day) < utcDayStart(year, month + 1, 1);
  return exists && hour < 24 && minute < 60 && second < 60;
}

/** A point in time, with the fraction of its second kept more exactly than a number of milliseconds can. */
export interface Instant {
  readonly epochMs: number;
  readonly nanoseconds: number;
}

/** Rounds the fraction to the microseconds that a number of milliseconds holds for certain. */
export const instantAt = (epochMs: number): Instant => ({
  epochMs,
  nanoseconds: Math.min(Math.round((epochMs - Math.floor(epochMs / 1000) * 1000) * 1000), 999_999) * 1000,
});
