import type { CommandNode, HereDocument } from './tree.ts';

export class ParseError extends Error {
  readonly line: number;
  /** More input could still make it valid. */
  readonly incomplete: boolean;
  /** The source line, where bash shows it. */
  readonly excerpt: string | undefined;

  constructor(message: string, line: number, incomplete = false, excerpt?: string) {
    super(message);
    this.line = line;
    this.incomplete = incomplete;
    this.excerpt = excerpt;
  }
}

/** The shell's state as far as it bears on parsing. It may change between commands. */
export interface ParserSettings {
  readonly extglob: boolean;
  readonly maxDepth: number;
  alias(name: string): string | undefined;
}

const MAX_ALIASES = 10_000;
const TOKEN = /;;&|;;|;&|&&|\|\||\|&|&>>|&>|<<<|<<-|<<|>>|<&|>&|<>|>\||[;&|()<>\n]|(?:[^ \t\n;&|()<>\\]|\\[^\n])+/y;

/** A position in source text, with what the grammar's parts share: here-documents, aliases and nesting. */
export abstract class ShellScanner {
  source: string;
  position = 0;
  readonly dialect: ParserSettings;
  /** A here-document that the end of input cut off. */
  unterminated: { delimiter: string; line: number } | undefined;
  /** How many `$(` are open. */
  substitutionDepth = 0;
  /** Aliases can multiply, and parsing cannot pause, so their number in one command is bounded. */
  protected aliasCount = 0;
  #depth: number;
  #line: number;
  #lineCountedTo = 0;
  #documents: { document: HereDocument; stripTabs: boolean; line: number }[] = [];
  #aliases: { name: string; end: number }[] = [];
  /** The end of an alias whose last character is a blank, after which the next word may be an alias too. */
  #aliasChainAt = -1;

  constructor(source: string, dialect: ParserSettings, firstLine = 1, depth = 0) {
    this.source = source;
    this.dialect = dialect;
    this.#line = firstLine;
    this.#depth = depth;
  }

  /** Parses the commands of a `$(…)` up to its closing parenthesis. */
  abstract parseSubstitution(): CommandNode;

  /** A scanner for a piece of text inside this one. */
  abstract fragment(source: string): ShellScanner;

  get depth(): number {
    return this.#depth;
  }

  get atEnd(): boolean {
    return this.position >= this.source.length;
  }

