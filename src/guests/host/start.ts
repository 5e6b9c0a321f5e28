import { platform } from '#platform';
import { describeLoadFailure } from '../../kernel/errors.ts';
import type { WorkerHandle } from '../../platform/platform.ts';
import type { GuestAssets, GuestBootReport, GuestBootRequest, GuestProgress } from '../protocol.ts';
import { loadAssets, loadManifest } from './assets.ts';

/** Whether sandboxed frames start in this page, once that is known. */
let framesStart: boolean | undefined;
/** The guests that have run in a frame. They start a worker for every run, so only the first start reports progress. */
const framedBefore = new Set<string>();

async function startFramed(
  sandbox: object,
  name: string,
  onFailure: (cause: string) => void,
): Promise<WorkerHandle | undefined> {
  const { framed } = await loadManifest(name);
  if (!framed || !platform.startInFrame || framesStart === false) return undefined;
  const worker = await platform.startInFrame(sandbox, await framed(), onFailure);
  framesStart ??= worker !== undefined;
  if (worker) framedBefore.add(name);
  else if (framesStart) throw new Error('its frame did not start');
  return worker;
}

/**
 * Starts a worker for a guest, which then talks to the engine over `port`. Gives the function that ends it.
 * `sandbox` is any object that stands for the sandbox: its workers may share a frame.
 */
export async function startGuest(
  sandbox: object,
  name: string,
  port: MessagePort,
  fail: (cause: string) => void,
  report: (progress: GuestProgress) => void,
): Promise<() => void> {
  let progress: GuestProgress = { name, state: 'loading', loaded: 0, total: 0 };
  const isNews = !framedBefore.has(name);
  const update = (change: Partial<GuestProgress>): void => {
    progress = { ...progress, ...change };
    if (isNews) report(progress);
  };
  const explain = (cause: string): string => {
    if (progress.state === 'ready') return `the program's worker ended: ${cause}`;
    update({ state: 'failed' });
    return `cannot load the program: ${cause}`;
  };
  update({});
  const onFailure = (cause: string): void => fail(explain(cause));
  const giveUp = (error: Error): never => {
    throw new Error(explain(describeLoadFailure(error)));
  };
  const framed = await startFramed(sandbox, name, onFailure).catch(giveUp);
  const assets: GuestAssets = framed
    ? {}
    : await loadAssets(name, (loaded, total) => update({ loaded, total })).catch(giveUp);
  const worker = framed ?? platform.startWorker('guest', onFailure);
  worker.endpoint.addEventListener('message', (event) => {
    // Later messages could come from the user's code, which must not shape what other sandboxes get.
    if (progress.state !== 'loading') return;
    const { derived, failure } = (event as MessageEvent<GuestBootReport>).data;
    if (failure !== undefined) return onFailure(failure);
    Object.assign(assets, derived);
    update({ state: 'ready' });
  });
  worker.endpoint.postMessage({ name, assets, port } satisfies GuestBootRequest, [port]);
  worker.hold(false);
  return () => {
    if (progress.state === 'loading') update({ state: 'failed' });
    worker.terminate();
  };
}
