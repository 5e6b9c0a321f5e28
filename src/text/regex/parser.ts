import { byteToText } from '../codec.ts';
import {
  choiceOf,
  type RegexNode,
  type RegexOptions,
  RegexSyntaxError,
  type SetNode,
  sequenceOf,
  setNode,
  spellRange,
} from './tree.ts';

const MAX_NESTING = 500;
const RAW_BYTES = spellRange(byteToText(0x80).charCodeAt(0), byteToText(0xff).charCodeAt(0));

/** What the dialects' parsers share: a cursor, and alternatives of sequences. */
export abstract class RegexParser {
  groupCount = 0;
  readonly groupNames = new Map<string, number>();
  protected readonly options: RegexOptions;
  protected source = '';
  protected at = 0;
  protected depth = 0;
  #itemStart = 0;
  /** How many groups came in earlier patterns of a list. */
  protected groupBase = 0;

  constructor(options: RegexOptions) {
    this.options = options;
  }

  parse(source: string): RegexNode {
    this.source = source;
    this.at = 0;
    this.groupBase = this.groupCount;
    return this.choice();
  }

  protected abstract get bar(): string;

  /** Adds the next item to `items` or changes the last one. Gives `false` at the end of a group. */
  protected abstract item(items: RegexNode[]): boolean;

  /** A set of every character except `members`. In UTF-8 it leaves out invalid bytes too, as GNU tools do. */
  protected allBut(members: string): SetNode {
    return setNode(this.options.bytes ? members : members + RAW_BYTES, true);
  }

  protected choice(): RegexNode {
    const branches: RegexNode[] = [];
    do {
      const items: RegexNode[] = [];
      do this.#itemStart = this.at;
      while (!this.ended && !this.sees(this.bar) && this.item(items));
      branches.push(sequenceOf(items));
    } while (this.take(this.bar));
    return choiceOf(branches);
  }

  /** The inside of a group, up to and with its `closer`. */
  protected nested(closer: string, fault: string): RegexNode {
    if (++this.depth > MAX_NESTING) this.fail('Regular expression too big');
    const opener = [this.#itemStart, this.#itemStart + closer.length] as const;
    const body = this.choice();
    if (!this.take(closer)) throw new RegexSyntaxError(fault, opener);
    this.depth--;
    return body;
  }

  protected get ended(): boolean {
    return this.at >= this.source.length;
  }

  protected sees(text: string): boolean {
    return this.source.startsWith(text, this.at);
  }

  protected take(text: string): boolean {
    const found = this.sees(text);
    if (found) this.at += text.length;
    return found;
  }

  /** `pattern` must be sticky. */
  protected takeMatch(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.source);
    if (match) this.at = pattern.lastIndex;
    return match;
  }

  protected takeCode(): number {
    const code = this.source.codePointAt(this.at) as number;
    this.at += code > 0xffff ? 2 : 1;
    return code;
  }

  protected fail(message: string): never {
    throw new RegexSyntaxError(message, [this.#itemStart, Math.max(this.at, this.#itemStart + 1)]);
  }
}
