// The globals that the ports expect as they load, so this file is imported before any of them.
import portsProcess from 'process/browser.js';
import { Buffer } from './builtins/buffer.ts';
import { timers } from './builtins/timers.ts';
import { installStackTraces, unavailable, withMissing } from './errors.ts';
import { nextTick } from './loop.ts';
import { elapsedMs, process } from './process.ts';
import * as encoding from './standards/encoding.ts';
import * as events from './standards/events.ts';
import { installIntl } from './standards/intl.ts';
import { installRandom } from './standards/random.ts';
import { URL, URLSearchParams } from './standards/url.ts';

export function defineGlobals(values: object): void {
  for (const [name, value] of Object.entries(values)) {
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  }
}

export const performance = withMissing('performance', { now: elapsedMs, timeOrigin: 0 }, 'mark measure');

installStackTraces();
installIntl();
installRandom();
// QuickJS keeps no last match, and `undefined` would pass for one.
for (const name of [...'123456789'].map((digit) => `$${digit}`).concat('lastMatch')) {
  Object.defineProperty(RegExp, name, {
    get() {
      throw unavailable(`RegExp.${name}`);
    },
  });
}
portsProcess.nextTick = nextTick;
defineGlobals({
  ...timers,
  ...encoding,
  ...events,
  global: globalThis,
  // The ports need these two to load. QuickJS has no threads, and packages take `self` for a sign of a browser.
  self: globalThis,
  Atomics: {},
  process,
  performance,
  Buffer,
  URL,
  URLSearchParams,
  fetch: () => Promise.reject(unavailable('fetch')),
});
