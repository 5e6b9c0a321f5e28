import { expose } from 'comlink';
import { platform } from '#platform';
import type { EngineEvent } from '../protocol.ts';
import { createServer } from './server.ts';

const LARGE_CHUNK = 16 * 1024;

const endpoint = platform.parentEndpoint();

/** Large contents are copied here and handed over. Left to the message, the page would stall to copy them again. */
function send(event: EngineEvent): void {
  if (event.type !== 'changes') {
    endpoint.postMessage({ event });
    return;
  }
  const copies: ArrayBuffer[] = [];
  const newChunks = event.changes.newChunks.map(([id, bytes]) => {
    if (bytes.length < LARGE_CHUNK) return [id, bytes];
    const copy = new Uint8Array(bytes);
    copies.push(copy.buffer);
    return [id, copy];
  });
  endpoint.postMessage({ event: { ...event, changes: { ...event.changes, newChunks } } }, copies);
}

expose(createServer(send), endpoint);
// Requests that are sent before this may be lost.
endpoint.postMessage({ ready: true });
