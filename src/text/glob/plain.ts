import { nextCharacter, previousCharacter } from '../characters.ts';
import type { Glob } from './matcher.ts';
import type { GlobNode } from './parse.ts';

/** The part of a pattern between two stars. It always matches the same number of characters. */
class Run {
  readonly #steps: (string | RegExp)[];
  readonly literal: string | undefined;

  constructor(steps: (string | RegExp)[]) {
    this.#steps = steps;
    this.literal = steps.every((step) => typeof step === 'string') ? steps.join('') : undefined;
  }

  endFrom(text: string, start: number): number {
    let at = start;
    for (const step of this.#steps) {
      if (typeof step === 'string') {
        if (!text.startsWith(step, at)) return -1;
        at += step.length;
      } else {
        step.lastIndex = at;
        if (!step.test(text)) return -1;
        at = step.lastIndex;
      }
    }
    return at;
  }

  startBefore(text: string, end: number): number {
    let at = end;
    for (let i = this.#steps.length - 1; i >= 0; i--) {
      const step = this.#steps[i];
      at = typeof step === 'string' ? at - step.length : previousCharacter(text, at);
    }
    return at >= 0 && this.endFrom(text, at) === end ? at : -1;
  }

  /** The start of the leftmost match at or after `from`. */
  first(text: string, from: number): number {
    if (this.literal !== undefined) return text.indexOf(this.literal, from);
    for (let at = from; at < text.length; at = nextCharacter(text, at)) if (this.endFrom(text, at) >= 0) return at;
    return -1;
  }

  /** The start of the rightmost match that ends at or before `limit`. */
  last(text: string, limit: number): number {
    if (this.literal !== undefined) {
      return limit < this.literal.length ? -1 : text.lastIndexOf(this.literal, limit - this.literal.length);
    }
    for (let end = limit; end > 0; end = previousCharacter(text, end)) {
      const start = this.startBefore(text, end);
      if (start >= 0) return start;
    }
    return -1;
  }
}

/** A pattern without groups. Placing each run as early as it fits is always right, so nothing backtracks. */
export class PlainGlob implements Glob {
  readonly #runs: Run[];
  readonly literal: string | undefined;

  constructor(nodes: GlobNode[]) {
    const runs: (string | RegExp)[][] = [[]];
    for (const node of nodes) {
      if (node.kind === 'star') runs.push([]);
      else if (node.kind !== 'group') runs[runs.length - 1].push(node.kind === 'text' ? node.text : node.set);
    }
    this.#runs = runs.map((steps) => new Run(steps));
    this.literal = runs.length === 1 ? this.#runs[0].literal : undefined;
  }

  matches(text: string): boolean {
    if (this.literal !== undefined) return text === this.literal;
    const runs = this.#runs;
    if (runs.length === 1) return runs[0].endFrom(text, 0) === text.length;
    const tail = runs[runs.length - 1].startBefore(text, text.length);
    if (tail < 0) return false;
    const reached = this.#placeAllButLast(text, 0);
    return reached >= 0 && reached <= tail;
  }

  matchEnd(text: string, start: number, longest: boolean): number {
    const runs = this.#runs;
    if (runs.length === 1) return runs[0].endFrom(text, start);
    const reached = this.#placeAllButLast(text, start);
    if (reached < 0) return -1;
    const run = runs[runs.length - 1];
    const at = longest ? run.last(text, text.length) : run.first(text, reached);
    return at < reached ? -1 : run.endFrom(text, at);
  }

  suffixStart(text: string, longest: boolean): number {
    const runs = this.#runs;
    let limit = runs[runs.length - 1].startBefore(text, text.length);
    if (runs.length === 1) return limit;
    for (let i = runs.length - 2; i > 0 && limit >= 0; i--) limit = runs[i].last(text, limit);
    if (limit < 0) return -1;
    if (!longest) return runs[0].last(text, limit);
    const at = runs[0].first(text, 0);
    return at >= 0 && runs[0].endFrom(text, at) <= limit ? at : -1;
  }

  nextCandidate(text: string, from: number): number {
    const at = this.#runs[0].first(text, from);
    // If the pattern has a star and fails from here, it fails from every later start too.
    return at >= 0 && this.#runs.length > 1 && this.matchEnd(text, at, false) < 0 ? -1 : at;
  }

  #placeAllButLast(text: string, start: number): number {
    const runs = this.#runs;
    let at = runs[0].endFrom(text, start);
    for (let i = 1; i < runs.length - 1 && at >= 0; i++) {
      at = runs[i].first(text, at);
      if (at >= 0) at = runs[i].endFrom(text, at);
    }
    return at;
  }
}
