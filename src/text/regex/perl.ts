import { CHARACTER_CLASSES, toLower, toUpper } from '../characters.ts';
import { byteToText } from '../codec.ts';
import { RegexParser } from './parser.ts';
import {
  ASCII_WORD,
  type Assertion,
  assertNode,
  charNode,
  choiceOf,
  type RegexNode,
  type SetNode,
  sequenceOf,
  setNode,
  spellCode,
  spellRange,
  WORD,
} from './tree.ts';

const ASSERTIONS = new Map<string, Assertion>([
  ['b', 'boundary'],
  ['B', 'notBoundary'],
  ['A', 'textStart'],
  ['z', 'textEnd'],
  ['Z', 'textEnd'],
]);

const CONTROLS = new Map(Object.entries({ a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13, e: 27 }));

const COUNTS_BY_SIGN: Record<string, [min: number, max: number]> = {
  '?': [0, 1],
  '*': [0, Infinity],
  '+': [1, Infinity],
};

/** Whether the pattern switches case folding itself. Not every engine can, so the parser then folds. */
export const setsOwnCase = (source: string): boolean => /\(\?[a-zA-Z-]*i[a-zA-Z-]*[:)]/.test(source);

function isKnownProperty(name: string): boolean {
  try {
    return new RegExp(`\\p{${name}}`, 'u').unicode;
  } catch {
    return false;
  }
}

/** PCRE, and the part of it that Rust's regex crate has. */
export class PerlParser extends RegexParser {
  /** Fold case here instead of in the engine. */
  folds = false;
  #flags = '';
  readonly #isRust = this.options.dialect === 'rust';

  protected get bar(): string {
    return '|';
  }

  override parse(source: string): RegexNode {
    this.#flags = (this.options.ignoreCase ? 'i' : '') + (this.options.multiline ? 'm' : '');
    const root = super.parse(source);
    if (!this.ended) this.#fail('unmatched closing parenthesis', 'unopened group');
    return root;
  }

