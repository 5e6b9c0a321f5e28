import { format, formatWithOptions, inspect, stripVTControlCharacters } from 'node-inspect-extracted';
import polyfill from 'util/util.js';
import { checkType, codedError, onAbort, SYSTEM_ERRORS, withMissing } from '../errors.ts';
import { process } from '../process.ts';
import { stderr } from '../stdio.ts';
import { isDeepStrictEqual } from './deep-equal.ts';
import { parseArgs } from './parse-args.ts';

type Callable = (this: unknown, ...args: unknown[]) => unknown;

const polyfillPromisify = polyfill.promisify;
const custom = Symbol.for('nodejs.util.promisify.custom');

const promisify = (original: (() => unknown) & { [custom]?: unknown }): unknown =>
  original?.[custom] ?? polyfillPromisify(original);

function deprecate(original: Callable, message: string, code?: string): Callable {
  let hasWarned = false;
  function deprecated(this: unknown, ...args: unknown[]): unknown {
    if (!hasWarned) process.emitWarning(message, 'DeprecationWarning', code);
    hasWarned = true;
    return new.target ? Reflect.construct(original, args, new.target) : original.apply(this, args);
  }
  return Object.assign(Object.setPrototypeOf(deprecated, original), { prototype: original.prototype ?? {} });
}

function debuglog(section: string): ((...args: unknown[]) => void) & { enabled: boolean } {
  const patterns = (process.env.NODE_DEBUG ?? '')
    .replace(/[^\w*,-]/g, '')
    .replaceAll('*', '.*')
    .replaceAll(',', '|');
  const enabled = new RegExp(`^(${patterns})$`, 'i').test(section);
  function log(...args: unknown[]): void {
    if (enabled) stderr.write(`${section.toUpperCase()} ${process.pid}: ${format(...args)}\n`);
  }
  return Object.assign(log, { enabled });
}

function styleText(styles: string | string[], text: string): string {
  checkType(typeof text === 'string', 'text', 'string', text);
  return [styles].flat().reduceRight((inner, style) => {
    const codes = (inspect as unknown as typeof polyfill.inspect).colors[style];
    if (!codes)
      throw codedError('ERR_INVALID_ARG_VALUE', `The argument 'format' is invalid. Received '${style}'`, TypeError);
    return `\x1b[${codes[0]}m${inner}\x1b[${codes[1]}m`;
  }, text);
}

const getSystemErrorName = (errno: number): string =>
  Object.entries(SYSTEM_ERRORS).find(([, [number]]) => number === -errno)?.[0] ?? `Unknown system error ${errno}`;

const hasTag = (tag: string) => (value: unknown) => Object.prototype.toString.call(value) === `[object ${tag}]`;

// This is a copy, because some members of the polyfill's `types` are read-only and throw when called.
const types = {
  ...polyfill.types,
  isPromise: (value: unknown) => value instanceof Promise,
  isNativeError: (value: unknown) => hasTag('Error')(value) || value instanceof DOMException,
  isModuleNamespaceObject: hasTag('Module'),
  isKeyObject: hasTag('KeyObject'),
  isCryptoKey: hasTag('CryptoKey'),
  isExternal: () => false,
  /** The language gives no way to tell. */
  isProxy: () => false,
};

/** The polyfill is changed in place, so that the polyfill of `assert` uses the newer `inspect` too. */
export const util = withMissing(
  'util',
  Object.assign(polyfill, {
    inspect,
    format,
    formatWithOptions,
    stripVTControlCharacters,
    parseArgs,
    promisify: Object.assign(promisify, { custom }),
    types,
    deprecate,
    debuglog,
    debug: debuglog,
    styleText,
    getSystemErrorName,
    isDeepStrictEqual,
    toUSVString: (text: unknown): string => String(text).toWellFormed(),
    aborted: (signal: AbortSignal): Promise<void> => new Promise((resolve) => onAbort(signal, resolve)),
    TextDecoder,
    TextEncoder,
  }),
  'MIMEType MIMEParams parseEnv getSystemErrorMap transferableAbortSignal transferableAbortController',
);
