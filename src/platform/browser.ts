import { createWorker } from '#workers';
import { concatBytes } from '../text/bytes.ts';
import type { Platform } from './platform.ts';

export const platform: Platform = {
  startWorker(kind, onFailure) {
    const worker = createWorker(kind);
    worker.addEventListener('error', (event) => onFailure(event.message || 'its script did not load'));
    return { endpoint: worker, hold() {}, terminate: () => worker.terminate() };
  },
  startInFrame: async (...args) => (await import('./frame.ts')).startInFrame(...args),
  parentEndpoint: () => self as unknown as Worker,
  async loadAsset(url, onProgress) {
    const { ok, status, statusText, headers, body } = await fetch(url);
    // A host that has lost a file may answer with its front page.
    if (status === 404 || (ok && headers.get('content-type')?.startsWith('text/html')))
      throw new TypeError(`${url} is not on the server`);
    if (!ok || !body) throw new Error(`${statusText || 'its download failed'} (HTTP status ${status})`);
    const total = headers.has('content-encoding') ? 0 : Number(headers.get('content-length'));
    const reader = body.getReader();
    const blocks: Uint8Array[] = [];
    let loaded = 0;
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      blocks.push(next.value);
      loaded += next.value.length;
      onProgress(loaded, total && Math.max(total, loaded));
    }
    return concatBytes(blocks);
  },
};
