// The state of one reading of the makefiles, and the expansion of its variables.
import { asSystemError } from '../../fs/errors.ts';
import { call, checkStringLength, createPipe, Input, LimitError, type Process, type Task } from '../../kernel/index.ts';

import type { MakeFlags } from './options.ts';
import { RuleBase } from './rules.ts';
import { lookUp, type MakeVariable, outranks, type VariableOrigin, type VariableScope } from './variables.ts';
import { closingOf, isPattern, substitute, wordsOf } from './words.ts';

/** Ends make. The message is the whole line to print. */
export class FatalMakeError extends Error {}

export interface MakeAssignment {
  readonly name: string;
  readonly operator: string;
  readonly value: string;
  readonly origin: VariableOrigin;
  readonly exported?: boolean;
  readonly isPrivate?: boolean;
}

/** The functions of make's language, such as `$(patsubst …)`. */
export interface MakeFunctions {
  has(name: string): boolean;
  /** `text` is all that follows the name, not yet expanded. `bracket` opened the call. A fault throws `FatalMakeError`. */
  call(make: MakeContext, name: string, text: string, bracket: string, scope: VariableScope): Task<string>;
}

export class MakeContext {
  readonly proc: Process;
  readonly flags: MakeFlags;
  readonly rules = new RuleBase();
  readonly globals: VariableScope = { table: new Map() };
  /** Every makefile that was asked for. `missingAt` is the `include` that did not find it. */
  readonly makefiles: { name: string; optional: boolean; missingAt?: string }[] = [];
  /** Reads text as a makefile, for `$(eval)`. */
  readonly evaluate: (text: string, scope: VariableScope) => Task;
  /** The `file:line` that messages start with. */
  place: string | undefined;
  exportsAll = false;
  readonly #functions: MakeFunctions;
  #depth = 0;

  constructor(proc: Process, flags: MakeFlags, functions: MakeFunctions, evaluate: MakeContext['evaluate']) {
    this.#functions = functions;
    this.proc = proc;
    this.flags = flags;
    this.evaluate = evaluate;
  }

  stop(message: string): FatalMakeError {
    return new FatalMakeError(`${this.place ?? this.proc.name}: *** ${message}.  Stop.`);
  }

  warn(message: string): void {
    this.proc.printError(`${this.place ?? this.proc.name}: ${message}\n`);
  }

  define(name: string, value: string, origin: VariableOrigin = 'default', exported?: boolean): void {
    this.globals.table.set(name, { value, origin, simple: true, exported });
  }

