// `vm`. Neither engine lets a program make a realm, so a context is a scope of names over the program's own built-ins.
import { HOOK_NAMES } from '../../protocol.ts';
import type { ContextScript } from '../../worker/syntax/scripts.ts';
import { checkType, withMissing } from '../errors.ts';
import { INTRINSICS } from '../intrinsics.ts';
import { compileScript, parsing, rewriteScript, withoutShebang } from '../modules/sources.ts';
import { sys } from '../natives.ts';
import { define } from '../properties.ts';
import { labelScript, runScript } from '../stacks.ts';

type Scope = Record<string, unknown>;
type Options =
  string | { readonly filename?: string; readonly lineOffset?: number; readonly parsingContext?: object } | undefined;

interface Scopes {
  /** Hides the program's own globals, and takes assignments to names that were never declared. */
  readonly outer: Scope;
  readonly lexicals: Scope;
}

/** A lookup through `with` is slow, so a script gets these as they are when it starts. */
const FIXED_NAMES =
  'undefined Object Array String Number Boolean Symbol Map Set WeakMap Reflect RegExp TypeError'.split(' ');
/** How test runners wrap a module. Such a script declares nothing, so it need not be parsed. */
const FUNCTION_WRAPPER = /^\((?:\{"[^"]*":\s*)?function\s*\([^)]*\)\s*\{.*\}\);?\s*$/s;
/** What comes before and after an expression that is to run in a context. */
const IN_CONTEXT = [
  `(function () { with (arguments[0]) with (arguments[1]) with (arguments[2]) return function (${FIXED_NAMES}) { return `,
  '\n} })',
];

const contexts = new WeakMap<object, Scopes>();

function createContext(sandbox: object = {}): object {
  if (contexts.has(sandbox)) return sandbox;
  const builtIn = INTRINSICS.filter((name) => name in globalThis).map((name) => [name, Reflect.get(globalThis, name)]);
  const globals = { ...Object.fromEntries(builtIn), globalThis: sandbox, console: silentConsole() };
  const scopes = { outer: Object.assign(Object.create(null), globals), lexicals: Object.create(null) };
  const isProgramGlobal = (name: string): boolean => !(name in globals) && !Object.values(HOOK_NAMES).includes(name);
  for (const name of Object.getOwnPropertyNames(globalThis).filter(isProgramGlobal))
    forwardAssignment(scopes, sandbox, name);
  // A script also finds the built-ins on its `this`.
  if (Object.isExtensible(sandbox))
    define(
      sandbox,
      Object.fromEntries(Object.entries(globals).filter(([name]) => !(name in sandbox) && name !== 'console')),
    );
  contexts.set(sandbox, scopes);
  return sandbox;
}

/** A console that prints nothing. In Node, a new context's console writes only to the debugger. */
const silentConsole = (): object =>
  Object.fromEntries(['log', 'info', 'debug', 'warn', 'error'].map((name) => [name, () => {}]));

function forwardAssignment({ outer }: Scopes, sandbox: object, name: string): void {
  if (!(name in outer))
    Object.defineProperty(outer, name, { get() {}, set: (value) => Reflect.set(sandbox, name, value) });
}

/** Gives the function that evaluates an expression in a context. `head` is a part of it that its columns do not count. */
function enter(sandbox: object, filename: string, head: string, expression: string): (text?: string) => unknown {
  const scopes = contexts.get(sandbox);
  checkType(scopes !== undefined, 'contextifiedObject', 'vm.Context', sandbox);
  const bind = runScript(filename, IN_CONTEXT[0] + head, expression + IN_CONTEXT[1]) as (
    ...scopes: object[]
  ) => () => unknown;
  const fixed = FIXED_NAMES.map((name) =>
    Reflect.get([scopes.lexicals, sandbox].find((scope) => name in scope) ?? globalThis, name),
  );
  return (text) => Reflect.apply(bind(scopes.outer, sandbox, scopes.lexicals), sandbox, [...fixed, text]);
}

/** Only `eval` gives the value of a script's last statement. */
function runInContext(script: ContextScript, filename: string, sandbox: object): unknown {
  const run = enter(sandbox, 'node:internal', '', `eval(arguments[${FIXED_NAMES.length}])`);
  const scopes = contexts.get(sandbox) as Scopes;
  for (const name of script.assigned) forwardAssignment(scopes, sandbox, name);
  for (const name of script.variables) if (!(name in sandbox)) Reflect.set(sandbox, name, undefined);
  for (const name of script.lexicals) scopes.lexicals[name] = undefined;
  return run(`${script.code}\n//# sourceURL=${labelScript(filename, 0)}`);
}

function sourceOf(code: string, options: Options): { source: string; filename: string } {
  const { filename = 'evalmachine.<anonymous>', lineOffset = 0 } =
    typeof options === 'string' ? { filename: options } : (options ?? {});
  return { source: '\n'.repeat(Math.max(lineOffset, 0)) + withoutShebang(String(code)), filename };
}

class Script {
  readonly #source: string;
  readonly #filename: string;

  #forContext: ContextScript | undefined;

  constructor(code: string, options?: Options) {
    ({ source: this.#source, filename: this.#filename } = sourceOf(code, options));
    if (!FUNCTION_WRAPPER.test(this.#source))
      parsing(this.#source, this.#filename, () => sys('checkScript', this.#source));
  }

  runInThisContext(): unknown {
    return compileScript(this.#source, this.#filename);
  }

  runInContext(sandbox: object): unknown {
    const code = rewriteScript(this.#source, this.#filename);
    if (FUNCTION_WRAPPER.test(code)) return enter(sandbox, this.#filename, '', code)();
    this.#forContext ??= sys('rewriteForContext', code);
    return runInContext(this.#forContext, this.#filename, sandbox);
  }

  runInNewContext(sandbox?: object): unknown {
    return this.runInContext(createContext(sandbox));
  }
}

function compileFunction(code: string, parameters: readonly string[] = [], options?: Options): unknown {
  const { source, filename } = sourceOf(code, options);
  const sandbox = typeof options === 'object' ? options.parsingContext : undefined;
  if (!sandbox) return compileScript(source, filename, parameters);
  return enter(sandbox, filename, `(function (${parameters}) {`, `${rewriteScript(source, filename)}\n})`)();
}

export const vm = withMissing(
  'vm',
  {
    Script,
    createContext,
    compileFunction,
    constants: { USE_MAIN_CONTEXT_DEFAULT_LOADER: Symbol('vm_dynamic_import_main_context_default') },
    createScript: (code: string, options?: Options) => new Script(code, options),
    isContext: (sandbox: object): boolean => contexts.has(sandbox),
    runInContext: (code: string, sandbox: object, options?: Options) => new Script(code, options).runInContext(sandbox),
    runInNewContext: (code: string, sandbox?: object, options?: Options) =>
      new Script(code, options).runInNewContext(sandbox),
    runInThisContext: (code: string, options?: Options) => new Script(code, options).runInThisContext(),
  },
  'measureMemory',
);
