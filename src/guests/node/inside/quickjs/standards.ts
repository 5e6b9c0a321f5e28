// The globals that browsers have and QuickJS lacks. Polyfills use some as they load, so import this file before them.
import { unavailable } from '../errors.ts';
import { define, defineLazily } from '../properties.ts';
import * as encoding from './encoding.ts';
import * as events from './events.ts';
import { installIntl } from './intl.ts';
import { installRandom } from './random.ts';
import { URL, URLSearchParams } from './url.ts';

const STREAM_CLASSES = `ReadableStream ReadableStreamDefaultReader ReadableStreamBYOBReader ReadableStreamBYOBRequest
  ReadableStreamDefaultController ReadableByteStreamController WritableStream WritableStreamDefaultWriter
  WritableStreamDefaultController TransformStream TransformStreamDefaultController ByteLengthQueuingStrategy
  CountQueuingStrategy`;

const eachFrom = (names: string, load: () => Record<string, unknown>): Record<string, () => unknown> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, () => load()[name]]));

installIntl();
installRandom();
// QuickJS keeps no last match, and `undefined` would pass for one.
for (const name of [...'123456789'].map((digit) => `$${digit}`).concat('lastMatch')) {
  Object.defineProperty(RegExp, name, {
    get() {
      throw unavailable(`On QuickJS, RegExp.${name}`);
    },
  });
}
// The polyfills need `self` and `Atomics` to load.
define(globalThis, { ...encoding, ...events, URL, URLSearchParams, self: globalThis, Atomics: {} });
defineLazily(globalThis, {
  structuredClone: () => require('@ungap/structured-clone').default,
  ...eachFrom(STREAM_CLASSES, () => require('web-streams-polyfill')),
  ...eachFrom('Blob File FormData Headers TextEncoderStream TextDecoderStream', () => require('./web.ts')),
});
