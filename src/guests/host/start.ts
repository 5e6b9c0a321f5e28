import { platform } from '#platform';
import type { Boot, Booted, RuntimeProgress } from '../protocol.ts';
import { loadAssets } from './assets.ts';

/** Starts a worker for a guest, which then talks to the engine over `port`. Gives the function that ends it. */
export async function startGuest(
  name: string,
  port: MessagePort,
  fail: (cause: string) => void,
  report: (progress: RuntimeProgress) => void,
): Promise<() => void> {
  let progress: RuntimeProgress = { name, state: 'loading', loaded: 0, total: 0 };
  const update = (change: Partial<RuntimeProgress>): void => {
    progress = { ...progress, ...change };
    report(progress);
  };
  const explain = (cause: string): string => {
    if (progress.state === 'ready') return `the program's worker ended: ${cause}`;
    update({ state: 'failed' });
    return `cannot load the program: ${cause}`;
  };
  update({});
  const onFailure = (cause: string): void => fail(explain(cause));
  const giveUp = (error: Error): never => {
    throw new Error(explain(error.message));
  };
  const assets = await loadAssets(name, (loaded, total) => update({ loaded, total })).catch(giveUp);
  const worker = platform.startWorker('guest', onFailure);
  worker.endpoint.addEventListener('message', (event) => {
    // Later messages could come from the user's code, which must not shape what other sandboxes get.
    if (progress.state !== 'loading') return;
    const { derived, failure } = (event as MessageEvent<Booted>).data;
    if (failure !== undefined) return onFailure(failure);
    Object.assign(assets, derived);
    update({ state: 'ready' });
  });
  worker.endpoint.postMessage({ name, assets, port } satisfies Boot, [port]);
  worker.hold(false);
  return () => {
    if (progress.state === 'loading') update({ state: 'failed' });
    worker.terminate();
  };
}
