import { KernelClient } from '../../kernel/syscalls/client.ts';
import { type FrameStart, Mailbox } from '../../platform/mailbox.ts';
import type { StartGuest } from './guest.ts';
import { serveGuest } from './serve.ts';

/** Makes the worker of a sandboxed frame a guest. Its program shares the worker's globals, so it serves one run. */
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
