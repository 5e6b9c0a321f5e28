// Reading variables by plain name. Subscripts and references to elements need expansion: see expand/locate.ts.
import { printFunction } from '../syntax/print.ts';
import { IndexedArray } from './arrays.ts';
import { DYNAMIC_VARIABLES } from './dynamic.ts';
import type { ShellState } from './shell.ts';
import { ARRAY, ASSOCIATIVE, DYNAMIC, EXPORTED, NAMEREF, type Variable, type VariableValue } from './variables.ts';

const MAX_REFERENCES = 8;

export const valueOfVariable = (sh: ShellState, name: string, variable: Variable | undefined): VariableValue =>
  variable && variable.flags & DYNAMIC ? DYNAMIC_VARIABLES.get(name)?.get(sh) : variable?.value;

const hasFlag = (sh: ShellState, name: string, flag: number): boolean =>
  ((sh.variables.get(name)?.flags ?? 0) & flag) > 0;

export const isAssociative = (sh: ShellState, name: string): boolean => hasFlag(sh, name, ASSOCIATIVE);
export const isReference = (sh: ShellState, name: string): boolean => hasFlag(sh, name, NAMEREF);

/** An array stands for its element 0. */
export function scalarOf(value: VariableValue): string | undefined {
  if (typeof value === 'object') return value instanceof IndexedArray ? value.get(0) : value.get('0');
  return typeof value === 'number' ? String(value) : value;
}

/** Follows namerefs. The result may have a subscript; it is nothing where they go in a circle. */
export function followReferences(sh: ShellState, name: string): string | undefined {
  let target = name;
  for (let hops = 0; hops <= MAX_REFERENCES; hops++) {
    const variable = sh.variables.get(target);
    if (!variable || !(variable.flags & NAMEREF) || typeof variable.value !== 'string' || !variable.value)
      return target;
    target = variable.value;
  }
  sh.report(`warning: ${name}: circular name reference`);
  return undefined;
}

export function getText(sh: ShellState, name: string): string | undefined {
  const variable = sh.variables.get(name);
  if (!variable || !(variable.flags & (NAMEREF | DYNAMIC))) return scalarOf(variable?.value);
  const target = followReferences(sh, name) ?? '';
  return scalarOf(valueOfVariable(sh, target, sh.variables.get(target)));
}

export const fieldSeparators = (sh: ShellState): string => getText(sh, 'IFS') ?? ' \t\n';

/** What children get: exported variables and functions. */
export function environmentOf(sh: ShellState): ReadonlyMap<string, string> {
  const { exported } = sh.variables;
  if (exported.environment) return exported.environment;
  const env = new Map<string, string>();
  let lasts = true;
  for (const [name, visible] of sh.variables.entries()) {
    let variable: Variable | undefined = visible;
    while (variable && !(variable.flags & EXPORTED && variable.value !== undefined) && variable.scope > 0)
      variable = variable.hidden;
    if (!variable || !(variable.flags & EXPORTED) || variable.flags & ARRAY) continue;
    if (variable.flags & DYNAMIC) lasts = false;
    const text = scalarOf(valueOfVariable(sh, name, variable));
    if (text !== undefined) env.set(name, text);
  }
  for (const [name, { flags, body }] of sh.functions) {
    if (flags & EXPORTED) env.set(`BASH_FUNC_${name}%%`, printFunction('', body).replace(' () \n', '() '));
  }
  if (lasts) exported.environment = env;
  return env;
}
