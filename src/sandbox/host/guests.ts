import { GUEST_NAMES } from '../../guests/host/assets.ts';
import { startGuest } from '../../guests/host/start.ts';
import { guestService } from '../../guests/protocol.ts';
import type { Core } from './core.ts';

export function provideGuests(core: Core): void {
  for (const name of GUEST_NAMES) {
    core.services.provide(guestService(name), (port, fail) =>
      startGuest(core, name, port, fail, (progress) => core.emit('runtime', progress)),
    );
  }
}
