// Commands back to text, in the layout of bash's `declare -f`.
import type { CommandNode, Condition, IfBranch, Redirect, Word } from './tree.ts';

const raws = (items: readonly { raw: string }[]): string[] => items.map(({ raw }) => raw);

function printCondition(condition: Condition): string {
  switch (condition.type) {
    case 'unary':
      return `${condition.operator} ${condition.operand.raw}`;
    case 'binary':
      return `${condition.left.raw} ${condition.operator} ${condition.right.raw}`;
    case 'not':
      return `! ${printCondition(condition.operand)}`;
    case 'group':
      return `( ${printCondition(condition.operand)} )`;
    default:
      return `${printCondition(condition.left)} ${condition.type} ${printCondition(condition.right)}`;
  }
}

function printRedirect({ operator, fd, variable, target, document }: Redirect): string {
  const usual = operator[0] === '<' ? 0 : 1;
  if (operator === '>&' || operator === '<&') {
    const shown = variable ? `{${variable}}` : (fd ?? (/^[\d-]/.test(target.raw) ? usual : ''));
    return `${shown}${target.raw === '-' ? '>&' : operator}${target.raw}`;
  }
  const left = (variable ? `{${variable}}` : fd === undefined || fd === usual ? '' : fd) + operator;
  if (document) return left + (document.quoted ? `'${document.delimiter}'` : document.delimiter);
  return `${left} ${target.raw}`;
}

class Printer {
  text = '';
  readonly #inFunction: boolean;
  #indent = '';
  /** Bodies of here-documents, which must follow the line that is being written. */
  #documents = '';

  constructor(inFunction: boolean) {
    this.#inFunction = inFunction;
  }

  function(name: string, body: CommandNode): this {
    this.text += `${name} () \n${this.#indent}{ `;
    this.#block(() => this.command(body.type === 'group' ? body.body : body));
    this.#newline('}');
    if (body.type === 'group') this.#redirects(body.redirects, ' ');
    return this;
  }

  command(command: CommandNode): void {
    const start = this.text.length;
    this.#shape(command);
    this.#redirects(command.redirects, this.text.length > start ? ' ' : '');
  }

  finish(): string {
    if (this.#documents) this.text += `\n${this.#documents}`;
    return this.text;
  }

  #shape(command: CommandNode): this {
    const words = (list: readonly Word[]): string => raws(list).join(' ');
    switch (command.type) {
      case 'simple':
        return this.#put([...raws(command.assignments), ...raws(command.words)].join(' '));
      case 'list':
        return this.#list(command.commands);
      case 'background':
        return this.#put(command.body, ' &');
      case 'not':
        return this.#put('! ', command.body);
      case 'time':
        return this.#put(command.portable ? 'time -p ' : 'time ', command.body);
      case 'subshell':
        this.#put('( ', command.body);
        return this.#documents ? this.#newline(' )') : this.#put(' )');
      case 'group':
        if (!this.#inFunction) return this.#put('{ ', command.body, command.body.type === 'background' ? ' }' : '; }');
        this.#put('{ ');
        this.#block(() => this.command(command.body));
        return this.#newline('}');
      case 'chain':
        return this.#put(...command.commands.flatMap((one, i) => (i ? [` ${command.operators[i - 1]} `, one] : [one])));
      case 'pipeline':
        return this.#put(...command.commands.flatMap((one, i) => (i ? [' | ', one] : [one])));
      case 'if':
        return this.#if(command.branches, command.otherwise);
      case 'while':
      case 'until':
        this.#put(`${command.type} `, command.test);
        this.#keyword('do');
        return this.#body(command.body, 'done');
      case 'for':
      case 'select':
        this.#put(`${command.type} ${command.name} in ${words(command.words)};`);
        this.#newline('do');
        return this.#body(command.body, 'done');
      case 'count':
        this.#put(`for ((${command.clauses.map(({ raw }) => raw || '1').join('; ')}))`);
        this.#newline('do');
        return this.#body(command.body, 'done');
      case 'case':
        this.#put(`case ${command.subject.raw} in `);
        for (const { patterns, body, terminator } of command.clauses) {
          this.#block(() => {
            this.#put(`${raws(patterns).join(' | ')})`);
            if (body.type === 'list' && body.commands.length === 0) this.#put('\n');
            else this.#block(() => this.command(body));
            this.#newline(terminator);
          });
        }
        return this.#newline('esac');
      case 'arithmetic':
        return this.#put(`((${command.expression.raw}))`);
      case 'condition':
        return this.#put(`[[ ${printCondition(command.condition)} ]]`);
      case 'coproc':
        return this.#put(`coproc ${command.name} `, command.body);
      case 'function':
        return this.function(`function ${command.name}`, command.body);
    }
  }

  #put(...items: (string | CommandNode)[]): this {
    for (const item of items) {
      if (typeof item === 'string') this.text += item;
      else this.command(item);
    }
    return this;
  }

  #list(commands: readonly CommandNode[]): this {
    commands.forEach((command, i) => {
      const follows = commands[i - 1]?.type;
      if (follows === 'background' && !this.#documents) this.#put(' ');
      else if (follows) {
        this.#semicolon();
        if (this.#inFunction || this.#documents) this.#newline('');
        else this.#put(' ');
      }
      this.command(command);
    });
    return this;
  }

  #if([{ test, body }, ...more]: readonly IfBranch[], otherwise: CommandNode | undefined): this {
    this.#put('if ', test);
    this.#keyword('then');
    const rest: CommandNode | undefined =
      more.length > 0 ? { type: 'if', branches: more, otherwise, line: 0, redirects: [] } : otherwise;
    this.#body(body, rest ? 'else' : 'fi');
    if (rest) this.#body(rest, 'fi');
    return this;
  }

  #keyword(keyword: string): void {
    this.#semicolon();
    if (this.#documents) this.#newline(keyword);
    else this.#put(` ${keyword}`);
  }

  #body(body: CommandNode, closer: string): this {
    this.#block(() => this.command(body));
    this.#semicolon();
    this.#newline(closer);
    return this;
  }

  #block(print: () => void): void {
    const outer = this.#indent;
    this.#indent += '    ';
    this.#newline('');
    print();
    this.#indent = outer;
  }

  #semicolon(): void {
    if (!this.#documents && !this.text.endsWith(' &')) this.text += ';';
  }

  #newline(text: string): this {
    this.text += `\n${this.#documents && `${this.#documents}\n`}${this.#indent}${text}`;
    this.#documents = '';
    return this;
  }

  #redirects(redirects: readonly Redirect[], gap: string): void {
    if (redirects.length > 0) this.text += gap + redirects.map(printRedirect).join(' ');
    for (const { document } of redirects) if (document) this.#documents += `${document.body}${document.delimiter}\n`;
  }
}

export function printCommand(command: CommandNode): string {
  const printer = new Printer(false);
  printer.command(command);
  return printer.finish();
}

export function printFunction(name: string, body: CommandNode): string {
  const printer = new Printer(true);
  printer.function(name, body);
  return printer.finish();
}
