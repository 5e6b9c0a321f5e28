// sw.js. Pages come from the network while there is one, so a reload always gets the newest build. Assets come from
// the cache of any build, so a page that was open during a deploy keeps working.
import { BuildCache, isAsset } from './build-cache.ts';
import type { Build, OfflineReport, OfflineRequest } from './protocol.ts';

interface LastingEvent {
  waitUntil(work: Promise<unknown>): void;
}

interface WorkerEvents {
  install: LastingEvent;
  activate: LastingEvent;
  fetch: LastingEvent & { readonly request: Request; respondWith(response: Promise<Response>): void };
  message: LastingEvent & MessageEvent<OfflineRequest>;
}

/** The project is checked with the types of a page, which lack these. */
declare const self: {
  readonly registration: ServiceWorkerRegistration;
  readonly clients: { claim(): Promise<void>; matchAll(options: object): Promise<{ readonly url: string }[]> };
  skipWaiting(): Promise<void>;
  addEventListener<Name extends keyof WorkerEvents>(name: Name, listener: (event: WorkerEvents[Name]) => void): void;
};
/** config/service-worker.ts fills this in. */
declare const BUILD: Build;

/** How long a page may take before the saved one is shown in its place. */
const PAGE_DEADLINE_MS = 4000;
const UPDATED = 'the site has been updated since this page was opened. Reload the page';
const UNSAVED = 'the network is down, and it was not saved for offline use. Reload the page once you are online';

const build = BUILD;
const { scope } = self.registration;
const cache = new BuildCache(build, scope);

async function answerPage(request: Request, page: string): Promise<Response> {
  const fresh = fetch(request, { cache: 'no-cache' });
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, PAGE_DEADLINE_MS));
  const response = await Promise.race([fresh.catch(() => undefined), late]);
  return response && response.status < 500 ? response : ((await cache.match(page)) ?? fresh);
}

/** A failed import says nothing of its cause, so a script is answered with one that throws it. */
function explain(path: string, cause: string): Response {
  if (!path.endsWith('.js')) return new Response(null, { status: 503, statusText: cause });
  return new Response(`throw new Error(${JSON.stringify(cause)});`, { headers: { 'content-type': 'text/javascript' } });
}

async function answerAsset(event: WorkerEvents['fetch'], path: string): Promise<Response> {
  const saved = await caches.match(path, { ignoreVary: true });
  if (saved) return saved;
  const response = await fetch(event.request).catch(() => undefined);
  if (!response) return explain(path, UNSAVED);
  if (!isAsset(response)) return response.ok || response.status === 404 ? explain(path, UPDATED) : response;
  if (path.startsWith('assets/runtime-')) event.waitUntil(cache.put(path, response.clone()));
  return response;
}

async function answerRequest({ entry, save }: OfflineRequest): Promise<OfflineReport> {
  const windows = await self.clients.matchAll({ type: 'window', includeUncontrolled: true });
  const isAlone = windows.filter(({ url }) => url.startsWith(scope)).length === 1;
  let problem: string | undefined;
  try {
    if (isAlone && entry === scope + build.entry)
      await cache.dropOthers(() => Boolean(self.registration.installing ?? self.registration.waiting));
    for (const name of save) await cache.saveGuest(name);
  } catch (error) {
    problem = (error as Error).message;
  }
  return { runtimes: await cache.report(), problem };
}

self.addEventListener('install', (event) => event.waitUntil(cache.fill().then(() => self.skipWaiting())));
self.addEventListener('activate', (event) => event.waitUntil(self.clients.claim()));
self.addEventListener('message', (event) =>
  event.waitUntil(answerRequest(event.data).then((report) => event.ports[0].postMessage(report))),
);

self.addEventListener('fetch', (event) => {
  const { url, method, cache: mode } = event.request;
  if (method !== 'GET' || !url.startsWith(scope) || mode === 'no-store') return;
  const [path] = url.slice(scope.length).split(/[?#]/);
  // Some hosts drop `.html` from addresses.
  const page = build.pages.find((name) => name === path || name === `${path || 'index'}.html`);
  if (page) event.respondWith(answerPage(event.request, page));
  else if (path.startsWith('assets/')) event.respondWith(answerAsset(event, path));
});
