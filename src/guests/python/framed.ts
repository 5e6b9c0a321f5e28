// The whole of Python's worker in a browser, where it runs in a frame that can load no further file.
import { serveGuest } from '../worker/serve.ts';
import { start } from './guest.ts';

self.addEventListener(
  'message',
  ({ ports: [host] }) => {
    serveGuest(host, async () => start);
    host.start();
  },
  { once: true },
);
