import type { ShellArray } from './arrays.ts';

export const EXPORTED = 1;
export const READONLY = 2;
export const INTEGER = 4;
export const LOWERCASE = 8;
export const UPPERCASE = 16;
export const NAMEREF = 32;
export const INDEXED = 64;
export const ASSOCIATIVE = 128;
export const TRACED = 256;
/** The shell computes it on each read: RANDOM, LINENO and so on. */
export const DYNAMIC = 512;
/** Bound for one command, as in `x=1 command`. */
export const TEMPORARY = 1024;
export const ARRAY = INDEXED | ASSOCIATIVE;

/** Arithmetic leaves numbers as they are, so that a counting loop converts nothing. */
export type VariableValue = string | number | ShellArray | undefined;

export interface Variable {
  value: VariableValue;
  flags: number;
  /** The scope that it belongs to; 0 is global. */
  readonly scope: number;
  /** The variable of the same name that this one hides. */
  hidden: Variable | undefined;
  /**
   * When it was created, on a counter that all subshells share. A variable older than the last fork is shared, and must
   * be copied before a change.
   */
  readonly born: number;
}

/** A list that forks can share. */
interface Names {
  readonly name: string;
  readonly earlier: Names | undefined;
}

/** What a variable costs beyond its name and value. */
const VARIABLE_BYTES = 256;

let clock = 1;

/**
 * The variables by name. Each links to the outer one that it hides, so a look-up costs the same at any depth of calls.
 * A subshell shares its parent's variables. While both are alive, each copies a variable before changing it.
 */
export class Variables {
  #table: Map<string, Variable>;
  #tableBorn = clock;
  /** The names that each open scope has declared. */
  #scopes: (Names | undefined)[] = [];
  #parent: Variables | undefined;
  #inheritedAt = 0;
  #liveForks: number[] = [];
  #released = false;
  /** What was born up to this time is shared. */
  #sharedUpTo = 0;
  /** The environment for children, until an exported variable changes. A subshell that works it out fills its parent's too. */
  exported: { environment?: ReadonlyMap<string, string> } = {};

  constructor(table = new Map<string, Variable>()) {
    this.#table = table;
  }

  get depth(): number {
    return this.#scopes.length;
  }

  /** For reading only. */
  get(name: string): Variable | undefined {
    return this.#table.get(name);
  }

  entries(): Iterable<[string, Variable]> {
    return this.#table;
  }

  /** Whether a variable from `get` may be changed in place. */
  isOwn(variable: Variable): boolean {
    return variable.born > this.#sharedUpTo;
  }

  /** The variable that is visible from `scope`, ready to be changed. A missing one is made global. */
  edit(name: string, scope = this.depth): Variable {
    const visible = this.#table.get(name);
    let variable = visible;
    if (!variable || variable.scope > scope || !this.isOwn(variable)) {
      const found = findInScope(visible, scope);
      variable =
        found && this.isOwn(found) ? found : this.#replace(name, found?.scope ?? 0, found ? copyOf(found) : blank(0));
    }
    if (variable.flags & EXPORTED) this.exported = {};
    return variable;
  }

  /** A new variable in the given scope, in the place of any that the scope has. */
  declare(name: string, scope: number): Variable {
    if (scope > 0 && findInScope(this.#table.get(name), scope)?.scope !== scope) {
      this.#scopes[scope - 1] = { name, earlier: this.#scopes[scope - 1] };
    }
    return this.#replace(name, scope, blank(scope));
  }

  remove(name: string, scope: number): void {
    this.#replace(name, scope, undefined);
  }

  openScope(): void {
    this.#scopes.push(undefined);
  }

  closeScope(): void {
    const scope = this.depth;
    for (let names = this.#scopes.pop(); names; names = names.earlier) this.#replace(names.name, scope, undefined);
  }

  fork(): Variables {
    const child = new Variables(this.#table);
    child.#tableBorn = this.#tableBorn;
    child.#scopes = this.#scopes.slice();
    child.#parent = this;
    child.exported = this.exported;
    child.#inheritedAt = clock++;
    child.#sharedUpTo = child.#inheritedAt;
    this.#sharedUpTo = child.#inheritedAt;
    this.#liveForks.push(child.#inheritedAt);
    return child;
  }

  /** Says that a subshell has ended, so that its parent may stop copying. */
  release(): void {
    this.#released = true;
    for (let ended: Variables = this; ended.#parent && ended.#released && ended.#liveForks.length === 0; ) {
      const parent: Variables = ended.#parent;
      parent.#liveForks.splice(parent.#liveForks.lastIndexOf(ended.#inheritedAt), 1);
      parent.#sharedUpTo = parent.#liveForks.at(-1) ?? parent.#inheritedAt;
      ended.#parent = undefined;
      ended = parent;
    }
  }

  /** A rough count of the bytes in the variables that were not inherited. */
  weigh(): number {
    let bytes = 0;
    for (const [name, visible] of this.#table) {
      for (let one: Variable | undefined = visible; one && one.born > this.#inheritedAt; one = one.hidden) {
        bytes +=
          VARIABLE_BYTES + name.length + (typeof one.value === 'object' ? one.value.weigh() : String(one.value).length);
      }
    }
    return bytes;
  }

  /** Sets or removes the variable at one scope, in the chain of variables that have this name. */
  #replace<Put extends Variable | undefined>(name: string, scope: number, variable: Put): Put {
    if (this.#tableBorn <= this.#sharedUpTo) {
      this.#table = new Map(this.#table);
      this.#tableBorn = clock;
    }
    const above: Variable[] = [];
    let below = this.#table.get(name);
    for (; below && below.scope >= scope; below = below.hidden) {
      if (below.scope > scope) above.push(below);
      if (below.flags & EXPORTED) this.exported = {};
    }
    if (below && below.flags & EXPORTED) this.exported = {};
    if (variable) variable.hidden = below;
    let top = variable ?? below;
    for (let next = above.pop(); next; next = above.pop()) {
      const link = this.isOwn(next) ? next : copyOf(next);
      link.hidden = top;
      top = link;
    }
    if (top) this.#table.set(name, top);
    else this.#table.delete(name);
    return variable;
  }
}

const blank = (scope: number): Variable => ({ value: undefined, flags: 0, scope, hidden: undefined, born: clock });

const copyOf = ({ value, flags, scope, hidden }: Variable): Variable => ({
  value: typeof value === 'object' ? value.copy() : value,
  flags,
  scope,
  hidden,
  born: clock,
});

export function findInScope(visible: Variable | undefined, scope: number): Variable | undefined {
  let variable = visible;
  while (variable && variable.scope > scope) variable = variable.hidden;
  return variable;
}
