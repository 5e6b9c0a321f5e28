import type { EngineBootRequest, EngineEvent } from '../protocol.ts';
import { Engine } from './engine.ts';

export type Method = keyof Engine;

/**
 * The object that the host talks to, through comlink or, without a worker, directly. `boot` must finish before any
 * `invoke`.
 */
export interface EngineServer {
  boot(request: EngineBootRequest): Promise<void>;
  invoke(method: Method, args: readonly unknown[]): unknown;
}

/**
 * Fills in a fork's chunks from its parent's, without a copy. Throws if the parent has dropped one of them meanwhile.
 */
function withSharedChunks(request: EngineBootRequest, parent: EngineServer): EngineBootRequest {
  const { saved, sharedChunks = [] } = request;
  const held = parent.invoke('contents', []) as ReturnType<Engine['contents']>;
  if (!saved || sharedChunks.some(([, id]) => !held.has(id))) throw new Error('The files have changed meanwhile.');
  const newChunks = sharedChunks.map(([own, id]) => [own, held.get(id) as Uint8Array] as const);
  return { ...request, saved: { ...saved, files: { ...saved.files, newChunks } } };
}

export function createServer(emit: (event: EngineEvent) => void, parent?: EngineServer): EngineServer {
  let engine: Engine;
  return {
    async boot(request) {
      engine = new Engine(parent ? withSharedChunks(request, parent) : request, emit);
      await engine.resumeMounts(request.mounts);
    },
    invoke: (method, args) => Reflect.apply(engine[method], engine, args),
  };
}
