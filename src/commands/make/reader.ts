// Reads makefiles: conditionals, assignments, directives and rules.
import { joinPath } from '../../fs/paths.ts';
import { readText, type Task } from '../../kernel/index.ts';
import type { MakeAssignment, MakeContext } from './context.ts';
import { splitArguments } from './functions.ts';
import { type MakeTarget, prerequisitesOf, type Recipe } from './rules.ts';
import { lookUp, outranks, type VariableScope } from './variables.ts';
import {
  closingOf,
  fillPattern,
  findOutside,
  globbedNames,
  isPattern,
  namesOf,
  stemOf,
  timeOf,
  wordsOf,
} from './words.ts';

export const BUILTIN = '<builtin>';

const joinLines = (text: string): string => text.replace(/[ \t]*(\\\n[ \t]*)+/g, ' ');

function withoutComment(text: string): string {
  let kept = '';
  for (let rest = text; ; ) {
    const at = findOutside(rest.replaceAll('\\#', '_#'), '#');
    if (at < 0) return kept + rest;
    const before = rest.slice(0, at).replace(/\\+$/, '');
    const backslashes = at - before.length;
    kept += before + '\\'.repeat(backslashes >> 1);
    if (backslashes % 2 === 0) return kept;
    kept += '#';
    rest = rest.slice(at + 1);
  }
}

/** Takes `override`, `export` and `private` off the start, unless the word is the variable's own name. */
function splitModifiers(text: string): [Pick<MakeAssignment, 'origin' | 'exported' | 'isPrivate'>, string] {
  const [prefix] = /^\s*(?:(?:override|export|private)\s+(?!\s|[:+?!]*=))*/.exec(text) as RegExpExecArray;
  const origin = prefix.includes('override') ? 'override' : 'file';
  return [
    { origin, exported: prefix.includes('export') || undefined, isPrivate: prefix.includes('private') },
    text.slice(prefix.length),
  ];
}

export function parseAssignment(text: string): Pick<MakeAssignment, 'name' | 'operator' | 'value'> | undefined {
  const at = findOutside(text, ':=');
  const [sign] = (at >= 0 && /^:{0,2}=/.exec(text.slice(at, at + 3))) || [];
  if (!sign) return undefined;
  const start = sign === '=' && /[+?!]/.test(text[at - 1] ?? '') ? at - 1 : at;
  const name = text.slice(0, start).trim();
  if (findOutside(name, ' \t') >= 0) return undefined;
  return {
    name,
    operator: text.slice(start, at + sign.length),
    value: text.slice(at + sign.length).replace(/^[ \t]+/, ''),
  };
}

export function* readMakefile(make: MakeContext, name: string, optional: boolean): Task {
  const { proc, flags } = make;
  const places = [name, ...flags.includeDir.map((directory) => joinPath(directory, name))];
  const path = name === '-' ? name : places.find((one) => timeOf(proc.fs, one) !== undefined);
  if (name !== '-')
    make.makefiles.push({ name: path ?? name, optional, missingAt: path ? undefined : (make.place ?? proc.name) });
  if (!path) return;
  make.define('MAKEFILE_LIST', `${yield* make.valueOf('MAKEFILE_LIST')} ${path}`.trim(), 'file');
  yield* make.nest(new MakefileReader(make, yield* readText(proc, path), make.globals, path).read());
}

export class MakefileReader {
  readonly #make: MakeContext;
  readonly #scope: VariableScope;
  /** The makefile's name. Text from `$(eval)` has none, and its messages name the line of the call. */
  readonly #file: string | undefined;
  readonly #lines: string[];
  readonly #conditions: { state: 'taken' | 'waiting' | 'over'; hasElse?: boolean }[] = [];
  #next = 0;
  /** The rule that recipe lines go to. It is recorded once they have all been read. */
  #rule: { recipe: Recipe; record(): void } | undefined;

  constructor(make: MakeContext, text: string, scope: VariableScope, file?: string) {
    this.#make = make;
    this.#scope = scope;
    this.#file = file;
    this.#lines = text.replace(/^\ufeff/, '').split(/\r?\n/);
  }

  *read(): Task {
    const make = this.#make;
    const outer = make.place;
    while (this.#next < this.#lines.length) {
      if (this.#file) make.place = this.#file === BUILTIN ? BUILTIN : `${this.#file}:${this.#next + 1}`;
      yield* this.#line(this.#takeLine());
      if (make.proc.due()) yield;
    }
    if (this.#conditions.length > 0) throw make.stop("missing 'endif'");
    this.#endRule();
    make.place = outer;
  }

  #takeLine(): string {
    const parts = [this.#lines[this.#next++]];
    while (/(?<!\\)(\\\\)*\\$/.test(parts[parts.length - 1]) && this.#next < this.#lines.length)
      parts.push(this.#lines[this.#next++]);
    return parts.join('\n');
  }

  get #skips(): boolean {
    return this.#conditions.some(({ state }) => state !== 'taken');
  }

  get #prefix(): string {
    return this.#make.globals.table.get('.RECIPEPREFIX')?.value[0] ?? '\t';
  }

  #expand(text: string): Task<string> {
    return this.#make.expand(text, this.#scope);
  }

  #endRule(): void {
    this.#rule?.record();
    this.#rule = undefined;
  }

