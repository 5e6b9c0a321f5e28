import { platform } from '#platform';
import { GUEST_NAMES } from '../../guests/host/assets.ts';
import { startGuest } from '../../guests/host/start.ts';
import { guestService } from '../../guests/protocol.ts';
import { PYTHON_COMMANDS } from '../../guests/python/layout.ts';
import type { Core } from './core.ts';

const UNCONTAINED =
  'Python is off here: Node has no sandboxed frame to contain it. For trusted code, create the sandbox with allowUncontainedPython: true.';

/** Gives the names of the commands that will only say why they cannot run. */
export function provideGuests(core: Core, allowUncontainedPython: boolean): readonly string[] {
  const pythonIsOff = !platform.startContained && !allowUncontainedPython;
  for (const name of GUEST_NAMES) {
    core.services.provide(guestService(name), (port, fail) => {
      if (name === 'python' && pythonIsOff) throw new Error(UNCONTAINED);
      return startGuest(name, port, fail, (progress) => core.emit('runtime', progress));
    });
  }
  return pythonIsOff ? PYTHON_COMMANDS : [];
}
