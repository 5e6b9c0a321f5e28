import { parseCondition } from './conditions.ts';
import { KEYWORDS } from './names.ts';
import { ShellScanner } from './scanner.ts';
import { expectWord, parseSimpleCommand, readRedirect } from './simple-command.ts';
import type { CaseClause, CommandNode, CommandShape, IfBranch, Redirect, Word } from './tree.ts';
import { arithmeticUpTo, readDoubleParentheses, readParts, readWord } from './words.ts';

const LIST_ENDS = new Set(['', ')', '}', ';;', ';&', ';;&', 'then', 'else', 'elif', 'fi', 'do', 'done', 'esac']);
const COMPOUND_STARTS = new Set(['(', '{', '[[', 'if', 'while', 'until', 'for', 'select', 'case']);
const ALL_ARGUMENTS: Word = { raw: '"$@"', parts: [{ type: 'double', parts: [{ type: 'parameter', name: '@' }] }] };
const STDERR_TO_STDOUT: Redirect = {
  operator: '>&',
  fd: 2,
  target: { raw: '1', parts: [{ type: 'text', text: '1', quoted: false }] },
};

const node = (line: number, shape: CommandShape): CommandNode => ({ ...shape, line, redirects: [] });

/** Reads one complete command at a time, since running one may change how the next is parsed. */
export class ShellParser extends ShellScanner {
  /** The next line's commands, or nothing at the end. */
  next(): CommandNode | undefined {
    this.aliasCount = 0;
    this.skipNewlines();
    if (this.atEnd) return undefined;
    const command = this.#parseList(true);
    if (this.token() === '') this.readDocuments();
    else this.expect('\n');
    return command;
  }

  /** Whether only blank lines and comments are left. */
  get finished(): boolean {
    return this.match(/(?:\s|#[^\n]*)*/y)?.[0].length === this.source.length - this.position;
  }

  parseSubstitution(): CommandNode {
    return this.withOwnDocuments(() => {
      const body = this.#parseList();
      this.expect(')');
      return body;
    });
  }

  fragment(source: string): ShellParser {
    return new ShellParser(source, this.dialect, this.line, this.depth);
  }

  #parseList(endsAtNewline = false): CommandNode {
    const { line } = this;
    const commands: CommandNode[] = [];
    for (;;) {
      if (!endsAtNewline) this.skipNewlines();
      const aliased = this.expandAliases();
      if (aliased && !endsAtNewline) this.skipNewlines();
      if (LIST_ENDS.has(this.token()) || this.token() === '\n') break;
      const command = this.#parseChain();
      const inBackground = this.eatToken('&');
      commands.push(inBackground ? node(command.line, { type: 'background', body: command }) : command);
      if (!inBackground && !this.eatToken(';') && this.token() !== '\n') break;
    }
    return commands.length === 1 ? commands[0] : node(line, { type: 'list', commands });
  }

  /** A list that may not be empty, and the keyword after it. */
  #parseBody(closer?: string): CommandNode {
    const body = this.#parseList();
    if (body.type === 'list' && body.commands.length === 0) throw this.unexpected();
    if (closer) this.expect(closer);
    return body;
  }

  #parseChain(): CommandNode {
    const commands = [this.#parsePipeline()];
    const operators: string[] = [];
    for (let token = this.token(); token === '&&' || token === '||'; token = this.token()) {
      this.expect(token);
      this.skipNewlines();
      operators.push(token);
      commands.push(this.#parsePipeline());
    }
    return operators.length === 0 ? commands[0] : node(commands[0].line, { type: 'chain', commands, operators });
  }

  #parsePipeline(): CommandNode {
    this.expandAliases();
    const { line } = this;
    const rest = (): CommandNode =>
      ['', '\n', ';'].includes(this.token())
        ? node(line, { type: 'list', commands: [] })
        : this.nested(() => this.#parsePipeline());
    if (!(this.dialect.extglob && this.sees('!(')) && this.eatToken('!'))
      return node(line, { type: 'not', body: rest() });
    if (this.eatToken('time')) {
      const portable = this.eatToken('-p');
      this.eatToken('--');
      return node(line, { type: 'time', portable, body: rest() });
    }
    const commands = [this.#parseCommand()];
    for (let token = this.token(); token === '|' || token === '|&'; token = this.token()) {
      this.expect(token);
      this.skipNewlines();
      const [last] = commands.splice(-1);
      commands.push(
        token === '|' ? last : { ...last, redirects: [...last.redirects, STDERR_TO_STDOUT] },
        this.#parseCommand(),
      );
    }
    return commands.length === 1 ? commands[0] : node(line, { type: 'pipeline', commands });
  }

  #parseCommand(): CommandNode {
    this.expandAliases();
    const token = this.token();
    const { line } = this;
    if (COMPOUND_STARTS.has(token)) return this.#parseCompound();
    if (this.eatToken('function')) return this.#parseFunction(expectWord(this).raw, line);
    if (this.eatToken('coproc')) return this.#parseCoprocess(line);
    if (KEYWORDS.has(token) && token !== 'time' && !this.sees('!(')) throw this.unexpected();
    const command = parseSimpleCommand(this);
    const count = command.words.length + command.assignments.length + command.redirects.length;
    if (count === 0) throw this.unexpected();
    if (count === 1 && command.words.length === 1 && this.token() === '(') {
      if (!this.match(/\([ \t]*\)/y) && this.eat('(')) throw this.unexpected(true);
      return this.#parseFunction(command.words[0].raw, line);
    }
    return command;
  }

  #parseFunction(name: string, line: number): CommandNode {
    this.take(/[ \t]*\([ \t]*\)/y);
    this.skipNewlines();
    const start = this.position;
    const body = this.#parseCompound();
    return node(line, { type: 'function', name, body, length: this.position - start });
  }

