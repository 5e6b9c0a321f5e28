// Runs in the preview's frame before the page: it fetches the page through the pane, and becomes it.
import moduleLoader from 'es-module-shims?raw';
import { fetchOver } from '../../common/port-fetch.ts';
import type { PageStart, Tell } from '../protocol.ts';
import { interceptNavigation } from './navigation.ts';
import { interceptRequests } from './requests.ts';
import { interceptResources, localize } from './resources.ts';
import { adaptScript } from './scripts.ts';
import { provideStorage } from './storage.ts';

const parse = (html: string): Document => new DOMParser().parseFromString(html, 'text/html');

function showing(tag: string, properties: object): Document {
  const page = parse('<!doctype html>');
  page.body.append(Object.assign(page.createElement(tag), properties));
  return page;
}

const showingText = (textContent: string): Document => showing('pre', { textContent, style: 'white-space: pre-wrap' });

async function documentOf(response: Response): Promise<Document> {
  const type = response.headers.get('content-type') ?? 'text/html';
  const [kind] = /^(image|video|audio)(?=\/)/.exec(type) ?? [];
  if (!kind) return (type.includes('html') ? parse : showingText)(await response.text());
  const src = URL.createObjectURL(await response.blob());
  return showing(kind === 'image' ? 'img' : kind, { src, controls: true, style: 'max-width: 100%' });
}

function reportProblems(report: (text: string) => void): void {
  addEventListener('error', ({ message }) => report(message));
  addEventListener('unhandledrejection', ({ reason }) => report(`Uncaught ${reason}`));
  addEventListener('securitypolicyviolation', ({ blockedURI, effectiveDirective }) => {
    // An image or a style that a script has added is blocked at first, and then comes through the pane.
    if (/^(connect|worker|frame|object)-/.test(effectiveDirective)) report(`The preview cannot open ${blockedURI}`);
  });
}

async function fetchModule(url: string): Promise<Response> {
  const response = await fetch(url);
  if (!response.headers.get('content-type')?.includes('javascript')) return response;
  const adapted = new Response(adaptScript(await response.text()), response);
  return Object.defineProperty(adapted, 'url', { value: response.url });
}

/** The loader fires these events again once the modules have run, so the page must not hear the browser's own. */
function loadModuleShims(): void {
  Function(moduleLoader)();
  const hideNative = (event: Event): void => (event.isTrusted ? event.stopImmediatePropagation() : undefined);
  addEventListener('load', hideNative);
  document.addEventListener('DOMContentLoaded', hideNative);
  document.addEventListener('DOMContentLoaded', ({ type }) => queueMicrotask(() => dispatchEvent(new Event(type))));
}

export async function start(begin: PageStart, control: MessagePort, fetchPort: MessagePort): Promise<void> {
  const tell: Tell = (message) => control.postMessage(message);
  const report = (text: string): void => tell({ type: 'problem', text });
  const send = fetchOver(fetchPort);
  interceptRequests(send);
  interceptResources(send);
  provideStorage(begin, tell);

  let [url, fragment] = begin.request.url.split('#');
  const page = await send(url, begin.request)
    .then((response) => {
      ({ url } = response);
      return documentOf(response);
    })
    .catch(({ message }: Error) => showingText(message));
  const address = fragment ? `${url}#${fragment}` : url;
  tell({ type: 'address', url: address });
  const ownBase = page.querySelector('base');
  const base = ownBase ?? page.createElement('base');
  base.setAttribute('href', new URL(base.getAttribute('href') ?? '', url).href);
  page.head.prepend(base);
  await localize(page.documentElement, base.href);

  document.open();
  interceptNavigation(address, ownBase !== null, tell);
  reportProblems(report);
  const esmsInitOptions = { shimMode: true, fetch: fetchModule, onerror: (error: unknown) => report(String(error)) };
  Object.assign(window, { esmsInitOptions, loadModuleShims });
  base.after(Object.assign(page.createElement('script'), { text: 'loadModuleShims()' }));
  document.write(
    (page.doctype ? new XMLSerializer().serializeToString(page.doctype) : '') + page.documentElement.outerHTML,
  );
  document.close();
  if (fragment) location.hash = fragment;
}
