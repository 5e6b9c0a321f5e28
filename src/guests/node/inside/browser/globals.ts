// Makes a worker's global object look like Node's, so that packages do not take it for a browser. This is not a
// security measure: the frame's Content Security Policy contains the program.
import { codedError } from '../errors.ts';
import { NODE_GLOBALS } from '../globals.ts';
import { INTRINSICS } from '../intrinsics.ts';
import { define } from '../properties.ts';

/** Globals that Node has too. The browser's own are kept. */
const SHARED =
  /^(globalThis|URL|URLSearchParams|Text(En|De)coder(Stream)?|Event|CustomEvent|EventTarget|MessageEvent|Abort(Controller|Signal)|DOMException|Blob|File|FormData|Headers|(Readable|Writable|Transform)\w*Stream\w*|\w+QueuingStrategy)$/;

/** Makes `new URL` throw Node's error, whose `code` programs test. */
const constructUrl: ProxyHandler<typeof URL>['construct'] = (target, args, kind) => {
  try {
    return Reflect.construct(target, args, kind);
  } catch {
    throw Object.assign(codedError('ERR_INVALID_URL', 'Invalid URL', TypeError), { input: String(args[0]) });
  }
};

export function hideBrowser(): void {
  const functions = { atob, btoa, structuredClone, queueMicrotask };
  const bound = Object.entries(functions).map(([name, original]) => [name, original.bind(globalThis)]);
  for (let holder = globalThis; holder !== (EventTarget.prototype as object); holder = Object.getPrototypeOf(holder)) {
    for (const name of Object.getOwnPropertyNames(holder)) {
      const isKept =
        holder === globalThis && (SHARED.test(name) || INTRINSICS.includes(name) || NODE_GLOBALS.has(name));
      if (!isKept) Reflect.deleteProperty(holder, name);
    }
  }
  define(globalThis, {
    ...Object.fromEntries(bound),
    URL: new Proxy(URL, { construct: constructUrl }),
    // These come from EventTarget, which must keep them.
    addEventListener: undefined,
    removeEventListener: undefined,
    dispatchEvent: undefined,
    SharedArrayBuffer: new WebAssembly.Memory({ initial: 0, maximum: 0, shared: true }).buffer.constructor,
    [Symbol.toStringTag]: 'global',
  });
}
