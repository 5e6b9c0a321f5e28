// Pure functions that the worker's own engine has and QuickJS lacks, or would be slow at.
import { hmac } from '@noble/hashes/hmac.js';
import { md5, sha1 } from '@noble/hashes/legacy.js';
import { pbkdf2 } from '@noble/hashes/pbkdf2.js';
import { type ScryptOpts, scrypt } from '@noble/hashes/scrypt.js';
import { sha224, sha256, sha384, sha512 } from '@noble/hashes/sha2.js';
import { transform } from 'sucrase';
import { displayWidth } from '../../../text/width.ts';
import { NEEDS_WEBCONTAINER } from '../protocol.ts';
import { zlib } from './compression.ts';
import { useZone } from './time.ts';

const HASHES = new Map(Object.entries({ md5, sha1, sha224, sha256, sha384, sha512 }));
const URL_PARTS = [
  'href',
  'origin',
  'protocol',
  'username',
  'password',
  'host',
  'hostname',
  'port',
  'pathname',
  'search',
  'hash',
] as const;
const INTL_CLASSES = [
  'Collator',
  'DateTimeFormat',
  'DisplayNames',
  'ListFormat',
  'NumberFormat',
  'PluralRules',
  'RelativeTimeFormat',
  'Segmenter',
];
const INTL_METHODS = /^(compare|format(Range)?(ToParts)?|of|select|segment|resolvedOptions)$/;
const DATE_METHODS = ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString'] as const;
const DEFAULT_LOCALE = 'en-US';
const MAX_FORMATTERS = 100;

export type UrlParts = Record<(typeof URL_PARTS)[number], string>;
type Locales = string | string[] | null;
type Formatter = Record<string, (...args: unknown[]) => unknown>;

const partsOf = (url: URL): UrlParts => Object.fromEntries(URL_PARTS.map((part) => [part, url[part]])) as UrlParts;

function hashNamed(name: string) {
  const hash = HASHES.get(name.toLowerCase().replace('-', ''));
  if (!hash) throw new Error(`The digest ${name} is unknown, or ${NEEDS_WEBCONTAINER}`);
  return hash;
}

export function libraryCalls() {
  let timeZone = 'UTC';
  const formatters = new Map<string, Formatter>();
  return {
    setZone(name: string): void {
      timeZone = name || 'UTC';
      formatters.clear();
      useZone(name);
    },
    widthOf: displayWidth,
    zlib,
    encodeText: (text: string): Uint8Array => new TextEncoder().encode(text),
    decodeText: (encoding: string, options: TextDecoderOptions, bytes: Uint8Array): string =>
      new TextDecoder(encoding, options).decode(bytes),
    parseUrl: (text: string, base: string | null): UrlParts | null =>
      URL.canParse(text, base ?? undefined) ? partsOf(new URL(text, base ?? undefined)) : null,
    changeUrl: (href: string, part: keyof UrlParts, value: string): UrlParts =>
      partsOf(Object.assign(new URL(href), URL_PARTS.includes(part) ? { [part]: value } : {})),
    parseQuery: (text: string): [string, string][] => [...new URLSearchParams(text)],
    writeQuery: (pairs: [string, string][]): string => String(new URLSearchParams(pairs)),
    hash: (name: string, bytes: Uint8Array): Uint8Array => hashNamed(name)(bytes),
    /** The bytes are the key and then the message. */
    hmac: (name: string, keyLength: number, bytes: Uint8Array): Uint8Array =>
      hmac(hashNamed(name), bytes.subarray(0, keyLength), bytes.subarray(keyLength)),
    pbkdf2: (name: string, password: number[], salt: number[], c: number, dkLen: number): Uint8Array =>
      pbkdf2(hashNamed(name), Uint8Array.from(password), Uint8Array.from(salt), { c, dkLen }),
    scrypt: (password: number[], salt: number[], options: ScryptOpts): Uint8Array =>
      scrypt(Uint8Array.from(password), Uint8Array.from(salt), options),
    randomBytes(count: number): Uint8Array {
      const bytes = new Uint8Array(count);
      for (let at = 0; at < count; at += 65_536) crypto.getRandomValues(bytes.subarray(at, at + 65_536));
      return bytes;
    },
    intl(kind: string, locales: Locales, options: object | null, method: string, args: unknown[]): unknown {
      if (!INTL_CLASSES.includes(kind) || !INTL_METHODS.test(method))
        throw new TypeError(`Intl.${kind} has no ${method}`);
      const key = JSON.stringify([kind, locales, options]);
      if (formatters.size > MAX_FORMATTERS) formatters.clear();
      const formatter: Formatter =
        formatters.get(key) ??
        Reflect.construct(Reflect.get(Intl, kind), [locales ?? DEFAULT_LOCALE, { timeZone, ...options }]);
      formatters.set(key, formatter);
      const result = formatter[method](...args);
      return method === 'segment' ? [...(result as Iterable<unknown>)] : result;
    },
    formatDate: (
      method: (typeof DATE_METHODS)[number],
      ms: number | null,
      locales: Locales,
      options: object | null,
    ): string =>
      new Date(ms ?? Number.NaN)[DATE_METHODS.includes(method) ? method : 'toLocaleString'](locales ?? DEFAULT_LOCALE, {
        timeZone,
        ...options,
      }),
    /** Lines stay where they are. */
    stripTypes(source: string, filePath: string): string {
      // sucrase would drop one, with its code, and say nothing.
      if (/^[ \t]*(export\s+)?(namespace|module)\s+[\w$.]+\s*\{/m.test(source)) {
        throw new SyntaxError(`${filePath}: a TypeScript namespace ${NEEDS_WEBCONTAINER}`);
      }
      return transform(source, { filePath, transforms: ['typescript'], disableESTransforms: true }).code;
    },
  };
}
