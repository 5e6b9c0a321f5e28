// QuickJS has no Intl, and its `toLocaleString` ignores the locale. These ask the worker's own engine.
import { sys } from '../natives.ts';
import { define } from '../properties.ts';

type Locales = string | string[] | undefined;
type Formatter = Record<string, (...args: unknown[]) => unknown>;

const FORMATS = ['format', 'formatToParts', 'formatRange'];
const METHODS = {
  Collator: ['compare'],
  DateTimeFormat: FORMATS,
  DisplayNames: ['of'],
  ListFormat: FORMATS,
  NumberFormat: FORMATS,
  PluralRules: ['select'],
  RelativeTimeFormat: FORMATS,
  Segmenter: ['segment'],
};

/** JSON has no dates, no BigInt and no NaN. A formatter takes the text of a number for the number. */
function portable(value: unknown): unknown {
  if (value instanceof Date) return value.getTime();
  return typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)) ? String(value) : value;
}

const ask = (kind: string, locales: Locales, options: object | undefined, method: string, args: unknown[]): unknown =>
  sys('intl', kind, locales ?? null, options ?? null, method, args.filter((arg) => arg !== undefined).map(portable));

function formatterClass(kind: string, methods: string[]) {
  // It is called with `new` and without, so it can be neither a class nor an arrow.
  return function create(locales: Locales, options?: object): Formatter {
    const bound = [...methods, 'resolvedOptions'].map((name) => [
      name,
      (...args: unknown[]) =>
        ask(kind, locales, options, name, args.slice(0, kind === 'DateTimeFormat' && name === 'format' ? 1 : 2)),
    ]);
    return Object.fromEntries(bound);
  };
}

export function installIntl(): void {
  const classes = Object.entries(METHODS).map(([kind, methods]) => [kind, formatterClass(kind, methods)]);
  define(globalThis, { Intl: Object.fromEntries(classes) });
  for (const { prototype } of [Number, BigInt]) {
    define(prototype, {
      toLocaleString(this: number, locales: Locales, options?: object) {
        return ask('NumberFormat', locales, options, 'format', [this.valueOf()]);
      },
    });
  }
  define(String.prototype, {
    localeCompare(this: string, other: unknown, locales: Locales, options?: object) {
      return ask('Collator', locales, options, 'compare', [String(this), String(other)]);
    },
  });
  for (const method of ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString'] as const) {
    define(Date.prototype, {
      [method](this: Date, locales: Locales, options?: object) {
        return sys('formatDate', method, this.getTime(), locales ?? null, options ?? null);
      },
    });
  }
}
