// Chooses where a paragraph's lines end: at the least total cost, with the weights that give GNU fmt's results.

export interface ParagraphWord {
  readonly text: string;
  /** The columns of space after it. */
  readonly space: number;
  readonly endsSentence: boolean;
}

export interface Margins {
  readonly firstIndent: number;
  readonly indent: number;
  readonly width: number;
  readonly goal: number;
}

const isLetterAt = (text: string, at: number): boolean => {
  const lower = text.charCodeAt(at) | 32;
  return lower >= 97 && lower <= 122;
};

// Most words start and end with a letter, which is quicker to see than a pattern.
const endsInPunctuation = (text: string): boolean => !isLetterAt(text, text.length - 1) && /[!-/:-@[-`{-~]$/.test(text);
const startsWithOpener = (text: string): boolean => !isLetterAt(text, 0) && /^[(['`"]/.test(text);
export const endsInPeriod = (text: string): boolean =>
  !isLetterAt(text, text.length - 1) && /[.?!][)\]'"]*$/.test(text);

const squared = (value: number): number => value * value;

/** What it costs to start a line with this word, whatever the line's length. */
function costOfStart(words: readonly ParagraphWord[], at: number): number {
  let cost = 4900;
  const previous = words[at - 1];
  if (previous) {
    if (endsInPeriod(previous.text)) cost += previous.endsSentence ? -2500 : 360_000;
    else if (endsInPunctuation(previous.text)) cost -= 1600;
    else if (words[at - 2]?.endsSentence) cost += Math.trunc(40_000 / (previous.text.length + 2));
  }
  const { text, endsSentence } = words[at];
  if (startsWithOpener(text)) return cost - 1600;
  return endsSentence ? cost + Math.trunc(22_500 / (text.length + 2)) : cost;
}

/** For each word, the word that starts the next line if this one starts a line. */
export function* chooseBreaks(
  words: readonly ParagraphWord[],
  { firstIndent, indent, width, goal }: Margins,
): Generator<undefined, number[]> {
  const count = words.length;
  const next = new Array<number>(count + 1).fill(0);
  const lengths = next.slice();
  const costs = next.slice();
  for (let start = count - 1; start >= 0; start--) {
    let best = Infinity;
    let length = (start === 0 ? firstIndent : indent) + words[start].text.length;
    for (let end = start + 1; ; end++) {
      const shortness = end < count ? 100 * squared(goal - length) : 0;
      const raggedness = end < count && next[end] < count ? 50 * squared(length - lengths[end]) : 0;
      if (costs[end] + shortness + raggedness < best) {
        best = costs[end] + shortness + raggedness;
        next[start] = end;
        lengths[start] = length;
      }
      if (end === count) break;
      length += words[end - 1].space + words[end].text.length;
      if (length >= width) break;
    }
    costs[start] = best + costOfStart(words, start);
    if (start % 1024 === 1023) yield;
  }
  return next;
}
