import { GUEST_NAMES } from '../../guests/host/assets.ts';
import { startGuest } from '../../guests/host/start.ts';
import { guestService } from '../../guests/protocol.ts';
import type { SandboxHost } from './sandbox-host.ts';

export function provideGuests(host: SandboxHost): void {
  for (const name of GUEST_NAMES) {
    host.services.provide(guestService(name), (port, fail) =>
      startGuest(host, name, port, fail, (progress) => host.emit('runtime', progress)),
    );
  }
}
