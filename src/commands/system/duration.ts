import { UsageError } from '../../kernel/index.ts';
import { quoteArgument } from '../../text/quote.ts';

const UNIT_MS: Record<string, number> = { '': 1000, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Reads `1.5`, `2m` or `infinity` as milliseconds. */
export function readDuration(text: string): number {
  const [, number, unit] = /^\s*\+?((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|inf(?:inity)?)([smhd]?)$/.exec(text) ?? [];
  if (number === undefined) throw new UsageError(`invalid time interval ${quoteArgument(text)}`);
  return number.startsWith('inf') ? Infinity : Number(number) * UNIT_MS[unit];
}
