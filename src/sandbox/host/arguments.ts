// Checks on what callers pass in. Each error names the argument.
import type { NetworkOptions } from '../../kernel/host.ts';

export function check(condition: boolean, name: string, expectation: string): asserts condition {
  if (!condition) throw new TypeError(`${name} must be ${expectation}`);
}

export const isObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const isData = (value: unknown): value is string | Uint8Array =>
  typeof value === 'string' || value instanceof Uint8Array;

export const isStrings = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((item) => typeof item === 'string');

export function checkKeys(options: unknown, name: string, known: readonly string[]): void {
  check(isObject(options), name, 'an object');
  for (const key of Object.keys(options))
    check(known.includes(key), `${name}.${key}`, `left out: the options are ${known.join(', ')}`);
}

export function checkPlace({ cwd, env }: { cwd?: unknown; env?: unknown }): void {
  check(cwd === undefined || typeof cwd === 'string', 'cwd', 'a string');
  check(env === undefined || isObject(env), 'env', 'an object');
  for (const [key, value] of Object.entries(env ?? {})) check(typeof value === 'string', `env.${key}`, 'a string');
}

/** Copies bytes, because the sandbox keeps them by reference and the caller may go on to change its array. */
export const ownCopy = <Data extends string | Uint8Array>(data: Data): string | Uint8Array =>
  typeof data === 'string' ? data : new Uint8Array(data);

const isUrlPrefix = (url: string): boolean => /^https?:\/\//.test(url) && URL.canParse(url);

const isHeader = ([name, value]: [string, unknown]): boolean =>
  /^[\w!#$%&'*+.^`|~-]+$/.test(name) && typeof value === 'string' && /^[\t -~\x80-\xff]*$/.test(value);

export function checkNetwork(network: NetworkOptions | undefined): void {
  if (network === undefined) return;
  checkKeys(network, 'network', ['allow', 'methods', 'headers', 'fetch']);
  check(
    isStrings(network.allow) && network.allow.every(isUrlPrefix),
    'network.allow',
    'an array of http(s) URL prefixes',
  );
  check(isStrings(network.methods ?? []), 'network.methods', 'an array of strings');
  check(network.fetch === undefined || typeof network.fetch === 'function', 'network.fetch', 'a function');
  check(isObject(network.headers ?? {}), 'network.headers', 'an object');
  for (const [prefix, headers] of Object.entries(network.headers ?? {})) {
    check(
      isUrlPrefix(prefix) && isObject(headers) && Object.entries(headers).every(isHeader),
      `network.headers['${prefix}']`,
      'an object of header names and one-line values, under an http(s) URL prefix',
    );
  }
}
