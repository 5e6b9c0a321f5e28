import { type Endpoint, expose } from 'comlink';
import { platform } from '#platform';
import { flattenChanges } from '../../fs/flat.ts';
import type { EngineEvent, WorkerMessage } from '../protocol.ts';
import { createServer, type EngineServer } from './server.ts';

/** Serves one engine: the worker's first, or a fork of `parent`. */
function serve(endpoint: Endpoint, parent?: EngineServer): void {
  const post = (message: WorkerMessage, transfer?: Transferable[]): void => endpoint.postMessage(message, transfer);

  function send(event: EngineEvent): void {
    if (event.type === 'changes') {
      const { type: _type, changes: packed, ...notes } = event;
      const changes = flattenChanges(packed);
      // Handing the contents over spares the page a copy, and so a stall.
      post(
        { changes, notes },
        changes.bytes.map(({ buffer }) => buffer),
      );
    } else post({ event });
  }

  const server = createServer(send, parent);
  expose({ ...server, serveFork: (port: MessagePort) => serve(port, server) }, endpoint);
  // Requests that are sent before this may be lost.
  post({ ready: true });
}

serve(platform.parentEndpoint());
