// The syntax of `sort -k`, and where a key lies in a line.
import { CommandError } from '../../kernel/index.ts';
import { quoteArgument } from '../../text/quote.ts';

export interface KeyPosition {
  /** Counted from 0. */
  readonly field: number;
  /** At the start, the bytes to skip. At the end, the bytes to take, where 0 means the whole field. */
  readonly offset: number;
  readonly skipsBlanks: boolean;
}

export interface SortKey {
  readonly start: KeyPosition;
  readonly end: KeyPosition | undefined;
  /** The letters of its options, such as `nr`. */
  readonly letters: string;
}

export const isBlank = (byte: number): boolean => byte === 32 || byte === 9 || byte === 10;

/** A key without letters of its own takes `inherited`. */
export function parseKey(text: string, inherited: string): SortKey {
  const invalid = (reason: string) => new CommandError(`${reason}: invalid field specification ${quoteArgument(text)}`);
  let rest = text;
  const takeNumber = (where: string): number => {
    const digits = /^\d+/.exec(rest)?.[0];
    if (!digits) throw new CommandError(`invalid number ${where}: invalid count at start of ${quoteArgument(rest)}`);
    rest = rest.slice(digits.length);
    return Number(digits);
  };
  const take = (pattern: RegExp): string => {
    const found = pattern.exec(rest)?.[0] ?? '';
    rest = rest.slice(found.length);
    return found;
  };
  const takePosition = (where: string, least: number) => {
    const field = takeNumber(where) - 1;
    if (field < 0) throw invalid('field number is zero');
    const offset = take(/^\./) ? takeNumber("after '.'") - least : 0;
    if (offset < 0) throw invalid('character offset is zero');
    return { field, offset, letters: take(/^[bdfghiMnRrV]*/) };
  };
  const start = takePosition('at field start', 1);
  const end = take(/^,/) ? takePosition("after ','", 0) : undefined;
  if (rest) throw invalid('stray character in field spec');
  const own = start.letters + (end?.letters ?? '');
  const place = ({ field, offset, letters }: typeof start): KeyPosition => ({
    field,
    offset,
    skipsBlanks: (own ? letters : inherited).includes('b'),
  });
  return { start: place(start), end: end && place(end), letters: checkLetters(own || inherited) };
}

function checkLetters(letters: string): string {
  const orders = [/n/, /g/, /h/, /M/, /[VRdi]/].filter((order) => order.test(letters));
  if (orders.length <= 1) return letters;
  const given = [...'dfghiMnRV'].filter(
    (letter) => letters.includes(letter) && !(letter === 'i' && letters.includes('d')),
  );
  throw new CommandError(`options '-${given.join('')}' are incompatible`);
}

/** Where `position` lies in the line from `at` to `end`. Without a separator, a field starts with its blanks. */
export function locate(
  data: Uint8Array,
  at: number,
  end: number,
  position: KeyPosition,
  isEnd: boolean,
  separator: number | undefined,
): number {
  const wholeField = isEnd && position.offset === 0;
  for (let left = wholeField ? position.field + 1 : position.field; left > 0 && at < end; left--) {
    if (separator === undefined) {
      while (at < end && isBlank(data[at])) at++;
      while (at < end && !isBlank(data[at])) at++;
    } else {
      while (at < end && data[at] !== separator) at++;
      if (at < end && (left > 1 || !wholeField)) at++;
    }
  }
  if (position.skipsBlanks && !wholeField) while (at < end && isBlank(data[at])) at++;
  return Math.min(end, at + position.offset);
}
