import { loadRegex } from '../../kernel/command/regex.ts';
import { CommandError, type Process, type Task } from '../../kernel/index.ts';
import { joinRawBytes } from '../../text/codec.ts';
import { type Regex, RegexSyntaxError } from '../../text/regex/index.ts';
import { parseReplacement, ScriptScanner, unescapeText } from './scanner.ts';
import { PANIC, type ScriptFragment, type SedAddress, type SedCommand, type Substitution } from './script.ts';

export interface ScriptSyntax {
  readonly extended: boolean;
  readonly bytes: boolean;
  readonly nullData: boolean;
  readonly sandbox: boolean;
}

export class ScriptParser {
  readonly #proc: Process;
  readonly #scanner: ScriptScanner;
  readonly #syntax: ScriptSyntax;
  readonly #commands: SedCommand[] = [];
  readonly #labels = new Map<string, number>();
  readonly #openBlocks: { command: SedCommand; at: number }[] = [];
  /** The longest line that JavaScript's own regex engine may search with all of the script's regexes. */
  nativeLimit = Infinity;
  /** The longest line on which every regex is sure to be quick. */
  bulkLimit = Infinity;
  /** Every regex may search a byte string in place of the decoded text. */
  matchesOnlyAscii = true;

  constructor(proc: Process, fragments: readonly ScriptFragment[], syntax: ScriptSyntax) {
    this.#proc = proc;
    this.#scanner = new ScriptScanner(fragments);
    this.#syntax = syntax;
  }

  *parse(): Task<SedCommand[]> {
    const scanner = this.#scanner;
    for (scanner.take(/[\s;]*/y); scanner.at < scanner.source.length; scanner.take(/[\s;]*/y)) {
      const command = yield* this.#addressed();
      if (yield* this.#arguments(command)) this.#commands.push(command);
      if (this.#proc.due()) yield;
    }
    for (const { at } of this.#openBlocks) scanner.fail("unmatched `{'", at, false);
    for (const command of this.#commands) {
      if (!'btT'.includes(command.name)) continue;
      command.number = command.text === '' ? this.#commands.length : this.#labels.get(command.text);
      if (command.number === undefined)
        throw new CommandError(`can't find label for jump to \`${command.text}'`, PANIC);
    }
    return this.#commands;
  }

  *#addressed(): Task<SedCommand> {
    const scanner: ScriptScanner = this.#scanner;
    const from = yield* this.#address();
    if (from && 'count' in from) scanner.fail('invalid usage of +N or ~N as first address');
    let to: SedAddress | undefined;
    if (from && scanner.takeToken(/,/y))
      to = (yield* this.#address()) ?? scanner.fail("unexpected `,'", scanner.at + 1);
    const negated = scanner.takeToken(/!/y) !== '';
    scanner.take(/[ \t]*/y);
    const name = scanner.next();
    if (from?.kind === 'line' && from.line === 0 && (to ? to.kind !== 'pattern' : name !== 'r')) {
      scanner.fail('invalid usage of line address 0');
    }
    return { name, from, to, negated, text: '', number: undefined, substitution: undefined, mapping: undefined };
  }

  *#address(): Task<SedAddress | undefined> {
    const scanner: ScriptScanner = this.#scanner;
    const number = (): number => Number(scanner.takeToken(/\d*/y));
    const start = scanner.takeToken(/\d+|[$+~/]|\\./sy);
    if (start === '') return undefined;
    if (start === '$') return { kind: 'last' };
    if (start === '+' || start === '~') return { kind: start === '+' ? 'following' : 'multiple', count: number() };
    if (/^\d/.test(start)) {
      const step = scanner.takeToken(/~/y) ? number() : 0;
      return step > 0 ? { kind: 'step', first: Number(start), step } : { kind: 'line', line: Number(start) };
    }
    const source = scanner.takeDelimited(start.slice(-1), true) ?? scanner.fail('unterminated address regex');
    return { kind: 'pattern', regex: yield* this.#regex(source, scanner.take(/[IM \t]*/y), true) };
  }

  *#regex(source: string, flags: string, testOnly: boolean): Task<Regex | undefined> {
    const ignoreCase = /i/i.test(flags);
    const multiline = /m/i.test(flags);
    if (source === '') {
      return ignoreCase || multiline ? this.#scanner.fail('cannot specify modifiers on empty regexp') : undefined;
    }
    const { extended, bytes, nullData } = this.#syntax;
    try {
      const regex = yield* loadRegex(this.#proc, source, {
        dialect: extended ? 'extended' : 'basic',
        ignoreCase,
        multiline: multiline && !nullData,
        // An `s` with an empty pattern may come to use an address's regex.
        testOnly: testOnly && !/s(.)\1/.test(this.#scanner.source),
        bytes,
        escapes: true,
      });
      this.nativeLimit = Math.min(this.nativeLimit, regex.nativeLimit);
      this.bulkLimit = Math.min(this.bulkLimit, regex.bulkLimit);
      this.matchesOnlyAscii &&= regex.matchesOnlyAscii;
      return regex;
    } catch (error) {
      if (!(error instanceof RegexSyntaxError)) throw error;
      if (error.message.startsWith('character class')) throw new CommandError(error.message, PANIC);
      return this.#scanner.fail(error.message);
    }
  }

  /** Reads what follows the command's letter. Gives `false` for one that does nothing when run. */
  *#arguments(command: SedCommand): Task<boolean> {
    const scanner: ScriptScanner = this.#scanner;
    const { name, from, to } = command;
    switch (name) {
      case '':
        return scanner.fail('missing command');
      case '!':
        return scanner.fail("multiple `!'s");
      case '#':
        if (from) scanner.fail("comments don't accept any addresses");
        scanner.take(/[^\n]*/y);
        return false;
      case 'v':
        if (Number.parseFloat(this.#label()) > 4.9) scanner.fail('expected newer version of sed');
        return false;
      case ':':
        if (from) scanner.fail(": doesn't want any addresses");
        this.#labels.set(this.#label() || scanner.fail('":" lacks a label'), this.#commands.length);
        return false;
      case '{':
        this.#openBlocks.push({ command, at: scanner.at });
        return true;
      case '}':
        this.#closeBlock(from !== undefined);
        return false;
      case 'a':
      case 'i':
      case 'c':
        command.text = this.#text();
        return true;
      case 'b':
      case 't':
      case 'T':
        command.text = this.#label();
        return true;
      case 'e':
        this.#checkSandbox();
        command.text = unescapeText(scanner.takeToken(/(?:\\.|[^\n])*/sy));
        return true;
      case 'r':
      case 'R':
      case 'w':
      case 'W':
        this.#fileArgument(command);
        return true;
      case 's':
        command.substitution = yield* this.#substitution(command);
        return true;
      case 'y':
        command.mapping = this.#mapping();
        break;
      case 'q':
      case 'Q':
      case 'l': {
        if (to && name !== 'l') scanner.fail('command only uses one address');
        const digits = scanner.takeToken(/\d*/y);
        if (digits) command.number = Number(digits);
        break;
      }
      default:
        if (!'=dDFgGhHnNpPxz'.includes(name)) scanner.fail(`unknown command: \`${name}'`);
    }
    this.#end();
    return true;
  }

  #fileArgument(command: SedCommand): void {
    const { from, to } = command;
    command.text = this.#fileName();
    // `0r FILE` runs on line 1, and copies the file before that line.
    if (!to && from?.kind === 'line' && from.line === 0) {
      command.from = { kind: 'line', line: 1 };
      command.number = 0;
    }
  }

  #end(): void {
    if (this.#scanner.takeToken(/[^\n;}#]/y)) this.#scanner.fail('extra characters after command');
  }

  #closeBlock(hasAddress: boolean): void {
    const block = this.#openBlocks.pop() ?? this.#scanner.fail("unexpected `}'");
    block.command.number = this.#commands.length;
    if (hasAddress) this.#scanner.fail("`}' doesn't want any addresses");
    this.#end();
  }

  #label(): string {
    return this.#scanner.takeToken(/[^\s;}#]*/y);
  }

