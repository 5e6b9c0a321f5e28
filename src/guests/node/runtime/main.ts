// The entry of the runtime inside QuickJS.
import './globals.ts';
import structuredClone from '@ungap/structured-clone';
import type { Hooks } from '../protocol.ts';
import { console } from './builtins/console.ts';
import { webCrypto } from './builtins/crypto.ts';
import { installInspectors } from './builtins/inspectors.ts';
import { defineGlobals } from './globals.ts';
import { idleStatus, launch } from './launch.ts';
import { isAlive, runTicks, step } from './loop.ts';
import { nameOfImport, textOfImport } from './modules/loader.ts';
import { process } from './process.ts';
import { onRejection, onUncaught, reportRejection } from './uncaught.ts';

defineGlobals({ console, structuredClone, crypto: webCrypto });
installInspectors();
for (const name of ['self', 'Atomics']) Reflect.deleteProperty(globalThis, name);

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
    return nameOfImport(specifier, parent);
  },
  loadImport: (json) => textOfImport(JSON.parse(json)),
  onRejection,
  onUncaught,
};
