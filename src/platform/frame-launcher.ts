// The script of the sandboxed frame itself. It starts workers, answers the page's pings and sends mailbox messages.
import type { FrameRequest, WorkerReport } from './frame.ts';
import { type FrameStart, MailboxSender } from './mailbox.ts';

/** Fails where the page's own policy, which the frame inherits, forbids `eval`. */
const PRELUDE = 'Function("");postMessage(null);';

const BATCH_MS = 4;

/** Relays a worker's messages in batches. Strings in a row with the same first character, a descriptor, are joined. */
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
    // `false` is the protocol's SWITCH_ROUTE, which ends a run of relayed writes. The timer sends the rest if the
    // worker hangs before that. It may be slow in a hidden frame.
    if (data === false || performance.now() - sentAt >= BATCH_MS) send();
    else if (last === undefined) setTimeout(send, BATCH_MS);
  };
}

const idleMailboxes: MailboxSender[] = [];

/** Starts a worker. Any message from the page on `control` ends it. */
function startWorker(url: string, toPage: MessagePort, control: MessagePort): void {
  const report = (message: WorkerReport): void => control.postMessage(message);
  // A blob's module worker would not start here, so it is a classic one.
  const worker = new Worker(url);
  const mailbox = idleMailboxes.pop() ?? new MailboxSender();
  const parcels = new MessageChannel();
  parcels.port1.onmessage = ({ data }: MessageEvent<Blob>) => mailbox.send(data);
  worker.onerror = (event) => report({ failure: event.message || 'its script did not load' });
  // The first message comes before any guest code runs. Later ones are for the kernel, which checks them.
  worker.onmessage = () => {
    report('started');
    worker.onmessage = relayTo(parcels.port1);
  };
  control.onmessage = () => {
    worker.terminate();
    parcels.port1.onmessage = null;
    parcels.port1.close();
    control.close();
    mailbox.dropLastMessage();
    idleMailboxes.push(mailbox);
  };
  const start: FrameStart = { toPage, parcels: parcels.port2, flags: mailbox.flags };
  worker.postMessage(start, [toPage, parcels.port2]);
}

self.onmessage = ({ data: script, source, ports: [requests] }: MessageEvent<string>) => {
  if (source !== parent) return;
  self.onmessage = null;
  const url = URL.createObjectURL(new Blob([PRELUDE, script], { type: 'text/javascript' }));
  requests.onmessage = ({ data, ports: [toPage, control] }: MessageEvent<FrameRequest>) => {
    if (data === 'ping') requests.postMessage(null);
    else startWorker(url, toPage, control);
  };
};
