import { UsageError } from '../../kernel/index.ts';
import { parseSignal } from '../../kernel/signals.ts';
import { quoteArgument } from '../../text/quote.ts';

export function readSignal(text: string): number {
  const signal = parseSignal(text);
  if (signal === undefined) throw new UsageError(`${quoteArgument(text)}: invalid signal`);
  return signal;
}

/** Turns `-9` and `-KILL` into `--signal`. */
export const spellOutSignal = (args: readonly string[]): string[] =>
  args.map((arg) =>
    /^-(\d+|[A-Za-z]{3,}\d?)$/.test(arg) && parseSignal(arg.slice(1)) !== undefined ? `--signal=${arg.slice(1)}` : arg,
  );
