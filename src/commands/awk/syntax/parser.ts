import { CommandError, type Process } from '../../../kernel/index.ts';
import { ExpressionParser } from './expressions.ts';
import type { ProgramSource } from './lexer.ts';
import {
  type AwkExpression,
  type AwkProgram,
  type AwkStatement,
  node,
  type SpecialPattern,
  type StatementNode,
  type SwitchCase,
} from './tree.ts';

const STATEMENT_ENDS = [';', '\n', '}', 'end'];
const REDIRECTIONS = ['>', '>>', '|', '|&'];

export function parseProgram(proc: Process, sources: readonly ProgramSource[], bytes: boolean): AwkProgram {
  const phases = { BEGIN: [], END: [], BEGINFILE: [], ENDFILE: [] };
  const program: AwkProgram = { phases, rules: [], functions: new Map() };
  for (const source of sources) new Parser(proc, source, bytes).addTo(program);
  return program;
}

class Parser extends ExpressionParser {
  #inFunction = false;

  addTo(program: AwkProgram): void {
    for (this.#skipEnds(); !this.sees('end'); this.#skipEnds()) {
      const { place } = this;
      const phase = this.take('BEGIN', 'END', 'BEGINFILE', 'ENDFILE')?.kind as SpecialPattern | undefined;
      if (phase && !this.sees('{')) throw new CommandError(`${place}: ${phase} blocks must have an action part`, 1);
      if (phase) program.phases[phase].push(this.#statement());
      else if (this.take('function', 'func')) this.#function(program);
      else {
        const patterns = this.sees('{') ? [] : [this.expression()];
        if (this.take(',')) patterns.push(this.expression());
        if (!this.sees('{', ';', '\n', 'end')) this.fail();
        program.rules.push({
          place,
          patterns,
          body: this.sees('{') ? this.#statement() : { kind: 'print', args: [], place },
        });
      }
    }
  }

  #skipEnds(): void {
    while (this.take('\n', ';'));
  }

  #skipNewlines(): void {
    while (this.take('\n'));
  }

  #refuse(message: string): never {
    throw new CommandError(`${this.place}: error: ${message}`, 1);
  }

  #function({ functions }: AwkProgram): void {
    if (this.sees('builtin')) this.fail(`\`${this.token.text}' is a built-in function, it cannot be redefined`);
    const name = this.expect('name', 'call').text;
    if (functions.has(name)) this.#refuse(`function name \`${name}' previously defined`);
    const parameters: string[] = [];
    for (this.expect('('); !this.take(')'); ) {
      if (parameters.length > 0) this.expect(',');
      const { text } = this.expect('name');
      if (text === name) this.#refuse(`function \`${name}': cannot use function name as parameter name`);
      if (parameters.includes(text)) this.#refuse(`function \`${name}': parameter \`${text}' is given twice`);
      parameters.push(text);
    }
    this.#skipNewlines();
    if (!this.sees('{')) this.fail();
    this.#inFunction = true;
    functions.set(name, { parameters, body: this.#statement() });
    this.#inFunction = false;
  }

  #statement(): AwkStatement {
    this.#skipNewlines();
    const { place } = this;
    return { ...this.nested(() => this.#action()), place };
  }

  #statementsUntil(...ends: string[]): AwkStatement[] {
    const body: AwkStatement[] = [];
    for (this.#skipEnds(); !this.sees(...ends); this.#skipEnds()) body.push(this.#statement());
    return body;
  }

  #condition(): AwkExpression {
    this.expect('(');
    const test = this.expression();
    this.expect(')');
    return test;
  }

  #action(): StatementNode {
    switch (this.take('{', ';', 'if', 'while', 'do', 'for', 'switch')?.kind) {
      case '{': {
        const body = this.#statementsUntil('}');
        this.expect('}');
        return { kind: 'block', body };
      }
      case ';':
        return { kind: 'block', body: [] };
      case 'if':
        return this.#if();
      case 'while':
        return { kind: 'loop', test: this.#condition(), body: this.#statement() };
      case 'do': {
        const body = this.#statement();
        this.#skipEnds();
        this.expect('while');
        const test = this.#condition();
        this.take(';');
        return { kind: 'loop', body, test, testsLast: true };
      }
      case 'for':
        return this.#for();
      case 'switch':
        return this.#switch();
    }
    const action = this.#simpleAction();
    if (!this.sees('}')) this.expect(';', '\n');
    return action;
  }

  #if(): StatementNode {
    const test = this.#condition();
    const body = this.#statement();
    this.#skipNewlines();
    if (!this.take('else')) return { kind: 'if', test, body };
    // A chain of `else if` does not count as nesting.
    const { place } = this;
    return { kind: 'if', test, body, otherwise: this.take('if') ? { ...this.#if(), place } : this.#statement() };
  }

  #for(): StatementNode {
    const { place } = this;
    this.expect('(');
    const clause = (end: string): AwkStatement | undefined =>
      this.sees(end) ? undefined : { ...this.#simpleAction(), place };
    const start = clause(';');
    if (start?.kind === 'evaluate' && start.value.kind === 'in' && this.sees(')')) {
      const [array, key] = start.value.args;
      if (key.kind !== 'variable') this.fail();
      this.expect(')');
      return { kind: 'each', key, array, body: this.#statement() };
    }
    this.expect(';');
    this.#skipNewlines();
    const test = this.sees(';') ? undefined : this.expression();
    this.expect(';');
    this.#skipNewlines();
    const step = clause(')');
    this.expect(')');
    return { kind: 'loop', start, test, step, body: this.#statement() };
  }

  #switch(): StatementNode {
    const value = this.#condition();
    const cases: SwitchCase[] = [];
    this.#skipNewlines();
    for (this.expect('{'); !this.take('}'); ) {
      const { place } = this;
      const label = this.expect('case', 'default').kind === 'case' ? this.concatenation() : undefined;
      this.expect(':');
      cases.push({ label, body: { kind: 'block', body: this.#statementsUntil('case', 'default', '}'), place } });
    }
    return { kind: 'switch', value, cases };
  }

  #simpleAction(): StatementNode {
    if (this.sees('return') && !this.#inFunction) this.fail("`return' used outside function context");
    const kind = this.take(
      'print',
      'printf',
      'delete',
      'exit',
      'return',
      'break',
      'continue',
      'next',
      'nextfile',
    )?.kind;
    switch (kind) {
      case 'print':
      case 'printf':
        return this.#print(kind);
      case 'delete': {
        const enclosed = this.take('(');
        const target = this.variable();
        if (enclosed) this.expect(')');
        return {
          kind: 'evaluate',
          value: node('builtin', 'delete', ...(target.kind === 'element' ? target.args : [target])),
        };
      }
      case 'exit':
      case 'return':
        return { kind, value: this.sees(...STATEMENT_ENDS) ? undefined : this.expression() };
      case 'break':
      case 'continue':
      case 'next':
      case 'nextfile':
        return { kind };
      default:
        return { kind: 'evaluate', value: this.expression() };
    }
  }

  #print(kind: 'print' | 'printf'): StatementNode {
    this.inPrint = true;
    const given = this.sees(...STATEMENT_ENDS, ...REDIRECTIONS, ')') ? [] : this.expressions();
    const args = given.length === 1 && given[0].kind === 'list' ? given[0].args : given;
    const mode = this.take(...REDIRECTIONS)?.kind;
    const redirection = mode ? { mode, target: this.concatenation() } : undefined;
    this.inPrint = false;
    return { kind, args, redirection };
  }
}
