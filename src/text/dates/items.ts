// The items of GNU's free-form dates: a date, a time, a zone, a weekday and shifts, in any order.
import { MONTHS, WEEKDAYS } from './calendar.ts';

type Unit = 'year' | 'month' | 'day' | 'second';

export interface Items {
  date?: { year: number | undefined; month: number; day: number };
  time?: { hour: number; minute: number; second: number; nanoseconds: number };
  /** Minutes east of UTC. */
  offset?: number;
  weekday?: { day: number; ordinal: number };
  shift?: Record<Unit, number>;
}

const numbered = (text: string): Map<string, number> =>
  new Map(text.split(' ').map((pair) => [pair.split(':')[0], Number(pair.split(':')[1])]));

const ORDINALS = numbered(
  'last:-1 this:0 next:1 first:1 third:3 fourth:4 fifth:5 sixth:6 seventh:7 eighth:8 ninth:9 tenth:10 eleventh:11 twelfth:12',
);
const DAY_SHIFTS = numbered('tomorrow:1 yesterday:-1 today:0 now:0');
const ZONE_HOURS = numbered(
  'gmt:0 ut:0 utc:0 wet:0 west:1 bst:1 art:-3 brt:-3 brst:-2 nst:-3.5 ndt:-2.5 ast:-4 adt:-3 clt:-4 clst:-3 est:-5 edt:-4 ' +
    'cst:-6 cdt:-5 mst:-7 mdt:-6 pst:-8 pdt:-7 akst:-9 akdt:-8 hst:-10 hast:-10 hadt:-9 sst:-12 wat:1 cet:1 cest:2 met:1 ' +
    'mez:1 mest:2 mesz:2 eet:2 eest:3 cat:2 sast:2 eat:3 msk:3 msd:4 ist:5.5 sgt:8 kst:9 jst:9 gst:10 nzst:12 nzdt:13',
);
/** The military zones, from twelve hours west to twelve hours east. */
const ZONE_LETTERS = 'yxwvutsrqponzabcdefghiklm';
const UNITS: Record<string, [Unit, number]> = {
  year: ['year', 1],
  month: ['month', 1],
  fortnight: ['day', 14],
  week: ['day', 7],
  day: ['day', 1],
  hour: ['second', 3600],
  minute: ['second', 60],
  min: ['second', 60],
  second: ['second', 1],
  sec: ['second', 1],
};

const word = (choices: Iterable<string>): string => `(${[...choices].join('|')})(?![a-z])`;
const spellings = (names: string[]): string[] => names.flatMap((name) => [name, `${name.slice(0, 3)}\\.?`]);
const indexIn = (names: string[], text: string): number =>
  names.findIndex((name) => name.toLowerCase().startsWith(text.slice(0, 3)));

const MONTH = word([...spellings(MONTHS), 'sept']);
const WEEKDAY = word([...spellings(WEEKDAYS), 'tues', 'wednes', 'thurs?']);
const UNIT = `(${Object.keys(UNITS).join('|')})s?(?![a-z])`;
const ORDINAL = word(ORDINALS.keys());
const MERIDIAN = '([ap])\\.?m\\.?(?![a-z])';
const OFFSET = '([-+]) ?(\\d+)(?::(\\d+))?';
const YEAR = `(\\d+)(?![\\d:]| ?${UNIT})`;

/** Two digits mean a year from 1969 to 2068. */
function toYear(digits: string | undefined): number | undefined {
  if (digits === undefined) return undefined;
  const year = Number(digits);
  if (digits.length !== 2) return year;
  return year + (year < 69 ? 2000 : 1900);
}

export const toNanoseconds = (fraction = ''): number => Number(fraction.padEnd(9, '0').slice(0, 9));

function setDate(items: Items, year: string | undefined, month: string, day: string): boolean {
  if (items.date) return false;
  items.date = { year: toYear(year), month: Number(month) || indexIn(MONTHS, month) + 1, day: Number(day) };
  return true;
}

function setTime(items: Items, [hours, minutes = '0', seconds = '0', fraction]: string[], meridian?: string): boolean {
  const hour = Number(hours);
  if (items.time || (meridian && (hour < 1 || hour > 12))) return false;
  items.time = {
    hour: meridian ? (hour % 12) + (meridian === 'p' ? 12 : 0) : hour,
    minute: Number(minutes),
    second: Number(seconds),
    nanoseconds: toNanoseconds(fraction),
  };
  return true;
}

/** `+2` and `+02:00` and `+0200` are the same. */
function setOffset(items: Items, baseHours: number, [sign, digits = '0', minutes]: string[]): boolean {
  const number = Number(digits);
  const isPacked = minutes === undefined && digits.length > 2;
  const size = isPacked ? Math.floor(number / 100) * 60 + (number % 100) : number * 60 + Number(minutes ?? 0);
  if (items.offset !== undefined || size > 24 * 60) return false;
  items.offset = baseHours * 60 + (sign === '-' ? -size : size);
  return true;
}

