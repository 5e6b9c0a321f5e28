import { createWorker } from '#workers';
import type { Platform } from './platform.ts';

export const platform: Platform = {
  startWorker(kind, onFailure) {
    const worker = createWorker(kind);
    worker.addEventListener('error', (event) => onFailure(event.message || 'its script did not load'));
    return { endpoint: worker, hold() {}, terminate: () => worker.terminate() };
  },
  parentEndpoint: () => self as unknown as Worker,
};
