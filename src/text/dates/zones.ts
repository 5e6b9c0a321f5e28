// Time zones as the C library finds them in TZ: a name from the IANA database, or a POSIX rule.
import { memoize } from '../cache.ts';

export const DAY_MS = 86_400_000;
const HOUR_MS = 3_600_000;

export interface ZoneState {
  /** How far east of UTC. */
  readonly offsetMs: number;
  readonly abbreviation: string;
  readonly isDst: boolean;
}

export type Zone = (epochMs: number) => ZoneState;

const fixedZone = (abbreviation: string, offsetMs = 0): Zone => {
  const state = { offsetMs, abbreviation, isDst: false };
  return () => state;
};

const loadZone = memoize((value) => {
  const name = value.replace(/^:/, '').replace(/^\/usr\/share\/zoneinfo\//, '');
  if (/^(Etc\/)?UTC$|^$/.test(name)) return fixedZone('UTC');
  // As in C, a name that means nothing is UTC under that name.
  return namedZone(name) ?? posixZone(name) ?? fixedZone(/^[A-Za-z]{3,}/.exec(name)?.[0] ?? '');
});

export const findZone = (timeZone: string | undefined): Zone => loadZone(timeZone ?? '');

/** `Date.UTC`, but years below 100 mean what they say. Months count from 1. */
export const utcDayStart = (year: number, month: number, day: number): number =>
  new Date(0).setUTCFullYear(year, month - 1, day);

function parseClock(text: string): number {
  const [hours, minutes = 0, seconds = 0] = text.replace(/^[-+]/, '').split(':').map(Number);
  return (text.startsWith('-') ? -1000 : 1000) * (hours * 3600 + minutes * 60 + seconds);
}

const NAME = '([A-Za-z]{3,}|<[-+\\w]{3,}>)';
const CLOCK = '([-+]?\\d+(?::\\d+){0,2})';
const RULE = `,(M\\d+\\.\\d\\.\\d|J?\\d+)(?:/${CLOCK})?`;
const POSIX_ZONE = new RegExp(`^${NAME}${CLOCK}(?:${NAME}${CLOCK}?(?:${RULE}${RULE})?)?`);

function posixZone(text: string): Zone | undefined {
  const match = POSIX_ZONE.exec(text);
  if (!match) return undefined;
  const [, name, west, dstName, dstWest, startDay = 'M3.2.0', startAt = '2', endDay = 'M11.1.0', endAt = '2'] = match;
  const standard = { offsetMs: 0 - parseClock(west), abbreviation: name.replace(/[<>]/g, ''), isDst: false };
  if (!dstName) return () => standard;
  const offsetMs = dstWest ? 0 - parseClock(dstWest) : standard.offsetMs + HOUR_MS;
  const summer = { offsetMs, abbreviation: dstName.replace(/[<>]/g, ''), isDst: true };
  return (epochMs) => {
    const year = new Date(epochMs).getUTCFullYear();
    const start = dayOfRule(startDay, year) + parseClock(startAt) - standard.offsetMs;
    const end = dayOfRule(endDay, year) + parseClock(endAt) - summer.offsetMs;
    return (start < end ? epochMs >= start && epochMs < end : epochMs >= start || epochMs < end) ? summer : standard;
  };
}

/** `M3.2.0` is March's second Sunday; `J60` counts from 1 without leap days, and `59` from 0 with them. */
function dayOfRule(rule: string, year: number): number {
  if (/^\d/.test(rule)) return utcDayStart(year, 1, Number(rule) + 1);
  const [first, week, weekday] = rule.slice(1).split('.').map(Number);
  if (rule[0] === 'J') return first < 60 ? utcDayStart(year, 1, first) : utcDayStart(year, 3, first - 59);
  const day = 1 + ((weekday - new Date(utcDayStart(year, first, 1)).getUTCDay() + 7) % 7) + 7 * (week - 1);
  const start = utcDayStart(year, first, day);
  return start < utcDayStart(year, first + 1, 1) ? start : start - 7 * DAY_MS;
}

/** Intl abbreviates only American zones in English. These are the others that the IANA database has letters for. */
const ABBREVIATIONS: [longName: RegExp, standard: string, summer?: string][] = [
  [/^Central European/, 'CET', 'CEST'],
  [/^Eastern European/, 'EET', 'EEST'],
  [/^Western European/, 'WET', 'WEST'],
  [/^(Greenwich|British)/, 'GMT', 'BST'],
  [/^(Irish|India)\b/, 'IST'],
  [/^Israel/, 'IST', 'IDT'],
  [/^Moscow/, 'MSK', 'MSD'],
  [/^Japan/, 'JST', 'JDT'],
  [/^Korean/, 'KST', 'KDT'],
  [/^(China|Taipei|Taiwan|Cuba)/, 'CST', 'CDT'],
  [/^Hong Kong/, 'HKT', 'HKST'],
  [/^Pakistan/, 'PKT', 'PKST'],
  [/^Philippine/, 'PST', 'PDT'],
  [/^Western Indonesia/, 'WIB'],
  [/^Central Indonesia/, 'WITA'],
  [/^Eastern Indonesia/, 'WIT'],
  [/^Australian Eastern/, 'AEST', 'AEDT'],
  [/^Australian Central (Standard|Daylight)/, 'ACST', 'ACDT'],
  [/^Australian Western/, 'AWST', 'AWDT'],
  [/^New Zealand/, 'NZST', 'NZDT'],
  [/^Newfoundland/, 'NST', 'NDT'],
  [/^South Africa/, 'SAST'],
  [/^West Africa/, 'WAT'],
  [/^Central Africa/, 'CAT'],
  [/^East Africa/, 'EAT'],
];

function namedZone(timeZone: string): Zone | undefined {
  // Intl also knows names such as PST and +01, which mean something else to the C library.
  if (!/^[A-Z]\w+\/|^([CEMW]ET|[EHM]ST|GMT|EST5EDT|CST6CDT|MST7MDT|PST8PDT|GB|NZ|PRC|[A-Z][a-z]+)$/.test(timeZone)) {
    return undefined;
  }
  const namer = (timeZoneName: 'longOffset' | 'long' | 'short'): ((epochMs: number) => string) => {
    const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName });
    return (epochMs) => format.formatToParts(epochMs).find(({ type }) => type === 'timeZoneName')?.value ?? '';
  };
  try {
    const [offsetName, longName, shortName] = [namer('longOffset'), namer('long'), namer('short')];
    const clockAt = (epochMs: number): string => offsetName(epochMs).slice(3).replace('−', '-') || '+00';
    const offsetAt = (epochMs: number): number => parseClock(clockAt(epochMs));
    return (epochMs) => ({
      offsetMs: offsetAt(epochMs),
      get isDst() {
        const year = new Date(epochMs).getUTCFullYear();
        return this.offsetMs > Math.min(offsetAt(utcDayStart(year, 1, 1)), offsetAt(utcDayStart(year, 7, 1)));
      },
      get abbreviation() {
        // Intl has no names for times before 1970. A later time with the same offset has the same name, as a rule.
        const sameIn1971 = [1, 7]
          .map((month) => utcDayStart(1971, month, 1))
          .find((at) => offsetAt(at) === this.offsetMs);
        const namedAt = epochMs < 0 ? (sameIn1971 ?? epochMs) : epochMs;
        const name = longName(namedAt);
        const [, standard, summer = standard] = ABBREVIATIONS.find(([pattern]) => pattern.test(name)) ?? [];
        const letters = (this.isDst ? summer : standard) ?? shortName(namedAt);
        return /^[A-Z]+$/.test(letters) ? letters : clockAt(epochMs).replace(/:00$|:/g, '');
      },
    });
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
