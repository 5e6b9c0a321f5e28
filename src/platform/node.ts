import { readFile } from 'node:fs/promises';
import { type MessagePort, parentPort, receiveMessageOnPort, type TransferListItem, Worker } from 'node:worker_threads';
import type { Endpoint } from 'comlink';
import type { Platform } from './platform.ts';

/** Node's workers and ports emit a message's data, where comlink expects an event. Our listeners are never removed. */
const endpointOf = (port: Worker | MessagePort): Endpoint => ({
  postMessage: (message, transfer) => port.postMessage(message, transfer as TransferListItem[]),
  addEventListener: (_type, listener) => port.on('message', (data) => (listener as (event: object) => void)({ data })),
  removeEventListener() {},
});

/** QuickJS recurses on its worker's stack, and Node's default would hold only a few thousand of a program's calls. */
const GUEST_STACK_MIB = 64;

export const platform: Platform = {
  startWorker(kind, onFailure) {
    const resourceLimits = kind === 'guest' ? { stackSizeMb: GUEST_STACK_MIB } : undefined;
    // Next.js follows `new Worker` and `new URL(…, import.meta.url)`, even for a page's code, and fails on these.
    const file = new URL(import.meta.url.replace(/[^/]*$/, `${kind}-worker.js`));
    // The host's own flags, such as --input-type, would break a worker that is a file.
    const worker: Worker = Reflect.construct(Worker, [file, { execArgv: [], resourceLimits }]);
    worker.on('error', (error) => onFailure(error.message));
    worker.on('exit', (code) => onFailure(`it exited with code ${code}`));
    return {
      endpoint: endpointOf(worker),
      hold: (held) => (held ? worker.ref() : worker.unref()),
      terminate() {
        worker.removeAllListeners('exit');
        void worker.terminate();
      },
    };
  },
  parentEndpoint: () => endpointOf(parentPort as MessagePort),
  async loadAsset(url, onProgress) {
    const { buffer, byteOffset, length } = await readFile(new URL(url));
    onProgress(length, length);
    return new Uint8Array(buffer, byteOffset, length);
  },
  hasDeepStack: true,
  receiveNow: (port) => receiveMessageOnPort(port as unknown as MessagePort)?.message,
};
