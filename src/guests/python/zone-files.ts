// Python's zoneinfo reads TZif files. They are made here from the JavaScript engine's own time zones.
import { viewOf } from '../../text/bytes.ts';
import { encode } from '../../text/codec.ts';
import { DAY_MS, findZone, type Zone, type ZoneState } from '../../text/dates/zones.ts';

const [FIRST_MS, LAST_MS] = [Date.UTC(1900, 0), Date.UTC(2100, 0)];
const STRIDE_MS = 7 * DAY_MS;
const HEADER_SIZE = 44;

function isKnown(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

/** The moments at which the offset changes. */
function transitionsOf(zone: Zone): number[] {
  const moments: number[] = [];
  for (let from = FIRST_MS, offset = zone(from).offsetMs; from < LAST_MS; from += STRIDE_MS) {
    const next = zone(from + STRIDE_MS).offsetMs;
    if (next === offset) continue;
    let [low, high] = [from, from + STRIDE_MS];
    while (high - low > 1000) {
      const middle = Math.floor((low + high) / 2000) * 1000;
      [low, high] = zone(middle).offsetMs === offset ? [middle, high] : [low, middle];
    }
    moments.push(high);
    offset = next;
  }
  return moments;
}

/** Names that Intl knows and does not list: it lists each place once, and some under an older spelling. */
const UNLISTED_NAMES =
  `UTC GMT Etc/UTC Etc/GMT CET EET MET WET EST MST HST CST6CDT EST5EDT MST7MDT PST8PDT Africa/Asmara
  America/Argentina/Buenos_Aires America/Argentina/Catamarca America/Argentina/Cordoba America/Argentina/Jujuy
  America/Argentina/Mendoza America/Atikokan America/Indiana/Indianapolis America/Kentucky/Louisville America/Nuuk
  Asia/Ho_Chi_Minh Asia/Kathmandu Asia/Kolkata Asia/Yangon Atlantic/Faroe Europe/Kyiv Pacific/Chuuk Pacific/Kanton
  Pacific/Pohnpei US/Alaska US/Arizona US/Central US/Eastern US/Hawaii US/Mountain US/Pacific`.split(/\s+/);

export function zoneNames(): string[] {
  const offsets = Array.from({ length: 27 }, (_, index) => `Etc/GMT${index < 14 ? '' : '+'}${index - 14}`);
  return [...Intl.supportedValuesOf('timeZone'), ...[...UNLISTED_NAMES, ...offsets].filter(isKnown)];
}

export function zoneFile(name: string): Uint8Array | undefined {
  if (!isKnown(name)) return undefined;
  const zone = findZone(name);
  const moments = transitionsOf(zone);
  const keyOf = ({ offsetMs, abbreviation, isDst }: ZoneState): string => `${offsetMs} ${abbreviation} ${isDst}`;
  // Intl has no names for times before 1970, so each period is named as at its end.
  const states = [...moments, LAST_MS].map((end) => zone(end - 1000));
  const types = [...new Map(states.map((state) => [keyOf(state), state])).values()];
  const names = types.map(({ abbreviation }) => `${abbreviation}\0`).join('');
  // Version 2 starts with a whole file of version 1, which may be empty.
  const body = 2 * HEADER_SIZE;
  const typesAt = body + moments.length * 9;
  const bytes = new Uint8Array(typesAt + types.length * 6 + names.length + 2);
  const view = viewOf(bytes);
  for (const start of [0, HEADER_SIZE]) bytes.set(encode('TZif2'), start);
  for (const [index, count] of [moments.length, types.length, names.length].entries())
    view.setInt32(body - 12 + index * 4, count);
  moments.forEach((moment, index) => {
    view.setBigInt64(body + index * 8, BigInt(moment / 1000));
    bytes[body + moments.length * 8 + index] = types.findIndex((type) => keyOf(type) === keyOf(states[index + 1]));
  });
  types.forEach(({ offsetMs, isDst, abbreviation }, index) => {
    view.setInt32(typesAt + index * 6, offsetMs / 1000);
    bytes.set([Number(isDst), `\0${names}`.indexOf(`\0${abbreviation}\0`)], typesAt + index * 6 + 4);
  });
  bytes.set(encode(`${names}\n\n`), typesAt + types.length * 6);
  return bytes;
}
