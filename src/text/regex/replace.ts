import { flatten } from '../joiner.ts';
import type { Match, Regex } from './index.ts';

/** So many matches are taken between pauses. */
const BATCH = 256;

export interface ReplacementRule {
  /** The numbers of the first and the last match to replace, counted from 1. */
  readonly first: number;
  readonly last: number;
  expand(match: Match): string;
  /** Hears of each length that the result reaches, and may throw. */
  checkLength(length: number): void;
}

export interface ReplacedText {
  text: string;
  /** How many matches were replaced. */
  count: number;
}

interface Progress extends ReplacedText {
  /** The next match, and its number. */
  match: Match | null;
  number: number;
  /** How much of the subject the text stands for. */
  copied: number;
}

/** Replaces matches in a text. A short job is done at once; for a long one it gives a generator, which pauses. */
export function replaceMatches(
  regex: Regex,
  subject: string,
  rewrite: ReplacementRule,
): ReplacedText | Generator<undefined, ReplacedText> {
  const progress = { text: '', count: 0, match: regex.exec(subject), number: 1, copied: 0 };
  progress.text = takeBatch(regex, subject, rewrite, progress);
  return progress.match ? finish(regex, subject, rewrite, progress) : progress;
}

function* finish(
  regex: Regex,
  subject: string,
  rewrite: ReplacementRule,
  progress: Progress,
): Generator<undefined, ReplacedText> {
  while (progress.match) {
    yield;
    progress.text += flatten(takeBatch(regex, subject, rewrite, progress));
  }
  return progress;
}

/** Gives the next part of the result. */
function takeBatch(regex: Regex, subject: string, rewrite: ReplacementRule, progress: Progress): string {
  let { match } = progress;
  let text = '';
  for (let i = 0; match && i < BATCH; i++) {
    if (progress.number >= rewrite.first) {
      text += subject.slice(progress.copied, match.start) + rewrite.expand(match);
      progress.copied = match.end;
      progress.count++;
      rewrite.checkLength(progress.text.length + text.length + subject.length - match.end);
    }
    match = progress.number++ < rewrite.last ? regex.next(subject, match) : null;
  }
  progress.match = match;
  return match ? text : text + subject.slice(progress.copied);
}
