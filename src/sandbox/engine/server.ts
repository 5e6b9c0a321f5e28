import type { BootRequest, EngineEvent } from '../protocol.ts';
import { Engine } from './engine.ts';

export type Method = keyof Engine;

/** The one narrow object that the host talks to, through comlink or, without a worker, directly. */
export interface EngineServer {
  boot(request: BootRequest): void;
  invoke(method: Method, args: readonly unknown[]): unknown;
}

export function createServer(emit: (event: EngineEvent) => void): EngineServer {
  let engine: Engine;
  return {
    boot(request) {
      engine = new Engine(request, emit);
    },
    invoke: (method, args) => Reflect.apply(engine[method], engine, args),
  };
}
