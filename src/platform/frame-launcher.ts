// All that runs in the sandboxed frame itself. It starts the worker, answers the page's pings and tends the mailbox.
import type { FrameReport } from './frame.ts';
import { type FrameStart, serveMailbox } from './mailbox.ts';

/** Fails where the page's own policy, which the frame inherits, forbids `eval`. */
const PRELUDE = 'Function("");postMessage(null);';

const BATCH_MS = 4;

/** Passes a flood of messages on in batches. Strings in a row that start with the same character become one. */
function relayTo(port: MessagePort): (event: MessageEvent) => void {
  const batch: unknown[] = [];
  let sentAt = 0;
  let mark = '';
  function send(): void {
    sentAt = performance.now();
    if (batch.length > 0) port.postMessage(batch.splice(0));
  }
  return ({ data }) => {
    const last = batch.at(-1);
    if (typeof data === 'string' && typeof last === 'string' && data[0] === mark)
      batch[batch.length - 1] = last + data.slice(1);
    else batch.push(data);
    mark = typeof data === 'string' ? data[0] : '';
    // A flood ends with `false`. The timer is for one that a hang cuts short, and may be slow in a hidden frame.
    if (data === false || performance.now() - sentAt >= BATCH_MS) send();
    else if (last === undefined) setTimeout(send, BATCH_MS);
  };
}

self.onmessage = ({ data, source, ports: [line, reports] }: MessageEvent<string>) => {
  if (source !== parent) return;
  self.onmessage = null;
  const report = (message: FrameReport): void => reports.postMessage(message);
  reports.onmessage = () => report('alive');
  // A blob's module worker would not start here, so it is a classic one.
  const worker = new Worker(URL.createObjectURL(new Blob([PRELUDE, data], { type: 'text/javascript' })));
  worker.onerror = (event) => report({ failure: event.message || 'its script did not load' });
  const parcels = new MessageChannel();
  // The first message comes before any guest code runs. Later ones are for the kernel, which checks them.
  worker.onmessage = () => {
    report('started');
    worker.onmessage = relayTo(parcels.port1);
  };
  const start: FrameStart = { line, parcels: parcels.port2, flags: serveMailbox(parcels.port1) };
  worker.postMessage(start, [line, parcels.port2]);
};
