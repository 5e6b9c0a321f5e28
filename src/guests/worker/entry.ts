import { platform } from '#platform';
import { serveGuest } from './serve.ts';
import type { StartGuest } from './session.ts';

const GUESTS = import.meta.glob<StartGuest>('../*/guest.ts', { import: 'start' });

serveGuest(platform.parentEndpoint(), (name) => GUESTS[`../${name}/guest.ts`](), platform.receiveBlocking);
