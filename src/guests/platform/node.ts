import { parentPort, Worker } from 'node:worker_threads';
import nodeEndpoint from 'comlink/dist/esm/node-adapter.js';
import type { Platform } from './platform.ts';

type NodeEndpoint = Parameters<typeof nodeEndpoint>[0];

export const platform: Platform = {
  startWorker(kind, onFailure) {
    const file = `${kind}-worker.js`;
    // The host's own flags, such as --input-type, would break a worker that is a file.
    const worker = new Worker(new URL(file, import.meta.url), { execArgv: [] });
    worker.on('error', (error) => onFailure(error.message));
    worker.on('exit', (code) => onFailure(`it exited with code ${code}`));
    return {
      endpoint: nodeEndpoint(worker as NodeEndpoint),
      hold: (held) => (held ? worker.ref() : worker.unref()),
      terminate() {
        worker.removeAllListeners('exit');
        void worker.terminate();
      },
    };
  },
  parentEndpoint: () => nodeEndpoint(parentPort as NodeEndpoint),
};
