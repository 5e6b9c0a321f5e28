import { andThen, type Step, settle, type Task } from '../../kernel/task.ts';
import { sortTexts } from '../../text/characters.ts';
import { recover } from '../exec/status.ts';
import { trace } from '../exec/trace.ts';
import { expandElements, storeElements } from '../expand/array-values.ts';
import { locate } from '../expand/locate.ts';
import { ATTRIBUTES, attributeLetters, describeVariable } from '../state/describe.ts';
import { AssignmentError } from '../state/errors.ts';
import { resolveName, writePlace } from '../state/places.ts';
import type { Builtin, ShellState } from '../state/shell.ts';
import {
  ARRAY,
  ASSOCIATIVE,
  EXPORTED,
  findInScope,
  INDEXED,
  LOWERCASE,
  NAMEREF,
  READONLY,
  TEMPORARY,
  TRACED,
  UPPERCASE,
} from '../state/variables.ts';
import { arrayOf, setFlags, store } from '../state/write.ts';
import { parseArrayValue, parseReference } from '../syntax/fragments.ts';
import { isName } from '../syntax/names.ts';
import { printFunction } from '../syntax/print.ts';
import { quoteForTrace } from '../syntax/quote.ts';
import { BuiltinError, type BuiltinFlags, defineBuiltin, forEachOperand, printLines } from './define.ts';
import { listVariables } from './set.ts';

interface Request {
  readonly builtin: string;
  readonly on: number;
  readonly off: number;
  /** The scope to declare in; without one, whichever variable is visible is meant. */
  readonly scope: number | undefined;
  readonly inherits: boolean;
}

function makeLocal(sh: ShellState, name: string, scope: number, inherits: boolean): void {
  const outer = findInScope(sh.variables.get(name), scope);
  if (outer?.scope === scope) return;
  if (outer && outer.flags & READONLY && outer.scope === 0) throw new BuiltinError(`${name}: readonly variable`);
  const variable = sh.variables.declare(name, scope);
  if (!outer) return;
  variable.flags = outer.flags & (inherits ? ~(NAMEREF | READONLY | TEMPORARY) : EXPORTED);
  if (inherits || outer.flags & TEMPORARY)
    variable.value = typeof outer.value === 'object' ? outer.value.copy() : outer.value;
}

function setAttributes(
  sh: ShellState,
  name: string,
  scope: number,
  on: number,
  off: number,
  isAssigned: boolean,
): void {
  const variable = sh.variables.edit(name, scope);
  const { flags } = variable;
  if (flags & READONLY && (isAssigned || off & READONLY)) throw new BuiltinError(`${name}: readonly variable`);
  if (flags & off & ARRAY) throw new BuiltinError(`${name}: cannot destroy array variables in this way`);
  if (flags & ARRAY && on & NAMEREF) throw new BuiltinError(`${name}: reference variable cannot be an array`);
  if (((flags | on) & ARRAY) === ARRAY) {
    throw new BuiltinError(
      `${name}: cannot convert ${flags & INDEXED ? 'indexed to associative' : 'associative to indexed'} array`,
    );
  }
  setFlags(sh, variable, on & ~READONLY, off | (on & LOWERCASE ? UPPERCASE : 0) | (on & UPPERCASE ? LOWERCASE : 0));
  if (on & ARRAY && variable.value !== undefined) arrayOf(variable);
}

/** `x=1 export x` keeps the value, as POSIX asks. */
function keepBinding(sh: ShellState, name: string): number | undefined {
  const bound = sh.variables.get(name);
  if (!bound || !(bound.flags & TEMPORARY) || bound.scope <= (sh.frame?.scope ?? 0)) return undefined;
  store(sh, name, undefined, String(bound.value), false, bound.scope - 1);
  return bound.scope - 1;
}

