// The frame can load nothing by URL, so each URL in the document is swapped for a blob: URL of what `fetch` gives.
import { adaptScript } from './scripts.ts';

/** The attributes that load something, by tag. */
const URL_ATTRIBUTES: Partial<Record<string, readonly string[]>> = {
  img: ['src', 'srcset'],
  source: ['src', 'srcset'],
  video: ['src', 'poster'],
  audio: ['src'],
  track: ['src'],
  input: ['src'],
  image: ['href'],
  script: ['src'],
  link: ['href'],
};
const CSS_URL =
  /\/\*[\s\S]*?\*\/|(@import\s*)?(?:url\(\s*(?:"([^"]*)"|'([^']*)'|([^)\s]*))\s*\)|"([^"\n]*)"|'([^'\n]*)')/g;
const MAX_IMPORT_DEPTH = 8;

const { setAttribute } = Element.prototype;
/** What the page set each attribute to, which is what it reads back. */
const originals = new WeakMap<Element, Map<string, string>>();
const blobs = new Map<string, Promise<string>>();
let load: typeof fetch;

const needsLoading = (url: string): boolean => !/^\s*($|#|(blob|data|about):)/.test(url);

async function replaceAll(
  text: string,
  pattern: RegExp,
  swap: (match: RegExpExecArray) => Promise<string>,
): Promise<string> {
  const swapped = await Promise.all([...text.matchAll(pattern)].map(swap));
  let index = 0;
  return text.replace(pattern, () => swapped[index++]);
}

function localCss(css: string, base: string, depth = 0): Promise<string> {
  return replaceAll(css, CSS_URL, async ([all, atImport = '', ...groups]) => {
    const url = groups.find((group) => group !== undefined);
    if (url === undefined || !needsLoading(url) || (!atImport && !all.startsWith('url('))) return all;
    return `${atImport}url("${await localUrl(url, base, atImport ? depth + 1 : 0)}")`;
  });
}

async function download(url: string, depth: number): Promise<string> {
  const response = await load(url);
  if (!response.ok) throw new Error(response.statusText);
  const type = response.headers.get('content-type') ?? '';
  let content: Blob | string = await response.blob();
  if (type.startsWith('text/css')) content = await localCss(await content.text(), response.url, depth);
  else if (type.includes('javascript')) content = adaptScript(await content.text(), response.url);
  return URL.createObjectURL(new Blob([content], { type }));
}

/** What cannot be had gets a URL that fails to load, so that the element fires `error`. */
async function localUrl(reference: string, base: string, depth = 0): Promise<string> {
  const failing = 'blob:null/missing';
  if (!needsLoading(reference)) return reference;
  if (!URL.canParse(reference, base) || depth > MAX_IMPORT_DEPTH) return failing;
  const [url, fragment] = new URL(reference, base).href.split('#');
  // Style sheets that import each other would wait for each other.
  const blob = (depth === 0 && blobs.get(url)) || download(url, depth).catch(() => failing);
  if (depth === 0) blobs.set(url, blob);
  return (await blob) + (fragment ? `#${fragment}` : '');
}

const localValue = (name: string, value: string, base: string): Promise<string> =>
  name === 'srcset' && !value.includes('data:')
    ? replaceAll(value, /([^\s,]+)([^,]*)/g, async ([, url, size]) => (await localUrl(url, base)) + size)
    : localUrl(value, base);

/** Modules and import maps are left to es-module-shims, which knows them by these types. */
function handOverModule(element: Element): boolean {
  const type = (element.localName === 'script' && element.getAttribute('type')) || '';
  if (type === 'module' || type === 'importmap') setAttribute.call(element, 'type', `${type}-shim`);
  return /^(module|importmap)/.test(type);
}

async function setUrl(element: Element, name: string, value: string, base: string): Promise<void> {
  if (handOverModule(element)) return setAttribute.call(element, name, value);
  const known = originals.get(element) ?? new Map<string, string>();
  originals.set(element, known.set(name, value));
  element.removeAttribute(name);
  const local = await localValue(name, value, base);
  element.removeAttribute('integrity');
  if (known.get(name) === value) setAttribute.call(element, name, local);
}

async function localizeText(
  text: string,
  swap: Promise<string>,
  read: () => string | null,
  write: (text: string) => void,
): Promise<void> {
  const local = await swap;
  if (local !== text && read() === text) write(local);
}

function adaptInlineScripts(element: Element, base: string): void {
  for (const { name, value } of element.attributes) {
    const adapted = name.startsWith('on') ? adaptScript(value, base) : value;
    if (adapted !== value) setAttribute.call(element, name, adapted);
  }
  const type = element.getAttribute('type') ?? '';
  if (element.localName !== 'script' || element.ownerDocument === document || !/^(module|.*javascript|)$/.test(type))
    return;
  element.textContent = adaptScript(element.textContent ?? '', type === 'module' ? undefined : base);
}

function localizeElement(element: Element, base: string): Promise<void>[] {
  const { localName } = element;
  const style = element.getAttribute('style');
  const work: Promise<void>[] = [];
  if (style?.includes('url(')) {
    const write = (local: string): void => setAttribute.call(element, 'style', local);
    work.push(localizeText(style, localCss(style, base), () => element.getAttribute('style'), write));
  }
  adaptInlineScripts(element, base);
  if (handOverModule(element)) return work;
  if (localName === 'style') {
    const text = element.textContent ?? '';
    const write = (local: string): void => element.replaceChildren(local);
    work.push(localizeText(text, localCss(text, base), () => element.textContent, write));
  }
  // Other links only give hints, such as a name to look up, which the frame must not follow.
  if (localName === 'link' && !/\bstylesheet\b/i.test(element.getAttribute('rel') ?? ''))
    element.removeAttribute('href');
  for (const name of URL_ATTRIBUTES[localName] ?? []) {
    const value = element.getAttribute(name);
    if (value && needsLoading(value)) work.push(setUrl(element, name, value, base));
  }
  return work;
}

/** Settles when all that the element and its descendants name has been fetched. */
export const localize = (root: Element, base: string): Promise<unknown> =>
  Promise.all([root, ...root.querySelectorAll('*')].flatMap((element) => localizeElement(element, base)));

function interceptProperty(tag: string, name: string): void {
  const prototype: object = Object.getPrototypeOf(document.createElement(tag));
  const owner: object = Object.hasOwn(prototype, name) ? prototype : Object.getPrototypeOf(prototype);
  const native = Object.getOwnPropertyDescriptor(owner, name);
  if (!native) return;
  Object.defineProperty(prototype, name, {
    get(this: Element) {
      const original = originals.get(this)?.get(name);
      return original && name !== 'srcset'
        ? new URL(original, document.baseURI).href
        : (original ?? native.get?.call(this));
    },
    set(this: Element, value: unknown) {
      this.setAttribute(name, String(value));
    },
  });
}

/** Has resources come through `send`, those that scripts add later too. */
export function interceptResources(send: typeof fetch): void {
  load = send;
  Element.prototype.setAttribute = function (name, value) {
    if (!URL_ATTRIBUTES[this.localName]?.includes(name)) setAttribute.call(this, name, value);
    else if (needsLoading(String(value))) void setUrl(this, name, String(value), document.baseURI);
    else {
      originals.get(this)?.delete(name);
      setAttribute.call(this, name, value);
    }
  };
  for (const [tag, names = []] of Object.entries(URL_ATTRIBUTES))
    for (const name of names) interceptProperty(tag, name);
  new MutationObserver((records) => {
    for (const { target, type, addedNodes } of records) {
      if (target instanceof Element && (type === 'attributes' || target.localName === 'style'))
        void Promise.all(localizeElement(target, document.baseURI));
      for (const node of addedNodes) if (node instanceof Element) void localize(node, document.baseURI);
    }
  }).observe(document, { subtree: true, childList: true, attributeFilter: ['style'] });
}
