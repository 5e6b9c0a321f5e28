// ES modules. The worker turns each into a generator function, and this file links and runs them as the standard says.
import type { CompiledModule } from '../../worker/syntax/es-module.ts';
import { Buffer } from '../builtins/buffer.ts';
import { path } from '../builtins/path.ts';
import { codedError } from '../errors.ts';
import { fileURLToPath, hrefOf } from '../file-urls.ts';
import { defer } from '../loop.ts';
import { sys } from '../natives.ts';
import { process } from '../process.ts';
import { runScript } from '../stacks.ts';
import { esModules, isEsModule, Module } from './commonjs.ts';
import { createNamespace, type Namespace, sealNamespace } from './namespace.ts';
import { resolve } from './resolve.ts';
import { needsContext, parsing, readSource } from './sources.ts';

type Getter = () => unknown;

/** An ES module, or another kind of module as an ES module sees it. */
interface ModuleRecord {
  readonly url: string;
  readonly namespace: Namespace;
  /** What it exports itself, without `export *`. */
  readonly getters: Map<string, Getter>;
  readonly compiled?: CompiledModule;
  readonly isCommonJs?: boolean;
  readonly dependencies: ModuleRecord[];
  /** Gives a promise where the module awaits. */
  run(): unknown;
  hasStarted?: boolean;
  /** Set while it, or something that it imports, awaits. */
  pending?: Promise<unknown>;
  failure?: { readonly error: unknown };
}

/** By URL. */
const records = new Map<string, ModuleRecord>();
const builtinRefreshers: (() => void)[] = [];

function refreshBuiltins(): void {
  for (const refresh of builtinRefreshers) refresh();
}

const compile = (source: string, url: string): CompiledModule =>
  parsing(source, url, () => sys('compileModule', source, needsContext(source)));

export function checkModule(source: string, file: string): void {
  const { head, body } = compile(source, file);
  runScript(file, head, body);
}

function commonJsNames(file: string, seen = new Set<string>()): string[] {
  if (file.startsWith('node:')) return Object.keys(Module._load(file) as object);
  if (/\.(json|node)$/.test(file) || seen.has(file)) return [];
  seen.add(file);
  const { exports, reexports } = sys('findCommonJsExports', readSource(file));
  const through = (specifier: string): string[] => {
    try {
      return commonJsNames(resolve(specifier, file, 'require'), seen);
    } catch {
      // Running the module will tell, if it ever gets to that `require`.
      return [];
    }
  };
  return [...exports, ...reexports.flatMap(through)];
}

/** A module that `require` loads. It runs in its turn among the imports, and its exports are as it leaves them. */
function requiredRecord(url: string, file: string): ModuleRecord {
  const names = [...new Set([...commonJsNames(file), 'default'])];
  const values = new Map<string, unknown>();
  const isBuiltin = file.startsWith('node:');
  function run(): void {
    const exports = Module._load(file, undefined, false);
    const read = (name: string): unknown => {
      try {
        return Reflect.get(Object(exports), name);
      } catch {
        // As in Node, a getter that throws makes its export undefined.
        return undefined;
      }
    };
    for (const name of names) values.set(name, name === 'default' ? exports : read(name));
  }
  if (isBuiltin) builtinRefreshers.push(run);
  // A cycle's functions may use a built-in module before its turn.
  if (isBuiltin) run();
  const getters = new Map(names.map((name) => [name, () => values.get(name)]));
  return {
    url,
    namespace: createNamespace(),
    getters,
    dependencies: [],
    isCommonJs: !isBuiltin,
    run,
    hasStarted: isBuiltin,
  };
}

function metaOf(url: string, filename: string): object {
  function locate(specifier: string): string {
    try {
      return urlOf(specifier, filename);
    } catch (error) {
      // A path stands for its URL whether or not the file is there.
      if (/^(\.\.?\/|\/|file:)/.test(specifier)) return new URL(specifier, url).href;
      throw error;
    }
  }
  return Object.assign(Object.create(null), { dirname: path.dirname(filename), filename, resolve: locate, url });
}

/** Compiles a module and loads all that it imports, but runs nothing. `added` gets each new record. */
function sourceRecord(url: string, file: string, source: string, added: ModuleRecord[]): ModuleRecord {
  const compiled = compile(source, url);
  const start = runScript(url, compiled.head, compiled.body) as (...args: unknown[]) => Iterator<unknown>;
  const record: ModuleRecord = {
    url,
    namespace: createNamespace(),
    getters: new Map(),
    compiled,
    dependencies: [],
    run: () => body.next(),
  };
  records.set(url, record);
  added.push(record);
  for (const specifier of compiled.requests) record.dependencies.push(load(urlOf(specifier, file), added));
  const takeGetters = (getters: Getter[]): void => {
    for (const [index, name] of compiled.exported.entries()) record.getters.set(name, getters[index]);
  };
  const dynamicImport = (specifier: unknown): Promise<unknown> => importFrom(file, specifier);
  const body = start(
    takeGetters,
    metaOf(url, file),
    dynamicImport,
    ...record.dependencies.map(({ namespace }) => namespace),
  );
  body.next();
  return record;
}

function sourceInUrl(url: string): string {
  const [, type, data] = /^data:([^,]*),(.*)$/s.exec(url) ?? [];
  const text = type?.endsWith(';base64') ? String(Buffer.from(data, 'base64')) : decodeURIComponent(data);
  return type?.startsWith('application/json') ? `export default ${text}` : text;
}

