import { expose } from 'comlink';
import { platform } from '#platform';
import { createServer } from './server.ts';

const endpoint = platform.parentEndpoint();
expose(
  createServer((event) => endpoint.postMessage({ event })),
  endpoint,
);
// Requests that are sent before this may be lost.
endpoint.postMessage({ ready: true });
