import { countsBytes } from '../../kernel/command/locale.ts';
import { loadRegex } from '../../kernel/command/regex.ts';
import {
  CommandError,
  call,
  defineCommand,
  LimitError,
  type Process,
  type Task,
  UsageError,
} from '../../kernel/index.ts';
import { characterCount, compareText, sliceCharacters } from '../../text/characters.ts';
import { splitIntoBytes } from '../../text/codec.ts';
import { quoteArgument } from '../../text/quote.ts';
import { RegexSyntaxError } from '../../text/regex/index.ts';
import { comparisonHolds } from './comparison.ts';

/** The longest argument that Linux passes. Arithmetic on a longer number could not be interrupted. */
const MAX_DIGITS = 2 ** 17;

function parseInteger(text: string): bigint {
  if (text.length > MAX_DIGITS) throw new CommandError(`number too long (limit ${MAX_DIGITS} digits)`);
  return BigInt(text);
}

/** The operators by precedence, loosest first. */
const LEVELS = [['|'], ['&'], ['<', '<=', '=', '==', '!=', '>=', '>'], ['+', '-'], ['*', '/', '%'], [':']];

const isInteger = (text: string): boolean => /^-?\d+$/.test(text);
const isNull = (text: string): boolean => /^(-?0+)?$/.test(text);

export const expr = defineCommand({
  name: 'expr',
  summary: 'Print the value of an expression, given as one word an argument.',
  usage: 'EXPRESSION',
  notes: `Operators, loosest first: |  &  < <= = != >= >  + -  * / %  STRING : REGEX
Also: match STRING REGEX, substr STRING POS LENGTH, index STRING CHARS, length STRING, + WORD and ( EXPRESSION ).
The status is 1 where the value is empty or 0, and 2 for a wrong expression.`,
  raw: true,
  failureStatus: 2,
  *run(proc, _options, operands) {
    const words = operands[0] === '--' ? operands.slice(1) : operands;
    if (words.length === 0) throw new UsageError('missing operand');
    const value = yield* new Evaluator(proc, countsBytes(proc) ? words.map(splitIntoBytes) : words).all();
    proc.stdout.print(`${value}\n`);
    return Number(isNull(value));
  },
});

class Evaluator {
  readonly #proc: Process;
  readonly #words: readonly string[];
  #at = 0;
  #depth = 0;

  constructor(proc: Process, words: readonly string[]) {
    this.#proc = proc;
    this.#words = words;
  }

  *all(): Task<string> {
    const value = yield* this.#binary(0, true);
    if (this.#at < this.#words.length) this.#fail('unexpected argument', this.#at);
    return value;
  }

  #fail(fault: string, index: number): never {
    throw new CommandError(`syntax error: ${fault} ${quoteArgument(this.#words[index])}`);
  }

  #next(): string {
    return this.#words[this.#at++] ?? this.#fail('missing argument after', this.#at - 2);
  }

  /** Where a side of `|` or `&` is not `needed`, it is parsed but cannot fail. */
  *#binary(level: number, needed: boolean): Task<string> {
    if (level === LEVELS.length) return yield* call(this.#operand(needed));
    let left = yield* this.#binary(level + 1, needed);
    while (LEVELS[level].includes(this.#words[this.#at])) {
      const operator = this.#next();
      const isSettled = operator === '|' ? !isNull(left) : operator === '&' && isNull(left);
      const right = yield* this.#binary(level + 1, needed && !isSettled);
      if (needed) left = operator === ':' ? yield* this.#match(left, right) : apply(operator, left, right);
    }
    return left;
  }

  *#operand(needed: boolean): Task<string> {
    const { limits } = this.#proc;
    if (++this.#depth > limits.syntaxDepth) throw new LimitError(limits, 'syntaxDepth');
    const value = yield* this.#term(this.#next(), needed);
    this.#depth--;
    return value;
  }

  *#term(word: string, needed: boolean): Task<string> {
    const next = () => call(this.#operand(needed));
    switch (word) {
      case '+':
        return this.#next();
      case ')':
        throw new CommandError("syntax error: unexpected ')'");
      case '(': {
        const value = yield* this.#binary(0, needed);
        if (this.#at === this.#words.length) this.#fail("expecting ')' after", this.#at - 1);
        return this.#next() === ')' ? value : this.#fail("expecting ')' instead of", this.#at - 1);
      }
      case 'length':
        return String(characterCount(yield* next()));
      case 'match': {
        const [text, pattern] = [yield* next(), yield* next()];
        return needed ? yield* this.#match(text, pattern) : text;
      }
      case 'index': {
        const [text, sought] = [yield* next(), yield* next()];
        return String([...text].findIndex((char) => sought.includes(char)) + 1);
      }
      case 'substr': {
        const [text, ...numbers] = [yield* next(), yield* next(), yield* next()];
        const [position, length] = numbers.map((number) => (isInteger(number) ? Number(number) : 0));
        return position > 0 && length > 0 ? sliceCharacters(text, position - 1, position - 1 + length) : '';
      }
      default:
        return word;
    }
  }

  *#match(text: string, pattern: string): Task<string> {
    try {
      const regex = yield* loadRegex(this.#proc, pattern, {
        dialect: 'basic',
        lenient: true,
        bytes: countsBytes(this.#proc),
      });
      const match = regex.exec(text);
      const groups = match?.start === 0 ? match.groups : [];
      return regex.groupCount > 0 ? (groups[1] ?? '') : String(characterCount(groups[0] ?? ''));
    } catch (error) {
      throw error instanceof RegexSyntaxError ? new CommandError(error.message) : error;
    }
  }
}

function apply(operator: string, left: string, right: string): string {
  if (operator === '|') return [left, right].find((side) => !isNull(side)) ?? '0';
  if (operator === '&') return isNull(left) || isNull(right) ? '0' : left;
  const areIntegers = isInteger(left) && isInteger(right);
  if (/[<=>]/.test(operator)) {
    const order = areIntegers ? Number(parseInteger(left) - parseInteger(right)) : compareText(left, right);
    return comparisonHolds(operator, order) ? '1' : '0';
  }
  if (!areIntegers) throw new CommandError('non-integer argument');
  const [a, b] = [parseInteger(left), parseInteger(right)];
  if (operator === '+' || operator === '-') return String(operator === '+' ? a + b : a - b);
  if (operator === '*') return String(a * b);
  if (b === 0n) throw new CommandError('division by zero');
  return String(operator === '/' ? a / b : a % b);
}
