import { flatten } from '../joiner.ts';
import type { Match, Regex } from './index.ts';

/** So many matches are taken between pauses. */
const BATCH = 256;

export interface Rewrite {
  /** The numbers of the first and the last match to replace, counted from 1. */
  readonly first: number;
  readonly last: number;
  expand(match: Match): string;
  /** Hears of each length that the result reaches, and may throw. */
  checkLength(length: number): void;
}

/** Replaces matches in a text. A short job is done at once; a long one is left for `finish`, which pauses. */
export class Replacement {
  /** The result, once it is done. */
  text = '';
  /** How many matches were replaced. */
  count = 0;
  readonly #regex: Regex;
  readonly #subject: string;
  readonly #rewrite: Rewrite;
  #match: Match | null;
  #number = 0;
  #copied = 0;

  constructor(regex: Regex, subject: string, rewrite: Rewrite) {
    this.#regex = regex;
    this.#subject = subject;
    this.#rewrite = rewrite;
    this.#match = regex.exec(subject);
    this.text = this.#takeBatch(0);
  }

  get isDone(): boolean {
    return this.#match === null;
  }

  *finish(): Generator<undefined, Replacement> {
    while (!this.isDone) {
      yield;
      this.text += flatten(this.#takeBatch(this.text.length));
    }
    return this;
  }

  #takeBatch(lengthSoFar: number): string {
    const subject = this.#subject;
    const rewrite = this.#rewrite;
    let match = this.#match;
    let text = '';
    for (let i = 0; match && i < BATCH; i++) {
      if (++this.#number >= rewrite.first) {
        text += subject.slice(this.#copied, match.start) + rewrite.expand(match);
        this.#copied = match.end;
        this.count++;
        rewrite.checkLength(lengthSoFar + text.length + subject.length - match.end);
      }
      match = this.#number < rewrite.last ? this.#regex.next(subject, match) : null;
    }
    this.#match = match;
    return match ? text : text + subject.slice(this.#copied);
  }
}