  #checkSandbox(): void {
    if (this.#syntax.sandbox) this.#scanner.fail('e/r/w commands disabled in sandbox mode');
  }

  #fileName(): string {
    this.#checkSandbox();
    const name = this.#scanner.takeToken(/[^\n]*/y);
    return joinRawBytes(name) || this.#scanner.fail('missing filename in r/R/w/W commands');
  }

  #text(): string {
    const scanner = this.#scanner;
    const lead = scanner.takeToken(/\\.?/sy);
    if (lead === '\\') return '';
    if (scanner.at >= scanner.source.length && lead === '') scanner.fail("expected \\ after `a', `c' or `i'");
    const first = lead === '\\\n' ? '' : lead.slice(1);
    return `${unescapeText(first + scanner.take(/(?:\\.|[^\n])*/sy))}\n`;
  }

  /** The two parts of `s/a/b/` or `y/a/b/`. */
  #sides(name: string): [string, string] {
    const scanner: ScriptScanner = this.#scanner;
    const delimiter = scanner.next();
    if (delimiter > '\x7f' && !this.#syntax.bytes) scanner.fail('delimiter character is not a single-byte character');
    const side = (isPattern: boolean): string =>
      scanner.takeDelimited(delimiter, isPattern) ?? scanner.fail(`unterminated \`${name}' command`);
    return [side(name === 's'), side(false)];
  }

  #mapping(): Map<string, string> {
    const [from, to] = this.#sides('y').map((side) => [...unescapeText(side, !this.#syntax.bytes)]);
    if (from.length !== to.length) this.#scanner.fail("strings for `y' command are different lengths");
    return new Map(from.map((char, i) => [char, to[i]] as const).reverse());
  }

  *#substitution(command: SedCommand): Task<Substitution> {
    const scanner: ScriptScanner = this.#scanner;
    const [source, template] = this.#sides('s');
    let flags = '';
    let occurrence: number | undefined;
    const nextFlag = (): string => scanner.takeToken(/\d+|\r(?=\n)|[^\n;}#]/y);
    for (let flag = nextFlag(); flag !== ''; flag = nextFlag()) {
      if (/\d/.test(flag)) {
        if (occurrence) scanner.fail("multiple number options to `s' command");
        occurrence = Number(flag) || scanner.fail("number option to `s' command may not be zero");
      } else if (flag === 'w') command.text = this.#fileName();
      else if (!'gpeiImM\r'.includes(flag)) scanner.fail("unknown option to `s'");
      else if ('gp'.includes(flag) && flags.includes(flag)) scanner.fail(`multiple \`${flag}' options to \`s' command`);
      flags += flag;
    }
    scanner.take(/;/y);
    if (flags.includes('e')) this.#checkSandbox();
    const regex = yield* this.#regex(source, flags, false);
    const replacement = parseReplacement(template, !this.#syntax.bytes);
    const highest = replacement.reduce<number>(
      (most, part) => (typeof part === 'number' ? Math.max(most, part) : most),
      0,
    );
    if (regex && highest > regex.groupCount) scanner.fail(`invalid reference \\${highest} on \`s' command's RHS`);
    const actions = [...new Set(flags.replace(/[^pe]/g, ''))].join('');
    return { regex, replacement, occurrence: occurrence ?? 1, global: flags.includes('g'), actions };
  }
}
