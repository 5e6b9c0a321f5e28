// A browser formats for its user's language and place. A program must get the sandbox's: en-US, and the zone in TZ.
import { define } from '../properties.ts';

type Method = (this: unknown, ...args: unknown[]) => unknown;

const LOCALE = 'en-US';

/** Gives the function that sets the time zone. Nothing is replaced where the browser's own settings are the right ones. */
export function followSandboxLocale(ownLocale: string, ownZone: string): (timeZone: string) => void {
  let timeZone = ownZone;
  let followsZone = false;

  function withDefaults([locales = LOCALE, options]: unknown[], isForDates: boolean): unknown[] {
    const given = options as Intl.DateTimeFormatOptions | undefined;
    return [locales, isForDates && !given?.timeZone ? { ...given, timeZone } : given];
  }

  /** Gives a method the sandbox's defaults. `place` is the index of its argument that names the locales. */
  function amendMethod(holder: object, name: string, place: number): void {
    const original: Method = Reflect.get(holder, name);
    define(holder, {
      [name](...args: unknown[]) {
        return original.call(
          this,
          ...args.slice(0, place),
          ...withDefaults(args.slice(place), holder === Date.prototype),
        );
      },
    });
  }

  function amendClass(name: string): void {
    const amend = (args: unknown[]): unknown[] => withDefaults(args, name === 'DateTimeFormat');
    const handler: ProxyHandler<Method> = {
      apply: (target, self, args) => target.apply(self, amend(args)),
      construct: (target, args, kind) => Reflect.construct(target, amend(args), kind),
    };
    define(Intl, { [name]: new Proxy(Reflect.get(Intl, name), handler) });
  }

  function amendDates(): void {
    if (followsZone) return;
    followsZone = true;
    amendClass('DateTimeFormat');
    for (const name of ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString'])
      amendMethod(Date.prototype, name, 0);
  }

  if (ownLocale !== LOCALE) {
    amendDates();
    for (const name of 'Collator DisplayNames ListFormat NumberFormat PluralRules RelativeTimeFormat Segmenter'.split(
      ' ',
    ))
      if (name in Intl) amendClass(name);
    for (const { prototype } of [Number, BigInt]) amendMethod(prototype, 'toLocaleString', 0);
    amendMethod(String.prototype, 'localeCompare', 1);
  }
  return (name) => {
    timeZone = name;
    if (name !== ownZone) amendDates();
  };
}
