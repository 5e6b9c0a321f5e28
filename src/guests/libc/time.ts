// The C library's time functions, which Emscripten leaves to JavaScript.

import { byteLength } from '../../text/codec.ts';
import { isRepresentable } from '../../text/dates/calendar.ts';
import { type CalendarFields, type LocalTime, toEpochMs, toLocalTime } from '../../text/dates/index.ts';
import { strptime } from '../../text/dates/strptime.ts';
import type { ProgramMemory } from './memory.ts';

/** The C library has 17 bytes for each zone's name. The last four of the first are borrowed for `UTC`. */
const ZONE_NAME_LENGTH = 12;
const [DST_FIELD, ZONE_FIELD] = [8, 10];

export function timeFunctions(memory: ProgramMemory, timeZone: string | undefined) {
  /** The addresses of the zone names that `%Z` prints. `tzset` sets them. */
  let names = { standard: 0, summer: 0, utc: 0 };

  function read(tm: number): CalendarFields {
    const [second, minute, hour, day, month, year] = memory.words.subarray(tm >> 2);
    return { second, minute, hour, day, month: month + 1, year: year + 1900 };
  }

  function write(tm: number, time: LocalTime): void {
    const { second, minute, hour, day, month, year, weekday, yearDay, zone } = time;
    memory.words.set(
      [second, minute, hour, day, month - 1, year - 1900, weekday, yearDay, Number(zone.isDst), zone.offsetMs / 1000],
      tm >> 2,
    );
  }

  const seasons = (zone: string | undefined, year: number): LocalTime[] =>
    [0, 6].map((month) => toLocalTime(Date.UTC(year, month), zone)).sort((a, b) => a.zone.offsetMs - b.zone.offsetMs);

  function breakDown(zone: string | undefined, epochMs: number, tm: number): void {
    if (isRepresentable(epochMs)) write(tm, toLocalTime(epochMs, zone));
  }

  function assemble(zone: string | undefined, tm: number): bigint {
    const epochMs = toEpochMs(read(tm), zone);
    breakDown(zone, epochMs, tm);
    const isDst = memory.words[(tm >> 2) + DST_FIELD] > 0;
    const localName = isDst ? names.summer : names.standard;
    memory.words[(tm >> 2) + ZONE_FIELD] = zone === 'UTC' ? names.utc : localName;
    return BigInt(isRepresentable(epochMs) ? Math.floor(epochMs / 1000) : -1);
  }

  return {
    gmtime: (seconds: bigint, tm: number) => breakDown('UTC', Number(seconds) * 1000, tm),
    localtime: (seconds: bigint, tm: number) => breakDown(timeZone, Number(seconds) * 1000, tm),
    timegm: (tm: number) => assemble('UTC', tm),
    mktime: (tm: number) => assemble(timeZone, tm),
    tzset(west: number, hasDst: number, standardName: number, dstName: number): void {
      const [standard, summer] = seasons(timeZone, new Date().getFullYear());
      memory.words[west >> 2] = -standard.zone.offsetMs / 1000;
      memory.words[hasDst >> 2] = Number(standard.zone.offsetMs !== summer.zone.offsetMs);
      memory.setText(standardName, standard.zone.abbreviation.slice(0, ZONE_NAME_LENGTH));
      memory.setText(dstName, summer.zone.abbreviation.slice(0, ZONE_NAME_LENGTH));
      names = { standard: standardName, summer: dstName, utc: standardName + ZONE_NAME_LENGTH + 1 };
      memory.setText(names.utc, 'UTC');
    },
    strptime(text: number, format: number, tm: number): number {
      const source = memory.text(text);
      const parsed = strptime(source, memory.text(format), read(tm));
      if (!parsed) return 0;
      const { fields, offset, length } = parsed;
      write(tm, {
        ...toLocalTime(toEpochMs(fields, 'UTC'), 'UTC'),
        ...fields,
        zone: { offsetMs: offset * 1000, abbreviation: '', isDst: false },
      });
      return text + byteLength(source.slice(0, length));
    },
  };
}