function addShift(items: Items, unitName: string, count: number): boolean {
  const [unit, size] = UNITS[unitName];
  items.shift ??= { year: 0, month: 0, day: 0, second: 0 };
  items.shift[unit] += count * size;
  return true;
}

/** A bare number is a missing year, a date such as 20240131, or a time such as 1530. */
function setNumber(items: Items, digits: string): boolean {
  if (items.date && items.date.year === undefined && !items.shift && (items.time || digits.length > 2)) {
    items.date.year = toYear(digits);
    return true;
  }
  if (digits.length > 4) return setDate(items, digits.slice(0, -4), digits.slice(-4, -2), digits.slice(-2));
  return setTime(items, digits.length > 2 ? [digits.slice(0, -2), digits.slice(-2)] : [digits]);
}

type Reader = (items: Items, groups: string[]) => boolean;

const rule = (source: string, read: Reader): [RegExp, Reader] => [new RegExp(`(?:${source}) ?`, 'iy'), read];

const RULES = [
  rule('(\\d+)-(\\d+)-(\\d+)(?: ?t(?=\\d+[:+-])|(?!\\d| ?t\\d))', (items, [year, month, day]) =>
    setDate(items, year, month, day),
  ),
  rule('(\\d{4,})/(\\d+)/(\\d+)', (items, [year, month, day]) => setDate(items, year, month, day)),
  rule('(\\d+)/(\\d+)(?:/(\\d+))?', (items, [month, day, year]) => setDate(items, year, month, day)),
  rule(`(\\d+)[- ]?${MONTH}(?:[- ]?${YEAR})?`, (items, [day, month, year]) => setDate(items, year, month, day)),
  rule(`${MONTH}[- ]?(\\d+)(?:(?: ?, ?|-)(\\d+))?`, (items, [month, day, year]) => setDate(items, year, month, day)),
  rule(`(\\d+) ?${MERIDIAN}`, (items, [hour, meridian]) => setTime(items, [hour], meridian)),
  rule(
    `(\\d+):(\\d+)(?::(\\d+)(?:[.,](\\d+))?)?(?: ?${MERIDIAN}| ?${OFFSET})?`,
    (items, groups) => setTime(items, groups, groups[4]) && (!groups[5] || setOffset(items, 0, groups.slice(5))),
  ),
  rule(`(?:([-+]? ?\\d+(?:[.,]\\d+(?= ?sec))?)|${ORDINAL})? ?${UNIT}(?: (ago|hence))?`, (items, groups) => {
    const [number = '1', ordinal, unit, direction] = groups;
    const count = ORDINALS.get(ordinal) ?? Number(number.replace(' ', '').replace(',', '.'));
    return addShift(items, unit, direction === 'ago' ? -count : count);
  }),
  rule(word(DAY_SHIFTS.keys()), (items, [name]) => addShift(items, 'day', DAY_SHIFTS.get(name) ?? 0)),
  rule(`(?:(\\d+)|${ORDINAL})? ?${WEEKDAY}(?: ?,)?`, (items, [number = '0', ordinal, name]) => {
    if (items.weekday) return false;
    items.weekday = { day: indexIn(WEEKDAYS, name), ordinal: ORDINALS.get(ordinal) ?? Number(number) };
    return true;
  }),
  rule(`${word([...ZONE_HOURS.keys(), ...ZONE_LETTERS])}(?:( dst)| ?${OFFSET}(?!\\d| ?${UNIT}))?`, (items, groups) => {
    const [name, dst, ...offset] = groups;
    return setOffset(items, (ZONE_HOURS.get(name) ?? ZONE_LETTERS.indexOf(name) - 12) + (dst ? 1 : 0), offset);
  }),
  rule(
    `(\\d{1,4}) ?${OFFSET}(?!\\d| ?${UNIT})`,
    (items, [digits, ...offset]) => setTime(items, [digits]) && setOffset(items, 0, offset),
  ),
  rule('(\\d+)', (items, [digits]) => setNumber(items, digits)),
];

export function readItems(source: string): Items | undefined {
  const text = source
    .toLowerCase()
    .replace(/\([^()]*\)|[-+](?!\s*\d)(?![a-z]{3}-)/g, ' ')
    .replace(/\s+/g, ' ')
    .trim();
  const items: Items = {};
  for (let at = 0; at < text.length; ) {
    const found = RULES.find(([pattern]) => {
      pattern.lastIndex = at;
      return pattern.test(text);
    });
    if (!found) return undefined;
    const [pattern, read] = found;
    pattern.lastIndex = at;
    const [whole, ...groups] = pattern.exec(text) as RegExpExecArray;
    if (!read(items, groups)) return undefined;
    at += whole.length;
  }
  return items;
}
