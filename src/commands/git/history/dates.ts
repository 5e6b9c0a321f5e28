import { formatInstant, instantAt } from '../../../text/dates/index.ts';
import { parseDate } from '../../../text/dates/parse.ts';
import { plural } from '../../../text/sizes.ts';
import { fatal } from '../errors.ts';

export interface Moment {
  /** Seconds since the epoch. */
  readonly time: number;
  /** As in `+0100`. */
  readonly zone: string;
}

const FORMATS = new Map([
  ['default', '%a %b %-d %H:%M:%S %Y %z'],
  ['iso', '%Y-%m-%d %H:%M:%S %z'],
  ['iso-strict', '%Y-%m-%dT%H:%M:%S%:z'],
  ['rfc', '%a, %-d %b %Y %H:%M:%S %z'],
  ['short', '%Y-%m-%d'],
  ['raw', '%s %z'],
  ['unix', '%s'],
]);

const momentAt = (ms: number, timeZone: string | undefined): Moment => ({
  time: Math.floor(ms / 1000),
  zone: formatInstant('%z', instantAt(ms), timeZone),
});

export const momentNow = (timeZone: string | undefined): Moment => momentAt(Date.now(), timeZone);

export function parseMoment(text: string, timeZone: string | undefined): Moment {
  if (/^@?\d{9,} [-+]\d\d:\d\d$/.test(text)) return parseMoment(text.replace(':', ''), timeZone);
  const [, seconds, offset] = /^(?:@|(?=\d{9}))(\d+)(?: ([-+]\d{4}))?$/.exec(text) ?? [];
  if (seconds) return offset ? { time: Number(seconds), zone: offset } : momentAt(Number(seconds) * 1000, timeZone);
  const spelled = text
    .replace(/(?<=[a-z])\.|\.(?=[a-z])/gi, ' ')
    .replace(/^\d+ *[a-z]+$/i, (span) => (/(sec|min|hour|day|week|month|year)/.test(span) ? `${span} ago` : span))
    .replace(/^(\d{4})\.(\d\d)\.(\d\d)/, '$1-$2-$3')
    .replace(/ at /, ' ')
    .replace(/\bnoon\b/, '12:00')
    .replace(/\bmidnight\b/, '00:00');
  // Git's own format has the year between the time and the zone.
  const instant = parseDate(spelled.replace(/(\d+:\d\d:\d\d) (\d{4}) ([-+]\d{4})$/, '$2 $1 $3'), timeZone);
  if (!instant) throw fatal(`invalid date format: ${text}`);
  const zone =
    /:.*?([-+]\d\d):?(\d\d)$/.exec(text)?.slice(1).join('') ?? (/(Z|UTC|GMT)$/.test(text) ? '+0000' : undefined);
  const moment = momentAt(instant.epochMs, timeZone);
  return { time: moment.time, zone: zone ?? moment.zone };
}

/** Parses the date of `--since` and the like. A day without a time means that day at the present time of day. */
export const parseLimit = (text: string, timeZone: string | undefined): number =>
  parseMoment(
    /^\d{4}-\d\d-\d\d$/.test(text) ? text + formatInstant(' %T', instantAt(Date.now()), timeZone) : text,
    timeZone,
  ).time;

/** Parses a date before which things expire. With `never` nothing expires, and with `all` everything. */
export function parseExpiry(text: string, timeZone: string | undefined): number {
  if (/^(never|false)$/.test(text)) return 0;
  return /^(all|now)$/.test(text) ? Infinity : parseLimit(text, timeZone);
}

/** The format of `--date=human`, which leaves out what is the same as now, and the details of what is long ago. */
function describeBriefly(moment: Moment, timeZone: string | undefined): string {
  const now = momentNow(timeZone);
  const [isSameYear, isSameDay] = ['%Y', '%F'].map(
    (part) => formatMoment(moment, `format:${part}`) === formatMoment(now, `format:${part}`),
  );
  if (isSameDay) return describeAge(now.time - moment.time);
  const isRecent = Math.abs(now.time - moment.time) < 5 * 86_400;
  let format = '%a %b %-d %H:%M';
  if (!isSameYear) format = '%b %-d %Y';
  else if (isRecent) format = moment.zone === now.zone ? '%a %H:%M' : '%a %H:%M %z';
  return formatMoment(moment, `format:${format}`);
}

function describeAge(seconds: number): string {
  if (seconds < 0) return 'in the future';
  const minutes = Math.round(seconds / 60);
  const hours = Math.round(minutes / 60);
  const days = Math.round(hours / 24);
  const months = Math.round((days * 12) / 365);
  const steps: [applies: boolean, age: string][] = [
    [seconds < 90, plural(seconds, 'second')],
    [minutes < 90, plural(minutes, 'minute')],
    [hours < 36, plural(hours, 'hour')],
    [days < 14, plural(days, 'day')],
    [days < 70, plural(Math.round(days / 7), 'week')],
    [days < 365, plural(Math.round(days / 30), 'month')],
    [days < 1825, plural(Math.floor(months / 12), 'year') + (months % 12 ? `, ${plural(months % 12, 'month')}` : '')],
  ];
  return `${steps.find(([applies]) => applies)?.[1] ?? plural(Math.round(days / 365), 'year')} ago`;
}

/** Formats a time. `style` is a value of `--date`. */
export function formatMoment({ time, zone }: Moment, style = 'default', timeZone?: string): string {
  if (style === 'relative') return describeAge(Math.floor(Date.now() / 1000) - time);
  if (style === 'human') return describeBriefly({ time, zone }, timeZone);
  if (style.startsWith('auto:')) return formatMoment({ time, zone });
  if (style === 'relative-local') return formatMoment({ time, zone }, 'relative');
  const [, name, local, custom] = /^(.*?)(-?local)?(?::(.*))?$/s.exec(style) ?? [];
  const known =
    local && /^(default)?$/.test(name)
      ? '%a %b %-d %H:%M:%S %Y'
      : FORMATS.get(name.replace(/8601|2822/, '') || 'default');
  const format = name === 'format' ? custom : known;
  if (format === undefined) throw fatal(`unknown date format ${style}`);
  const fixed = `<${zone}>${zone[0] === '-' ? '' : '-'}${zone.slice(1, 3)}:${zone.slice(3)}`;
  return formatInstant(format, instantAt(time * 1000), local ? timeZone : fixed);
}