/** As `fileURLToPath`, but skips the parsing, which is slow on QuickJS, where the URL has no special characters. */
const pathOfUrl = (url: string): string => (/[%?#]/.test(url) ? fileURLToPath(url) : url.slice('file://'.length));

function load(url: string, added: ModuleRecord[]): ModuleRecord {
  const known = records.get(url);
  if (known) return known;
  if (url.startsWith('data:')) return sourceRecord(url, `${process.cwd()}/[data]`, sourceInUrl(url), added);
  const file = url.startsWith('node:') ? url : pathOfUrl(url);
  if (file !== url && isEsModule(file)) return sourceRecord(url, file, readSource(file), added);
  const record = requiredRecord(url, file);
  records.set(url, record);
  added.push(record);
  return record;
}

/** A query or a fragment makes another instance of the same file. */
function urlOf(specifier: string, parent: string): string {
  if (specifier.startsWith('data:')) return specifier;
  if (/^(?!file:|node:)[a-z]+:/.test(specifier)) {
    const message = `Only URLs with a scheme in: file, data, and node are supported by the default ESM loader. Received '${specifier}'`;
    throw codedError('ERR_UNSUPPORTED_ESM_URL_SCHEME', message);
  }
  const [, name = specifier, suffix = ''] = /^((?:\.\.?\/|\/|file:)[^?#]*)(.*)$/s.exec(specifier) ?? [];
  const file = resolve(/^[./].*%[\da-f]{2}/i.test(name) ? decodeURIComponent(name) : name, parent, 'import');
  return file.startsWith('node:') ? file : hrefOf(file) + suffix;
}

/** A module's own exports, and those of its `export *`. Of two with one name, the first counts. */
function exportsOf(record: ModuleRecord, seen = new Set<ModuleRecord>()): Map<string, Getter> {
  if (seen.has(record)) return new Map();
  const all = new Map(record.getters);
  seen.add(record);
  for (const request of record.compiled?.stars ?? []) {
    for (const [name, getter] of exportsOf(record.dependencies[request], seen))
      if (name !== 'default' && !all.has(name)) all.set(name, getter);
  }
  return all;
}

function checkImports({ url, compiled, dependencies }: ModuleRecord): void {
  for (const [request, name] of compiled?.needs ?? []) {
    const { namespace, isCommonJs } = dependencies[request];
    if (name in namespace) continue;
    const module = `The requested module '${compiled?.requests[request]}'`;
    const message = isCommonJs
      ? `Named export '${name}' not found. ${module} is a CommonJS module, which may not support all module.exports as named exports.`
      : `${module} does not provide an export named '${name}'`;
    throw Object.defineProperty(new SyntaxError(message), 'stack', { value: `SyntaxError: ${message}\n    at ${url}` });
  }
}

/** Loads a module with all that it imports, or none of them. */
function link(loadRoot: (added: ModuleRecord[]) => ModuleRecord): ModuleRecord {
  const added: ModuleRecord[] = [];
  try {
    const root = loadRoot(added);
    for (const record of added) sealNamespace(record.namespace, exportsOf(record));
    added.forEach(checkImports);
    return root;
  } catch (error) {
    for (const { url } of added) records.delete(url);
    throw error;
  }
}

/** Runs what a module imports, and then the module. Gives a promise only where one of them awaits. */
function evaluate(record: ModuleRecord): Promise<unknown> | undefined {
  if (record.failure) throw record.failure.error;
  if (record.hasStarted) return record.pending;
  record.hasStarted = true;
  const fail = (error: unknown): never => {
    record.failure = { error };
    throw error;
  };
  try {
    const waits = record.dependencies.flatMap((dependency) => evaluate(dependency) ?? []);
    const outcome = waits.length > 0 ? Promise.all(waits).then(record.run) : record.run();
    if (!(outcome instanceof Promise)) return undefined;
    record.pending = outcome.then(() => {
      record.pending = undefined;
    }, fail);
    // The importer gets the failure, so it must not also count as an unhandled rejection.
    record.pending.catch(() => {});
    return record.pending;
  } catch (error) {
    return fail(error);
  }
}

async function runLinked(record: ModuleRecord): Promise<Namespace> {
  // An async generator takes two promise jobs to finish its first step.
  await undefined;
  await undefined;
  await evaluate(record);
  return record.namespace;
}

/** `import()`. As in Node, a module that is not loaded yet takes a turn of the event loop. */
export async function importFrom(parent: string, specifier: unknown): Promise<Namespace> {
  const url = urlOf(String(specifier), parent);
  if (!records.has(url) && url.startsWith('file:')) await new Promise<void>((resolve) => defer(resolve));
  return runLinked(link((added) => load(url, added)));
}

export const runModuleSource = async (source: string, file: string): Promise<Namespace> =>
  runLinked(link((added) => sourceRecord(hrefOf(file), file, source, added)));

const awaitsAnywhere = (record: ModuleRecord, seen = new Set<ModuleRecord>()): boolean =>
  !seen.has(record) &&
  (record.compiled?.awaits || record.dependencies.some((other) => awaitsAnywhere(other, seen.add(record))));

function requireEsModule(file: string, source: string): unknown {
  const url = hrefOf(file);
  const record = link((added) => records.get(url) ?? sourceRecord(url, file, source, added));
  if (awaitsAnywhere(record)) {
    const message = `require() cannot load ${file}, which awaits at its top level or imports a module that does. Use import().`;
    throw codedError('ERR_REQUIRE_ASYNC_MODULE', message);
  }
  void evaluate(record);
  const { namespace } = record;
  if ('module.exports' in namespace) return namespace['module.exports'];
  if (!('default' in namespace) || '__esModule' in namespace) return namespace;
  // Code that was compiled from `import` looks for this mark.
  return sealNamespace(
    createNamespace(),
    exportsOf(record).set('__esModule', () => true),
  );
}

Object.assign(esModules, { require: requireEsModule, import: importFrom, refreshBuiltins });
