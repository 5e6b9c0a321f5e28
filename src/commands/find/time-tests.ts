import type { TimeField } from '../../fs/times.ts';
import { CommandError } from '../../kernel/index.ts';
import { parseDate } from '../../text/dates/parse.ts';
import { DAY_MS } from '../../text/dates/zones.ts';
import { quoteArgument } from '../../text/quote.ts';
import { type FindRun, invalidArgument, type Primary } from './find-run.ts';
import { takeReference } from './tests.ts';

const MINUTE_MS = 60_000;

export const TIME_FIELDS: Record<string, TimeField> = { a: 'atimeMs', B: 'birthtimeMs', c: 'ctimeMs', m: 'mtimeMs' };

/** Reads `N`, `+N` or `-N` as a test of an age. Days are rounded down, and minutes up. */
function takeAgeTest(search: FindRun, name: string, unitMs: number, roundsDown: boolean): (ageMs: number) => boolean {
  const text = search.take(name);
  if (!/^[-+]?(\d+\.?\d*|\.\d+)$/.test(text)) throw invalidArgument(text, name);
  const count = Math.abs(Number(text));
  const upperMs = (roundsDown ? count + 1 : count) * unitMs;
  if (text[0] === '-') return (ageMs) => ageMs < count * unitMs;
  return text[0] === '+' ? (ageMs) => ageMs > upperMs : (ageMs) => ageMs <= upperMs && ageMs > upperMs - unitMs;
}

const ageTest: Primary = (search, name) => {
  const inDays = name.endsWith('time');
  const matches = takeAgeTest(search, name, inDays ? DAY_MS : MINUTE_MS, inDays);
  const { originMs } = search;
  return ({ inode }) => matches(originMs - inode[TIME_FIELDS[name[1]]]);
};

function takeDate(search: FindRun, name: string): number {
  const text = search.take(name);
  const instant = parseDate(text, search.proc.env.get('TZ'));
  if (!instant) throw new CommandError(`I cannot figure out how to interpret ${quoteArgument(text)} as a date or time`);
  return instant.epochMs;
}

/** Compares one time of each file with one of a reference, or where `theirs` is `t` with a date. */
const newerTest =
  (ours: string, theirs: string): Primary =>
  (search, name) => {
    const limitMs = theirs === 't' ? takeDate(search, name) : takeReference(search, name)[TIME_FIELDS[theirs]];
    return ({ inode }) => inode[TIME_FIELDS[ours]] > limitMs;
  };

export const TIME_TESTS: Record<string, Primary> = {
  ...Object.fromEntries(
    [...'acm'].flatMap((letter) => [`-${letter}time`, `-${letter}min`]).map((name) => [name, ageTest]),
  ),
  ...Object.fromEntries(
    [...'aBcm'].flatMap((ours) => [...'aBcmt'].map((theirs) => [`-newer${ours}${theirs}`, newerTest(ours, theirs)])),
  ),
  '-newer': newerTest('m', 'm'),
  '-anewer': newerTest('a', 'm'),
  '-cnewer': newerTest('c', 'm'),
  '-used'(search, name) {
    const matches = takeAgeTest(search, name, DAY_MS, false);
    return ({ inode: { atimeMs, ctimeMs } }) => atimeMs >= ctimeMs && matches(atimeMs - ctimeMs);
  },
};
