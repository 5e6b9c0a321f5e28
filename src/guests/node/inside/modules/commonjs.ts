// CommonJS. Tools hook into `Module`'s members that start with an underscore, so every load goes through them.
import { HOOK_NAMES } from '../../protocol.ts';
import { path } from '../builtins/path.ts';
import { checkType, codedError, withMissing } from '../errors.ts';
import { fileURLToPath } from '../file-urls.ts';
import { process } from '../process.ts';
import { BUILTIN_NAMES, isBuiltin, loadBuiltin, loaders } from './builtins.ts';
import { extensions, packageFolders, resolve, scopeOf } from './resolve.ts';
import {
  COMMONJS_PARAMETERS,
  compileScript,
  isTypeScript,
  lacksScriptSyntax,
  readJson,
  readSource,
  withoutShebang,
} from './sources.ts';

type Loader = (module: CommonJsModule, file: string) => void;
type Parent = CommonJsModule | null | undefined;

/** es-modules.ts fills this in. It imports this file, so this file cannot import it. */
export const esModules = {} as {
  require(file: string, source: string): unknown;
  import(parent: string, specifier: unknown): Promise<unknown>;
  refreshBuiltins(): void;
};

let main: CommonJsModule | undefined;

/** What a file's name or its package says that it is. TypeScript is written with `import` in any package. */
function declaredType(file: string): string | undefined {
  if (/\.[cm][jt]s$/.test(file)) return /\.m[jt]s$/.test(file) ? 'module' : 'commonjs';
  const type = scopeOf(path.dirname(file))?.manifest.type;
  return type === 'module' || (type === 'commonjs' && !isTypeScript(file)) ? type : undefined;
}

export function isEsModule(file: string): boolean {
  const type = /\.(json|node)$/.test(file) ? 'commonjs' : declaredType(file);
  return type ? type === 'module' : lacksScriptSyntax(readSource(file), file);
}

export const compileCommonJs = (source: string, file: string) =>
  compileScript(source, file, [...COMMONJS_PARAMETERS, HOOK_NAMES.import]) as (...args: unknown[]) => unknown;

class CommonJsModule {
  id: string;
  path: string;
  exports: unknown = {};
  filename: string | null = null;
  loaded = false;
  children: CommonJsModule[] = [];
  paths: string[] | undefined;
  /** What first required it. The main module has `null`. */
  declare parent: Parent;

  constructor(id = '', parent?: Parent) {
    this.id = id;
    this.path = path.dirname(id);
    Object.defineProperty(this, 'parent', { value: parent, writable: true, configurable: true });
    parent?.children?.push(this);
  }

  require(request: string): unknown {
    checkType(typeof request === 'string', 'id', 'string', request);
    return Module._load(request, this, false);
  }

  load(file: string): void {
    const extension = Object.keys(Module._extensions).findLast((known) => file.endsWith(known));
    this.filename = file;
    this.paths = Module._nodeModulePaths(path.dirname(file));
    Module._extensions[extension ?? '.js'](this, file);
    this.loaded = true;
  }

  _compile(given: string, file: string, format?: string): unknown {
    const source = withoutShebang(given);
    let body: ReturnType<typeof compileCommonJs> | undefined;
    try {
      if (format !== 'module') body = compileCommonJs(source, file);
    } catch (error) {
      if (format === 'commonjs' || !/\b(import|export|await)\b/.test(source)) throw error;
    }
    if (!body) {
      this.exports = esModules.require(file, source);
      return undefined;
    }
    const dynamicImport = (specifier: unknown): Promise<unknown> => esModules.import(file, specifier);
    return body.call(this.exports, this.exports, requireFor(this), this, file, path.dirname(file), dynamicImport);
  }
}

