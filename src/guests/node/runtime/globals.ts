// The globals that the ports expect as they load, so this file is imported before any of them.
import portsProcess from 'process/browser.js';
import { Buffer } from './builtins/buffer.ts';
import { timers } from './builtins/timers.ts';
import { installStackTraces, unavailable } from './errors.ts';
import { nextTick } from './loop.ts';
import { elapsedMs, process } from './process.ts';
import * as encoding from './web/encoding.ts';
import * as events from './web/events.ts';
import { installIntl } from './web/intl.ts';
import { URL, URLSearchParams } from './web/url.ts';

export function defineGlobals(values: object): void {
  for (const [name, value] of Object.entries(values)) {
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  }
}

export const performance = { now: elapsedMs, timeOrigin: 0 };

installStackTraces();
installIntl();
portsProcess.nextTick = nextTick;
defineGlobals({
  ...timers,
  ...encoding,
  ...events,
  global: globalThis,
  self: globalThis,
  process,
  performance,
  Buffer,
  URL,
  URLSearchParams,
  fetch: () => Promise.reject(unavailable('fetch')),
});
