// The entry of the runtime inside QuickJS.
import './globals.ts';
import structuredClone from '@ungap/structured-clone';
import type { Hooks } from '../protocol.ts';
import { console } from './builtins/console.ts';
import { webCrypto } from './builtins/crypto.ts';
import { defineGlobals } from './globals.ts';
import { idleStatus, launch } from './launch.ts';
import { isAlive, runTicks, step } from './loop.ts';
import { textOfImport } from './modules/loader.ts';
import { resolve } from './modules/resolve.ts';
import { process } from './process.ts';
import { onRejection, onUncaught, reportRejection } from './uncaught.ts';

defineGlobals({ console, structuredClone, crypto: webCrypto });
// The ports needed it to load, but packages take it for a sign of a browser.
Reflect.deleteProperty(globalThis, 'self');

let hasAnnouncedExit = false;

/** `beforeExit` may bring new work, if only by way of promises. */
function onIdle(): void {
  if (hasAnnouncedExit) process.exit(process.exitCode ?? (idleStatus || undefined));
  hasAnnouncedExit = true;
  process.emit('beforeExit', Number(process.exitCode ?? 0));
}

export const hooks: Hooks = {
  launch(json) {
    launch(JSON.parse(json));
  },
  step() {
    if (runTicks() || reportRejection()) return undefined;
    if (hasAnnouncedExit && isAlive()) hasAnnouncedExit = false;
    const outcome = step();
    if (outcome !== 'idle') return outcome;
    onIdle();
    return undefined;
  },
  resolveImport(json) {
    const [specifier, parent] = JSON.parse(json);
    return resolve(specifier, parent.startsWith('/') ? parent : `${process.cwd()}/`, 'import');
  },
  loadImport: (json) => textOfImport(JSON.parse(json)),
  onRejection,
  onUncaught,
};
