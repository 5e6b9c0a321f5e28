// Pure functions that the worker's own engine has and QuickJS lacks, or would be slow at.
import { findZone } from '../../../text/dates/zones.ts';
import { displayWidth } from '../../../text/width.ts';

const URL_PARTS = [
  'href',
  'origin',
  'protocol',
  'username',
  'password',
  'host',
  'hostname',
  'port',
  'pathname',
  'search',
  'hash',
] as const;
const INTL_CLASSES = [
  'Collator',
  'DateTimeFormat',
  'DisplayNames',
  'ListFormat',
  'NumberFormat',
  'PluralRules',
  'RelativeTimeFormat',
  'Segmenter',
];
const INTL_METHODS = /^(compare|format(Range)?(ToParts)?|of|select|segment|resolvedOptions)$/;
const DATE_METHODS = ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString'] as const;
const DEFAULT_LOCALE = 'en-US';
const MAX_FORMATTERS = 100;

export type UrlParts = Record<(typeof URL_PARTS)[number], string>;
type Locales = string | string[] | null;
type Formatter = Record<string, (...args: unknown[]) => unknown>;

const partsOf = (url: URL): UrlParts => Object.fromEntries(URL_PARTS.map((part) => [part, url[part]])) as UrlParts;

function intlZone(timeZone: string): string {
  if (timeZone === '' || timeZone === 'UTC') return 'UTC';
  try {
    return new Intl.DateTimeFormat(DEFAULT_LOCALE, { timeZone }).resolvedOptions().timeZone;
  } catch {
    return 'UTC';
  }
}

export function standardCalls() {
  let zoneName = '';
  let timeZone = 'UTC';
  const formatters = new Map<string, Formatter>();
  return {
    /** Takes the value of TZ. Gives the name under which `Intl` knows that zone, or UTC. */
    setZone(name: string): string {
      zoneName = name;
      timeZone = intlZone(name);
      formatters.clear();
      return timeZone;
    },
    widthOf: displayWidth,
    /** How far east of UTC the zone is at a moment, in milliseconds. */
    zoneOffset: (ms: number): number => findZone(zoneName)(ms).offsetMs,
    decodeText: (encoding: string, options: TextDecoderOptions, bytes: Uint8Array): string =>
      new TextDecoder(encoding, options).decode(bytes.buffer instanceof ArrayBuffer ? bytes : new Uint8Array(bytes)),
    parseUrl: (text: string, base: string | null): UrlParts | null =>
      URL.canParse(text, base ?? undefined) ? partsOf(new URL(text, base ?? undefined)) : null,
    changeUrl: (href: string, part: keyof UrlParts, value: string): UrlParts =>
      partsOf(Object.assign(new URL(href), URL_PARTS.includes(part) ? { [part]: value } : {})),
    parseQuery: (text: string): [string, string][] => [...new URLSearchParams(text)],
    writeQuery: (pairs: [string, string][]): string => String(new URLSearchParams(pairs)),
    intl(kind: string, locales: Locales, options: object | null, method: string, args: unknown[]): unknown {
      if (!INTL_CLASSES.includes(kind) || !INTL_METHODS.test(method))
        throw new TypeError(`Intl.${kind} has no ${method}`);
      const key = JSON.stringify([kind, locales, options]);
      if (formatters.size > MAX_FORMATTERS) formatters.clear();
      const formatter: Formatter =
        formatters.get(key) ??
        Reflect.construct(Reflect.get(Intl, kind), [locales ?? DEFAULT_LOCALE, { timeZone, ...options }]);
      formatters.set(key, formatter);
      const result = formatter[method](...args);
      return method === 'segment' ? [...(result as Iterable<unknown>)] : result;
    },
    formatDate: (
      method: (typeof DATE_METHODS)[number],
      ms: number | null,
      locales: Locales,
      options: object | null,
    ): string =>
      new Date(ms ?? Number.NaN)[DATE_METHODS.includes(method) ? method : 'toLocaleString'](locales ?? DEFAULT_LOCALE, {
        timeZone,
        ...options,
      }),
  };
}