  get line(): number {
    const { source, position } = this;
    while (this.#lineCountedTo < position) if (source[this.#lineCountedTo++] === '\n') this.#line++;
    while (this.#lineCountedTo > position) if (source[--this.#lineCountedTo] === '\n') this.#line--;
    return this.#line;
  }

  peek(offset = 0): string {
    return this.source[this.position + offset] ?? '';
  }

  sees(text: string): boolean {
    return this.source.startsWith(text, this.position);
  }

  eat(text: string): boolean {
    if (!this.sees(text)) return false;
    this.position += text.length;
    return true;
  }

  /** What a sticky pattern matches here. */
  match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    return pattern.exec(this.source);
  }

  take(pattern: RegExp): string {
    const text = this.match(pattern)?.[0] ?? '';
    this.position += text.length;
    return text;
  }

  /** Skips blanks, line continuations and a comment. */
  skipBlanks(): void {
    for (;;) {
      const char = this.peek();
      if (char === ' ' || char === '\t') this.position++;
      else if (char === '\\' && this.peek(1) === '\n') this.position += 2;
      else if (char === '#') this.take(/[^\n]*/y);
      else return;
    }
  }

  skipNewlines(): void {
    while (this.eatToken('\n'));
  }

  /** The next operator, or the next word up to a blank or operator; empty at the end. */
  token(): string {
    this.skipBlanks();
    const token = this.match(TOKEN)?.[0] ?? this.peek();
    const end = this.position + token.length;
    if (!this.source.startsWith('\\\n', end) || !/^[a-z;&|]+$/.test(token)) return token;
    // A line continuation may split even a keyword or an operator.
    this.#line = this.line + 1;
    this.source = this.source.slice(0, end) + this.source.slice(end + 2);
    return this.token();
  }

  eatToken(token: string): boolean {
    if (this.token() !== token) return false;
    this.position += token.length;
    if (token === '\n') this.readDocuments();
    return true;
  }

  expect(token: string): void {
    if (!this.eatToken(token)) throw this.unexpected();
  }

  nested<Result>(parse: () => Result): Result {
    const { maxDepth } = this.dialect;
    if (this.#depth >= maxDepth) throw this.error(`syntax nested too deeply (limit syntaxDepth = ${maxDepth})`);
    this.#depth++;
    try {
      return parse();
    } finally {
      this.#depth--;
    }
  }

  error(message: string): ParseError {
    return new ParseError(message, this.line, this.atEnd);
  }

  unclosed(closer: string, line = this.line): ParseError {
    return new ParseError(`unexpected EOF while looking for matching \`${closer}'`, line, true);
  }

  unexpected(wantsWord = false): ParseError {
    const token = this.token();
    if (token === '' && !wantsWord) {
      const line = this.source.endsWith('\n') ? this.line : this.line + 1;
      return this.substitutionDepth > 0
        ? this.unclosed(')', line)
        : new ParseError('syntax error: unexpected end of file', line, true);
    }
    const start = this.source.lastIndexOf('\n', this.position - 1) + 1;
    const [excerpt] = this.source.slice(this.position === 0 ? 0 : start).split('\n', 1);
    const shown = token === '\n' || token === '' ? 'newline' : token;
    return new ParseError(`syntax error near unexpected token \`${shown}'`, this.line, false, excerpt);
  }

  /** Replaces the next word with its alias, and that one's first word, and so on. Says whether there was any. */
  expandAliases(): boolean {
    let expanded = false;
    for (;;) {
      const name = this.token();
      const value = this.dialect.alias(name);
      if (value === undefined) return expanded;
      const { position, source } = this;
      this.#aliases = this.#aliases.filter(({ end }) => end > position);
      if (this.#aliases.some((alias) => alias.name === name)) return expanded;
      if (++this.aliasCount > MAX_ALIASES) throw this.error('too many alias expansions in one command');
      const growth = value.length - name.length;
      for (const alias of this.#aliases) alias.end += growth;
      this.#aliases.push({ name, end: position + value.length });
      if (this.#aliasChainAt > position) this.#aliasChainAt += growth;
      else if (/[ \t]$/.test(value)) this.#aliasChainAt = position + value.length;
      this.#line = this.line - (value.split('\n').length - 1);
      this.source = source.slice(0, position) + value + source.slice(position + name.length);
      expanded = true;
    }
  }

  /** Expands an argument's alias, where the alias before it asked for that. */
  expandChainedAlias(): void {
    this.skipBlanks();
    if (this.#aliasChainAt < 0 || this.position < this.#aliasChainAt) return;
    const follows = this.source.slice(this.#aliasChainAt, this.position).replace(/[ \t]|\\\n/g, '') === '';
    this.#aliasChainAt = -1;
    if (follows) this.expandAliases();
  }

  awaitDocument(document: HereDocument, stripTabs: boolean): void {
    this.#documents.push({ document, stripTabs, line: this.line });
  }

  /** Parses a substitution, whose newlines must not start the bodies of here-documents that began before it. */
  withOwnDocuments<Result>(parse: () => Result): Result {
    const outer = this.#documents.splice(0);
    this.substitutionDepth++;
    const result = this.nested(parse);
    this.substitutionDepth--;
    this.#documents.unshift(...outer);
    return result;
  }

  readDocuments(): void {
    for (const { document, stripTabs, line } of this.#documents.splice(0)) {
      const { delimiter, quoted } = document;
      for (;;) {
        if (this.atEnd) {
          this.unterminated = { delimiter, line };
          break;
        }
        if (stripTabs) this.take(/\t*/y);
        if (this.substitutionDepth > 0 && this.sees(`${delimiter})`) && this.eat(delimiter)) break;
        const text = this.#takeLine(!quoted);
        if (text === delimiter) break;
        document.body += `${text}\n`;
      }
    }
  }

  #takeLine(joinsLines: boolean): string {
    let text = this.take(/[^\n]*/y);
    while (this.eat('\n') && joinsLines && text.endsWith('\\') && /(?<!\\)(\\\\)*\\$/.test(text)) {
      text = text.slice(0, -1) + this.take(/[^\n]*/y);
    }
    return text;
  }
}
