import { expose } from 'comlink';
import { platform } from '#platform';
import { flattenChanges } from '../../fs/flat.ts';
import type { EngineEvent, WorkerMessage } from '../protocol.ts';
import { createServer } from './server.ts';

const endpoint = platform.parentEndpoint();
const post = (message: WorkerMessage, transfer?: Transferable[]): void => endpoint.postMessage(message, transfer);

function send(event: EngineEvent): void {
  if (event.type === 'changes') {
    const changes = flattenChanges(event.changes);
    // Handing the contents over spares the page a copy, and so a stall.
    post(
      { changes, author: event.author },
      changes.bytes.map(({ buffer }) => buffer),
    );
  } else post({ event });
}

expose(createServer(send), endpoint);
// Requests that are sent before this may be lost.
post({ ready: true });