  protected item(items: RegexNode[]): boolean {
    if (this.sees(')')) return false;
    if (this.takeMatch(/\(\?#[^)]*\)|\\E/y) || (this.#flags.includes('x') && this.takeMatch(/\s+|#.*/y))) return true;
    const quoted = this.#isRust ? null : this.takeMatch(/\\Q(.*?)(?:\\E|$)/sy);
    const flags = this.takeMatch(/\(\?([imsxuU]*)(?:-([imsxuU]*))?\)/y);
    if (quoted) for (const char of quoted[1]) items.push(this.#literal(char.codePointAt(0) as number));
    else if (flags) this.#setFlags(flags[1], flags[2]);
    else if (!this.#repeat(items)) items.push(this.#atom());
    return true;
  }

  #fail(perl: string, rust: string): never {
    this.fail(this.#isRust ? rust : perl);
  }

  #setFlags(on: string, off = ''): void {
    if (off.includes('u')) this.fail('matching bytes with (?-u) is not supported');
    this.#flags = [...(this.#flags + on)].filter((flag) => !off.includes(flag)).join('');
  }

  #repeat(items: RegexNode[]): boolean {
    const match = this.takeMatch(/(?:([*+?])|\{(\d+)(,?)(\d*)\})([?+]?)/y);
    const body = items.at(-1);
    if (!match && !(this.#isRust && this.sees('{'))) return false;
    if (!body) this.#fail('quantifier does not follow a repeatable item', 'repetition operator missing expression');
    if (!match)
      this.fail(this.source.includes('}', this.at) ? 'invalid repetition count' : 'unclosed counted repetition');
    const [, sign, low, comma, high, mode] = match;
    const [min, max] = COUNTS_BY_SIGN[sign] ?? [Number(low), Number(comma ? high || Infinity : low)];
    if (min > max) this.#fail('numbers out of order in {} quantifier', 'invalid repetition count range');
    if (Math.max(min, Number(high ?? 0)) > 65_535) this.fail('number too big in {} quantifier');
    const repeat: RegexNode = { kind: 'repeat', body, min, max, lazy: (mode === '?') !== this.#flags.includes('U') };
    items[items.length - 1] = mode === '+' && !this.#isRust ? { kind: 'atomic', body: repeat } : repeat;
    return true;
  }

  #atom(): RegexNode {
    const byLine = this.#flags.includes('m');
    if (this.take('(')) return this.#group();
    if (this.take('[')) return this.#bracket();
    if (this.take('.')) return this.allBut(this.#flags.includes('s') ? '' : '\\n');
    if (this.take('^')) return assertNode(byLine ? 'lineStart' : 'textStart');
    if (this.take('$')) return assertNode(byLine ? 'lineEnd' : 'textEnd');
    return this.take('\\') ? this.#escape() : this.#literal(this.takeCode());
  }

  #group(): RegexNode {
    const outerFlags = this.#flags;
    const body = (): RegexNode => {
      const inner = this.nested(')', this.#isRust ? 'unclosed group' : 'missing closing parenthesis');
      this.#flags = outerFlags;
      return inner;
    };
    const flags = this.takeMatch(/\?([imsxuU]*)(?:-([imsxuU]*))?:/y);
    if (flags) {
      this.#setFlags(flags[1], flags[2]);
      return body();
    }
    const opener = this.takeMatch(/\?<?[=!]/y)?.[0];
    if (opener && this.#isRust) this.fail('look-around, including look-ahead and look-behind, is not supported');
    if (opener) return { kind: 'look', opener, body: body() };
    if (!this.#isRust && this.take('?>')) return { kind: 'atomic', body: body() };
    const name = this.takeMatch(/\?P=(\w+)(?=\))/y)?.[1];
    if (name) return sequenceOf([this.#backReference(name), body()]);
    const index = ++this.groupCount;
    const label = this.takeMatch(/\?(?:P?<|')(\w+)[>']/y)?.[1];
    if (label) this.groupNames.set(label, index);
    else if (this.sees('?')) this.#fail('unrecognized or unsupported character after (?', 'unrecognized flag');
    return { kind: 'group', index, body: body() };
  }

  #backReference(name: string): RegexNode {
    if (this.#isRust) this.fail('backreferences are not supported');
    const index = this.groupNames.get(name) ?? Number(name) + (name[0] === '-' ? this.groupCount + 1 : this.groupBase);
    if (!(index >= 1 && index <= this.groupCount)) this.fail('reference to non-existent subpattern');
    return { kind: 'backReference', index };
  }

  #escape(): RegexNode {
    const assertion = ASSERTIONS.get(this.source[this.at]);
    if (assertion) {
      this.at++;
      return assertNode(assertion);
    }
    const reference = this.takeMatch(/([1-9])(?![0-7]{2})|g(-?\d+)|[gk][{<'](-?\w+)[}>']/y);
    if (reference) return this.#backReference(reference[1] ?? reference[2] ?? reference[3]);
    if (!this.#isRust) {
      if (this.take('K')) return { kind: 'keep' };
      if (this.take('N')) return this.allBut('\\n');
      if (this.take('R')) return choiceOf([sequenceOf([charNode(13), charNode(10)]), setNode('\\n-\\r')]);
    }
    return this.#classEscape() ?? this.#literal(this.#characterEscape());
  }

  #classEscape(): SetNode | undefined {
    const property = this.takeMatch(/([pP])(?:\{(\^?)([\w=]+)\}|([A-Z]))/y);
    if (property) {
      const name = property[3] ?? property[4];
      const known = [name, `Script=${name}`].find(isKnownProperty);
      if (!known) this.#fail('unknown property after \\P or \\p', 'Unicode property not found');
      return setNode(`\\p{${known}}`, (property[1] === 'P') !== (property[2] === '^'));
    }
    const letter = this.takeMatch(this.#isRust ? /[dws]/iy : /[dwsh]/iy)?.[0];
    if (!letter) return undefined;
    const word = this.#isRust ? WORD : ASCII_WORD;
    const space = this.#isRust ? `${CHARACTER_CLASSES.get('space')}\\x85\\xa0` : ' \\t-\\r';
    const members = ['0-9', word, space, ' \\t\\xa0']['dwsh'.indexOf(letter.toLowerCase())];
    return letter < 'a' ? this.allBut(members) : setNode(members);
  }

  #characterEscape(): number {
    if (this.ended) this.#fail('\\ at end of pattern', 'incomplete escape sequence');
    const numeric = this.takeMatch(/[xu]\{([\da-fA-F]{1,6})\}|x([\da-fA-F]{1,2})|u([\da-fA-F]{4})|([0-7]{1,3})/y);
    if (numeric) {
      const code = Number.parseInt(numeric[1] ?? numeric[2] ?? numeric[3] ?? numeric[4], numeric[4] ? 8 : 16);
      if (code > 0x10ffff) this.fail('character code point value in \\x{} is too large');
      return this.options.bytes && code < 256 ? byteToText(code).charCodeAt(0) : code;
    }
    const control = this.takeMatch(/c([ -~])/y)?.[1];
    if (control) return control.toUpperCase().charCodeAt(0) ^ 64;
    const letter = this.takeMatch(/[a-zA-Z]/y)?.[0];
    if (!letter) return this.takeCode();
    return CONTROLS.get(letter) ?? this.#fail('unrecognized character follows \\', 'unrecognized escape sequence');
  }

  #literal(code: number): RegexNode {
    const others = this.#otherCases(code, code);
    return others ? setNode(spellCode(code) + others) : charNode(code);
  }

  #otherCases(low: number, high: number): string {
    if (!this.folds || !this.#flags.includes('i')) return '';
    let members = '';
    for (let code = low; code <= Math.min(high, low + 2000); code++) {
      const char = String.fromCodePoint(code);
      const other = toLower(char) === char ? toUpper(char) : toLower(char);
      if (other !== char) members += spellCode(other.codePointAt(0) as number);
    }
    return members;
  }

  #bracket(): RegexNode {
    const negated = this.take('^');
    const complements: SetNode[] = [];
    let members = '';
    do {
      if (this.#isRust && (this.sees('&&') || this.takeMatch(/\[(?!:)/y))) {
        this.fail('nested character classes are not supported; write \\[ for a bracket');
      }
      const low = this.#bracketItem();
      if (typeof low !== 'number') {
        if (low.negated) complements.push(low);
        else members += low.members;
        continue;
      }
      const high = this.takeMatch(/-(?!\])/y) ? this.#bracketItem() : low;
      if (typeof high !== 'number') this.#fail('invalid range in character class', 'invalid range boundary');
      if (high < low) this.#fail('range out of order in character class', 'invalid character class range');
      members += spellRange(low, high) + this.#otherCases(low, high);
    } while (!this.take(']'));
    if (complements.length === 0) return negated ? this.allBut(members) : setNode(members);
    // A RegExp bracket cannot hold the complement of a class, as in `[\s\S]` or `[^\W_]`.
    const union = choiceOf([...complements, setNode(members)]);
    return negated ? sequenceOf([{ kind: 'look', opener: '?!', body: union }, setNode('', true)]) : union;
  }

  #bracketItem(): number | SetNode {
    if (this.ended) this.#fail('missing terminating ] for character class', 'unclosed character class');
    const named = this.takeMatch(/\[:(\^?)(\w+):\]/y);
    if (named)
      return setNode(CHARACTER_CLASSES.get(named[2]) ?? this.fail('unknown POSIX class name'), named[1] === '^');
    return this.take('\\') ? (this.#classEscape() ?? this.#characterEscape()) : this.takeCode();
  }
}
