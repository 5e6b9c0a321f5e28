import { type Subscript, SubscriptMap } from './table.ts';

export type { Subscript };

/** A fault at run time. Whoever runs the program adds where it happened. */
export class AwkError extends Error {}

/** Text from outside the program, which compares as a number where it looks like one. */
export class InputText {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** The value of `@/…/`. */
export class TypedRegex extends InputText {}

/**
 * What `for (key in array)` gives for an integer subscript. It is a string, but gawk compares it as a number until it
 * has been compared or used as text, and programs such as `for (i in parts) if (i > 2)` lean on that.
 */
export class IntegerKey {
  readonly number: number;
  isFresh = true;

  constructor(number: number) {
    this.number = number;
  }

  get text(): string {
    this.isFresh = false;
    return String(this.number);
  }
}

/** `undefined` has never been set: it is both 0 and the empty string. */
export type Scalar = number | string | InputText | IntegerKey | undefined;
export type AwkValue = Scalar | AwkArray;

/** Something that can be assigned to. Fields and special variables implement `value` with accessors. */
export interface Assignable {
  value: AwkValue;
}

export class ValueCell implements Assignable {
  value: AwkValue;

  constructor(value?: AwkValue) {
    this.value = value;
  }
}

/** A parameter whose argument had no value yet. If it becomes an array, so does the argument. */
export class OpenParameter extends ValueCell {
  readonly argument: Assignable;

  constructor(argument: Assignable) {
    super();
    this.argument = argument;
  }
}

export class AwkArray extends SubscriptMap<ValueCell> {
  /** Whether the first key is an integer. gawk picks an array's structure by that, which decides the order of loops. */
  get isOfIntegers(): boolean {
    const [first] = this;
    return typeof first?.[0] === 'number';
  }

  put(key: Subscript, value: AwkValue): void {
    const cell = this.get(key);
    if (cell) cell.value = value;
    else this.add(key, new ValueCell(value));
  }
}

/** The key for a subscript: a number if the text is a 32-bit integer in its plain spelling, else the text. */
export function keyOfText(text: string): Subscript {
  const first = text.charCodeAt(0);
  if (first > 57 || text.length > 11 || !(first >= 48 || first === 45)) return text;
  const number = parseNumber(text) | 0;
  return String(number) === text ? number : text;
}

/** The array in a place. An unset place becomes an array. `name` is for the error message. */
export function arrayAt(place: Assignable, name: string): AwkArray {
  const { value } = place;
  if (value instanceof AwkArray) return value;
  if (value !== undefined) throw new AwkError(`attempt to use scalar \`${name}' as an array`);
  const array = place instanceof OpenParameter ? arrayAt(place.argument, name) : new AwkArray();
  place.value = array;
  return array;
}

export function scalarOf(value: AwkValue, name: string): Scalar {
  if (typeof value === 'object' && value instanceof AwkArray) {
    throw new AwkError(`attempt to use array \`${name}' in a scalar context`);
  }
  return value;
}

const NUMERIC = /^[ \t-\r]*(?:[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|[+-](?:inf|nan))[ \t-\r]*$/i;

/** The code of `.` less that of `0`. */
const POINT = -2;

/** The number that a text starts with, or 0. */
export function parseNumber(text: string): number {
  // Up to 15 digits are exact in a double, and so is the power of ten, so one division rounds correctly.
  let digits = 0;
  let divisor = 0;
  let at = 0;
  for (; at < text.length && at < 15; at++) {
    const digit = text.charCodeAt(at) - 48;
    if (digit >= 0 && digit <= 9) {
      digits = digits * 10 + digit;
      divisor *= 10;
    } else if (digit === POINT && divisor === 0) divisor = 1;
    else break;
  }
  if (at === text.length) return divisor === 0 ? digits : digits / divisor;
  if (at === 0 && text.charCodeAt(0) > 57) return 0;
  const number = Number.parseFloat(text);
  if (Number.isFinite(number)) return number;
  if (!Number.isNaN(number) && /^\s*[+-]?[\d.]/.test(text)) return number;
  if (!NUMERIC.test(text)) return 0;
  if (/nan/i.test(text)) return Number.NaN;
  return text.trimStart()[0] === '-' ? -Infinity : Infinity;
}

export function toNumber(value: Scalar): number {
  if (typeof value === 'number') return value;
  if (typeof value !== 'object') return value === undefined ? 0 : parseNumber(value);
  return value instanceof IntegerKey ? value.number : parseNumber(value.text);
}

function looksNumeric(text: string): boolean {
  if (!(text.charCodeAt(0) <= 57)) return false;
  let at = 0;
  while (at < text.length && text.charCodeAt(at) >= 48 && text.charCodeAt(at) <= 57) at++;
  return at === text.length || NUMERIC.test(text);
}

export const isNumeric = (value: Scalar): boolean =>
  typeof value === 'object' ? value instanceof InputText && looksNumeric(value.text) : typeof value !== 'string';

export const comparesAsNumber = (value: Scalar): boolean =>
  isNumeric(value) || (value instanceof IntegerKey && value.isFresh);

export function isTrue(value: Scalar): boolean {
  if (typeof value === 'number') return value !== 0;
  if (typeof value !== 'object') return Boolean(value);
  return isNumeric(value) ? parseNumber(value.text) !== 0 : value.text !== '';
}

export function typeName(value: AwkValue): string {
  if (value instanceof AwkArray) return 'array';
  if (value instanceof TypedRegex) return 'regexp';
  if (value instanceof InputText) return isNumeric(value) ? 'strnum' : 'string';
  if (value === undefined) return 'untyped';
  return typeof value === 'number' ? 'number' : 'string';
}
