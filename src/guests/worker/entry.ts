import { platform } from '#platform';
import { KernelClient } from '../../kernel/syscalls/client.ts';
import type { StartGuest } from './guest.ts';
import { serveGuest } from './serve.ts';

const GUESTS = import.meta.glob<StartGuest>(['../*/guest.ts', '!../worker/*'], { import: 'start' });

serveGuest(
  platform.parentEndpoint(),
  (name) => GUESTS[`../${name}/guest.ts`](),
  (port, onStart) => new KernelClient(port, onStart, platform.receiveNow),
);
