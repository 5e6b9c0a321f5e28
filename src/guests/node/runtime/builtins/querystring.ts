import { unavailable } from '../errors.ts';
import { sys } from '../host.ts';

function checkSeparators(separators: readonly unknown[]): void {
  if (separators.some((separator) => separator)) throw unavailable('querystring with other separators');
}

function parse(text = '', ...separators: unknown[]): Record<string, string | string[]> {
  checkSeparators(separators);
  const values: Record<string, string | string[]> = Object.create(null);
  // Here a first question mark is part of the first name.
  for (const [name, value] of sys('parseQuery', `&${text}`))
    values[name] = name in values ? [values[name], value].flat() : value;
  return values;
}

function stringify(values: object = {}, ...separators: unknown[]): string {
  checkSeparators(separators);
  const textOf = (value: unknown): string => encodeURIComponent(typeof value === 'object' ? '' : String(value ?? ''));
  return Object.entries(values)
    .flatMap(([name, value]) => [value].flat().map((one) => `${textOf(name)}=${textOf(one)}`))
    .join('&');
}

export const querystring = { parse, stringify, escape: encodeURIComponent, unescape: decodeURIComponent };
