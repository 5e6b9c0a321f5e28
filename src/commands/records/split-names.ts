import { CommandError } from '../../kernel/index.ts';

/**
 * Counts in the alphabet from `first` on, with `width` digits. Where it `widens`, the last letter never starts a
 * suffix: it moves before it, and the suffix grows, so that the names still sort in order.
 */
export function* suffixes(alphabet: string, width: number, first: number, widens: boolean): Generator<string, never> {
  const base = alphabet.length;
  for (let lead = '', count = first; ; count++) {
    if (widens && count === (base - 1) * base ** (width - 1)) {
      lead += alphabet[base - 1];
      width++;
      count = 0;
    }
    if (count >= base ** width) throw new CommandError('output file suffixes exhausted');
    yield lead +
      Array.from(count.toString(base).padStart(width, '0'), (digit) => alphabet[Number.parseInt(digit, base)]).join('');
  }
}