  #parseCoprocess(line: number): CommandNode {
    const start = this.position;
    let name = COMPOUND_STARTS.has(this.token()) ? undefined : readWord(this)?.raw;
    if (!COMPOUND_STARTS.has(this.token())) {
      this.position = start;
      name = undefined;
    }
    return node(line, { type: 'coproc', name: name ?? 'COPROC', body: this.nested(() => this.#parseCommand()) });
  }

  #parseCompound(): CommandNode {
    const token = this.token();
    if (!COMPOUND_STARTS.has(token)) throw this.unexpected();
    const { line } = this;
    const expression = readDoubleParentheses(this);
    const shape: CommandShape = expression
      ? { type: 'arithmetic', expression }
      : this.nested(() => this.#parseShape(token));
    const redirects: Redirect[] = [];
    for (let redirect = readRedirect(this); redirect; redirect = readRedirect(this)) redirects.push(redirect);
    return { ...shape, line, redirects };
  }

  #parseShape(keyword: string): CommandShape {
    this.expect(keyword);
    switch (keyword) {
      case '(':
        return { type: 'subshell', body: this.#parseBody(')') };
      case '{':
        return { type: 'group', body: this.#parseBody('}') };
      case '[[':
        return { type: 'condition', condition: parseCondition(this) };
      case 'if':
        return this.#parseIf();
      case 'while':
      case 'until':
        return { type: keyword, test: this.#parseBody('do'), body: this.#parseBody('done') };
      case 'for':
      case 'select':
        return keyword === 'for' && this.take(/[ \t]*\(\(/y) ? this.#parseCount() : this.#parseFor(keyword);
      default:
        return this.#parseCase();
    }
  }

  #parseIf(): CommandShape {
    const branches: IfBranch[] = [];
    do branches.push({ test: this.#parseBody('then'), body: this.#parseBody() });
    while (this.eatToken('elif'));
    const otherwise = this.eatToken('else') ? this.#parseBody() : undefined;
    this.expect('fi');
    return { type: 'if', branches, otherwise };
  }

  #parseFor(type: 'for' | 'select'): CommandShape {
    const name = expectWord(this).raw;
    this.skipNewlines();
    if (!this.eatToken('in')) return { type, name, words: [ALL_ARGUMENTS], body: this.#parseLoopBody() };
    const words: Word[] = [];
    while (![';', '\n', ''].includes(this.token())) words.push(expectWord(this));
    return { type, name, words, body: this.#parseLoopBody() };
  }

  #parseCount(): CommandShape {
    const clauses = [';', ';', '))'].map((closer): Word => {
      this.take(/\s*/y);
      const start = this.position;
      const parts = readParts(this, arithmeticUpTo(';)'));
      const raw = this.source.slice(start, this.position);
      if (!this.eat(closer)) throw this.error('syntax error: arithmetic expression required');
      return { parts, raw };
    });
    return { type: 'count', clauses, body: this.#parseLoopBody() };
  }

  #parseLoopBody(): CommandNode {
    this.eatToken(';');
    this.skipNewlines();
    if (this.eatToken('{')) return this.#parseBody('}');
    this.expect('do');
    return this.#parseBody('done');
  }

  #parseCase(): CommandShape {
    const subject = expectWord(this);
    this.skipNewlines();
    this.expect('in');
    const clauses: CaseClause[] = [];
    for (this.skipNewlines(); !this.eatToken('esac'); this.skipNewlines()) {
      if (this.atEnd) throw this.unexpected();
      this.eatToken('(');
      const patterns: Word[] = [];
      do patterns.push(expectWord(this));
      while (this.eatToken('|'));
      this.expect(')');
      const body = this.#parseList();
      const terminator = [';;', ';&', ';;&'].find((one) => this.eatToken(one));
      if (!terminator && this.token() !== 'esac') throw this.unexpected();
      clauses.push({ patterns, body, terminator: terminator ?? ';;' });
    }
    return { type: 'case', subject, clauses };
  }
}
