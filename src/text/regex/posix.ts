import { CHARACTER_CLASSES } from '../characters.ts';
import { takeCharacterEscape } from './escapes.ts';
import { RegexParser } from './parser.ts';
import { type Assertion, assertNode, charNode, type RegexNode, setNode, spellRange, WORD } from './tree.ts';

const MAX_COUNT = 32_767;
const SPACE = CHARACTER_CLASSES.get('space') as string;
const UNMATCHED_BRACKET = 'Unmatched [, [^, [:, [., or [=';

const ASSERTIONS = new Map<string, Assertion>([
  ['<', 'wordStart'],
  ['>', 'wordEnd'],
  ['b', 'boundary'],
  ['B', 'notBoundary'],
  ['`', 'textStart'],
  ["'", 'textEnd'],
]);

/** Basic and extended expressions with GNU's additions, and the variants of awk and Emacs. */
export class PosixParser extends RegexParser {
  readonly #closedGroups = new Set<number>();
  readonly #isAwk = this.options.dialect === 'awk';
  readonly #isExtended = this.#isAwk || this.options.dialect === 'extended';
  /** What comes before `(`, `)`, `{`, `}` and `|` where they are operators. */
  readonly #lead = this.#isExtended ? '' : '\\';
  readonly #lenient = this.#isAwk || this.options.lenient;

  protected get bar(): string {
    return `${this.#lead}|`;
  }

  protected item(items: RegexNode[]): boolean {
    if (this.sees(`${this.#lead})`)) {
      if (this.depth > 0) return false;
      if (!this.#isExtended || this.options.escapes) this.fail('Unmatched ) or \\)');
    }
    if (!this.#repeat(items)) items.push(this.#atom(items.length === 0));
    return true;
  }

  #repeat(items: RegexNode[]): boolean {
    const start = this.at;
    const body = items.at(-1);
    const lacksBody = !body || (body.kind === 'assert' && !(this.#isExtended && this.options.lenient));
    const isInterval = this.sees(`${this.#lead}{`);
    if (lacksBody && (this.#isAwk || (!this.#isExtended && (!isInterval || this.#lenient)))) return false;
    const bounds = this.#bounds();
    if (!bounds) {
      this.at = start;
      return false;
    }
    if (lacksBody && !this.#lenient) this.fail('Invalid preceding regular expression');
    if (body) items[items.length - 1] = { kind: 'repeat', body, ...bounds };
    return true;
  }

  #bounds(): { min: number; max: number } | undefined {
    const lead = this.options.dialect === 'basic' ? '\\' : '';
    if (this.take('*')) return { min: 0, max: Infinity };
    if (this.take(`${lead}+`)) return { min: 1, max: Infinity };
    if (this.take(`${lead}?`)) return { min: 0, max: 1 };
    if (!this.take(`${this.#lead}{`)) return undefined;
    const closer = `${this.#lead}}`;
    const [text, low, comma, high] = this.takeMatch(/(\d*)(,?)(\d*)/y) as RegExpExecArray;
    if (!this.take(closer)) {
      if (this.#isExtended && this.#lenient) return undefined;
      this.fail(this.source.includes(closer, this.at) ? 'Invalid content of \\{\\}' : 'Unmatched \\{');
    }
    const min = Number(low);
    const max = comma ? Number(high || Infinity) : min;
    if (text === '' || min > max) this.fail('Invalid content of \\{\\}');
    if (Math.max(min, Number(high)) > MAX_COUNT) this.fail('Regular expression too big');
    return { min, max };
  }

  #atom(isFirst: boolean): RegexNode {
    const { multiline } = this.options;
    if (this.take(`${this.#lead}(`)) {
      const index = ++this.groupCount;
      const body = this.nested(`${this.#lead})`, 'Unmatched ( or \\(');
      this.#closedGroups.add(index);
      return { kind: 'group', index, body };
    }
    if (this.take('.')) return this.allBut(multiline ? '\\n' : '');
    if (this.take('[')) return this.#bracket();
    if ((this.#isExtended || isFirst) && this.take('^')) return assertNode(multiline ? 'lineStart' : 'textStart');
    if (this.takeMatch(this.#isExtended ? /\$/y : /\$(?=$|\\[)|])/y)) {
      return assertNode(multiline ? 'lineEnd' : 'textEnd');
    }
    return this.take('\\') ? this.#escape() : charNode(this.takeCode());
  }

  #escape(): RegexNode {
    if (this.ended) this.fail('Trailing backslash');
    const escaped = this.#characterEscape();
    if (escaped !== undefined) return charNode(escaped);
    const code = this.takeCode();
    const letter = String.fromCodePoint(code);
    const assertion = ASSERTIONS.get(this.#isAwk && letter === 'y' ? 'b' : letter);
    if (assertion) return assertNode(assertion);
    if (letter === 'w' || letter === 's') return setNode(letter === 'w' ? WORD : SPACE);
    if (letter === 'W' || letter === 'S') return this.allBut(letter === 'W' ? WORD : SPACE);
    if (letter < '1' || letter > '9' || this.#isAwk) return charNode(code);
    const index = this.groupBase + Number(letter);
    if (!this.#closedGroups.has(index)) this.fail('Invalid back reference');
    return { kind: 'backReference', index };
  }

  /** Just after a backslash. */
  #characterEscape(): number | undefined {
    if (!this.#isAwk && !this.options.escapes) return undefined;
    const found = takeCharacterEscape(this.source, this.at, this.#isAwk ? 'awk' : 'sed', !this.options.bytes);
    if (found) this.at = found.end;
    return found?.text.codePointAt(0);
  }

  #bracket(): RegexNode {
    if (!this.#isAwk && this.takeMatch(/:[^\]]*[^\]:][^\]]*:\]/y)) {
      this.fail('character class syntax is [[:space:]], not [:space:]');
    }
    const negated = this.take('^');
    if (this.ended && this.options.lenient) this.fail('Invalid regular expression');
    let members = '';
    do {
      const name = this.takeMatch(/\[:(.*?):\]/y)?.[1];
      if (name !== undefined) {
        members += CHARACTER_CLASSES.get(name) ?? this.fail('Invalid character class name');
        if (!this.#isAwk && this.takeMatch(/-[^\]]/y)) this.fail('Invalid range end');
        continue;
      }
      const low = this.#bracketCharacter();
      const isRange = this.takeMatch(/-(?!\])/y);
      const high = isRange ? this.#bracketCharacter() : low;
      if (high < low || (isRange && !this.#isAwk && this.takeMatch(/-[^\]]/y))) this.fail('Invalid range end');
      members += spellRange(low, high);
    } while (!this.take(']'));
    return negated ? this.allBut(this.options.multiline ? `${members}\\n` : members) : setNode(members);
  }

  #bracketCharacter(): number {
    const symbol = this.takeMatch(/\[([.=])(.+?)\1\]/y)?.[2];
    if (symbol !== undefined) {
      if ([...symbol].length > 1) this.fail('Invalid collation character');
      return symbol.codePointAt(0) as number;
    }
    if (this.ended || this.takeMatch(/\[[:.=]/y)) this.fail(UNMATCHED_BRACKET);
    const code = this.takeCode();
    if (code !== 92 || this.ended) return code;
    if (this.options.escapes && this.take('\\')) return code;
    return this.#characterEscape() ?? (this.#isAwk ? this.takeCode() : code);
  }
}
