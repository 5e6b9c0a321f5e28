// How the site starts workers. The library and the offline file put a module of their own in the place of `#workers`.
import type { WorkerKind } from './platform.ts';

const FACTORIES: Record<WorkerKind, () => Worker> = {
  engine: () => new Worker(new URL('../sandbox/engine/worker.ts', import.meta.url), { type: 'module' }),
  guest: () => new Worker(new URL('../guests/worker/entry.ts', import.meta.url), { type: 'module' }),
};

export const createWorker = (kind: WorkerKind): Worker => FACTORIES[kind]();