function declareOne(sh: ShellState, operand: string, request: Request): Step<void> {
  if (operand === '-' && request.builtin === 'local') {
    sh.optionsToRestore ??= sh.options;
    return;
  }
  const reference = parseReference(operand);
  const assignment = reference && /^(\+?)=/.exec(reference.rest);
  const takesElements = request.builtin !== 'export' && request.builtin !== 'readonly';
  if (!reference || (!assignment && reference.rest) || (reference.subscript !== undefined && !takesElements)) {
    throw new BuiltinError(`\`${operand}': not a valid identifier`);
  }
  const value = assignment ? reference.rest.slice(assignment[0].length) : undefined;
  const append = assignment?.[1] === '+';
  const existing = findInScope(sh.variables.get(reference.name), request.scope ?? sh.variables.depth);
  const isNewLocal = request.scope !== undefined && request.scope > 0 && existing?.scope !== request.scope;
  const meansReference = isNewLocal || (request.on | request.off) & NAMEREF;
  const { name, subscript } = meansReference ? reference : resolveName(sh, reference.name, reference.subscript);
  if (name === '') throw new BuiltinError('');
  const scope = (name === reference.name ? request.scope : undefined) ?? keepBinding(sh, name) ?? sh.variables.depth;
  if (request.on & NAMEREF) checkReference(name, value ?? (isNewLocal ? undefined : existing?.value), request.scope);

  const flags = request.on | (isNewLocal ? 0 : (findInScope(sh.variables.get(name), scope)?.flags ?? 0));
  const mayBeList = value?.[0] === '(' && value.endsWith(')') && subscript === undefined;
  const written = mayBeList
    ? (sh.arrayArguments?.get(operand) ?? (flags & ARRAY ? parseArrayValue(value) : undefined))
    : undefined;
  let { on } = request;
  if (subscript !== undefined && !(flags & ASSOCIATIVE)) on |= INDEXED;
  if (!takesElements && value === undefined) on &= ~ARRAY;

  const stored = andThen(written && expandElements(sh, written, (flags & ASSOCIATIVE) > 0), (elements): Step<void> => {
    if (isNewLocal) makeLocal(sh, name, scope, request.inherits);
    setAttributes(sh, name, scope, on, request.off, value !== undefined);
    if (elements) return storeElements(sh, name, elements, append, scope);
    if (value === undefined) return;
    const located = subscript === undefined ? { name, key: undefined } : locate(sh, name, subscript);
    return andThen(located, (place) => writePlace(sh, place, value, append, scope));
  });
  return request.on & READONLY ? andThen(stored, () => setFlags(sh, sh.variables.edit(name, scope), READONLY)) : stored;
}

function checkReference(name: string, target: unknown, scope: number | undefined): void {
  if (typeof target !== 'string') return;
  if (parseReference(target)?.rest !== '')
    throw new BuiltinError(`\`${target}': invalid variable name for name reference`);
  if (target === name && !scope) throw new BuiltinError(`${name}: nameref variable self references not allowed`);
}

/**
 * The fast path for `local name=text` where no variable has that name yet. Gives `false`, and does nothing, for any
 * other operand.
 */
function tryPlainLocal(sh: ShellState, operand: string, { on, off, scope }: Request): boolean {
  const equals = operand.indexOf('=');
  const name = operand.slice(0, equals);
  if (!scope || on | off || equals < 0 || operand[equals + 1] === '(' || !isName(name)) return false;
  if (sh.variables.get(name) || sh.options.allexport) return false;
  sh.charge(operand.length - equals - 1);
  sh.variables.declare(name, scope).value = operand.slice(equals + 1);
  return true;
}

function tryToDeclare(sh: ShellState, operand: string, request: Request): Step<number> {
  return recover(
    () => andThen(declareOne(sh, operand, request), () => 0),
    (error) => {
      if (!(error instanceof BuiltinError || error instanceof AssignmentError)) throw error;
      if (error.message) sh.report(`${request.builtin}: ${error.message}`);
      return 1;
    },
  );
}

/**
 * Declares each operand. It returns a task only where one must wait, which keeps function calls that use `local` fast.
 */
function declareAll(sh: ShellState, operands: readonly string[], request: Request): Step<number> {
  let status = 0;
  for (let i = 0; i < operands.length; i++) {
    const step = tryPlainLocal(sh, operands[i], request) ? 0 : tryToDeclare(sh, operands[i], request);
    if (typeof step !== 'number')
      return andThen(step, (failed) => declareRest(sh, operands.slice(i + 1), request, status | failed));
    status |= step;
  }
  sh.arrayArguments = undefined;
  return status;
}

function* declareRest(
  sh: ShellState,
  operands: readonly string[],
  request: Request,
  statusSoFar: number,
): Task<number> {
  let status = statusSoFar;
  for (const operand of operands) status |= yield* settle(tryToDeclare(sh, operand, request));
  sh.arrayArguments = undefined;
  return status;
}

/** Under `set -x`, `export` and `readonly` also trace each assignment on a line of its own. */
function* traceAndDeclare(sh: ShellState, operands: readonly string[], request: Request): Task<number> {
  for (const operand of operands) {
    const [, target, value] = /^(\w+\+?=)(.*)/s.exec(operand) ?? [];
    if (target && !sh.arrayArguments?.has(operand)) yield* trace(sh, target + (value && quoteForTrace(value)));
  }
  return yield* settle(declareAll(sh, operands, request));
}

