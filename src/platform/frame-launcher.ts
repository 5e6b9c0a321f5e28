// All that runs in the sandboxed frame itself. It starts the worker, answers the page's pings and fills the mailbox.
import type { FrameReport } from './frame.ts';
import { type FrameStart, serveMailbox } from './mailbox.ts';

/** Fails where the page's own policy, which the frame inherits, forbids `eval`. */
const PRELUDE = 'Function("");postMessage(null);';

self.onmessage = ({ data, source, ports: [line, reports] }: MessageEvent<string>) => {
  if (source !== parent) return;
  self.onmessage = null;
  const report = (message: FrameReport): void => reports.postMessage(message);
  reports.onmessage = () => report('alive');
  // A blob's module worker would not start here, so it is a classic one.
  const worker = new Worker(URL.createObjectURL(new Blob([PRELUDE, data], { type: 'text/javascript' })));
  worker.onerror = (event) => report({ failure: event.message || 'its script did not load' });
  // This first message comes before any guest code runs. Nobody listens to later ones.
  worker.addEventListener('message', () => report('started'), { once: true });
  const parcels = new MessageChannel();
  const start: FrameStart = { line, parcels: parcels.port2, flags: serveMailbox(parcels.port1) };
  worker.postMessage(start, [line, parcels.port2]);
};