  #addCommand(text: string): void {
    this.#rule?.recipe.push({ text: text.replaceAll(`\n${this.#prefix}`, '\n'), place: this.#make.place ?? BUILTIN });
  }

  *#line(raw: string): Task {
    const make = this.#make;
    if (this.#rule && raw[0] === this.#prefix) return this.#skips ? undefined : this.#addCommand(raw.slice(1));
    const line = withoutComment(joinLines(raw)).trimStart();
    if (line === '') return;
    const [modifiers, bare] = splitModifiers(line);
    const assignment = parseAssignment(bare);
    const [, word, rest] = /^(\S*)\s*(.*?)\s*$/s.exec(bare) as RegExpExecArray;
    if (!assignment && /^(ifn?(def|eq)|else|endif)$/.test(word)) return yield* this.#conditional(word, rest);
    const body = !assignment && word === 'define' ? this.#takeDefinition() : undefined;
    if (this.#skips) return;
    this.#endRule();
    const defined =
      body === undefined ? assignment : { name: rest, operator: '=', ...parseAssignment(rest), value: body };
    if (defined)
      return yield* make.assign(
        { ...defined, ...modifiers, name: (yield* this.#expand(defined.name)).trim() },
        this.#scope,
      );
    if (word === 'undefine') {
      const name = (yield* this.#expand(rest)).trim();
      if (!outranks(make.globals.table.get(name)?.origin ?? 'default', modifiers.origin))
        make.globals.table.delete(name);
    } else if (modifiers.exported) yield* this.#export(bare, true);
    else if (word === 'export' || word === 'unexport') yield* this.#export(rest, word === 'export');
    else if (/^[-s]?include$/.test(word)) {
      for (const name of globbedNames(make.proc.fs, yield* this.#expand(rest)))
        yield* readMakefile(make, name, word !== 'include');
    } else if (word === 'vpath') {
      const [pattern, ...directories] = wordsOf((yield* this.#expand(rest)).replaceAll(':', ' '));
      const { rules } = make;
      if (directories.length > 0) rules.searchPaths.push({ pattern, directories });
      else rules.searchPaths = rules.searchPaths.filter((one) => pattern && one.pattern !== pattern);
    } else if (raw[0] === this.#prefix) throw make.stop('recipe commences before first target');
    else yield* this.#ruleLine(raw, line);
  }

  #takeDefinition(): string {
    const body: string[] = [];
    for (let depth = 1; this.#next < this.#lines.length; ) {
      const line = this.#takeLine();
      if (/^ *((override|export) +)*define\s/.test(line)) depth++;
      if (/^ *endef(\s|#|$)/.test(line) && --depth === 0) return body.join('\n');
      body.push(joinLines(line));
    }
    throw this.#make.stop("missing 'endef', unterminated 'define'");
  }

  *#export(list: string, exported: boolean): Task {
    const make = this.#make;
    const assignment = parseAssignment(list);
    if (assignment) return yield* make.assign({ ...assignment, origin: 'file', exported }, this.#scope);
    if (list === '') make.exportsAll = exported;
    for (const name of wordsOf(yield* this.#expand(list))) {
      const variable = make.globals.table.get(name);
      if (variable) variable.exported = exported;
      else make.define(name, '', 'file', exported);
    }
  }

  *#conditional(word: string, rest: string): Task {
    if (word.startsWith('if')) {
      if (this.#skips) this.#conditions.push({ state: 'over' });
      else this.#conditions.push({ state: (yield* this.#holds(word, rest)) ? 'taken' : 'waiting' });
      return;
    }
    const open = this.#conditions.at(-1);
    if (!open) throw this.#make.stop(`extraneous '${word}'`);
    if (word === 'endif') {
      this.#conditions.pop();
      return;
    }
    if (open.hasElse) throw this.#make.stop("only one 'else' per conditional");
    const [, test, operands] = /^(ifn?(?:def|eq))\s*(.*)$/s.exec(rest) ?? [];
    open.hasElse = !test;
    if (open.state !== 'waiting') open.state = 'over';
    else if (!test || (yield* this.#holds(test, operands))) open.state = 'taken';
  }

  *#holds(test: string, text: string): Task<boolean> {
    const wanted = test[2] !== 'n';
    if (test.endsWith('def'))
      return Boolean(lookUp(this.#scope, (yield* this.#expand(text)).trim())?.variable.value) === wanted;
    const quoted = /^(["'])(.*?)\1\s*(["'])(.*?)\3/s.exec(text);
    const end = text[0] === '(' ? closingOf(text, 0) : -1;
    const [left, right] = end > 0 ? splitArguments(text.slice(1, end), '(', 2) : [quoted?.[2], quoted?.[4]];
    if (left === undefined || right === undefined) throw this.#make.stop('invalid syntax in conditional');
    const a = yield* this.#expand(quoted ? left : left.trimEnd());
    return (a === (yield* this.#expand(quoted ? right : right.trimStart()))) === wanted;
  }

  *#ruleLine(raw: string, whole: string): Task {
    const make = this.#make;
    const semicolon = findOutside(raw, ';#');
    let command = raw[semicolon] === ';' ? raw.slice(semicolon + 1) : undefined;
    let line = command === undefined ? whole : withoutComment(joinLines(raw.slice(0, semicolon))).trimStart();
    let colon = findOutside(line, ':');
    const isExpanded = colon < 0;
    if (isExpanded) {
      line = yield* this.#expand(line);
      if (line.trim() === '') return;
      colon = findOutside(line, ':');
      if (colon < 0)
        throw make.stop(
          `missing separator${raw.startsWith('        ') ? ' (did you mean TAB instead of 8 spaces?)' : ''}`,
        );
    }
    const grouped = line[colon - 1] === '&';
    const double = line[colon + 1] === ':';
    const left = line.slice(0, grouped ? colon - 1 : colon);
    const names = globbedNames(make.proc.fs, isExpanded ? left : yield* this.#expand(left));
    let right = line.slice(colon + (double ? 2 : 1));
    const [modifiers, bare] = splitModifiers(right);
    const assignment = parseAssignment(bare);
    if (assignment) {
      const value = assignment.value + (command === undefined ? '' : `;${joinLines(command)}`);
      return yield* this.#assignTo(names, {
        ...assignment,
        ...modifiers,
        value,
        name: yield* this.#expand(assignment.name),
      });
    }
    if (!isExpanded) right = yield* this.#expand(right);
    const late = command === undefined ? findOutside(right, ';') : -1;
    if (late >= 0) [right, command] = [right.slice(0, late), right.slice(late + 1)];
    const recipe: Recipe = [];
    this.#rule = { recipe, record: () => this.#record(names, right, recipe, double, grouped) };
    if (command !== undefined) this.#addCommand(command);
    const goal = names.find((name) => !isPattern(name) && (name[0] !== '.' || name.includes('/')));
    if (goal && !make.globals.table.get('.DEFAULT_GOAL')?.value) make.define('.DEFAULT_GOAL', goal, 'file');
  }

  *#assignTo(names: string[], assignment: MakeAssignment): Task {
    const { rules, globals } = this.#make;
    for (const name of names) {
      const table = (isPattern(name) ? rules.patternVariables.get(name) : rules.target(name).variables) ?? new Map();
      if (isPattern(name)) rules.patternVariables.set(name, table);
      else rules.target(name).variables = table;
      yield* this.#make.assign(assignment, { table, outer: this.#scope }, { table, outer: globals });
    }
  }

  #record(names: string[], right: string, recipe: Recipe, double: boolean, grouped: boolean): void {
    const make = this.#make;
    const { rules } = make;
    const colon = findOutside(right, ':');
    const [pattern] = colon < 0 ? [] : namesOf(right.slice(0, colon));
    if (colon >= 0 && !isPattern(pattern ?? '')) throw make.stop("target pattern contains no '%'");
    const list = right.slice(colon + 1);
    const deferred = list.includes('$') && rules.declares('.SECONDEXPANSION');
    const listed = deferred ? [{ name: list, deferred }] : prerequisitesOf(make.proc.fs, list);
    if (names.some(isPattern)) {
      if (!names.every(isPattern)) throw make.stop('mixed implicit and normal rules');
      rules.addPattern({ targets: names, prerequisites: listed, recipe, terminal: double });
      return;
    }
    for (const name of names) {
      if (/\(.+\)$/.test(name)) throw make.stop(`archive members such as '${name}' are not supported`);
      let target: MakeTarget = rules.target(name);
      if (target.hasRule && double !== Boolean(target.parts))
        throw make.stop(`target file '${name}' has both : and :: entries`);
      target.hasRule = true;
      if (double) {
        const part = { name, prerequisites: [], hasRule: true };
        target.parts = [...(target.parts ?? []), part];
        target = part;
      }
      const stem = pattern && stemOf(pattern, name);
      if (pattern && stem === undefined) make.warn(`target '${name}' doesn't match the target pattern`);
      target.stem = stem ?? target.stem;
      const fill = (text: string): string =>
        deferred ? text.replaceAll('%', () => '$*') : fillPattern(text, stem ?? '');
      let added = listed;
      if (pattern) added = stem === undefined ? [] : listed.map((one) => ({ ...one, name: fill(one.name) }));
      if (!deferred) for (const one of added) rules.target(one.name);
      if (name === '.SUFFIXES' && added.length === 0) target.prerequisites = [];
      if (name === '.POSIX') make.define('.SHELLFLAGS', '-ec');
      target.prerequisites =
        recipe.length > 0 ? [...added, ...target.prerequisites] : [...target.prerequisites, ...added];
      if (recipe.length === 0) continue;
      const old = target.recipe?.[0].place;
      if (old && old !== BUILTIN && target.recipe !== recipe) {
        make.proc.printError(
          `${recipe[0].place}: warning: overriding recipe for target '${name}'\n${old}: warning: ignoring old recipe for target '${name}'\n`,
        );
      }
      target.recipe = recipe;
      if (grouped) target.group = names;
    }
  }
}
