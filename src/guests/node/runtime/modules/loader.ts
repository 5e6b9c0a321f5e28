// CommonJS, and its meeting with ES modules, which QuickJS links by itself.
import path from 'path-browserify';
import { codedError } from '../errors.ts';
import { compile, run } from '../host.ts';
import { fileURLToPath, pathToFileURL } from '../standards/url.ts';
import { forgetRejection, noteImport } from '../uncaught.ts';
import { BUILTINS } from './builtins.ts';
import { resolve, scopeOf } from './resolve.ts';
import { asFunction, isTypeScript, looksLikeModule, readJson, readSource } from './sources.ts';

interface Module {
  readonly id: string;
  readonly filename: string;
  readonly path: string;
  /** What first required it. The main module has `null`. */
  readonly parent: Module | null | undefined;
  exports: unknown;
  loaded: boolean;
}

const BRIDGE = 'tabshell.modules';
/** How the text of an ES module reaches this file. */
const REACH = `globalThis[Symbol.for('${BRIDGE}')]`;
const cache: Record<string, Module> = Object.create(null);
const UNRESOLVED = 'unresolved';
let unresolved: unknown;
let main: Module | undefined;
let onlyChecks = false;

function isEsModule(file: string, source: string): boolean {
  if (/\.[cm][jt]s$/.test(file)) return /\.m[jt]s$/.test(file);
  const type = scopeOf(file)?.manifest.type;
  // TypeScript in a CommonJS package is written with `import` all the same.
  return type === 'module' || ((type !== 'commonjs' || isTypeScript(file)) && looksLikeModule(source, file));
}

export const createModule = (filename: string, id: string, parent?: Module | null): Module => ({
  id,
  parent,
  filename,
  path: path.dirname(filename),
  exports: {},
  loaded: false,
});

export function createRequire(from: unknown, requirer?: Module) {
  const parent = String(from).startsWith('file:') ? fileURLToPath(String(from)) : String(from);
  const locate = (specifier: string): string => resolve(specifier, parent, 'require');
  const require = (specifier: string): unknown => load(locate(specifier), requirer ?? createModule(parent, parent));
  return Object.assign(require, {
    resolve: (specifier: string) => (BUILTINS.has(specifier) && specifier !== 'test' ? specifier : locate(specifier)),
    cache,
    main,
  });
}

function requireEsModule(file: string): unknown {
  let holder: { namespace: unknown } | Promise<unknown>;
  try {
    holder = run(`export * as namespace from ${JSON.stringify(file)};`, `${file}?required`, 'module') as typeof holder;
  } catch (error) {
    forgetRejection(error);
    throw error;
  }
  if (!(holder instanceof Promise)) return holder.namespace;
  throw codedError(
    'ERR_REQUIRE_ASYNC_MODULE',
    `require() cannot load ${file}, which awaits at its top level. Use import().`,
  );
}

function load(file: string, parent?: Module | null): unknown {
  if (file.startsWith('node:')) return BUILTINS.get(file.slice('node:'.length));
  if (cache[file]) return cache[file].exports;
  const source = file.endsWith('.json') ? undefined : readSource(file);
  if (source !== undefined && isEsModule(file, source)) return requireEsModule(file);
  const module = createModule(file, parent === null ? '.' : file, parent);
  if (parent === null) main = module;
  cache[file] = module;
  try {
    if (source === undefined) module.exports = readJson(file);
    else {
      const body = run(asFunction(source), file, 'global') as (...args: unknown[]) => void;
      body.call(module.exports, module.exports, createRequire(file, module), module, file, module.path);
    }
    module.loaded = true;
  } finally {
    if (!module.loaded) delete cache[file];
  }
  return module.exports;
}

/** Gives `import.meta` its fields, on the first line so that the others keep their numbers. */
export const withMeta = (source: string, file: string): string =>
  source.includes('import.meta')
    ? `Object.assign(import.meta, ${REACH}.meta(${JSON.stringify(file)}));${source}`
    : source;

/** The bindings lose an error that is thrown here, so it waits for `textOfImport`. */
export function nameOfImport(specifier: string, parent: string): string {
  if (onlyChecks) return specifier;
  try {
    return resolve(specifier, parent, 'import');
  } catch (error) {
    unresolved = error;
    return UNRESOLVED;
  }
}

/** The text that QuickJS gets for an import. Anything but an ES module is loaded now, to learn what it exports. */
export function textOfImport(file: string): string {
  if (onlyChecks) return 'export {};';
  if (file === UNRESOLVED) throw unresolved;
  noteImport();
  const source = file.startsWith('node:') || file.endsWith('.json') ? undefined : readSource(file);
  if (source !== undefined && isEsModule(file, source)) return withMeta(source, file);
  const loaded = Object(load(file));
  const keys = file.endsWith('.json')
    ? []
    : Object.keys(loaded).filter((key) => key !== 'default' && /^[\w$]+$/.test(key));
  const named = keys.map((key, i) => `const _${i} = loaded["${key}"]; export { _${i} as "${key}" };`);
  return `const loaded = ${REACH}.load(${JSON.stringify(file)}); export default loaded; ${named.join(' ')}`;
}

const isImported = (file: string): boolean => !file.endsWith('.json') && isEsModule(file, readSource(file));

/** Gives a promise for an ES module. */
export const runFile = (file: string): Promise<unknown> | undefined =>
  isImported(file)
    ? (run(`import(${JSON.stringify(file)})`, 'node:internal', 'global') as Promise<unknown>)
    : void load(file, null);

/** QuickJS loads a module's imports even where it only compiles it, so each is given as empty. */
export function checkSource(source: string, file: string, type: 'global' | 'module'): void {
  onlyChecks = true;
  compile(source, file, type);
}

export function checkFile(file: string): void {
  const source = readSource(file);
  if (isEsModule(file, source)) checkSource(source, file, 'module');
  else checkSource(asFunction(source), file, 'global');
}

function meta(filename: string): object {
  const locate = (specifier: string): string => resolve(specifier, filename, 'import');
  const urlOf = (file: string): string => (file.startsWith('node:') ? file : pathToFileURL(file).href);
  return {
    url: urlOf(filename),
    filename,
    dirname: path.dirname(filename),
    resolve: (specifier: string) => urlOf(locate(specifier)),
  };
}

Object.defineProperty(globalThis, Symbol.for(BRIDGE), { value: { load, meta } });
BUILTINS.set('module', { createRequire, builtinModules: [...BUILTINS.keys(), 'module'] });
