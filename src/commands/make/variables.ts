/** Where a value came from, weakest first. */
const ORIGINS = [
  'default',
  'environment',
  'file',
  'environment override',
  'command line',
  'override',
  'automatic',
] as const;
export type VariableOrigin = (typeof ORIGINS)[number];

export const outranks = (a: VariableOrigin, b: VariableOrigin): boolean => ORIGINS.indexOf(a) > ORIGINS.indexOf(b);

export interface MakeVariable {
  value: string;
  origin: VariableOrigin;
  /** The value was expanded when it was set. */
  simple?: boolean;
  /** A target's `+=`, which adds to whatever the outer scopes give. */
  appends?: boolean;
  /** Prerequisites do not inherit it. */
  isPrivate?: boolean;
  exported?: boolean;
  expanding?: boolean;
}

export type VariableTable = Map<string, MakeVariable>;

/** Tables of variables, from the innermost out. */
export interface VariableScope {
  readonly table: VariableTable;
  readonly outer?: VariableScope;
  /** The outer scopes belong to the target that needs this one. */
  readonly inherits?: boolean;
}

export function lookUp(
  start: VariableScope | undefined,
  name: string,
): { variable: MakeVariable; scope: VariableScope } | undefined {
  let inherited = false;
  for (let scope = start; scope; scope = scope.outer) {
    const variable = scope.table.get(name);
    if (variable && !(inherited && variable.isPrivate)) return { variable, scope };
    inherited ||= scope.inherits === true;
  }
  return undefined;
}

/** A scope of automatic variables. */
export const bind = (outer: VariableScope, values: [string, string][]): VariableScope => ({
  outer,
  table: new Map(values.map(([name, value]) => [name, { value, origin: 'automatic', simple: true }])),
});