function resolveFilename(request: string, parent?: Parent, _isMain?: boolean, options?: { paths?: string[] }): string {
  if (isBuiltin(request)) return request;
  const from = parent?.filename ?? `${process.cwd()}/[eval]`;
  if (!options?.paths) return resolve(request, from, 'require', parent?.paths);
  let failure: unknown = codedError('MODULE_NOT_FOUND', `Cannot find module '${request}'`);
  for (const directory of options.paths) {
    try {
      return resolve(request, path.resolve(directory, '[paths]'), 'require');
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}

function load(request: string, parent?: Parent, isMain = false): unknown {
  const file = Module._resolveFilename(request, parent, isMain);
  const cached = Module._cache[file];
  if (cached) {
    if (parent?.children && !parent.children.includes(cached)) parent.children.push(cached);
    return cached.exports;
  }
  if (isBuiltin(file)) return loadBuiltin(file.replace(/^node:/, ''));
  const module = new Module(file, parent);
  let hasLoaded = false;
  if (isMain) {
    module.id = '.';
    main = module;
    Object.assign(process, { mainModule: main });
  }
  Module._cache[file] = module;
  try {
    module.load(file);
    hasLoaded = true;
  } finally {
    if (!hasLoaded) delete Module._cache[file];
  }
  return module.exports;
}

export function requireFor(module: CommonJsModule) {
  const locate = (request: string, options?: { paths?: string[] }): string =>
    Module._resolveFilename(request, module, false, options);
  const require = (request: string): unknown => module.require(request);
  return Object.assign(require, {
    resolve: Object.assign(locate, { paths: (request: string) => Module._resolveLookupPaths(request, module) }),
    main,
    extensions: Module._extensions,
    cache: Module._cache,
  });
}

export function createRequire(from: string | URL): ReturnType<typeof requireFor> {
  const given = String(from).startsWith('file:') ? fileURLToPath(from) : String(from);
  const filename = given.endsWith('/') ? `${given}noop.js` : given;
  return requireFor(Object.assign(new Module(filename), { filename, paths: packageFolders(path.dirname(filename)) }));
}

const LOADERS: Record<string, Loader> = {
  '.js': (module, file) => void module._compile(readSource(file), file, declaredType(file)),
  '.json'(module, file) {
    module.exports = readJson(file);
  },
  '.node'(_module, file) {
    throw codedError(
      'ERR_DLOPEN_FAILED',
      `${file} is a native addon, which cannot run in a sandbox. Look for a WebAssembly build of its package.`,
    );
  },
};

const wrapper = [`(function (${COMMONJS_PARAMETERS.join(', ')}) { `, '\n});'];

const STATICS = {
  _cache: Object.create(null) as Record<string, CommonJsModule>,
  _pathCache: Object.create(null) as object,
  _extensions: Object.assign(extensions, LOADERS),
  _load: load,
  _resolveFilename: resolveFilename,
  _nodeModulePaths: packageFolders,
  _resolveLookupPaths(request: string, parent: CommonJsModule): string[] | null {
    if (isBuiltin(request)) return null;
    return /^\.\.?(\/|$)/.test(request) ? [path.dirname(parent.filename ?? '.')] : [...(parent.paths ?? [])];
  },
  _findPath(request: string, folders: string[] | null): string | false {
    const places = path.isAbsolute(request)
      ? [request]
      : (folders ?? []).map((folder) => path.resolve(folder, request));
    for (const place of places) {
      try {
        return resolve(place, '/', 'require');
      } catch {}
    }
    return false;
  },
  /** NODE_PATH is read at each search, so there is nothing to renew. */
  _initPaths(): void {},
  globalPaths: [],
  builtinModules: BUILTIN_NAMES,
  isBuiltin,
  createRequire,
  wrapper,
  wrap: (source: string): string => wrapper[0] + source + wrapper[1],
  runMain: (file = process.argv[1]): unknown => load(file, null, true),
  syncBuiltinESMExports: (): void => esModules.refreshBuiltins(),
  /** Node also gives `undefined` unless source maps are enabled. */
  findSourceMap: (): undefined => undefined,
};

export const Module: typeof CommonJsModule & typeof STATICS = withMissing(
  'module',
  Object.assign(CommonJsModule, STATICS, { Module: CommonJsModule }),
  'register SourceMap',
);
Object.defineProperty(CommonJsModule, 'name', { value: 'Module' });
loaders.Module = Module;