  /** Runs one level of a recursion whose depth the makefile decides, within the limit on call depth. */
  *nest<Result>(task: Task<Result>): Task<Result> {
    if (++this.#depth > this.proc.limits.callDepth * 10) throw new LimitError(this.proc.limits, 'callDepth');
    if (this.proc.due()) yield;
    const result = yield* call(task);
    this.#depth--;
    return result;
  }

  *expand(text: string, scope = this.globals): Task<string> {
    let result = '';
    let from = 0;
    for (let at = text.indexOf('$'); at >= 0; at = text.indexOf('$', from)) {
      result += text.slice(from, at);
      const next = text[at + 1] ?? '$';
      from = at + 2;
      if (next === '(' || next === '{') {
        const end = closingOf(text, at + 1);
        if (end < 0) throw this.stop('unterminated variable reference');
        result += yield* this.nest(this.#reference(text.slice(from, end), next, scope));
        from = end + 1;
      } else result += next === '$' ? '$' : yield* this.nest(this.valueOf(next, scope));
      checkStringLength(this.proc.limits, result.length);
    }
    return result + text.slice(from);
  }

  *#reference(body: string, bracket: string, scope: VariableScope): Task<string> {
    const [head, name] = /^([a-z-]+)\s+/.exec(body) ?? [];
    if (head && this.#functions.has(name))
      return yield* this.#functions.call(this, name, body.slice(head.length), bracket, scope);
    const text = yield* this.expand(body, scope);
    const [, variable, from, to] = /^([^:]*):([^=]*)=(.*)$/s.exec(text) ?? [];
    if (variable === undefined) {
      if (this.flags.warnUndefinedVariables && !lookUp(scope, text)) this.warn(`warning: undefined variable '${text}'`);
      return yield* this.valueOf(text, scope);
    }
    const value = yield* this.valueOf(variable, scope);
    return isPattern(from) ? substitute(from, to, value) : substitute(`%${from}`, `%${to}`, value);
  }

  *valueOf(name: string, scope = this.globals, start: VariableScope = scope): Task<string> {
    if (name === '.VARIABLES') return [...this.globals.table.keys()].join(' ');
    const found = lookUp(start, name);
    if (!found) return '';
    const { variable } = found;
    if (variable.simple) return variable.value;
    if (variable.expanding) throw this.stop(`Recursive variable '${name}' references itself (eventually)`);
    const before = variable.appends ? yield* this.valueOf(name, scope, found.scope.outer) : '';
    variable.expanding = true;
    const value = yield* this.expand(variable.value, scope);
    variable.expanding = false;
    return before ? `${before} ${value}` : value;
  }

  /** Sets a variable in the innermost table of `into`. */
  *assign(
    { name, operator, value, origin, exported, isPrivate }: MakeAssignment,
    scope: VariableScope,
    into = this.globals,
  ): Task {
    if (name === '') throw this.stop('empty variable name');
    const old = into.table.get(name);
    const known = lookUp(into, name)?.variable;
    const variable: MakeVariable = { value, origin, isPrivate, exported: exported ?? old?.exported };
    if (operator.endsWith(':=')) Object.assign(variable, { simple: true, value: yield* this.expand(value, scope) });
    else if (operator === '!=') variable.value = yield* this.capture(yield* this.expand(value, scope), scope);
    else if (operator === '+=' && old) {
      const added = old.simple ? yield* this.expand(value, scope) : value;
      Object.assign(variable, {
        simple: old.simple,
        appends: old.appends,
        value: old.value && added ? `${old.value} ${added}` : old.value + added,
      });
      checkStringLength(this.proc.limits, variable.value.length);
    } else if (operator === '+=') variable.appends = into !== this.globals;
    if (!known || (operator !== '?=' && (!outranks(known.origin, origin) || (!old && known.origin === 'override'))))
      into.table.set(name, variable);
    else if (exported && old) old.exported = true;
  }

  /** The shell and its options, from SHELL and .SHELLFLAGS. */
  *shell(scope: VariableScope): Task<string[]> {
    return wordsOf(`${yield* this.valueOf('SHELL', scope)} ${yield* this.valueOf('.SHELLFLAGS', scope)}`);
  }

  /** A command's output as one line. */
  *capture(command: string, scope: VariableScope): Task<string> {
    const { proc } = this;
    const shell = yield* this.shell(scope);
    const { reader, writer } = createPipe();
    const input = new Input(proc, proc.adopt(reader), command);
    let output = '';
    let status = 127;
    try {
      const child = proc.spawn([...shell, command], { stdout: writer });
      output = yield* input.readAllText();
      status = yield* proc.wait(child);
    } catch (error) {
      proc.warn(`${shell[0]}: ${asSystemError(error).message}`);
    }
    input.close();
    this.define('.SHELLSTATUS', String(status), 'override');
    return output.replace(/(\r?\n)+$/, '').replace(/\r?\n/g, ' ');
  }

  /** The environment of a recipe. */
  *environment(scope: VariableScope): Task<Map<string, string>> {
    const env = new Map<string, string>();
    const all = this.exportsAll || this.rules.declares('.EXPORT_ALL_VARIABLES');
    const shell = this.proc.env.get('SHELL');
    if (shell !== undefined) env.set('SHELL', shell);
    const seen = new Set<string>();
    for (let inner: VariableScope | undefined = scope; inner; inner = inner.outer) {
      for (const [name, { origin, value, exported }] of inner.table) {
        const byDefault = origin === 'command line' || (all && origin !== 'default' && name !== 'SHELL');
        const goes = exported ?? this.globals.table.get(name)?.exported ?? (byDefault && /^[a-z_]\w*$/i.test(name));
        if (!goes || seen.has(name) || origin === 'automatic') continue;
        seen.add(name);
        const isUntouched = lookUp(scope, name)?.variable.origin.startsWith('environment');
        env.set(name, isUntouched ? value : yield* this.valueOf(name, scope));
      }
    }
    return env.set('MAKELEVEL', String(Number(this.proc.env.get('MAKELEVEL') ?? 0) + 1));
  }
}
