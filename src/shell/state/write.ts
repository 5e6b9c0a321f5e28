// Stores values in variables, and applies attributes such as integer, upper case and read-only. Callers have already
// followed any nameref.
import { toLower, toUpper } from '../../text/characters.ts';
import { flatten } from '../../text/joiner.ts';
import { withLocaleCase } from '../expand/locale.ts';
import { parseReference } from '../syntax/fragments.ts';
import { type ArrayKey, AssociativeArray, IndexedArray, type ShellArray } from './arrays.ts';
import { DYNAMIC_VARIABLES } from './dynamic.ts';
import { AssignmentError } from './errors.ts';
import { scalarOf } from './read.ts';
import type { ShellState } from './shell.ts';
import {
  ARRAY,
  ASSOCIATIVE,
  DYNAMIC,
  EXPORTED,
  findInScope,
  INDEXED,
  INTEGER,
  LOWERCASE,
  NAMEREF,
  READONLY,
  UPPERCASE,
  type Variable,
} from './variables.ts';

/**
 * Keeps a string that grows by small appends from using much memory, by flattening it each time that it has grown by
 * about 3%. See `text/joiner.ts`.
 */
function limitLinks(text: string, previousLength: number): void {
  const { length } = text;
  if (length < 4096 || length <= previousLength || length - previousLength > 64) return;
  if ((length ^ previousLength) >>> (27 - Math.clz32(length)) > 0) flatten(text);
}

/** The fast path of an assignment: stores the value and gives `true` if the variable has no special attribute. */
export function tryStore(sh: ShellState, name: string, value: string | number): boolean {
  const variable = sh.variables.get(name);
  if (variable?.flags !== 0 || !sh.variables.isOwn(variable) || sh.options.allexport) return false;
  if (typeof value === 'string') {
    sh.charge(value.length);
    if (typeof variable.value === 'string') limitLinks(value, variable.value.length);
  }
  variable.value = value;
  return true;
}

export function editWritable(sh: ShellState, name: string, scope = sh.variables.depth): Variable {
  if ((findInScope(sh.variables.get(name), scope)?.flags ?? 0) & READONLY)
    throw new AssignmentError(`${name}: readonly variable`);
  return sh.variables.edit(name, scope);
}

/** The variable's array. A scalar becomes element 0 of a new one. */
export function arrayOf(variable: Variable): ShellArray {
  if (typeof variable.value === 'object') return variable.value;
  const first = scalarOf(variable.value);
  if (variable.flags & ASSOCIATIVE) variable.value = new AssociativeArray(first === undefined ? [] : [['0', first]]);
  else {
    variable.value = IndexedArray.of(first === undefined ? [] : [first]);
    variable.flags |= INDEXED;
  }
  return variable.value;
}

function convert(sh: ShellState, flags: number, value: string, previous: string | undefined): string {
  if (flags & INTEGER) {
    const number = sh.callbacks.calculate(sh, value);
    return String(previous ? BigInt.asIntN(64, BigInt(sh.callbacks.calculate(sh, previous)) + BigInt(number)) : number);
  }
  sh.charge(value.length + (previous?.length ?? 0));
  const text = (previous ?? '') + value;
  limitLinks(text, previous?.length ?? 0);
  return flags & (LOWERCASE | UPPERCASE) ? withLocaleCase(sh, text, flags & LOWERCASE ? toLower : toUpper) : text;
}

export function storeElement(
  sh: ShellState,
  variable: Variable,
  key: ArrayKey | undefined,
  value: string,
  append: boolean,
): void {
  const array = arrayOf(variable);
  if (array instanceof IndexedArray) {
    const index = Number(key ?? 0);
    array.set(index, convert(sh, variable.flags, value, append ? array.get(index) : undefined));
  } else {
    const text = String(key ?? 0);
    sh.charge(text.length);
    array.set(text, convert(sh, variable.flags, value, append ? array.get(text) : undefined));
  }
}

export function store(
  sh: ShellState,
  name: string,
  key: ArrayKey | undefined,
  value: string,
  append = false,
  scope?: number,
): void {
  const variable = editWritable(sh, name, scope);
  if (variable.flags & DYNAMIC) {
    DYNAMIC_VARIABLES.get(name)?.set?.(sh, convert(sh, variable.flags, value, undefined), key?.toString());
  } else if (key !== undefined || variable.flags & ARRAY) storeElement(sh, variable, key, value, append);
  else {
    if (variable.flags & NAMEREF && parseReference(value)?.rest !== '') {
      throw new AssignmentError(`\`${value}': not a valid identifier`);
    }
    if (!append && typeof variable.value === 'string') limitLinks(value, variable.value.length);
    variable.value = convert(sh, variable.flags, value, append ? scalarOf(variable.value) : undefined);
    if (sh.options.allexport) setFlags(sh, variable, EXPORTED);
    if (name === 'OPTIND') sh.optionCursor = undefined;
  }
}

/** Makes a variable an indexed array of these values. */
export function storeList(sh: ShellState, name: string, values: readonly string[]): void {
  const variable = editWritable(sh, name);
  if (variable.flags & ASSOCIATIVE) throw new AssignmentError(`${name}: not an indexed array`);
  variable.value = IndexedArray.of(values.map((value) => convert(sh, variable.flags, value, undefined)));
  variable.flags |= INDEXED;
}

export function setFlags(sh: ShellState, variable: Variable, on: number, off = 0): void {
  variable.flags = (variable.flags & ~off) | on;
  if ((on | off) & EXPORTED) sh.variables.exported = {};
}

export function unsetVariable(sh: ShellState, name: string): void {
  const variable = sh.variables.get(name);
  if (!variable) return;
  if (variable.flags & READONLY) throw new AssignmentError(`${name}: cannot unset: readonly variable`);
  // Unsetting a local of the current function keeps it local. Unsetting a caller's local reveals the variable that it
  // hid.
  const staysLocal = variable.scope > 0 && (variable.scope === sh.frame?.scope || sh.options.localvar_unset);
  if (staysLocal) sh.variables.declare(name, variable.scope);
  else sh.variables.remove(name, variable.scope);
}
