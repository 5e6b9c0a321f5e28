// Links, forms and history. The frame cannot go anywhere itself, so it asks the pane for a new one.
import { flattenRequest } from '../../common/port-fetch.ts';
import type { Tell } from '../protocol.ts';
import { provideLocation } from './location.ts';

function requestOf(form: HTMLFormElement, submitter: HTMLElement | null): Request {
  const setting = (name: string): string | null => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name);
  const url = new URL(setting('action') ?? '', document.baseURI);
  const data = new FormData(form, submitter);
  const query = new URLSearchParams(
    [...data].map(([name, value]) => [name, value instanceof File ? value.name : value]),
  );
  if (setting('method')?.toLowerCase() === 'post')
    return new Request(url, { method: 'POST', body: setting('enctype') === 'multipart/form-data' ? data : query });
  url.search = String(query);
  return new Request(url);
}

/** Call it after `document.open`, which removes all listeners. */
export function interceptNavigation(firstUrl: string, hasOwnBase: boolean, tell: Tell): void {
  let current = firstUrl;
  const go = async (request: Request): Promise<void> =>
    tell({ type: 'navigate', request: await flattenRequest(request) });
  const showAddress = ({ href }: URL): void => {
    current = href;
    if (!hasOwnBase) document.querySelector('base')?.setAttribute('href', href);
    tell({ type: 'address', url: href });
  };
  const visit = (url: URL): void => {
    const [page, fragment] = url.href.split('#');
    if (fragment === undefined || page !== current.split('#')[0]) void go(new Request(url));
    else {
      showAddress(url);
      location.hash = fragment;
    }
  };
  provideLocation({ current: () => current, visit });
  /** Runs `handle` after the page's own listeners, unless one of them has taken the event. */
  const onUnhandled = <Name extends 'click' | 'submit'>(
    name: Name,
    handle: (event: WindowEventMap[Name]) => void,
  ): void => {
    const last = (event: WindowEventMap[Name]): void => (event.defaultPrevented ? undefined : handle(event));
    addEventListener(
      name,
      () => {
        removeEventListener(name, last);
        addEventListener(name, last);
      },
      { capture: true },
    );
  };

  onUnhandled('click', (event) => {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement) as
      | HTMLAnchorElement
      | undefined;
    if (!link || !/^https?:$/.test(link.protocol)) return;
    event.preventDefault();
    visit(new URL(link.href));
  });
  onUnhandled('submit', (event) => {
    const form = event.target as HTMLFormElement;
    if (form.getAttribute('method') === 'dialog') return;
    event.preventDefault();
    void go(requestOf(form, event.submitter));
  });
  HTMLFormElement.prototype.submit = function () {
    void go(requestOf(this, null));
  };
  const replaceState = history.replaceState.bind(history);
  history.pushState = (state, title, url) => {
    replaceState(state, title);
    if (url) showAddress(new URL(url, document.baseURI));
  };
  history.replaceState = history.pushState;
}
