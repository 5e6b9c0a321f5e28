import { type CalendarFields, COMPOUNDS, MONTHS, toEpochMs, toLocalTime, WEEKDAYS } from './calendar.ts';

const SHORTHANDS: Readonly<Record<string, string>> = { ...COMPOUNDS, F: '%Y-%m-%d', n: ' ', t: ' ' };

/** For each conversion that reads a number: where it goes, and its range. */
const NUMBERS: Readonly<Record<string, readonly [name: string, min: number, max: number]>> = {
  C: ['century', 0, 99],
  d: ['day', 1, 31],
  e: ['day', 1, 31],
  g: ['unused', 0, 99],
  G: ['unused', 0, 9999],
  H: ['hour', 0, 23],
  I: ['clockHour', 1, 12],
  j: ['yearDay', 1, 366],
  k: ['hour', 0, 23],
  l: ['clockHour', 1, 12],
  m: ['month', 1, 12],
  M: ['minute', 0, 59],
  S: ['second', 0, 61],
  u: ['weekday', 1, 7],
  U: ['sundayWeek', 0, 53],
  V: ['unused', 0, 53],
  w: ['weekday', 0, 6],
  W: ['mondayWeek', 0, 53],
  y: ['shortYear', 0, 99],
  Y: ['year', 0, 9999],
};

export interface ParsedTime {
  readonly fields: CalendarFields;
  /** Seconds east of UTC. As in C, the fields are not shifted by it. */
  readonly offset: number;
  /** How much of the text was read. */
  readonly length: number;
}

/** Reads the start of `text` as C's function does. What the format does not give comes from `defaults`. */
export function strptime(text: string, format: string, defaults: CalendarFields): ParsedTime | undefined {
  const found: Record<string, number> = {};
  let length = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    const match = pattern.exec(text.slice(length));
    length += match?.[0].length ?? 0;
    return match;
  };
  const takeName = (field: string, names: readonly string[], first: number): boolean => {
    const index = names.findIndex((name) => take(new RegExp(`^(${name}|${name.slice(0, 3)})`, 'i')));
    found[field] = index + first;
    return index >= 0;
  };
  function convert(letter: string): boolean {
    if (letter in NUMBERS) {
      const [name, min, max] = NUMBERS[letter];
      found[name] = Number(take(new RegExp(`^ *\\d{1,${String(max).length}}`))?.[0]);
      return found[name] >= min && found[name] <= max;
    }
    if ('aA'.includes(letter)) return takeName('weekday', WEEKDAYS, 0);
    if ('bBh'.includes(letter)) return takeName('month', MONTHS, 1);
    if (letter === 'p') return takeName('afternoon', ['AM', 'PM'], 0);
    if (letter === 's') {
      const seconds = take(/^\d{1,12}/);
      if (seconds) Object.assign(found, toLocalTime(Number(seconds[0]) * 1000, 'UTC'));
      return seconds !== null;
    }
    if (letter === 'Z') return take(/^\s*\S*/) !== null;
    if (letter !== 'z') return letter === '%' && take(/^%/) !== null;
    const zone = take(/^\s*(?:Z|([+-])(\d\d)(?::?([0-5]\d))?)/);
    if (zone?.[1]) found.offset = Number(`${zone[1]}1`) * (Number(zone[2]) * 3600 + Number(zone[3] ?? 0) * 60);
    return zone !== null;
  }

  const takeLiteral = (character: string) => (/\s/.test(character) ? take(/^\s*/) : text[length++] === character);
  const spelled = format.replace(/%[-_0^#]*\d*[EO]?(.)/gs, (_all, letter) => SHORTHANDS[letter] ?? `%${letter}`);
  for (const [item, letter] of spelled.matchAll(/%(.)|./gs)) {
    const matches = letter ? convert(letter) : takeLiteral(item);
    if (!matches) return undefined;
  }
  return { fields: settle(found, defaults), offset: found.offset ?? 0, length };
}

function settle(found: Record<string, number | undefined>, defaults: CalendarFields): CalendarFields {
  const { century, shortYear, clockHour, afternoon = 0, weekday, sundayWeek, mondayWeek } = found;
  const pick = (name: keyof CalendarFields): number => found[name] ?? defaults[name];
  let year = pick('year');
  if (shortYear !== undefined) year = shortYear + 100 * (century ?? (shortYear < 69 ? 20 : 19));
  const hour = clockHour === undefined ? pick('hour') : (clockHour % 12) + 12 * afternoon;
  const fields = { year, month: pick('month'), day: pick('day'), hour, minute: pick('minute'), second: pick('second') };
  const dayOfYear = (day: number) => toLocalTime(toEpochMs({ ...fields, month: 1, day }, 'UTC'), 'UTC');
  let { yearDay } = found;
  const week = sundayWeek ?? mondayWeek;
  if (week !== undefined && weekday !== undefined) {
    const start = sundayWeek === undefined ? 1 : 0;
    yearDay ??= ((7 + start - dayOfYear(1).weekday) % 7) + (week - 1) * 7 + ((weekday + 7 - start) % 7) + 1;
  }
  if (yearDay === undefined || found.day !== undefined) return fields;
  const { month, day } = dayOfYear(yearDay);
  return { ...fields, month, day };
}
