// Node's own modules. The bundler makes each `require` here run its file on first use.
import { withMissing } from '../errors.ts';

const absent =
  (name: string, members: string, constants: object = {}) =>
  () =>
    withMissing(name, constants, members);

/** commonjs.ts stores its `Module` class here. It imports this file, so this file cannot import it. */
export const loaders = { Module: undefined as unknown };

/** By name, without `node:`. */
const LOADERS: Readonly<Record<string, () => unknown>> = {
  assert: () => require('../builtins/assert.ts').assert,
  'assert/strict': () => require('../builtins/assert.ts').assert.strict,
  async_hooks: () => require('../builtins/async-hooks.ts').asyncHooks,
  buffer: () => require('../builtins/buffer.ts').createBufferModule(),
  child_process: () => require('../builtins/child-process.ts').childProcess,
  cluster: absent('cluster', 'fork setupPrimary setupMaster disconnect Worker', {
    isPrimary: true,
    isMaster: true,
    isWorker: false,
  }),
  console: () => require('../builtins/console.ts').console,
  constants: () => require('unenv/node/constants').default,
  crypto: () => require('../crypto/index.ts').crypto,
  dgram: absent('dgram', 'createSocket Socket'),
  diagnostics_channel: () => require('../builtins/diagnostics.ts').diagnostics,
  dns: () => require('../net/dns.ts').dns,
  'dns/promises': () => require('../net/dns.ts').dns.promises,
  domain: absent('domain', 'create createDomain Domain', { active: null }),
  events: () => require('../builtins/events.ts').events,
  fs: () => require('../fs/index.ts').fs,
  'fs/promises': () => require('../fs/index.ts').fsPromises,
  http: () => require('../http/index.ts').http,
  http2: () =>
    absent(
      'http2',
      'connect createServer createSecureServer getDefaultSettings Http2ServerRequest Http2ServerResponse',
      {
        constants: { ...require('unenv/node/internal/http2/constants') },
      },
    )(),
  https: () => require('../http/index.ts').https,
  inspector: absent('inspector', 'open close waitForDebugger Session', { url: () => undefined }),
  'inspector/promises': absent('inspector', 'open close waitForDebugger Session', { url: () => undefined }),
  module: () => loaders.Module,
  net: () => require('../net/index.ts').net,
  os: () => require('../builtins/os.ts').os,
  path: () => require('../builtins/path.ts').path,
  'path/posix': () => require('../builtins/path.ts').path,
  'path/win32': () => require('../builtins/path.ts').path.win32,
  perf_hooks: () => require('../builtins/perf-hooks.ts').perfHooks,
  process: () => require('../process.ts').process,
  punycode: () => require('unenv/node/punycode').default,
  querystring: () => require('unenv/node/querystring').default,
  readline: () => require('../builtins/readline.ts').readline,
  'readline/promises': () => require('../builtins/readline.ts').readlinePromises,
  repl: absent('repl', 'start REPLServer Recoverable'),
  stream: () => require('../builtins/stream.ts').stream,
  'stream/consumers': () => require('../builtins/consumers.ts').consumers,
  'stream/promises': () => require('../builtins/stream.ts').stream.promises,
  'stream/web': () => require('../builtins/stream.ts').createWebStreamsModule(),
  string_decoder: () => require('string_decoder/lib/string_decoder.js'),
  sys: () => loadBuiltin('util'),
  test: () => require('../test/api.ts').testModule,
  'test/reporters': absent('test/reporters', 'dot junit lcov spec tap'),
  timers: () => ({ ...require('../builtins/timers.ts').timers, promises: loadBuiltin('timers/promises') }),
  'timers/promises': () => require('../builtins/timers.ts').timerPromises,
  tls: () => require('../net/index.ts').tls,
  trace_events: absent('trace_events', 'createTracing getEnabledCategories'),
  tty: () => require('../stdio.ts').tty,
  url: () => require('../builtins/url.ts').url,
  util: () => require('../builtins/util.ts').util,
  'util/types': () => require('../builtins/util.ts').util.types,
  v8: () => require('../builtins/v8.ts').v8,
  vm: () => require('../builtins/vm.ts').vm,
  wasi: () => ('WebAssembly' in globalThis ? require('../builtins/wasi.ts').wasi : absent('wasi', 'WASI')()),
  worker_threads: () => require('../threads/worker.ts').workerThreads,
  zlib: () => require('../builtins/zlib.ts').zlib,
};

const loaded = new Map<string, unknown>();

/** The names that work without `node:` too. */
export const BUILTIN_NAMES = Object.keys(LOADERS).filter((name) => !name.startsWith('test'));

export const isBuiltin = (specifier: string): boolean =>
  specifier.startsWith('node:')
    ? Object.hasOwn(LOADERS, specifier.slice('node:'.length))
    : BUILTIN_NAMES.includes(specifier);

export function loadBuiltin(name: string): unknown {
  if (!loaded.has(name)) loaded.set(name, LOADERS[name]());
  return loaded.get(name);
}
