// Node's globals. Some polyfills use them as they load, so import this file before any polyfill.
import polyfillProcess from 'process/browser.js';
import { HOOK_NAMES } from '../protocol.ts';
import { Buffer } from './builtins/buffer.ts';
import { timers } from './builtins/timers.ts';
import { nextTick } from './loop.ts';
import { process } from './process.ts';
import { define, defineLazily } from './properties.ts';
import { installStackTraces } from './stacks.ts';

const EAGER = { ...timers, global: globalThis, process, Buffer };
const LAZY = {
  console: () => require('./builtins/console.ts').console,
  crypto: () => require('./crypto/web.ts').webCrypto,
  CryptoKey: () => require('./crypto/web.ts').CryptoKey,
  performance: () => require('./builtins/perf-hooks.ts').performance,
  PerformanceObserver: () => require('./builtins/perf-hooks.ts').PerformanceObserver,
  fetch: () => require('./web/fetch.ts').fetch,
  Request: () => require('./web/messages.ts').Request,
  Response: () => require('./web/messages.ts').Response,
  MessageChannel: () => require('./threads/ports.ts').MessageChannel,
  MessagePort: () => require('./threads/ports.ts').MessagePort,
  CompressionStream: () => require('./builtins/zlib.ts').CompressionStream,
  DecompressionStream: () => require('./builtins/zlib.ts').DecompressionStream,
};

installStackTraces();
polyfillProcess.nextTick = nextTick;
define(globalThis, EAGER);
defineLazily(globalThis, LAZY);

export const NODE_GLOBALS = new Set([...Object.keys({ ...EAGER, ...LAZY }), ...Object.values(HOOK_NAMES)]);
