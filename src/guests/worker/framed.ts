import { KernelClient } from '../../kernel/syscalls/client.ts';
import { type FrameStart, Mailbox } from '../../platform/mailbox.ts';
import type { StartGuest } from './guest.ts';
import { serveGuest } from './serve.ts';

/**
 * Serves a guest in a sandboxed frame's worker. The program can change the worker's globals, so the worker is
 * single-use.
 */
export function serveFramedGuest(start: StartGuest): void {
  function onFrameStart({ data }: MessageEvent<FrameStart>): void {
    const mailbox = new Mailbox(data);
    serveGuest(
      data.toPage,
      async () => start,
      (port, onStart) => {
        const client = new KernelClient(port, onStart);
        client.declareSingleUse(mailbox);
        return client;
      },
    );
    data.toPage.start();
  }
  self.addEventListener('message', onFrameStart, { once: true });
}
