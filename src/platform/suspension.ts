/** JavaScript Promise Integration, by which running WebAssembly can await. Newer browsers have it. */
interface Jspi {
  Suspending: new (call: (...args: never[]) => unknown) => unknown;
  promising<Args extends unknown[], Result>(call: (...args: Args) => Result): (...args: Args) => Promise<Result>;
}

export const jspi = 'Suspending' in WebAssembly ? (WebAssembly as unknown as Jspi) : undefined;

type PlainCall = (...args: never[]) => unknown;

const plainCalls = new WeakMap<object, PlainCall>();

/** Makes an import that suspends WebAssembly until the result of `call` has settled. It needs `jspi`. */
export function suspendingImport(call: PlainCall): unknown {
  const suspending = new (jspi as Jspi).Suspending(call) as object;
  plainCalls.set(suspending, call);
  return suspending;
}

/** Gives the function from which `suspendingImport` made an import, or `undefined` for any other import. */
export const plainCallOf = (imported: unknown): PlainCall | undefined => plainCalls.get(imported as object);