function showVariables(sh: ShellState, operands: readonly string[], { builtin, on }: Request): number {
  const isListed = (flags: number, scope: number): boolean =>
    builtin === 'local'
      ? scope === sh.frame?.scope
      : (flags & on & ARRAY) === (on & ARRAY) && (!(on & ~ARRAY) || (flags & on & ~ARRAY) > 0);
  const listed = (): string[] =>
    sortTexts(
      [...sh.variables.entries()]
        .filter(([name, { flags, scope }]) => isName(name) && isListed(flags, scope))
        .map(([name]) => name),
    );
  return forEachOperand(sh, builtin, operands.length > 0 ? operands : listed(), (name) => {
    const variable = sh.variables.get(name);
    if (!variable || (builtin === 'local' && variable.scope !== sh.frame?.scope)) return `${name}: not found`;
    const line = describeVariable(sh, name, variable);
    printLines(sh, [
      sh.options.posix && (builtin === 'export' || builtin === 'readonly')
        ? line.replace(/^declare \S+/, builtin)
        : line,
    ]);
    return undefined;
  });
}

function declareFunctions(
  sh: ShellState,
  operands: readonly string[],
  flags: BuiltinFlags,
  { builtin, on, off }: Request,
): number {
  const changes = operands.length > 0 && (on | off) !== 0 && !flags.has('p');
  const names =
    operands.length > 0
      ? operands
      : sortTexts([...sh.functions].filter(([, one]) => !on || one.flags & on).map(([name]) => name));
  return forEachOperand(sh, builtin, names, (name) => {
    const definition = sh.functions.get(name);
    if (!definition) {
      if (builtin === 'export' || builtin === 'readonly') return `${name}: not a function`;
      return flags.has('p') ? `${name}: not found` : '';
    }
    const declaration = `declare -f${attributeLetters(definition.flags)} ${name}`;
    if (changes) {
      sh.setFunction(name, {
        ...definition,
        flags: (definition.flags & ~(off & ~READONLY)) | (on & (EXPORTED | READONLY | TRACED)),
      });
    } else if (!flags.has('F')) {
      printLines(sh, [
        printFunction(name, definition.body),
        ...(definition.flags && (operands.length === 0 || flags.has('p')) ? [declaration] : []),
      ]);
    } else if (operands.length === 0 || flags.has('p')) printLines(sh, [declaration]);
    else printLines(sh, [sh.options.extdebug ? `${name} ${definition.line} ${definition.source}` : name]);
    return undefined;
  });
}

function requestOf(sh: ShellState, builtin: string, flags: BuiltinFlags, implied: number): Request {
  let on = implied;
  let off = 0;
  for (const key of flags.keys()) {
    if (key[0] === '+') off |= ATTRIBUTES.get(key[1]) ?? 0;
    else if (key === 'n' && implied) off |= implied & EXPORTED;
    else on |= ATTRIBUTES.get(key) ?? 0;
  }
  const chosenScope = flags.has('g') ? 0 : sh.frame?.scope || undefined;
  const scope = implied ? undefined : chosenScope;
  return { builtin, on: on & ~off, off, scope, inherits: flags.has('I') || sh.options.localvar_inherit };
}

function declaration(name: string, summary: string, implied = 0): Builtin {
  const letters = implied ? 'aAfnp' : 'aAfFgiIlnprtux';
  return defineBuiltin({
    name,
    usage: `[-${letters}] [name[=value] ...]`,
    summary,
    special: implied !== 0,
    flags: implied ? letters : `+${letters}`,
    run(sh, operands, flags) {
      if (name === 'local' && !sh.frame?.scope) throw new BuiltinError('can only be used in a function');
      const request = requestOf(sh, name, flags, implied);
      if (flags.has('f') || flags.has('F')) return declareFunctions(sh, operands, flags, request);
      if (operands.length > 0 && implied && sh.options.xtrace) return traceAndDeclare(sh, operands, request);
      if (operands.length > 0 && (implied || !flags.has('p'))) return declareAll(sh, operands, request);
      return flags.size === 0 && !implied && name !== 'local'
        ? listVariables(sh)
        : showVariables(sh, operands, request);
    },
  });
}

export const declare = declaration('declare', 'Give variables values and attributes, or show them.');
export const typeset = declaration('typeset', 'The same as declare.');
export const local = declaration('local', 'Declare variables that last until the function returns.');
export const exportNames = declaration('export', 'Pass variables or functions on to programs.', EXPORTED);
export const readonly = declaration('readonly', 'Forbid further changes to variables or functions.', READONLY);
