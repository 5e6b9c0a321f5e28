// From the command line to the running program.
import type { MainScript, NodeLaunch } from '../protocol.ts';
import { FIGURES_VARIABLE } from '../testing/figures.ts';
import { launched, THREAD_VARIABLE } from './launched.ts';
import { nextTick, runTicks } from './loop.ts';
import { BUILTIN_NAMES, loadBuiltin } from './modules/builtins.ts';
import { compileCommonJs, createRequire, isEsModule, Module, requireFor } from './modules/commonjs.ts';
import { checkModule, importFrom, runModuleSource } from './modules/es-modules.ts';
import { followImportsInText } from './modules/evaluated.ts';
import { resolve } from './modules/resolve.ts';
import { compileScript, lacksScriptSyntax, readSource, withoutShebang } from './modules/sources.ts';
import { sys } from './natives.ts';
import { process, resetClock, timeZone } from './process.ts';
import { define, defineLazily } from './properties.ts';
import { describeTerminals, stderr, stdin, stdout } from './stdio.ts';

const UNSETTLED_AWAIT = 13;

/** The exit status if the program runs out of work now and has not set `process.exitCode`. */
export let idleStatus = 0;

/** `node -e` has the built-in modules as globals. Here `crypto` is the module, which has all that the global one has. */
function offerBuiltins(): void {
  const isOffered = (name: string): boolean => name === 'crypto' || (!(name in globalThis) && /^[a-z]\w*$/.test(name));
  const makers = BUILTIN_NAMES.filter(isOffered).map((name) => [name, () => loadBuiltin(name)]);
  defineLazily(globalThis, Object.fromEntries(makers));
}

function runSource({ name, source: given, print, checkOnly, type }: Extract<MainScript, { kind: 'source' }>): unknown {
  const file = `${process.cwd()}/${name}`;
  const source = withoutShebang(given);
  const isModule = type === 'module' || (!type && !print && lacksScriptSyntax(source, file));
  if (checkOnly) return isModule ? checkModule(source, file) : void compileCommonJs(source, file);
  offerBuiltins();
  if (isModule) return runModuleSource(source, file);
  const module = Object.assign(new Module(name), { filename: file, paths: Module._nodeModulePaths(process.cwd()) });
  define(globalThis, {
    require: requireFor(module),
    module,
    exports: module.exports,
    __filename: name,
    __dirname: '.',
  });
  const value = compileScript(source, file);
  return print ? console.log(value) : undefined;
}

/** Gives a promise for an ES module. */
function runMain(main: MainScript): unknown {
  if (main.kind === 'source') return runSource(main);
  const file = resolve(main.path, '/', 'require');
  const isModule = isEsModule(file);
  if (main.checkOnly) return void (isModule ? checkModule : compileCommonJs)(readSource(file), file);
  return isModule ? importFrom(file, file) : void Module._load(file, null, true);
}

function takeVariable(name: string): string | undefined {
  const value = process.env[name];
  Reflect.deleteProperty(process.env, name);
  return value;
}

function setUpProcess(request: NodeLaunch): void {
  const { argv, execArgv, env, pid, ppid } = request;
  resetClock();
  if (!('TZ' in env)) timeZone.onChange('');
  Object.assign(process.env, env);
  Object.assign(process, {
    pid,
    ppid,
    argv: [process.execPath, ...argv],
    execArgv,
    noDeprecation: execArgv.includes('--no-deprecation'),
    stdin,
    stdout,
    stderr,
    getBuiltinModule: (name: string) => (Module.isBuiltin(name) ? loadBuiltin(name.replace(/^node:/, '')) : undefined),
  });
  describeTerminals(request);
  Object.assign(launched, {
    request,
    testFigures: takeVariable(FIGURES_VARIABLE),
    thread: takeVariable(THREAD_VARIABLE),
  });
  const channel = takeVariable('NODE_CHANNEL_FD');
  if (launched.thread) loadBuiltin('worker_threads');
  else if (channel)
    require('./threads/ipc.ts').connectToParent(Number(channel), takeVariable('NODE_CHANNEL_SERIALIZATION_MODE'));
}

async function importThenRun({ imports, main }: NodeLaunch, from: string): Promise<unknown> {
  for (const specifier of imports) await importFrom(from, specifier);
  return runMain(main);
}

export function launch(): void {
  const request = sys('describeLaunch');
  setUpProcess(request);
  followImportsInText();
  const from = request.preloads.length + request.imports.length > 0 ? `${process.cwd()}/[preload]` : '';
  for (const specifier of request.preloads) createRequire(from)(specifier);
  const outcome = request.imports.length > 0 ? importThenRun(request, from) : runMain(request.main);
  // After a script, `nextTick` comes before promises. A module runs as a promise job itself.
  if (!(outcome instanceof Promise)) {
    runTicks();
    return;
  }
  idleStatus = UNSETTLED_AWAIT;
  const fail = (error: unknown): void =>
    nextTick(() => {
      throw error;
    });
  launched.mainEnded = outcome.catch(fail).then(() => {
    idleStatus = 0;
  });
}
