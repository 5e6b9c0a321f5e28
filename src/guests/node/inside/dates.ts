// Local time in the zone that TZ names. An engine knows only the zone of its own machine.
import { sys } from './natives.ts';
import { define } from './properties.ts';

type Method = (this: Date, ...args: unknown[]) => number;

const DAY_MS = 86_400_000;
const FIELDS = ['FullYear', 'Month', 'Date', 'Day', 'Hours', 'Minutes', 'Seconds', 'Milliseconds'];
const ISO_DATE = /^([+-]\d\d)?\d{4}(-\d\d){0,2}$/;
const NAMES_ZONE = /\d\s*Z$|\b(GMT|UTC?|Z|[ECMP][SD]T)\b|:\d\d(\.\d+)?\s*([AP]M\s*)?[+-]\d/i;

const EngineDate = Date;
const { parse: engineParse, UTC, prototype } = Date;
const { getTime, setTime, toUTCString } = prototype;

const offsetAt = (ms: number): number => (Number.isNaN(ms) ? 0 : sys('zoneOffset', ms));

/** A date whose UTC fields show what the clocks show at that moment. */
const wallClock = (date: Date): Date => new EngineDate(getTime.call(date) + offsetAt(getTime.call(date)));

/**
 * Turns a local time into a moment. A repeated time gives the earlier moment, and a skipped one uses the offset before.
 */
function momentOf(wallMs: number): number {
  const [before, after] = [offsetAt(wallMs - DAY_MS), offsetAt(wallMs + DAY_MS)];
  const isAfter = before !== after && offsetAt(wallMs - before) !== before && offsetAt(wallMs - after) === after;
  return wallMs - (isAfter ? after : before);
}

function parse(given: unknown): number {
  const text = String(given).trim();
  if (ISO_DATE.test(text) || NAMES_ZONE.test(text)) return engineParse(text);
  // A zone at the end could make invalid text valid.
  if (Number.isNaN(engineParse(text))) return Number.NaN;
  return momentOf(engineParse(/^[\d+-]+T/.test(text) ? `${text}Z` : `${text} UTC`));
}

function describe(date: Date): { day: string; time: string } | undefined {
  if (Number.isNaN(getTime.call(date))) return undefined;
  const [weekday, day, month, year, clock] = toUTCString.call(wallClock(date)).split(/,? /);
  const minutes = Math.trunc(offsetAt(getTime.call(date)) / 60_000);
  const offset = String(Math.trunc(Math.abs(minutes) / 60) * 100 + (Math.abs(minutes) % 60)).padStart(4, '0');
  const name = new Intl.DateTimeFormat('en-US', { timeZoneName: 'long' }).formatToParts(date).at(-1)?.value;
  return {
    day: `${weekday} ${month} ${day} ${year}`,
    time: `${clock} GMT${minutes < 0 ? '-' : '+'}${offset} (${name})`,
  };
}

const textOf = (write: (parts: { day: string; time: string }) => string) =>
  function (this: Date): string {
    const parts = describe(this);
    return parts ? write(parts) : 'Invalid Date';
  };

function replaceMethods(): void {
  for (const field of FIELDS) {
    const [get, set]: Method[] = ['get', 'set'].map((verb) => Reflect.get(prototype, `${verb}UTC${field}`));
    define(prototype, {
      [`get${field}`](this: Date) {
        return get.call(wallClock(this));
      },
      ...(field !== 'Day' && {
        [`set${field}`](this: Date, ...args: unknown[]) {
          return setTime.call(this, momentOf(set.apply(wallClock(this), args)));
        },
      }),
    });
  }
  define(prototype, {
    getTimezoneOffset(this: Date) {
      return (getTime.call(this) - getTime.call(wallClock(this))) / 60_000;
    },
    getYear(this: Date) {
      return this.getFullYear() - 1900;
    },
    toString: textOf(({ day, time }) => `${day} ${time}`),
    toDateString: textOf(({ day }) => day),
    toTimeString: textOf(({ time }) => time),
  });
}

function momentsFrom(args: unknown[]): unknown[] {
  if (args.length > 1) return [momentOf(Reflect.apply(UTC, undefined, args))];
  return typeof args[0] === 'string' ? [parse(args[0])] : args;
}

/** Makes `Date` ask the worker for the zone. Calling it again does nothing. */
export function followTimeZone(): void {
  if (prototype.constructor !== EngineDate) return;
  const ZonedDate = new Proxy(EngineDate, {
    apply: () => String(new EngineDate()),
    construct: (target, args, kind) => Reflect.construct(target, momentsFrom(args), kind),
  });
  replaceMethods();
  define(EngineDate, { parse });
  define(prototype, { constructor: ZonedDate });
  define(globalThis, { Date: ZonedDate });
}
