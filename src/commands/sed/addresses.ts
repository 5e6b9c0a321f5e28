import type { Regex } from '../../text/regex/index.ts';
import type { SedAddress, SedCommand } from './script.ts';

/** The editor's current line, which addresses are tested against. */
export interface CurrentLine {
  readonly lineNumber: number;
  readonly isLast: boolean;
  matches(regex: Regex | undefined): boolean;
}

function compileAddress(address: SedAddress, at: CurrentLine): () => boolean {
  switch (address.kind) {
    case 'line':
      return () => at.lineNumber === address.line;
    case 'step':
      return () => at.lineNumber >= address.first && (at.lineNumber - address.first) % address.step === 0;
    case 'last':
      return () => at.isLast;
    case 'pattern':
      return () => at.matches(address.regex);
    default:
      return () => true;
  }
}

/** Says on which lines one command runs. */
export class LineSelector {
  readonly selects: () => boolean;
  /** Within a range whose last line is still to come. */
  active = false;
  #closed = false;
  #lastLine = 0;
  readonly #startsActive: boolean;

  constructor({ from, to, negated }: SedCommand, at: CurrentLine) {
    this.#startsActive = to !== undefined && from?.kind === 'line' && from.line === 0;
    let selects = (): boolean => true;
    if (from) selects = to ? this.#compileRange(from, to, at) : compileAddress(from, at);
    this.selects = negated ? () => !selects() : selects;
    this.reset();
  }

  reset(): void {
    this.active = this.#startsActive;
    this.#closed = false;
  }

  #compileRange(from: SedAddress, to: SedAddress, at: CurrentLine): () => boolean {
    const starts = compileAddress(from, at);
    const ends = compileAddress(to, at);
    const endsByNumber = to.kind === 'line' || 'count' in to;
    const close = (): void => {
      this.active = false;
      this.#closed = true;
    };
    return () => {
      const line = at.lineNumber;
      if (this.active) {
        if (endsByNumber ? line >= this.#lastLine : ends()) close();
        return to.kind !== 'line' || line <= to.line;
      }
      // A range also starts where `n` or a jump has passed over its first line.
      if (from.kind === 'line' ? this.#closed || line < from.line : !starts()) return false;
      this.active = true;
      if (to.kind === 'line') this.#lastLine = to.line;
      else if (to.kind === 'following') this.#lastLine = line + to.count;
      else if (to.kind === 'multiple') this.#lastLine = to.count > 0 ? line + to.count - (line % to.count) : line;
      if (endsByNumber ? line >= this.#lastLine : to.kind !== 'pattern' && ends()) close();
      return to.kind !== 'line' || line <= to.line || from.kind !== 'line' || line === from.line;
    };
  }
}
